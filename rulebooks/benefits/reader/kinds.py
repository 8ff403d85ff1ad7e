"""What each amount is for, judged from the cues around it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .amounts import PERIOD, Amount
from .cues import Cue, find_cues
from .totals import is_income
from .wording import REACH, after, before, clause_after, clause_before

_FILLER = rf"(?: (?:{PERIOD}|total|each|combined|gross|more|extra|or so|cash|left|sitting))*"
_LINKED = re.compile(
    rf"{_FILLER},? (?:in|of|from|for|on|as|to|into|towards?|is|goes to|through)"
    r"(?: (?!(?:and|but|i|we|no|with)\b)[a-z-]+){0,3} "
)
_ADJACENT = re.compile(rf"{_FILLER} \(?")
_NAMES_THE_NEXT = re.compile(r"(?: bill)?(:| is| are| runs| costs| of)? (?:about |around )?\$?\d")
_HINTED = {"work": "earned", "home": "housing"}
_VERBS = ("receives", "spends")


@dataclass(frozen=True)
class _Place:
    """An amount with the cues between it and its neighbours, the nearest first."""

    amount: Amount
    earlier: list[Cue]
    later: list[Cue]
    clause: int
    sentence: int

    @property
    def in_clause(self) -> list[Cue]:
        return [cue for cue in self.earlier if cue.start >= self.clause]


def read_kinds(text: str, amounts: Sequence[Amount]) -> list[str]:
    """A kind for each amount, or just "receives", "spends" or "not stated"."""
    cues = list(find_cues(text))
    starts = [cue.start for cue in cues]
    kinds: list[str] = []
    used_to = 0  # a cue serves one amount
    for index, amount in enumerate(amounts):
        limit = amounts[index + 1].start if index + 1 < len(amounts) else len(text)
        here = bisect_left(starts, amount.start)
        place = _Place(
            amount,
            earlier=cues[bisect_left(starts, max(used_to, amount.start - REACH)) : here][::-1],
            later=cues[here : bisect_left(starts, min(limit, amount.end + REACH))],
            clause=amount.start - len(clause_before(text, amount.start)),
            sentence=amount.start - len(before(text, amount.start)),
        )
        previous = (amounts[index - 1].end, kinds[-1]) if kinds else None
        cue = _noun_after(text, place)
        used_to = cue.end if cue else amount.end
        kinds.append(cue.kind if cue else _noun_before(place) or _inferred(text, place, previous))
    # In "1450 and 780 in Social Security" the noun serves both.
    for index, (first, second) in enumerate(pairwise(amounts)):
        if kinds[index] == "not stated" and text[first.end : second.start] == " and ":
            kinds[index] = kinds[index + 1]
    return kinds


def _noun_before(place: _Place) -> str | None:
    """The nearest noun in the amount's own clause: "rent is about 900"."""
    for cue in place.in_clause:
        if cue.is_noun:
            return cue.kind
        if cue.kind == "work" and place.amount.start - cue.end < 12:
            return "earned"
    return None


def _noun_after(text: str, place: _Place) -> Cue | None:
    """The noun that follows an amount and belongs to it: "300 in child support", "150 saved"."""
    cue = next((cue for cue in place.later if cue.is_noun), None)
    if cue is None:
        return None
    between, named = text[place.amount.end : cue.start], _noun_before(place)
    if _LINKED.fullmatch(between):
        # "Makes 900 from a pension" is a pension, but "rent is 900 for all but heat" is rent.
        narrows = named and is_income(named) and is_income(cue.kind)
        return cue if narrows or not named else None
    if named or not _ADJACENT.fullmatch(between):
        return None
    names_next = _NAMES_THE_NEXT.match(text, cue.end)
    return None if names_next and (names_next[1] or place.in_clause) else cue


def _inferred(text: str, place: _Place, previous: tuple[int, str] | None) -> str:
    """With no noun of its own: the first kind nearby that fits the direction of its verb."""
    amount = place.amount
    verb = next((cue.kind for cue in place.in_clause if cue.kind in _VERBS), None)
    sentence = [cue for cue in place.earlier if cue.start >= place.sentence]
    reach = after if verb else clause_after
    later = [cue for cue in place.later if cue.start < amount.end + len(reach(text, amount.end))]
    last_end, last_kind = previous or (-REACH, "not stated")
    # A short sentence may carry on from the last: "She gets 890."
    carries_on = amount.start - last_end < REACH and (verb or amount.start - place.sentence < 20)
    candidates = [
        *(cue.kind for cue in sorted(sentence, key=lambda cue: not cue.is_noun)),
        *([last_kind] if last_end >= place.sentence else []),
        *(cue.kind for cue in later if not _NAMES_THE_NEXT.match(text, cue.end)),
        *(cue.kind for cue in place.earlier),
        *([last_kind] if carries_on else []),
    ]
    for kind in (_HINTED.get(candidate, candidate) for candidate in candidates):
        fits = verb is None or (verb == "receives") == is_income(kind) or kind == "child_support"
        if fits and kind not in (*_VERBS, "not stated"):
            return kind
    return verb or "not stated"
