"""How many of the writer's children live at home, when only some of them do."""

import re
from dataclasses import dataclass

from .mentions import ABSENT_AFTER, WITH_US, Mention
from .wording import after, before, phrases

_SOME = (
    r"(?P<before>\d )?(?P<which>youngest|younger|oldest|older|eldest)(?P<after> \d\b(?! ?[,(y]))?"
    r"(?: (?:one|son|daughter|boy|girl|child|kid)s?)?"
    r"|(?P<number>one|\d)(?: of (?:them|which|whom))?"
)
_ONLY = phrases(
    rf"(?:only|just) (?:the |my |our )?(?:{_SOME})(?:,? \(?(?:age |whos |who is )?\d\d?"
    rf"(?: and \d\d?)?\)?,?)?(?: (?:still|is|are|lives?|stays?|left))+ (?:{WITH_US}|home)"
)
_ONE_OF_THEM = phrases(_SOME)
_ALL_TOLD = re.compile(r"\b(?:have|has|got|raised) \d $")


@dataclass(frozen=True)
class AtHome:
    count: int
    oldest: bool = False  # otherwise it is the youngest who are at home


def count_at_home(
    text: str, young: list[Mention], offspring: int | None, minors: int
) -> AtHome | None:
    """None unless the writer says that only some are at home, or that some have left."""
    if young and (only := _ONLY.search(text)):
        return AtHome(_how_many(only), oldest=only["which"] in ("oldest", "older", "eldest"))
    # Those who left come off "I have 3 kids" and "dad of 3", but not off "I live with 2 kids".
    total = next((m for m in young if m.count == offspring and _is_all_told(text, m)), None)
    if total is None or offspring is None:
        return None
    nearby = text[total.end : total.end + 150]
    gone = sum(
        _how_many(some)
        for some in _ONE_OF_THEM.finditer(nearby)
        if (some["which"] or not some[0].isdigit())
        and ABSENT_AFTER.match(after(nearby, some.end()))
    )
    return AtHome(max(minors, offspring - gone)) if gone else None


def _how_many(some: re.Match[str]) -> int:
    return int(some["before"] or some["after"] or (some["number"] or "one").replace("one", "1"))


def _is_all_told(text: str, mention: Mention) -> bool:
    counted = mention.word[-1].isdigit() or _ALL_TOLD.search(before(text, mention.start))
    return bool(counted) and not re.match(rf"(?: \w+){{0,2}} {WITH_US}", after(text, mention.end))
