"""Benefits screening: read a household's own description, then apply each program's rules."""

from collections.abc import Iterable
from typing import Any

from pytest_recon import Direction, Suite

from .models import GRADED_FACTS, PROGRAMS, Answer, Context, Facts
from .reader import floor, read_with_model
from .screen import FIGURES, decide


def _generate(count: int | None, seed: int) -> Iterable[dict[str, Any]]:
    from .generate import generate

    return generate(count, seed)


suite = Suite(
    "benefits",
    answer=Answer,
    reading=Facts,
    context=Context,
    rulebook=FIGURES,
    decide=decide,
    prompt=read_with_model,
    # Worst first: a wasted application is found out, but a household turned away never hears.
    directions=[
        Direction("wrongly_ineligible", PROGRAMS, got=False),
        Direction("wrongly_eligible", PROGRAMS, got=True),
    ],
    groups={"facts": GRADED_FACTS, "verdicts": PROGRAMS},
    generate=_generate,
)
suite.arm("floor", confidence="stated")(floor)
