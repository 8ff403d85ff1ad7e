"""The generator's stories as a hypothesis strategy: any dates, and amounts of any size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from hypothesis import strategies as st

from .generate import SECTIONS, Dice, draw_facts
from .generate_render import Facts, Posting, render
from .generate_stories import CORPUS, load_stories, read

T = TypeVar("T")


class DrawnDice(Dice):
    """Each throw is hypothesis's, so that a find shrinks to the lowest throws."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def between(self, low: int, high: int) -> int:
        return self._draw(st.integers(low, high))

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return list(self._draw(st.permutations(items)))


def cases() -> st.SearchStrategy[dict[str, Any]]:
    common = read(CORPUS / "common.toml")
    stories = [story for name in SECTIONS for story in load_stories(CORPUS / f"{name}.toml")]

    @st.composite
    def case(draw: st.DrawFn) -> dict[str, Any]:
        dice = DrawnDice(draw)
        facts = draw_facts("WP-HUNT", dice.pick(stories), common, dice)
        return render(_scaled(facts, dice.pick((1, 7, 90, 11_000))))

    return case()


def _scaled(facts: Facts, factor: int) -> Facts:
    """The variance keeps its sign, and so the story keeps its outcome."""

    def times(postings: tuple[Posting, ...]) -> tuple[Posting, ...]:
        return tuple(Posting(day, cents * factor) for day, cents in postings)

    return replace(
        facts,
        billed=times(facts.billed),
        withheld=times(facts.withheld),
        paid=times(facts.paid),
        carried_in=facts.carried_in * factor,
    )
