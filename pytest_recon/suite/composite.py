"""The grader that a type picks, and those for values made of other values."""

import types
import typing
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..errors import ReconError
from .graders import NUMBERS, Grader, Members, Nullable, Number, Parts, is_model, unwrap

MOST_NAMED = 50
"""Items of a wrong list that are searched for on the other side, to word its failure."""


@dataclass
class _Mixed(Grader):
    """A union or `Any`, in which Python's own equality would take 0 for false."""

    models: dict[type, Grader]
    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        if isinstance(expected, dict) and isinstance(got, dict):
            return _Keyed(self).same(expected, got, text)
        if isinstance(expected, list) and isinstance(got, list):
            return _AnyOrder(self).same(expected, got, text)
        if type(expected) is type(got) and type(got) in self.models:
            return self.models[type(got)].same(expected, got, text)
        return isinstance(expected, bool) == isinstance(got, bool) and bool(expected == got)


@dataclass
class _Nested(Grader):
    fields: dict[str, Grader]
    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return all(
            grader.same(getattr(expected, name), getattr(got, name), text)
            for name, grader in self.fields.items()
        )

    def parts(self, expected: Any, got: Any, text: str) -> Parts:
        names = [
            name
            for name, grader in self.fields.items()
            if not grader.same(getattr(expected, name), getattr(got, name), text)
        ]
        return {"differs": names}


@dataclass
class _Keyed(Grader):
    item: Grader
    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return expected.keys() == got.keys() and all(
            self.item.same(value, got[key], text) for key, value in expected.items()
        )

    def parts(self, expected: Any, got: Any, text: str) -> Parts:
        shared = [key for key in expected if key in got]
        return {
            "differs": [key for key in shared if not self.item.same(expected[key], got[key], text)],
            "missed": [key for key in expected if key not in got],
            "invented": [key for key in got if key not in expected],
        }


@dataclass
class _InOrder(Grader):
    items: list[Grader]
    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return len(expected) == len(got) and all(
            self.items[min(place, len(self.items) - 1)].same(label, value, text)
            for place, (label, value) in enumerate(zip(expected, got, strict=True))
        )


@dataclass
class _AnyOrder(Grader):
    item: Grader
    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        if len(expected) != len(got):
            return False
        if self.item.exact:
            with suppress(TypeError):  # items that cannot be hashed
                return Counter(expected) == Counter(got)
        labels, values = _face_to_face(expected, got)
        return _pairs_off(len(labels), lambda i, j: self.item.same(labels[i], values[j], text))

    def parts(self, expected: Any, got: Any, text: str) -> Parts:
        labels, values = _face_to_face(expected, got)
        same = self.item.same
        return {
            "missed": [a for a in labels[:MOST_NAMED] if not any(same(a, b, text) for b in values)],
            "invented": [
                b for b in values[:MOST_NAMED] if not any(same(a, b, text) for a in labels)
            ],
        }


def _face_to_face(expected: Iterable[Any], got: Iterable[Any]) -> tuple[list[Any], list[Any]]:
    """The odd items first, then identical ones level with each other, to pair in one pass."""
    sides = [sorted(side, key=repr) for side in (expected, got)]
    shared = Counter(map(repr, sides[0])) & Counter(map(repr, sides[1]))
    for side in sides:
        left = shared.copy()
        odd: list[Any] = []
        even: list[Any] = []
        for item in side:
            left[spelt := repr(item)] -= 1
            (odd if left[spelt] < 0 else even).append(item)
        side[:] = odd + even
    return sides[0], sides[1]


def _pairs_off(size: int, fits: Callable[[int, int], bool]) -> bool:
    """Whether each label can have a value of its own. Greed is not enough under a tolerance."""
    label_of = {place: place for place in range(size) if fits(place, place)}
    for start in [place for place in range(size) if place not in label_of]:
        reached_from: dict[int, int | None] = {}
        queue: list[int | None] = [None]
        free = None
        for via in queue:
            label = start if via is None else label_of[via]
            found = [j for j in range(size) if j not in reached_from and fits(label, j)]
            reached_from.update(dict.fromkeys(found, via))
            free = next((j for j in found if j not in label_of), None)
            if free is not None:
                break
            queue += found
        if free is None:
            return False
        while free is not None:
            via = reached_from[free]
            label_of[free] = start if via is None else label_of[via]
            free = via
    return True


def grader_for(
    annotation: Any,
    metadata: Iterable[Any] = (),
    models: dict[type, Grader] | None = None,
    lenient: bool = True,
) -> Grader:
    """`models` holds the nested models met so far, so that one may contain itself.

    Unless `lenient`, a tolerance or any other loosening gives way to equality.
    """
    kind, marks, nullable = unwrap(annotation, metadata)
    for mark in marks:
        if isinstance(mark, type) and issubclass(mark, Grader):
            raise ReconError(f"Annotated[..., {mark.__name__}] needs brackets: {mark.__name__}().")
    if chosen := [mark for mark in marks if isinstance(mark, Grader)]:
        grader = chosen[-1]
        _check_fit(grader, typing.get_origin(kind) or kind)
        if not (lenient or isinstance(grader, Members)):
            grader = Grader()
    else:
        grader = _by_type(kind, {} if models is None else models, lenient)
    # A citation has its own words for a blank.
    return Nullable(grader) if nullable and "missing" not in grader.directions else grader


def _check_fit(grader: Grader, kind: Any) -> None:
    is_plain_class = isinstance(kind, type) and kind not in (Any, types.UnionType)
    if is_plain_class and not issubclass(kind, grader.grades):
        fitting = ", ".join(each.__name__ for each in grader.grades)
        raise ReconError(
            f"{type(grader).__name__} cannot grade {kind.__name__}, only {fitting}. "
            "For the items of a container, annotate the item: list[Annotated[str, Loose()]]."
        )


def _by_type(kind: Any, models: dict[type, Grader], lenient: bool) -> Grader:
    origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
    is_union = origin in (typing.Union, types.UnionType)
    if all(each in NUMBERS for each in (arguments if is_union else [kind])):
        return Number()
    if is_union or kind in (Any, object):
        return _Mixed(
            {each: _by_type(each, models, lenient) for each in arguments if is_model(each)}
        )
    if is_model(kind):
        if kind not in models:
            models[kind] = nested = _Nested({})
            for name, info in kind.model_fields.items():
                nested.fields[name] = grader_for(info.annotation, info.metadata, models, lenient)
        return models[kind]
    if origin not in (set, frozenset, list, Sequence, tuple, dict, Mapping):
        return Grader()
    inner = [each for each in arguments if each is not Ellipsis] or [Any]
    items = [grader_for(each, (), models, lenient) for each in inner]
    if origin in (set, frozenset) and (items[0].exact or isinstance(items[0], _Mixed)):
        return Members()
    if origin in (dict, Mapping):
        return _Keyed(items[-1])
    return _InOrder(items) if origin is tuple else _AnyOrder(items[0])
