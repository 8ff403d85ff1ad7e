"""Count the household: the people named one by one, against any head count the writer gives."""

import re
from dataclasses import dataclass

from .at_home import count_at_home
from .mentions import SPOUSE, Mention, find_mentions
from .whose_age import assign_ages
from .wording import affirmed, phrases

_HEAD_COUNT = re.compile(
    r"\b(?:(?:household|family|house|hh) (?:of|size(?: is| of)?:?)|household:|people:|us) "
    r"(\d{1,2})\b(?! (?:year|month|hour|kids|child|adults|days))"
    r"|\b(\d{1,2})(?: of us| people| in (?:the|my|our) (?:house|household|home|family)"
    r"|[ -]person (?:house|family))",
    re.ASCII,
)
_ADULT_COUNT = re.compile(r"\b(\d) adults|adults: (\d)", re.ASCII)
_ALONE = phrases(
    r"alone|by myself|on my own|solo|(?:household|family) of one|one[ -]person|homeless",
    r"(?:just|only) (?:me|myself)|nobody (?:else )?(?:lives|here|at home|in the)|me and (?:my|the)",
    r"my own (?:food|groceries)|(?:each|all) (?:buys?|cooks?|gets?) (?:our|their) own",
)
_MARRIED = phrases(r"married|newlyweds")
_COUPLE = re.compile(r"\bcouple\b(?! (?:of|\w+s\b))", re.ASCII)
_UNATTACHED = phrases(r"single|divorced|widow(?:ed|er)?|separated|unmarried|(?:never|not) married")
_CHILDLESS = phrases(
    r"(?:no|0|without) (?:kids|children|minors|dependents)|all adults|(?:nobody|none) under 18",
    r"child(?:less|[ -]?free)",
)
_MORE_ADULTS = phrases(
    r"(?:some|few|several|other|rest)(?: of them)?(?: are)? (?:grown|adults?|relatives"
    r"|family members)"
)
_LIVES_ALONE = phrases(r"liv(?:e|ing) (?:alone|by myself)(?! with)")
_OTHERS_IMPLIED = phrases(r"we|our|us|family")
_PARENT = phrases(r"single (?:mom|mother|dad|father|parent)")
_SAME_WORD = {
    "kid": r"kid|child|dependent|little|\w+ (?:of|to) ",
    "son": r"son|boy",
    "daughter": r"daughter|girl",
    "baby": r"bab|newborn|infant",
    "mother": r"mom|mother$",
    "father": r"dad|father$",
}


@dataclass(frozen=True)
class Household:
    size: int | None
    children: int | None
    age: int | None
    married: bool | None
    spouse_age: int | None
    child_ages: list[int]
    other_adult_ages: list[int]
    mentions: list[Mention]
    named: int | None  # the people named one by one, which a head count may contradict


def read_household(text: str) -> Household:
    mentions = find_mentions(text)
    ages = assign_ages(text, mentions)
    here = [mention for mention in mentions if mention.present]
    unattached = bool(_UNATTACHED.search(text))
    partners = [mention.word for mention in here if mention.role == "partner"]
    married = any(re.match(SPOUSE, word) for word in partners) or bool(
        affirmed(_MARRIED, text) and not unattached
    )
    coupled = bool(partners or married or _COUPLE.search(text))

    young = [mention for mention in here if mention.role == "child"]
    grown = sorted({age for mention in young for age in mention.adult_ages})
    offspring = _count_offspring(text, young, aged=len(ages.children + grown))
    if (at_home := count_at_home(text, young, offspring, len(ages.children))) is not None:
        offspring = at_home.count
        kept = sorted(ages.children + grown, reverse=at_home.oldest)[:offspring]
        ages.children = [age for age in kept if age < 18]
        grown = [age for age in kept if age >= 18]
    others = [mention for mention in here if mention.role in ("relative", "roommate")]
    adults = 1 + coupled + sum(_count_by_word(others, unnumbered=2).values())
    if counted := _ADULT_COUNT.search(text):
        adults = max(adults, int(counted[1] or counted[2]) - len(grown))
    named = None if offspring is None else adults + offspring
    children = None if offspring is None else offspring - len(grown)

    # A head count may take in roommates who are a household of their own.
    lodgers = any(mention.role == "roommate" and not mention.present for mention in mentions)
    heads = (
        0 if lodgers else max((int(n[1] or n[2]) for n in _HEAD_COUNT.finditer(text)), default=0)
    )
    size = named if not heads or (heads == 2 and coupled) else heads
    if heads > (named or 0):
        size = heads
        if named is None and (coupled or unattached) and not affirmed(_MORE_ADULTS, text):
            children = max(0, heads - adults - len(grown))
        elif not children and not _CHILDLESS.search(text):
            children = None
    elif not heads and affirmed(_MORE_ADULTS, text):
        size = None
    elif _LIVES_ALONE.search(text) and not (coupled or ages.children):
        size, children, named = 1, 0, 1
    elif named == 1 and not (heads or lodgers or _lives_alone(text, mentions)):
        size = children = None

    unwed = not married and bool(partners or unattached or size == 1)
    unwed_partner = [ages.partner] if ages.partner and unwed else []
    return Household(
        size=size,
        children=children,
        age=ages.writer,
        married=married if married or unwed else None,
        spouse_age=None if unwed else ages.partner,
        child_ages=ages.children,
        other_adult_ages=grown + [age for m in others for age in m.adult_ages] + unwed_partner,
        mentions=mentions,
        named=named,
    )


def _lives_alone(text: str, mentions: list[Mention]) -> bool:
    """Said outright; or unattached, childless or left behind, with never a "we"."""
    others_gone = any(m.role in ("partner", "child") and not m.present for m in mentions)
    implied = _UNATTACHED.search(text) or _CHILDLESS.search(text) or others_gone
    return bool(_ALONE.search(text) or (implied and not _OTHERS_IMPLIED.search(text)))


def _count_offspring(text: str, mentions: list[Mention], aged: int) -> int | None:
    """Children of any age; None if there are some, but how many is not said."""
    by_word = _count_by_word(mentions, unnumbered=0)
    # These may be other words for the sons and daughters, so they are not added to them.
    loose = [by_word.pop(word, 0) for word in ("kid", "twin", "teen", "teenager")]
    little = by_word.pop("baby", 0) + by_word.pop("toddler", 0)
    count = max(aged, little, sum(by_word.values()), *loose)
    return None if not count and (mentions or _PARENT.search(text)) else count


def _count_by_word(mentions: list[Mention], unnumbered: int) -> dict[str, int]:
    """The most people that any one mention names, for each kind of relation."""
    counts: dict[str, int] = {}
    for mention in mentions:
        same = (name for name, words in _SAME_WORD.items() if re.match(words, mention.word))
        word = next(same, mention.word.removesuffix("s"))
        counts[word] = max(counts.get(word, 0), mention.count or unnumbered)
    return counts
