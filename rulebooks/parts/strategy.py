"""The generator as a hypothesis strategy: up to three faults, in any of its four formats."""

from collections.abc import Iterable
from typing import Any, TypeVar

from hypothesis import strategies as st

from .generate import Recipe, build
from .generate_facts import Dice
from .generate_faults import FAULTS, compatible
from .generate_text import RENDERERS

T = TypeVar("T")


class DrawnDice(Dice):
    """Each throw is hypothesis's, so that a find shrinks to the lowest throws."""

    def __init__(self, draw: st.DrawFn) -> None:
        self._draw = draw

    def between(self, low: int, high: int) -> int:
        return self._draw(st.integers(low, high))

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return list(self._draw(st.permutations(list(items))))


@st.composite
def cases(draw: st.DrawFn) -> dict[str, Any]:
    faults: list[str] = []
    for fault in draw(st.lists(st.sampled_from(list(FAULTS)), max_size=3)):
        if compatible([*faults, fault]):
            faults.append(fault)
    layout = draw(st.sampled_from(list(RENDERERS)))
    return build("PP-HUNT", Recipe("drawn", layout, faults), DrawnDice(draw))
