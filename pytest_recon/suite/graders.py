"""Graders: whether a value is right, and which way it errs when it is not."""

import inspect
import re
import types
import typing
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel

from ..errors import ReconError, choices

NUMBERS = (int, float, Decimal)


class Grader:
    """Exact equality. The others refine it; only `Nullable` and `Citation` are handed None."""

    exact = True
    directions: tuple[str, ...] = ()

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return bool(expected == got)

    def errs(self, expected: Any, got: Any, text: str) -> list[str]:
        """The directions in which a wrong value errs."""
        return []

    def could_err(self, direction: str, expected: Any) -> bool:
        """Whether a packet with this plain label belongs in the direction's denominator."""
        return True

    def label_fault(self, expected: Any) -> str | None:
        return None

    def __repr__(self) -> str:
        return type(self).__name__


class Number(Grader):
    directions = ("too_high", "too_low")

    def errs(self, expected: Any, got: Any, text: str) -> list[str]:
        return ["too_high" if got > expected else "too_low"]


@dataclass(frozen=True)
class Tolerance(Number):
    """Right within `absolute` units (days, for dates) or a `relative` share of the label."""

    absolute: float | Decimal = 0
    relative: float | Decimal = 0
    exact = False

    def __post_init__(self) -> None:
        if self.absolute < 0 or self.relative < 0:
            raise ReconError(f"{self!r}: a tolerance cannot be negative. Give zero or more.")

    def same(self, expected: Any, got: Any, text: str) -> bool:
        if isinstance(expected, date):
            return bool(abs(got - expected).total_seconds() <= self.absolute * 86_400)
        # In decimal, so that 1.1 is within 0.1 of 1.0.
        label, value, absolute, relative = (
            Decimal(str(number)) for number in (expected, got, self.absolute, self.relative)
        )
        if not (label.is_finite() and value.is_finite()):
            return label == value
        return abs(value - label) <= max(absolute, relative * abs(label))


_WORDS = re.compile(r"(?:(?<!\w)-)?(?:(?<![\w.])\.)?\d+(?:[.,]\d+)*|[^\W\d_]+")


@dataclass(frozen=True)
class Loose(Grader):
    """Text that is the same apart from case, spacing and punctuation outside numbers."""

    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return self._words(expected) == self._words(got)

    @staticmethod
    def _words(value: str) -> list[str]:
        return _WORDS.findall(unicodedata.normalize("NFKC", value).casefold())


@dataclass(frozen=True, repr=False)
class Graded(Grader):
    """The user's own grader: `check(expected, got)`, or `check(expected, got, packet_text)`."""

    check: Callable[..., bool]
    exact = False

    @cached_property
    def _wants_text(self) -> bool:
        parameters = inspect.signature(self.check).parameters.values()
        return sum(each.default is each.empty for each in parameters) >= 3

    def same(self, expected: Any, got: Any, text: str) -> bool:
        arguments = (expected, got, text) if self._wants_text else (expected, got)
        return bool(self.check(*arguments))

    def __repr__(self) -> str:
        return f"Graded({getattr(self.check, '__qualname__', type(self.check).__name__)})"


@dataclass(frozen=True)
class Members(Grader):
    """Set equality. With `groups`, labels must be known members and scores are kept per group."""

    groups: Mapping[str, Sequence[Any]] = field(default_factory=dict, hash=False)
    exact = False
    directions = ("missed", "invented")

    @cached_property
    def known(self) -> list[Any]:
        return [member for members in self.groups.values() for member in members]

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return set(expected) == set(got)

    def errs(self, expected: Any, got: Any, text: str) -> list[str]:
        extra = {"missed": set(expected) - set(got), "invented": set(got) - set(expected)}
        return [direction for direction, members in extra.items() if members]

    def could_err(self, direction: str, expected: Any) -> bool:
        return direction == "invented" or bool(expected)

    def label_fault(self, expected: Any) -> str | None:
        for member in expected if self.groups else ():
            if member not in self.known:
                return f"{member!r} is not a known member. {choices(member, self.known)}"
        return None


