"""Circumstances: true when said, false when denied, None when never mentioned."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from .mentions import Mention
from .totals import Tagged
from .wording import affirmed, after, clause_before, denied, phrases

_WARS = r"(?:vietnam|korean?|(?:the )?gulf|iraq|afghanistan|desert storm)"
_DISABLED = phrases(r"disabled|disabilit(?:y|ies)|ssdi|blind|wheelchair|(?P<ssi>ssi)")
_JOB = r"(?:work|job|employer|company|union)"
_COVER = r"(?:insurance|coverage|insured|health (?:plan|benefits)|health ?care)"
_JOB_COVERAGE = phrases(
    rf"(?:{_COVER}|covered)(?: is| comes)? (?:through|thru|from|at|via|by) (?:\w+ ){{0,2}}{_JOB}",
    rf"{_JOB} (?P<lacks>doesnt |dont |wont )?(?:offers?|provides?|has|have|gives?|comes? with)"
    rf" (?:\w+ ){{0,2}}(?:{_COVER}|plan)",
    rf"(?<!i ){_JOB}(?:[ -](?:sponsored|provided|based))? (?:health )?(?:{_COVER}|plan)",
)
_OUT_OF_REACH = phrases(
    r"cant afford|too (?:expensive|much|high)|unaffordable|(?:dont|not) qualify"
)
_FLAGS = {
    "pregnant": phrases(
        r"(?<!was )(?<!get )(?<!getting )pregnant|(?<!last )pregnancy(?! test)|preggo|trimester",
        r"expecting(?! to| (?:\w+ ){0,2}(?:refund|raise|check|money|job|payment|letter|bill))",
        r"(?:baby|one|another|twins) (?:is |are )?(?:on the way|due)|(?:weeks|months) along",
        r"(?:im|shes|wife is) due|due date is in|having (?:a|our|my|another) (?:\w+ )?baby",
    ),
    "medicare": phrases(r"medicare"),
    "wartime_veteran": phrases(
        rf"(?:{_WARS}|war|wartime|combat)(?: war| era)? vet(?:eran)?|served (?:in|during) {_WARS}"
    ),
    "homeless": phrases(
        r"homeless|(?:living|live|sleeping|staying) (?:in|at) (?:my|our|a) (?:car|van|shelter|tent)"
    ),
    "housing_assistance": phrases(
        r"voucher|public housing|subsidi[sz]ed (?:\w+ )?(?:housing|apartment)|hud|housing authority"
    ),
}
_BY_AGE = re.compile(r"my (?:(?:1[0-7]|\d) yearold|\d\d? monthold)")
_DESCRIBES = re.compile(r"(?: \d\d? yearold| little| young| for (?:my|our))? ")
_SAID_OF = re.compile(
    r"(?:,? \(?(?:age |is )?\d\d?(?: yearold)?\)?,?(?: and)?)?"
    r"(?:,? (?:who|whos|is|has|have|with an?|gets?|receives?|uses)"
    r"(?: (?!i\b|im\b|we\b)[$\w]{1,20}){0,7})? "
)
_CARE_NEEDS = {
    "daily_help": phrases(r"help (?:with )?(?:bathing|dressing|daily)|aid and attendance"),
    "housebound": phrases(r"(?:house|home)[ -]?bound"),
}
_HEAT = r"(?:heat\w*|utilit\w+|gas|electric\w*|propane|oil|kerosene|power|a/?c|cooling|\w*wood)"
_HEAT_INCLUDED = phrases(
    r"(?:heat\w*|utilit\w+|everything|bills)(?:,? (?!not|isnt|arent|but|i\b|we\b)\w+){0,4} "
    r"(?:included|incl|covered|by (?:the |my |our )?landlord|(?:in|part of) (?:the |my "
    r"|our )?rent)",
    r"(?:includ\w+|incl|(?:rent|that|which|landlord) (?:covers|pays(?: for)?)) (?:\w+,? ){0,2}"
    r"(?:heat|utilit\w+|everything)|(?:bills|utilities) paid",
)
_HEAT_PAID = phrases(
    rf"(?:pay|paying|pays|buy|plus|cover|also) (?:\w+ ){{0,4}}{_HEAT}|heat with",
    rf"{_HEAT}(?: \w+){{0,4}} (?:extra|additional|separate(?:ly)?|on (?:me|us|top)|bills?|(?:not"
    rf"|isnt) included)",
    r"(?:monthly|rent) and heat",
    r"heat\w*:?(?:,? \w+){0,5},? (?:i|we) pay",
)


def read_flags(text: str, tagged: Sequence[Tagged], people: list[Mention]) -> dict[str, object]:
    flags = {name: affirmed(pattern, text) for name, pattern in _FLAGS.items()}
    included, paid = affirmed(_HEAT_INCLUDED, text), affirmed(_HEAT_PAID, text)
    if included is not None:
        paid = not included
    elif any(item.kind == "utilities" for item in tagged):
        paid = True
    need = next((need for need, words in _CARE_NEEDS.items() if affirmed(words, text)), None)
    return flags | {
        "disabled": _an_adult_is_disabled(text, people),
        "job_coverage": _job_coverage(text),
        "pays_heating": paid,
        "care_need": need,
    }


def _job_coverage(text: str) -> bool | None:
    offers = [
        not (
            found["lacks"]
            or " no " in found[0]
            or denied(text, found)
            or _OUT_OF_REACH.search(clause_before(text, found.start()) + after(text, found.end()))
        )
        for found in _JOB_COVERAGE.finditer(text)
    ]
    return any(offers) if offers else None


def _an_adult_is_disabled(text: str, people: list[Mention]) -> bool | None:
    """A child's disability or SSI makes this false, lest the rules take it for the writer's."""
    # "My 7 year old" names a child too.
    by_age = (Mention(*m.span(), "child", m[0], 1, present=True) for m in _BY_AGE.finditer(text))
    people = sorted([*people, *by_age], key=lambda person: person.start)
    starts = [person.start for person in people]
    said = []
    for found in _DISABLED.finditer(text):
        whose = _subject(text, found, people, bisect_left(starts, found.start()))
        if whose and whose.role == "child" and whose.present and not whose.adult_ages:
            said.append(False)
        elif not found["ssi"]:
            said.append(not denied(text, found))
    return any(said) if said else None


def _subject(text: str, found: re.Match[str], people: list[Mention], index: int) -> Mention | None:
    """The person named straight after a word ("disabled son"), or else the one it is said of."""
    for person in people[index : index + 1]:
        if _DESCRIBES.fullmatch(text, found.end(), person.start) and person.word[-1].isalpha():
            return person
    earlier = people[max(0, index - 4) : index]
    if not earlier or not _SAID_OF.fullmatch(text, earlier[-1].end, found.start()):
        return None
    if earlier[-1].role == "pronoun":
        return next((p for p in reversed(earlier) if p.role not in ("pronoun", "writer")), None)
    return earlier[-1]
