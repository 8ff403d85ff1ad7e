"""Credit for a quoted line, by how much of the labelled line it covers."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

from ..errors import ReconError
from .graders import Grader

_PLAIN_MARKS = str.maketrans("‘’‚‛′“”„‟″‐‑‒–—―−", "'''''" + '"""""' + "-------")


def normalise(text: str) -> str:
    """NFC, plain quotes and dashes, and single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS)
    return " ".join(text.split())


def locate(text: str, quote: str) -> tuple[int, int] | None:
    """Where a quote stands, as offsets into the original text."""
    if quote and quote == quote.strip() and (start := text.find(quote)) >= 0:
        return start, start + len(quote)  # most quotes are word for word
    wanted = normalise(quote)
    start = normalise(text).find(wanted)
    if start < 0 or not wanted:
        return None
    return _original(text, start, at_end=False), _original(text, start + len(wanted), at_end=True)


def _original(text: str, offset: int, *, at_end: bool) -> int:
    for word in re.finditer(r"\S+", text):
        size = len(normalise(word[0]))
        if offset < size + at_end:
            # NFC merges letters with their accents: take the longest start that is this long.
            ends = range(len(word[0]) + 1)
            after = bisect_right(ends, offset, key=lambda end: len(normalise(word[0][:end])))
            return word.start() + after - 1
        offset -= size + 1
    return len(text)


@dataclass(frozen=True)
class Citation(Grader):
    """Right when the quote covers enough of the labelled line, and enough of it is that line."""

    coverage: float = 0.6
    precision: float = 0.3
    exact = False
    grades = (str,)
    directions = ("invented", "missing", "misplaced", "unwanted")

    def __post_init__(self) -> None:
        if not (0 < self.coverage <= 1 and 0 < self.precision <= 1):
            raise ReconError(f"{self!r}: give coverage and precision above 0 and at most 1.")

    def same(self, expected: Any, got: Any, text: str) -> bool:
        if expected == got or expected is None or got is None:
            return bool(expected == got)
        line, quote, packet = normalise(expected), normalise(got), normalise(text)
        if line == quote:
            return True
        if not line or not quote:
            return False
        needed = max(self.coverage * len(line), self.precision * len(quote)) - 1e-9
        for labelled in re.finditer(re.escape(line), packet):
            start, end = labelled.span()
            at = packet.find(quote, max(0, start - len(quote)), end + len(quote))
            while at >= 0:
                if min(end, at + len(quote)) - max(start, at) >= needed:
                    return True
                at = packet.find(quote, at + 1, end + len(quote))
        return False

    def errs(self, expected: Any, got: Any, text: str) -> list[str]:
        quote = normalise(got or "")
        if quote not in normalise(text):
            return ["invented"]
        if not expected:
            return ["unwanted"]
        return ["misplaced" if quote else "missing"]

    def could_err(self, direction: str, expected: Any) -> bool:
        return direction == "invented" or (not expected) == (direction == "unwanted")
