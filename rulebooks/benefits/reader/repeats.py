"""Amounts that tell the same money twice: gross and net, a bill and a share, parts and a total."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from .totals import Tagged
from .wording import after, before, clause_after, clause_before, phrases

_NET = phrases(r"after tax(?:es)?|(?:take|bring)s?[ -]home|nets?|clears?|after deductions")
_GROSS = phrases(r"(?:before|pre)[ -]?tax(?:es)?|gross(?:es)?")
_PROFIT = phrases(r"after (?:\w+ ){0,3}(?:expenses|costs|supplies|gas)|profit")
_OUR_PART = phrases(
    r"(?:my|our) (?:half|share|part|portion)|(?:i|we) (?:only |each )?(?:pay|cover)|each|mine"
)
_RESTATED = phrases(
    r"so|which is|that is|thats|(?:comes?|works?|adds?) (?:out |up )?to|or|totals?|combined",
    r"together|altogether|in all|between us|of (?:that|which|it)|about|roughly",
)
_ADDED = phrases(r"and|plus|also|another|other|second|he|she|wife|husband")


def drop_repeats(text: str, tagged: Sequence[Tagged]) -> set[int]:
    """The positions of the amounts that must not be counted again."""
    by_fact: dict[str, list[int]] = {}
    for index, item in enumerate(tagged):
        if item.facts:
            by_fact.setdefault(item.facts[0], []).append(index)
    dropped: set[int] = set()
    for indexes in by_fact.values():
        total = _total_among(text, tagged, indexes)
        if total is not None:
            dropped.add(total)
            continue
        for first, second in pairwise(indexes):
            loser = _superseded(text, tagged[first], tagged[second])
            if loser is not None:
                dropped.add(first if loser is tagged[first] else second)
    return dropped


def _clause(text: str, item: Tagged) -> str:
    return f"{clause_before(text, item.amount.start)} {clause_after(text, item.amount.end)[:40]}"


def _total_among(text: str, tagged: Sequence[Tagged], indexes: list[int]) -> int | None:
    """An amount that is the sum of two or more others, and is called so."""
    dollars = {index: tagged[index].dollars or Fraction(0) for index in indexes}
    largest = max(dollars, key=dollars.__getitem__)
    others = sum(dollars.values()) - dollars[largest]
    item = tagged[largest]
    called_so = _RESTATED.search(before(text, item.amount.start)[-30:] + _clause(text, item))
    tolerance = dollars[largest] / 50 if called_so else 0
    return largest if len(indexes) > 2 and abs(others - dollars[largest]) <= tolerance else None


def _superseded(text: str, first: Tagged, second: Tagged) -> Tagged | None:
    """Which of two neighbouring amounts of one kind gives way to the other, if either."""
    if second.amount.start - first.amount.end > 150:
        return None
    between = text[first.amount.end : second.amount.start]
    one, two = _clause(text, first), _clause(text, second)
    smaller = second.dollars is not None and second.dollars < (first.dollars or 0)
    if first.kind == "housing":
        extra = re.search(r"tax|insurance|lot|hoa|fee", one + two)
        ours = _OUR_PART.search(between[-40:] + after(text, second.amount.end)[:16])
        if smaller and ours and not extra:
            return first
        if not extra and not smaller and _OUR_PART.search(before(text, first.amount.start)[-30:]):
            return second
    if re.search(r"\bof (?:that|which|it)\b", between + two):
        return second
    if _ADDED.search(between) and not re.search(r"\band (?:i )?(?:take|bring|net|clear)", between):
        return None
    if first.kind == "earned":
        if smaller and _PROFIT.search(between[-40:] + two) and not _PROFIT.search(one):
            return first
        aside = _GROSS.search(between) and "(" in between
        if smaller and (aside or _NET.search(two)) and not _NET.search(one):
            return second
        if _NET.search(one) and _GROSS.search(two):
            return first
    if _RESTATED.search(between) and first.kind == second.kind:
        if first.dollars is None:
            return first
        if second.dollars and Fraction(9, 10) < second.dollars / (first.dollars or 1) < 1.1:
            return second
    return None
