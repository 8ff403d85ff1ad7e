"""Each word that names a person, and whether that person belongs to the household."""

import re
from dataclasses import dataclass, field

from .wording import affirmed, after, before, phrases

SPOUSE = r"wife|husband|spouse|hubby"
PARTNER = rf"{SPOUSE}|partner|boyfriend|girlfriend|fiancee?|bf|gf|significant other"
_ROLES = {
    "writer": r"i|im|me|myself|we are|both|couple|married|single|divorced|widow(?:ed|er)?|age",
    "pronoun": r"he|hes|she|shes",
    "partner": rf"(?:{PARTNER})s?|(?:their|his|her) (?:dad|father|mom|mother)(?= and i\b)",
    "child": r"(?:mom|mother|dad|father|parents?) (?:of|to) \d|(?:step|grand)?(?:kid|kiddo|son"
    r"|daughter|child)s?|(?:step|grand)?children"
    r"|twins?(?! (?:cities|falls))"
    r"|(?:grand)?bab(?:y|ies)(?: (?:boy|girl|son|daughter))?|triplets|kindergarte?ner"
    r"|(?:boy|girl|teen|toddler|infant|niece|nephew|dependent|preschooler|little one)s?"
    r"|(?:teenager|grader|schooler)s?|newborn(?: (?:baby|son|daughter|boy|girl))?",
    "relative": r"(?:mother|father|sister|brother)[ -]in[ -]law|(?:grand|step)?(?:mom|mother|dad"
    r"|father|parents)|grandma|grandpa|sister|brother|aunt|uncle|cousin|in[ -]laws",
    "roommate": r"(?:roommate|housemate|roomie|friend)s?",
    "outsider": r"ex|landlord|neighbor|boss|(?:dog|cat|puppy|pet)s?|car|truck",
}
_MENTION = phrases(*(f"(?:{words})(?P<{role}>)" for role, words in _ROLES.items()))
_HOW_MANY = re.compile(
    r"\b(\d{1,2})(?: of (?:my|our|the))?(?: (?:little|young|small|grown|adult|teenage|teen|other"
    r"|older|younger|minor|foster|school[ -]aged?|\d+ (?:year|month)old))* $"
)
_FORM_COUNT = re.compile(r"(?::|, (?:i|we) have) (\d)\b(?!,? (?:and )?\d| year)")
_ABSENT_BEFORE = re.compile(
    r"\b(?:ex|late|former|deceased|(?:lost|left|separated from|divorced) my|not an?"
    r"|(?:no|0|without|dont have(?: any| an?)?|never had)(?: \w+ or)?)[ -]$"
)
WITH_US = r"(?:with (?:me|us)|at home|here)"
ABSENT_AFTER = re.compile(
    r": (?:no|0)|(?: and i)?(?:,? \(?(?!(?:i|im|we|me|my|with)\b)\w+\)?){0,7}?,? (?:passed|died"
    r"|left(?! (?:his|her) job| over)|moved (?:out|away)|out of the house|walked out|deported"
    r"|on (?:their|his|her) own|(?:their|his|her) own (?:place|home|house)|(?:doesnt|dont"
    r"|no longer) lives?|away at|in (?:prison|jail)"
    r"|in a nursing|(?:are|is) (?:separated|divorced)|split up"
    rf"|(?:(?:lives?|living|stays?) (?:with (?:his|her|their|my ex)|elsewhere|nearby|out of)"
    rf"|lives in|(?:are|is) (?:all )?grown)(?!.{{0,30}}{WITH_US}))\b"
)
_UNBORN_BEFORE = re.compile(r"\b(?:expecting|pregnant with|having|due with)(?: \w+){0,2} $")
_NOT_A_CHILD_YET = re.compile(
    r"(?: \w+)? (?:on the way|due)\b| (?:support|tax|care|father|dad|mom|mother|daddy|sit)"
)
_OWN_RELATIVE = re.compile(r"\b(?:my|our|wife|husband|and|plus)(?: \w+){0,2} $|^$|, $")
_ABOUT_THE_WRITER = re.compile(
    r"(?:single|home|kids?|son|daughter|baby|their|\b2|\ban?(?: \d+ yearold)?) $"
)
_TOGETHER = phrases(
    r"liv(?:e|es|ing) (?:\w+ ){0,3}with|moved in|stay(?:s|ing)? with|with (?:me|us|my)|lives here",
    r"household|me(?:,| and| plus) my|and (?:i|me) (?:live|share)|(?:care of|caring for) my",
    r"together|(?:its|just) me|in the house|\d of us|family of \d",
)
_ONLY_HELPS = re.compile(
    r" (?:told|said|says|suggested|thinks|helps|is helping|watches|gives|sends)"
)
_GIVEN_AN_AGE = re.compile(r",? \(?(?:who is |whos |is |age )?\d\d\b")
_APART = phrases(
    r"(?:food|groceries|meals|cook|eat|buy|shop|keep|everything)(?: \w+){0,4} separate(?:ly)?",
    r"separate (?:food|groceries|meals|household)|(?:her|his|their|my|our) own (?:food|groceries"
    r"|meals|thing|cooking)|dont (?:share|eat|buy|cook)",
)
_SHARED_FOOD = phrases(
    r"(?:share|split|pool) (?:\w+ ){0,3}(?:food|meals|groceries)",
    r"(?:eat|cook|food|meals|groceries|shop) (?:\w+ ){0,3}together",
)


@dataclass
class Mention:
    start: int
    end: int
    role: str
    word: str
    count: int | None  # None for a plural with no number
    present: bool
    adult_ages: list[int] = field(default_factory=list)


def find_mentions(text: str) -> list[Mention]:
    return [
        Mention(*found.span(), str(found.lastgroup), found[0], _count(found), _present(found))
        for found in _MENTION.finditer(text)
    ]


def _count(found: re.Match[str]) -> int | None:
    word, lead = found[0], before(found.string, found.start())[-60:]
    if word[-1].isdigit():
        return int(word[-1])
    if word.startswith("twin") or lead.endswith("twin "):
        return 2
    if word == "triplets":
        return 3
    if not word.endswith(("s", "children")):
        return 1
    number = _HOW_MANY.search(lead) or _FORM_COUNT.match(found.string, found.end())
    return int(number[1]) if number and int(number[1]) < 13 else None


def _present(found: re.Match[str]) -> bool:
    text, role = found.string, found.lastgroup
    if role in ("writer", "pronoun"):
        return True
    lead, rest = before(text, found.start())[-60:], after(text, found.end())
    if role == "outsider" or _ABSENT_BEFORE.search(lead) or ABSENT_AFTER.match(rest):
        return False
    if role == "child":
        return not (_UNBORN_BEFORE.search(lead) or _NOT_A_CHILD_YET.match(rest))
    if role == "partner":
        return True
    near = text[max(0, found.start() - 100) : found.end() + 200]
    if _APART.search(near):
        return False
    if role == "roommate":
        return bool(affirmed(_SHARED_FOOD, near))
    # Relatives are often mentioned in passing, so they count only when placed in the home.
    if _ONLY_HELPS.match(rest):
        return False
    placed = _TOGETHER.search(f"{lead}{found[0]}{rest[:70]}") or _GIVEN_AN_AGE.match(rest)
    return bool(placed and _OWN_RELATIVE.search(lead) and not _ABOUT_THE_WRITER.search(lead))
