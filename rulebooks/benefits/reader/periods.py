"""How often an amount comes."""

import re

from .amounts import PERIOD, Amount
from .totals import Tagged
from .wording import REACH

_PERIOD = re.compile(rf"(?<!hours )(?<!days )(?<!shifts )\b{PERIOD}\b")
_FOLLOWING = re.compile(
    rf"(?:,? \(?(?!(?:and|but|plus|i|hours|days)\b)[a-z-]+\)?){{0,7}}?,? \(?({PERIOD})\b"
)
_PER_PAYDAY = re.compile(r"(?: gross)? (?:an?|per|each|every) (?:pay|check|time)")
_PAY_SCHEDULE = re.compile(r"(?<!hours )\b(?:biweekly|semimonthly|weekly)")
_A_YEARS_WORTH = 10_000


def written_period(text: str, amount: Amount, lead: str, rest: str) -> str | None:
    """The period right after an amount; else before it; else further on; else the pay schedule.

    `lead` and `rest` are its sentence as far as the neighbouring amounts.
    """
    following = _FOLLOWING.match(rest)
    if following and following[0].count(" ") < 3:
        return following[1]
    # A lead that opens with a space follows another amount, whose own period comes first.
    if earlier := _PERIOD.findall(re.sub(rf"^(?: \w+){{0,3}}? {PERIOD}", "", lead)[-80:]):
        return str(earlier[-1])
    if following and not re.search(r"\b(?:rent|mortgage|my)\b", rest[following.end() :][:10]):
        return following[1]
    if _PER_PAYDAY.match(rest) or re.search(r"checks?\b", lead):
        schedule = _PAY_SCHEDULE.search(text, max(0, amount.start - REACH), amount.end + REACH)
        return schedule[0] if schedule else None
    return None


def usual_period(kind: str, amount: Amount, previous: Tagged | None) -> str:
    """With no period written: bills and benefits are monthly, and the size of pay may tell."""
    if kind in ("savings", "irrelevant", "not stated"):
        return "not stated"
    if amount.dollars >= _A_YEARS_WORTH:
        return "yearly"
    if kind != "earned":
        return "monthly"
    if amount.dollars < 100 and amount.hours:
        return "hourly"
    if previous and previous.kind == kind and previous.period != "hourly":
        return previous.period
    return "not stated"
