"""The state a household lives in, from a state's name, its abbreviation or a large city."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from .gazetteer import NAME_OF, STATE_OF
from .wording import after, before

# Grouped by initial, so that a word is tried against a dozen names and not against them all.
_BY_INITIAL = (
    f"{initial}(?:{'|'.join(place[1:] for place in places)})"
    for initial, places in groupby(sorted(STATE_OF, reverse=True), key=itemgetter(0))
)
_PLACE = re.compile(rf"\b(?=\w)(?:{'|'.join(_BY_INITIAL)})\b", re.I | re.A)
_TWO_LETTERS = re.compile(r"\b(?<![/'’-])[A-Za-z]{2}\b(?![/'’-])", re.A)
_ALSO_WORDS = {"AL", "CO", "CT", "DE", "HI", "ID", "IN", "LA", "MA", "MD", "ME", "MI", "MO", "MS"}
_ALSO_WORDS |= {"MT", "NE", "OH", "OK", "OR", "PA", "VA"}
_LOCATED = r"\b(?:in|near|outside(?: of)?|around|state:?|location:|rural|upstate|\w+ern|central) "
_SOMEWHERE_ELSE = re.compile(
    r"\b(?:(?:moved|came|relocated|moving|originally)(?: \w+){0,3} from|left|lived in|born in"
    r"|used to \w+ in|grew up in|back in|(?:work|works|job|college|school)(?: is)?(?: over)? in"
    r"|(?:lives|is|(?<!we )are|who's)(?: \w+)? in|commute (?:in)?to|moving to) (?:\w+,? )?$"
)
_IN_A_TOWN = re.compile(rf"{_LOCATED}(?:[a-z]+,? ){{0,2}}$")
_A_NOUN_NEXT = re.compile(r"(?:\b(?:the|an?|my|per|is|have)|\d) $")
_VETERANS_AFFAIRS = re.compile(r" (?:disab|benefit|pension|comp|check|pays|health)")
_NAMED_AFTER_IT = re.compile(
    r" (?:home|phone|wings|wild|street|st|ave(?:nue)?|road|rd|blvd|boulevard|lane"
    r"|roadhouse|fried)\b",
    re.I,
)
_A_PERSON = re.compile(r"\b(?:daughter|son|wife|husband|named?|name is|sister|mom|mother) $")


def read_state(text: str) -> str | None:
    """The best-supported state; the first one mentioned among equals."""
    text = re.sub(r"\.(?<=\b[A-Za-z]\.)([A-Za-z])\b\.?", r"\1", " ".join(text.split()))
    text = re.sub(r"(?i)[.,](?:(?<=\b[sf]t\.)|(?<=washington,)(?= dc))", "", text)
    scored = [
        (strength - 3 * bool(_SOMEWHERE_ELSE.search(before(text, start).lower())), -start, state)
        for strength, start, state in (*_named(text), *_abbreviated(text))
    ]
    return max(scored)[2] if scored else None


def _named(text: str) -> Iterator[tuple[int, int, str]]:
    for found in _PLACE.finditer(text):
        place, lead = found[0].lower(), before(text, found.start()).lower()
        state, rest = STATE_OF[place], after(text, found.end())
        if _A_PERSON.search(lead) or _NAMED_AFTER_IT.match(rest):
            continue
        # In "Washington, Pennsylvania" the first name is a town's.
        is_town = _PLACE.match(rest.lstrip(", ")) or re.match(r",? (?:[A-Z]{2}|[Cc]ounty)\b", rest)
        if place in (NAME_OF[state], "washington dc") and not is_town:
            yield 3, found.start(), state
        elif found[0].istitle() or re.search(rf"(?:^|, |{_LOCATED}(?:the )?)$", lead):
            yield 1, found.start(), state


def _abbreviated(text: str) -> Iterator[tuple[int, int, str]]:
    shouting = text.isupper()
    for found in _TWO_LETTERS.finditer(text):
        if (state := found[0].upper()) not in NAME_OF:
            continue
        capitals = found[0].isupper() and not shouting
        lead, rest = before(text, found.start()).lower(), after(text, found.end()).lower()
        if state == "LA" and re.search(rf"{_LOCATED}$", lead):
            yield 1, found.start(), "CA"
        elif state not in _ALSO_WORDS or _used_as_a_state(state, lead, rest, capitals):
            yield 2, found.start(), state


def _used_as_a_state(state: str, lead: str, rest: str, capitals: bool) -> bool:
    """Tells "Tulsa OK" from "OK so", and "Norfolk VA" from "my VA check"."""
    if _A_NOUN_NEXT.search(lead) or (state == "VA" and _VETERANS_AFFAIRS.match(rest)):
        return False
    if capitals:
        return bool(lead) or state not in ("OK", "HI", "OH") or not rest
    if state in ("IN", "OR", "ME") and re.match(r",? (?:and|my)\b| [a-z$\d]", rest):
        return False
    return bool(_PLACE.search(lead[-16:]) or _IN_A_TOWN.search(lead))
