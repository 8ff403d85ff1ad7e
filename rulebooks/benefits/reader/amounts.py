"""Locate the sums of money in plain wording, with the hours or heads that multiply them."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from .wording import REACH, after, before, clause_before, phrases

PERIOD = r"(?:hourly|daily|weekly|biweekly|semimonthly|monthly|quarterly|yearly)"
_FIGURE = r"\d{1,9}(?:\.\d{1,2})?"
_NUMBER = re.compile(
    rf"(?<![\w.$])(\$?)({_FIGURE})(?:(?: ?- ?| to | or )\$?({_FIGURE}))?(?:ish)?(?!\w|\.\d)"
)
UNIT = re.compile(
    r"[ -]?(?:%|:\d|/\d|(?:hours|yearolds?|montholds?|years?|yrs?|months?|mos|weeks?|wks|days?"
    r"|nights|shifts|miles|sq|square|percent|acres?|times|bed\w*|br|am|pm)\b)"
)
_MONEY_BEFORE = re.compile(
    r"\b(?:rent|savings|saved|makes?|earns?|pays?|paid|gets?|balance|income|mortgage|support)"
    r"(?: is| of|:)?(?: about| like| around| only| maybe)? $"
)
_MONEY_AFTER = re.compile(rf" (?:{PERIOD}|saved|(?:in|to) (?:\w+ )?(?:savings|bank|checking|name))")
_NOT_MONEY_BEFORE = re.compile(r"\b(?:zip|code|route|highway|apt|unit|form|hours),?:? $|#$")
_DATED = re.compile(
    r"\b(?:in|since|from|until|till|of|born|an?|my|our|early|late|jan\w*|feb\w*|march|april|may"
    r"|june|july|aug\w*|sep\w*|oct\w*|nov\w*|dec\w*) $|/$"
)
_SPAN = rf"(?<![\w.$])({_FIGURE})(?:(?: ?- ?| to | or )({_FIGURE}))?(?:ish)?"
_HOURS = re.compile(
    rf"{_SPAN}(?: hours(?:,? (?:\w+ )??({PERIOD}))?| (weekly))|\bfulltime\b"
    rf"|\bhours(?: weekly)?(?::| are| is)?(?: about| around)? ({_FIGURE})\b"
)
_DAYS = re.compile(r"\b([1-7]) (?:days|nights|shifts|times|(?=\d\d? hours shifts))")
_BOTH = phrases(r"(?:both|each)(?= (?:\w+ ){0,2}(?:\d\d hours|fulltime))")
_SPLIT = phrases(
    r"split\w*(?: \w+){0,4} (?:([2-9]) ways|evenly|equally|in half|middle)", r"pay half"
)


@dataclass(frozen=True)
class Amount:
    start: int
    end: int
    dollars: Fraction
    hours: Fraction | None  # a week, should this be an hourly rate
    days: int | None  # a week, should this be a daily rate
    share: Fraction  # 2 for "each", a half for a bill split evenly

    @property
    def written(self) -> str:
        return f"${float(self.dollars):,.2f}".removesuffix(".00")


def locate_amounts(text: str, children: int | None) -> list[Amount]:
    """Every figure that is money, in order. A range counts as its midpoint."""
    found = [number for number in _NUMBER.finditer(text) if is_money(text, number)]
    rates = [number for number in found if text.startswith(" hourly", number.end())]
    next_rate = {rate.start(): later.start() for rate, later in pairwise(rates)}
    amounts, hours_used_to = [], 0
    for number in found:
        hours = None
        dollars = _midpoint(number[2], number[3])
        if dollars < 200:
            low = max(hours_used_to, number.start() - REACH)
            high = min(next_rate.get(number.start(), len(text)), number.end() + REACH)
            shared = _BOTH.search(text, max(0, number.start() - REACH), number.end() + REACH)
            schedule = _nearest_hours(text, number, low, high)
            if schedule is None and shared:
                schedule = _nearest_hours(text, number, shared.start(), shared.end() + 40)
            if schedule:
                hours = _weekly_hours(text, schedule)
                if number.start() in next_rate:
                    hours_used_to = schedule.end()
        days = _DAYS.search(after(text, number.end())) or _DAYS.search(before(text, number.start()))
        share = _share(text, number, children)
        amounts.append(Amount(*number.span(), dollars, hours, days and int(days[1]), share))
    return amounts


def is_money(text: str, number: re.Match[str]) -> bool:
    if number[1]:
        return True
    lead, rest = before(text, number.start()), after(text, number.end())
    figure = number[2]
    if UNIT.match(rest) or _NOT_MONEY_BEFORE.search(lead):
        return False
    if rest.startswith(" weekly") and float(figure) <= 60 and "hourly" in lead[-40:]:
        return False  # "15 an hour, 40 a week" gives the hours
    if _MONEY_AFTER.match(rest):
        return True
    if re.fullmatch(r"19[3-9]\d|20[0-3]\d", figure) and _DATED.search(lead):
        return False
    return float(figure) > 110 or bool(re.search(r"\.\d\d", figure) or _MONEY_BEFORE.search(lead))


def _midpoint(low: str, high: str | None) -> Fraction:
    return (Fraction(low) + Fraction(high)) / 2 if high else Fraction(low)


def _nearest_hours(text: str, rate: re.Match[str], low: int, high: int) -> re.Match[str] | None:
    """The schedule closest to a rate. A figure beats "full time", and its own clause any other."""

    def distance(schedule: re.Match[str]) -> tuple[bool, bool, bool, int]:
        between = text[min(schedule.end(), rate.end()) : max(schedule.start(), rate.start())]
        return schedule[0] == "fulltime", ". " in between, " and " in between, len(between)

    schedules = [
        schedule
        for schedule in _HOURS.finditer(text, low, high)
        if float(schedule[1] or 0) <= (60 if schedule[4] else 250)
    ]
    return min(schedules, key=distance, default=None)


def _weekly_hours(text: str, schedule: re.Match[str]) -> Fraction | None:
    if schedule[0] == "fulltime":
        return Fraction(40)
    hours = _midpoint(schedule[1] or schedule[5], schedule[2])
    if schedule[3] == "daily" or re.search(
        r"hours (?:shift|day)", text[schedule.start() : schedule.end() + 6]
    ):
        days = _DAYS.search(text, max(0, schedule.start() - 30), schedule.end() + 30)
        return hours * int(days[1]) if days else None
    weeks = {"biweekly": Fraction(2), "semimonthly": Fraction(52, 24), "monthly": Fraction(52, 12)}
    return hours / weeks.get(schedule[3], 1)


def _share(text: str, number: re.Match[str], children: int | None) -> Fraction:
    lead, rest = clause_before(text, number.start()), after(text, number.end())
    tail = re.sub(rf"^ {PERIOD}", "", rest)
    each = re.match(r" (?:each|apiece|a piece)\b(?! (?:time|pay|check))", tail)
    if re.match(r"(?: [a-z]+){0,3} (?:per|each) (?:child|kid)", tail) or (
        (each or "each" in lead.split()) and re.search(r"kid|child(?:ren)?\b(?! support)", lead)
    ):
        return Fraction(children or 1)
    if re.search(r"\b(?:each|both) (?:of us )?(?:make|earn|get|receive|draw|bring)", lead) or (
        each and re.search(r"\b(?:we|both|and i)\b", before(text, number.start()))
    ):
        together = re.match(r" (?:total|combined|together|between)", tail)
        return Fraction(1 if together else 2)
    undivided = re.split(r"\d{3}", rest)[0] == rest
    halved = _SPLIT.search(f"{lead[-20:]}it{rest}") if undivided else None
    return Fraction(1, int(halved[1] or 2) if halved else 1)
