"""The three ways that work stops short: bad input, a field not run, and no answer."""

from collections.abc import Iterable


class ReconError(Exception):
    """Something a user wrote is wrong. The message names the place and the cure."""


class NoResult(Exception):
    """A packet ended without a value, for a `reason` that reports count and a `detail` in words."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(detail or reason)
        self.reason = reason
        self.detail = detail


class NotRun(NoResult):
    """Nothing was measured, so no baseline can accept it."""


class Unanswered(NoResult):
    """The arm was asked and gave no usable answer: a miss."""


def choices(name: object, known: Iterable[object]) -> str:
    """The cure for an unknown name: the nearest known one, or the list."""
    from difflib import get_close_matches

    names = {str(each).lower(): str(each) for each in known}
    if near := get_close_matches(str(name).lower(), names, n=1, cutoff=0.7):
        return f"Did you mean {names[near[0]]!r}?"
    shown = ", ".join(list(names.values())[:20]) + (", ..." if len(names) > 20 else "")
    return f"Use one of: {shown}." if names else "There are none."
