"""Give each age to the person it describes."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field

from .ages import Age, locate_ages
from .mentions import Mention
from .wording import before

_OTHERS = ("child", "relative", "roommate")
_LATELY = re.compile(r"(?: was)?(?: born)? (?:last (?:week|month)|this (?:year|month)|recently)")
_SAID_OF = re.compile(r"\b(?:is|are|whos|hes|shes|ages?d?)\b|\(")


@dataclass
class Ages:
    writer: int | None = None
    partner: int | None = None
    children: list[int] = field(default_factory=list)


def assign_ages(text: str, mentions: list[Mention]) -> Ages:
    """The ages of writer, partner and minors. Any other adult's goes on that adult's mention."""
    starts = [mention.start for mention in mentions]
    has_partner = any(mention.role == "partner" and mention.present for mention in mentions)
    ages = Ages()
    lists: list[list[int]] = []
    for age in locate_ages(text):
        owner = _owner(text, age, mentions, bisect_right(starts, age.start))
        role = owner.role if owner else "writer"
        both = re.search(r"\b(?:both|2) (?:are |aged? )?$", before(text, age.start)[-20:])
        if owner and not owner.present and _is_said_of(text, owner, age):
            continue
        if age.years < 18:
            if not (age.listed and lists):
                lists.append([])
            twins = owner and _is_twins(text, owner) and not (age.listed and lists[-1])
            lists[-1] += [age.years] * (2 if twins or both else 1)
            if owner and role == "relative" and re.match("brother|sister|cousin", owner.word):
                owner.present = False  # counted among the children instead
        elif both and role != "child" and ages.writer is None:
            ages.writer = ages.partner = age.years
        elif owner and role == "partner" and owner.present and ages.partner is None:
            ages.partner = age.years
        elif owner and role in _OTHERS and _could_be(text, owner, age, ages.writer):
            owner.adult_ages.append(age.years)
        elif ages.writer is None:
            ages.writer = age.years
        elif ages.partner is None and (age.listed or (role == "pronoun" and has_partner)):
            ages.partner = age.years
    # A child mentioned twice is one child; the same age twice in one list is two.
    minors: Counter[int] = Counter()
    for listed in lists:
        minors |= Counter(listed)
    if not (minors[0] or minors[1]) and any(_is_unaged_baby(text, m) for m in mentions):
        minors[0] = 1
    ages.children = list(minors.elements())
    return ages


def _owner(text: str, age: Age, mentions: list[Mention], index: int) -> Mention | None:
    """The person named straight after an age ("7 year old son"), or else the last before it."""
    lead = before(text, age.start)
    if re.search(r"\bim an? $", lead[-8:]):
        return None
    for following in mentions[index : index + 1]:
        between = text[age.end : min(following.start, age.end + 20)]
        described = "old" in text[age.start : age.end] and following.role not in (
            "writer",
            "pronoun",
        )
        if described and re.fullmatch(r" (?:(?!and|with|no)\w+ )?", between):
            return following
    if "old" in text[age.start : age.end] and re.search(r"\b(?:my|our|an?) $", lead[-5:]):
        return Mention(age.start, age.end, "child", "", 1, present=True) if age.years < 18 else None
    earlier = mentions[max(0, index - 6) : index]
    if not earlier or earlier[-1].start < age.start - len(lead):
        return None
    last = earlier[-1]
    # "She" and "with me" point back to someone else.
    if last.role == "pronoun" or (last.word == "me" and text.endswith("with ", 0, last.start)):
        return next((m for m in reversed(earlier) if m.role in ("partner", *_OTHERS)), last)
    if last.word == "age" and len(earlier) > 1 and earlier[-2].start >= age.start - len(lead):
        return earlier[-2]
    return last


def _is_unaged_baby(text: str, mention: Mention) -> bool:
    """A newborn, or "a baby" listed beside the other children."""
    beside = re.match(r" and (?:an? |our |my )?\d", text[mention.end : mention.end + 12])
    new = text.endswith(("and a ", "plus a ", "new ", "just had a "), 0, mention.start)
    listed = beside or new or _LATELY.match(text, mention.end)
    is_baby = mention.word.startswith(("newborn", "infant")) or (mention.word == "baby" and listed)
    return mention.present and bool(is_baby)


def _is_twins(text: str, owner: Mention) -> bool:
    return owner.word.startswith("twin") or text.endswith("twin ", 0, owner.start)


def _is_said_of(text: str, owner: Mention, age: Age) -> bool:
    """The writer's own age often trails other people: "no kids, 34"."""
    between = text[owner.end : age.start].rpartition(")")[2]
    if age.years < 18:
        return owner.role in ("child", "outsider") and owner.word not in ("ex", "landlord", "boss")
    return owner.start > age.start or bool(_SAID_OF.search(between))


def _could_be(text: str, owner: Mention, age: Age, writer: int | None) -> bool:
    if not owner.present or len(owner.adult_ages) >= (owner.count or 12):
        return False
    if owner.role != "child":
        return True
    if writer is not None:
        return age.years <= writer - 14
    return age.years < 21 or (_is_said_of(text, owner, age) and not age.listed and age.years < 45)
