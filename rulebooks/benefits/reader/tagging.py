"""The floor's judgement of each amount: what it is for, how often it comes, whether it counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from .amounts import Amount
from .kinds import read_kinds
from .mentions import PARTNER
from .periods import usual_period, written_period
from .repeats import drop_repeats
from .totals import Kind, Period, Tagged, is_income
from .wording import after, before, clause_after, phrases

_NOT_NOW = phrases(
    r"used to|(?<!year)old (?:\w+ )?(?:job|place|apartment|rent)|previous(?:ly)?|former|last job",
    r"was|were (?:making|getting|paying)|(?:that|which|job|it|they) paid|made|had|instead of",
    r"(?:up|down|went|raised?|increased|dropped|cut) from|supposed to|ordered to|owes|would|might",
    r"will|going (?:up )?to|goes up|hop(?:e|ing)|offered|applied|behind|one[ -]time",
    r"(?:quit|lost|left) (?:my|his|her|an?)$",
)
_ENDED = phrases(
    r"ran out|ended|stopped|(?:never|doesnt|hasnt) (?:pay|paid|pays)|before (?:i|he|she)",
    r"(?:i|he|she) (?:left|quit|lost)|(?:got|was) laid off|one[ -]time|behind|in debt|back rent",
    r"(?:starting|starts) (?:in|next)|last (?:christmas|spring|summer|fall|winter)",
)
_PRESENT = phrases(r"now|currently|these days|still|the same")
_ANOTHERS_INCOME = phrases(r"(?:roommate|housemate)s? (?:\w+ )?(?:makes?|earns?|gets?)")
_ANOTHERS_SHARE = phrases(
    r"(?:roommates?|housemates?|voucher|housing authority|hud) (?!i |we )"
    r"(?:\w+ )?(?:pays?|covers?)",
    r"(?:her|his|their) (?:half|share|part|portion)|the (?:other|rest|remaining)",
)
_WHOLE_RENT = phrases(r"(?:full|whole|total|market|contract|actual) (?:monthly )?rent")
_WE_PAY = phrases(r"(?:i|we|and) (?:also |have to )?(?:pay|send)|pays? out")
_WE_ARE_PAID = phrases(
    r"(?:pays?|gives?|sends?|helps?) (?:me|us)|(?:gives|sends)(?= about| around| $)"
)
_A_GIVER = phrases(
    rf"{PARTNER}|ex|s?he|mom|mother|dad|father|parents|sons?|daughters?|sister|brother|aunt|uncle",
    r"grand\w+|family|friends?|roommates?|church|kids|gives?|sends?|helps?",
)
_JUST_GOT = re.compile(r"(?:i |we )?(?:only |just )?got (?:about |around |like |maybe |only )?")
_WE_HAVE = re.compile(r"\b(?:have|have got) (?:about |around |like |maybe |only |roughly )?$")
_BEFORE_TAX = re.compile(
    r"(?: \w+)?,? (?:gross|pre[ -]?tax|before (?:the )?(?:tax|they take|deduc))"
)
_SPOUSES = re.compile(rf"\b(?:{PARTNER}|he|she|his|her)\b(?!.*\b(?:i|im)\b)")


def tag_amounts(text: str, amounts: Sequence[Amount]) -> list[Tagged]:
    kinds = read_kinds(text, amounts)
    # A bare "we pay 800" is the rent, unless the rent is given elsewhere.
    bare_payment = "irrelevant" if "housing" in kinds else "housing"
    ends = [0, *(amount.end for amount in amounts)]
    starts = [*(amount.start for amount in amounts), len(text)][1:]
    tagged: list[Tagged] = []
    for amount, kind, since, until in zip(amounts, kinds, ends, starts, strict=False):
        lead = before(text, amount.start)[since - amount.start :]
        rest = after(text, amount.end)[: until - amount.end]
        period = written_period(text, amount, lead, rest)
        if kind == "spends":
            our_part = _WE_PAY.search(lead) and _WHOLE_RENT.search(text, amount.end, until)
            kind = "housing" if our_part else bare_payment
            if re.match(r"(?: \w+)? (?:for|on) ", rest):
                kind = "irrelevant"
        kind = _corrected(kind, period, amount, lead[-60:], rest)
        if not _counts(kind, lead, rest):
            kind = "irrelevant"
        period = period or usual_period(kind, amount, tagged[-1] if tagged else None)
        spouses = bool(_SPOUSES.search(lead))
        tagged.append(Tagged(amount, cast(Kind, kind), cast(Period, period), spouses))
    dropped = drop_repeats(text, tagged)
    return [replace(t, kind="irrelevant") if i in dropped else t for i, t in enumerate(tagged)]


def _corrected(kind: str, period: str | None, amount: Amount, lead: str, rest: str) -> str:
    """What the period and the verb show a kind to mean."""
    if period == "hourly" and not (kind == "care" and re.search(r"pay|cost|charge", lead)):
        return "earned"
    if not is_income(kind) and _BEFORE_TAX.match(rest):
        return "earned"
    if _WE_ARE_PAID.search(lead) and not re.search(r"job|work|boss|they|company|\bit\b", lead):
        gift = "child_support" if re.search(r"\b(?:ex|dad|father|kids)\b", lead + rest) else None
        if kind == "housing" and "rent" in lead + rest:
            return "investment"
        if kind != "care" and (not is_income(kind) or kind == "earned"):
            # What a person hands over is a gift; what a firm pays is a wage.
            return gift or ("other_untaxed" if _A_GIVER.search(lead) else "earned")
    if not (period or rest) and _JUST_GOT.fullmatch(lead):
        return "savings"
    if (
        not period
        and _WE_HAVE.search(lead)
        and not re.match(r" (?:in |of )?\w+ (?:pay|bill)", rest)
    ):
        return kind if kind in ("irrelevant", "retirement_saving", "medical") else "savings"
    match kind:
        case "receives":
            return "earned"
        case "not stated" if period or amount.dollars >= 10_000:
            return "earned"
        case "child_support" if _WE_PAY.search(lead):
            return "support_paid"
        case "savings" if period and rest.startswith(f" {period}"):
            return "irrelevant"  # what is put by, not what is there
        case "retirement_saving" if not period:
            return "irrelevant"  # a balance, which the asset tests leave out
        case "retirement_saving" if re.search(
            r"\b(?:from|draw|withdraw|distribution)", lead + rest[:20]
        ):
            return "other_unearned"
        case "housing" if not period and amount.dollars > 15_000:
            return "irrelevant"  # a price or a balance
    return kind


def _counts(kind: str, lead: str, rest: str) -> bool:
    """False for money that has stopped, has not started or is another household's."""
    clause = _PRESENT.split(re.split(r",(?! $)|\b(?:but|and|so)\b", lead)[-1])[-1]
    if _ANOTHERS_INCOME.search(clause) or (kind == "housing" and _ANOTHERS_SHARE.search(clause)):
        return False
    if _PRESENT.search(clause_after(rest, 0)) or "the same" in rest:
        return True
    aftermath = re.split(r",(?! but)|\band\b(?! that| it)|\b(?:since|after|because)\b", rest)[0]
    ended = kind != "savings" and _ENDED.search(aftermath)
    return not (ended or _NOT_NOW.search(" ".join(clause.split()[-8:])))