@dataclass(frozen=True)
class Nullable(Grader):
    """Null equals null and nothing else. A blank is told apart from a wrong value."""

    inner: Grader

    def __post_init__(self) -> None:
        object.__setattr__(self, "exact", self.inner.exact)
        object.__setattr__(self, "directions", ("left_blank", "read_wrong", *self.inner.directions))

    def same(self, expected: Any, got: Any, text: str) -> bool:
        if expected is None or got is None:
            return expected is got
        return self.inner.same(expected, got, text)

    def errs(self, expected: Any, got: Any, text: str) -> list[str]:
        if got is None:
            return ["left_blank"]
        return ["read_wrong", *([] if expected is None else self.inner.errs(expected, got, text))]

    def could_err(self, direction: str, expected: Any) -> bool:
        if expected is None:
            return direction == "read_wrong"
        return direction not in self.inner.directions or self.inner.could_err(direction, expected)

    def label_fault(self, expected: Any) -> str | None:
        return None if expected is None else self.inner.label_fault(expected)


@dataclass
class _Nested(Grader):
    fields: dict[str, Grader]
    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return all(
            grader.same(getattr(expected, name), getattr(got, name), text)
            for name, grader in self.fields.items()
        )


@dataclass
class _Keyed(Grader):
    item: Grader
    exact = False

    def same(self, expected: Any, got: Any, text: str) -> bool:
        return expected.keys() == got.keys() and all(
            self.item.same(value, got[key], text) for key, value in expected.items()
        )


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
        # Sorting puts equal items face to face, so that the usual case pairs in one pass.
        labels, values = sorted(expected, key=repr), sorted(got, key=repr)
        return _pairs_off(len(labels), lambda i, j: self.item.same(labels[i], values[j], text))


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


def unwrap(annotation: Any, metadata: Iterable[Any] = ()) -> tuple[Any, list[Any], bool]:
    """A type without its `Annotated` and `| None` layers, their metadata, and whether None fits."""
    marks, nullable = list(metadata), False
    while True:
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin is Annotated:
            annotation, marks = arguments[0], [*marks, *arguments[1:]]
        elif origin in (typing.Union, types.UnionType) and type(None) in arguments:
            rest = tuple(each for each in arguments if each is not type(None))
            annotation, nullable = typing.Union[rest], True  # noqa: UP007
        elif type(annotation).__name__ == "TypeAliasType":
            annotation = annotation.__value__
        else:
            return annotation, marks, nullable or (origin is typing.Literal and None in arguments)


def is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def grader_for(
    annotation: Any, metadata: Iterable[Any] = (), within: tuple[Any, ...] = ()
) -> Grader:
    kind, marks, nullable = unwrap(annotation, metadata)
    for mark in marks:
        if isinstance(mark, type) and issubclass(mark, Grader):
            raise ReconError(f"Annotated[..., {mark.__name__}] needs brackets: {mark.__name__}().")
    chosen = [mark for mark in marks if isinstance(mark, Grader)]
    grader = chosen[-1] if chosen else _by_type(kind, within)
    # A citation has its own words for a blank.
    return Nullable(grader) if nullable and "missing" not in grader.directions else grader


def _by_type(kind: Any, within: tuple[Any, ...]) -> Grader:
    origin = typing.get_origin(kind) or kind
    if kind in NUMBERS:
        return Number()
    if is_model(kind) and kind not in within:
        return _Nested(
            {
                name: grader_for(info.annotation, info.metadata, (*within, kind))
                for name, info in kind.model_fields.items()
            }
        )
    if origin not in (set, frozenset, list, Sequence, tuple, dict, Mapping):
        return Grader()
    arguments = [each for each in typing.get_args(kind) if each is not Ellipsis] or [Any]
    items = [grader_for(each, within=within) for each in arguments]
    if origin in (set, frozenset) and items[0].exact:
        return Members()
    if origin in (dict, Mapping):
        return _Keyed(items[-1])
    return _InOrder(items) if origin is tuple else _AnyOrder(items[0])
