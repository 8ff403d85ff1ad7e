"""The generator as a hypothesis strategy: up to three faults in any format, or a `varied`
wording with other facts in it.
"""

from collections.abc import Iterable
from typing import Any, TypeVar

from hypothesis import strategies as st

from .generate import Recipe, build, planned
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
def _drawn_recipe(draw: st.DrawFn) -> Recipe:
    faults: list[str] = []
    for fault in draw(st.lists(st.sampled_from(list(FAULTS)), max_size=3)):
        if compatible([*faults, fault]):
            faults.append(fault)
    return Recipe("drawn", draw(st.sampled_from(list(RENDERERS))), faults)


def cases() -> st.SearchStrategy[dict[str, Any]]:
    recipes = _drawn_recipe() | st.sampled_from([each for each in planned(Dice(0)) if each.text])

    @st.composite
    def case(draw: st.DrawFn) -> dict[str, Any]:
        return build("PP-HUNT", draw(recipes), DrawnDice(draw))

    return case()
