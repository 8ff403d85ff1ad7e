"""Locate the numbers in plain wording that are someone's age."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .amounts import UNIT, is_money
from .wording import after, before

_SMALL_NUMBER = re.compile(r"(?<![\w.$#:])()(\d{1,2}|10\d)(?:\.5)?(?: ?[mf]\b|(?!\w|\.\d))")
_COUNTED = re.compile(
    r" (?:of (?:us|them|my|our|the)|(?:(?:little|young|small|grown|adult|teenage|other|more"
    r"|older|minor|school age) )?(?:\w*(?:kid|kiddo|son|daughter|boy|girl|teen|teenager|toddler"
    r"|adult|parent|dependent|mate|job|dog|cat|pet|car|one|twin|brother|sister|niece|nephew)s"
    r"|\w*children|\w*babies|people|person|total)\b|\d{1,2} (?:year|month)olds|under\b|in (?:the"
    r"|my|our) (?:house|home|family))"
)
_ONE_OF = re.compile(r" (?:\w*(?:kid|child|son|daughter)|boy|girl|baby|adult|dog|cat|is|on the)\b")
_SOME_OF_THEM = re.compile(r"\bthe (?:young|old)(?:er|est) $")
_NOT_AN_AGE = re.compile(
    r"\b(?:of|us|for|every|under|over|than|since|until|when \w+ was|at|size|all|last|past|next"
    r"|grade"
    r"|jan\w*|feb\w*|march|april|may|june|july|aug\w*|sep\w*|oct\w*|nov\w*|dec\w*"
    r"|children:|kids:|dependents:|adults:|people:|household:|size:|hours|weekly:|works?):? $"
)
_AGE_NEXT = re.compile(
    r"(?:\b(?:ages?d?|is|are|whos|hes|shes|theyre|turned|\w*(?:kid|kiddo|son|daughter|child|boy"
    r"|girl|twin|teen|teenager|toddler|niece|nephew|one|brother|sister)s?|\w*children|baby|babies"
    r"|children of|kids of|oldest"
    r"|youngest|other|of \d|(?:younger|youngest|older|oldest) \d|at home(?=,))"
    r"[,:.]{0,2}(?: -)?(?: just| almost| now| both| only)? |\()$"
)
_BIRTH = re.compile(
    r"\b(?:(?:had|delivered|birth to) (?:an?|my|our|another) (?:\w+ )?(?:baby|son|daughter|boy"
    r"|girl)|had twins|gave birth|born)(?: about| around| just| almost)? $"
)
_MORE_AGES = re.compile(r" (?:years?|months?)(?:,| and|, and) \d\d? (?:year|month)")
_OF_CHILDREN = re.compile(r"\b(?:kids|children|sons|daughters|boys|girls)\b")
_BIRTHDAY_AHEAD = re.compile(r"\b(?:will be|turns|turning) $")
_LISTED = re.compile(
    r"(?: \(\w{1,20}\))?(?: ?[,/] ?| )(?:and )?(?:an? |almost )?(?:[a-z]{1,20},? )?"
)


@dataclass(frozen=True)
class Age:
    start: int
    end: int
    years: int
    listed: bool  # continues a list: the 12 and the 4 of "kids 16, 12 and 4"


def locate_ages(text: str) -> Iterator[Age]:
    last_end = None
    for number in _SMALL_NUMBER.finditer(text):
        lead, rest = before(text, number.start()), after(text, number.end())
        years = int(number[2])
        listed = last_end is not None and bool(_LISTED.fullmatch(text, last_end, number.start()))
        introduced = listed or bool(
            _AGE_NEXT.search(text[max(0, number.start() - 40) : number.start()])
        )
        old = re.match(r" (year|month)olds?", rest)
        bare = re.match(r" ?(?:(year|yr)|(month|mo)|week)s?\b(?! (?:ago|preg|along|apart))", rest)
        if _BIRTH.search(lead[-50:]):
            old = old or re.match(r" (?:year|month|week|day)s? ago", rest)
        if bare and not introduced:
            introduced = bool(_MORE_AGES.match(rest) and _OF_CHILDREN.search(lead))
        if old or (bare and introduced and not re.search(r"\bim ", lead[-4:])):
            unit = (old or bare or number)[0].replace("day", "week")
            years = years if "y" in unit else years // 12 if "mo" in unit else 0
            end = number.end() + len(unit)
        elif years and _BIRTHDAY_AHEAD.search(lead):
            years, end, listed = years - 1, number.end(), False
        elif (
            UNIT.match(rest)
            or (years < 13 and _COUNTED.match(rest))
            or (years < 7 and _SOME_OF_THEM.search(lead[-14:]) and re.match(r", \d|:", rest))
            or (years == 1 and _ONE_OF.match(rest))
            or is_money(text, number)
            or re.match(r" weekly|(?: ?- ?| to | or )\d+ (?:hours|hourly)", rest)
            or (
                _NOT_AN_AGE.search(lead)
                and not re.match(r"(?:,| and) \d+(?:[,.]|$| and| years)", rest)
            )
        ):
            continue
        elif years >= 18 or introduced or re.match(r"(?:,? (?:and )?(?:a )?\d+)+ yearold", rest):
            end = number.end()
        else:
            continue
        yield Age(number.start(), end, years, listed)
        last_end = end
