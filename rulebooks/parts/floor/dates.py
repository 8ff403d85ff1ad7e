"""Dates in their common spellings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from .vocabulary import word_list

MONTHS = word_list(
    "january february march april may june july august september october november december"
)
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}
_ORDINALS = word_list(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINALS += [*(f"twenty-{unit}" for unit in _ORDINALS[:9]), "thirtieth", "thirty-first"]

_MONTH = rf"(?:sept|{'|'.join(f'{month[:3]}(?:{month[3:]})?' for month in MONTHS)})(?![a-z])"
_DAY = rf"(?:\d\d?(?:st|nd|rd|th)?|{'|'.join(_ORDINALS)})"
DATE = (
    r"20\d\d[-/.]\d\d?[-/.]\d\d?(?:T[\d:]{5,8}Z?)?(?!\d)"
    r"|20\d\d[01]\d[0-3]\d(?!\d)"
    r"|\d\d?[-/.]\d\d?[-/.](?:20)?\d\d(?!\d)"
    rf"|20\d\d[-/ ]{_MONTH}[-/ ]\d\d?(?!\d)"
    rf"|{_DAY}(?: of |[-/. ] ?)?{_MONTH}(?:\.?,?[-/ ]?20\d\d(?!\d)|[-/ ]?'?[123]\d\b(?! of| x))?"
    rf"|{_MONTH}\.?[- ](?:the )?{_DAY}\b(?:,?[- ]?20\d\d(?!\d))?"
)
_NUMERIC = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d+)")


def month_comes_first(spellings: Sequence[str]) -> bool | None:
    """How the pack orders 03/04/2026. None when it has such dates and nothing settles it."""
    pairs = [(int(m[1]), int(m[2])) for each in spellings if (m := _NUMERIC.fullmatch(each))]
    day_first = any(first > 12 for first, _ in pairs)
    month_first = any(second > 12 for _, second in pairs)
    if day_first != month_first:
        return month_first
    return None if any(first != second for first, second in pairs) else False


def parse_date(spelling: str, month_first: bool, near: date) -> date | None:
    """A date with no year takes the year that puts it closest to `near`."""
    with suppress(ValueError):
        return date.fromisoformat(spelling)
    text = re.sub(r"t[\d:]{5,8}z?$", "", spelling.lower())
    text = f"{text[:4]}-{text[4:6]}-{text[6:]}" if text.isdigit() else text
    words = re.findall(r"(?:twenty-|thirty-)?[a-z]+", text)
    numbers = [_ORDINALS.index(word) + 1 for word in words if word in _ORDINALS]
    numbers += map(int, re.findall(r"\d+", text))
    named = [_MONTH_NUMBERS[word[:3]] for word in words if word[:3] in _MONTH_NUMBERS]
    if numbers[0] > 1000:
        years, month, day = numbers[:1], (named or numbers[1:])[0], numbers[-1]
    elif named:
        day, month, years = numbers[0], named[0], numbers[1:]
    else:
        day, month, years = numbers[month_first], numbers[not month_first], numbers[2:]
    found = []
    for year in years or range(near.year - 1, near.year + 2):
        with suppress(ValueError):
            found.append(date(2000 + year % 100, month, day))
    return min(found, key=lambda each: abs(each - near), default=None)
