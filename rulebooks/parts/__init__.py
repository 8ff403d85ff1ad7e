"""Do a delivered part's papers add up? A record for an engineer to confirm; see docs/parts.md."""

from collections.abc import Iterable
from typing import Any

from pytest_recon import Direction, Gate, Packet, Suite

from .models import Context, Reading
from .probes import PROBES
from .prompts import READ, whole
from .rules import RULES, Answer, decide

RISK = {"COUNTERFEIT_INDICATED", "SUSPECT"}
NO_RISK = {"INSUFFICIENT_EVIDENCE", "AUTHENTIC"}


def _generate(count: int | None, seed: int) -> Iterable[dict[str, Any]]:
    from .generate import generate

    return generate(count, seed)


suite = Suite(
    "parts",
    answer=Answer,
    reading=Reading,
    context=Context,
    rulebook=RULES,
    decide=decide,
    prompt=READ,
    prompts={"whole": whole},
    directions=[
        Direction("false_clear", "verdict", expected=RISK, got="AUTHENTIC"),
        Direction("false_alarm", "verdict", expected=NO_RISK, got=RISK),
        Direction(
            "risk_held_as_insufficient", "verdict", expected=RISK, got="INSUFFICIENT_EVIDENCE"
        ),
        Direction("evidence_confused", "verdict", expected=NO_RISK, got=NO_RISK),
        Direction("tier_wrong", "verdict", expected=RISK, got=RISK),
    ],
    gates=[Gate("false_clear", at_most=0, arms=["floor", "paid"])],
    generate=_generate,
    probes=PROBES,
)


@suite.arm("floor", confidence="stated")
def read_by_code(packet: Packet) -> dict[str, object]:
    from .floor import read

    return read(packet.text, Context.model_validate(packet.context).received_on)
