"""The words that say what a sum of money is for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from .wording import denied, phrases

# Where two start at the same word the earlier line wins, so "car insurance" is never medical.
_NOUNS = {
    "irrelevant": r"(?:car|truck|auto|life|renters?) (?:payments?|note|loans?|insurance|is worth)"
    r"|(?:student |school )?loans?|credit cards?|debts?|(?:cell ?)?phones?|internet|cable|tuition"
    r"|groceries|food stamps|snap|ebt|wic|food|(?:tax )?refund|worth|valued|owe[sd]?|my car|the car"
    r"|security deposit|expenses|supplies|inherit\w+|gasoline|(?:medical"
    r"|hospital) debt",
    "investment": r"interest|dividends?|rental (?:income|property)|(?<=from a )rental|rent(?:s"
    r"|ing)? out|tenants?"
    r"|investments?|royalties",
    "retirement_saving": r"(?:roth )?ira|roth|retirement (?:account|plan|fund|savings)",
    "housing": r"rent(?:s|ing)?|mortgage|morgage|mtg|(?:house|home|trailer) (?:payments?|note)|hoa"
    r"|(?:property|real estate) tax(?:es)?(?: and insurance)?|(?:home ?owners?|home"
    r"|house) insurance|housing|lease"
    r"|taxes and insurance|the lot|(?:lot|condo) fees?|landlord|room and board",
    "utilities": r"utilit(?:y|ies)|heat(?:ing)?|electric(?:ity)?|power|propane|oil(?! (?:field"
    r"|rig))"
    r"|gas(?! station)|water|light bill|lights",
    "child_support": r"child ?support|support|cs",
    "care": r"daycare|childcare|(?:baby ?)?sitter|preschool|nanny|after[ -]?(?:school|care)",
    "medical": r"medical|medic(?:ine|ation)s?|meds|prescriptions?|co-?pays?|premiums?|doctors?"
    r"|(?:health )?insurance|insulin|part b|medicare(?<=for medicare)|out of pocket",
    "savings": r"savings?|saved|bank|checking|credit union|(?:put|set|socked|tucked) (?:away|aside)"
    r"|to (?:my|our) names?|emergency fund|accounts?|assets|cds?|nest egg|on hand|cushion",
    "ssi": r"ssi|supplemental security(?: income)?",
    "other_untaxed": r"(?:va|veterans?) (?:disability|benefits?|pension|comp\w*|check)|the va"
    r"|(?:workers?|workmans?) comp\w*|gi bill|gifts?",
    "social_security": r"social security(?: retirement)?|soc sec|ssdi|ssa?|disability"
    r"|survivors?(?: benefits?)?"
    r"|widows? benefits?",
    "tanf": r"tanf|welfare|cash (?:assistance|aid)|calworks|general assistance",
    "other_unearned": r"unemployment|ui|pensions?|annuity|alimony|spousal support|retirement"
    r"|other income|unearned(?: income)?|trust",
    "earned": r"salary|salaried|wages?|paychecks?|tips|commissions?|earnings|overtime|profit"
    r"|mak(?:es?|ing)|made|earn(?:s|ed|ing)?|gross(?:es|ed)?|(?:my|base|his|her) pay|pay(?= is|:)"
    r"|(?:bring|take)s?(?:ing)?[ -]home|clears?|nets?|(?:gets?|getting|im|is) paid|stipend",
}
# Words that say less: they decide only when no noun does.
_HINTS = {
    "work": r"work(?:s|ing|ed)?|jobs?|(?:self[ -])?employed|business|gigs?|parttime|fulltime"
    r"|shifts?"
    r"|freelanc\w+|driv(?:e|es|ing)|door ?dash\w*|uber|lyft|instacart|clean(?:s|ing)?|on the side"
    r"|babysit(?:s|ting)?|(?:before|after|pre)[ -]?tax(?:es)?|employer|hours",
    "home": r"apartment|apt|\w*house(?<!warehouse)|studio|trailer|room|place|condo|duplex|motel"
    r"|bedroom"
    r"|cabin|rental|(?:our|my|the|mobile) home",
    "receives": r"gets?|getting|receiv(?:es?|ing)|draws?|collects?|brings? in|income|checks?"
    r"|(?:im|s?hes|is|are) on(?= \$?\d)|(?:sends?|gives?)(?: me| us)?"
    r"|pays (?:me|us)|pays|they pay|benefits?|pulls? in",
    "spends": r"pay|paying|spend|costs?|charges?|bills?|payments?|chip in|give",
}
# The empty group that names the kind comes last, where it does not slow a failing search.
_CUE = phrases(*(f"(?:{words})(?P<{kind}>)" for kind, words in (_NOUNS | _HINTS).items()))
# Asides name things that the amount is not for: "rent, with heat included, is 900".
_COVERED = r"(?:all |the |my |property )?(?:tax(?:es)?|insurance|escrow|heat|utilities|water|gas)"
_ASIDE = phrases(
    rf"(?:with|includ\w+|incl|covers?|counting) {_COVERED}"
    rf"(?:,? (?:and )?{_COVERED}){{0,3}}(?! \$?\d)",
    rf"{_COVERED}(?: and {_COVERED})? (?:is |are )?incl(?:uded)?",
    r"(?:after|before|minus) (?:\w+ ){0,2}(?:expenses|costs|gas|supplies|insurance|medicare)",
    r"(?:share|split|pool)s? (?:\w+ ){0,6}(?:expenses|groceries|food)(?! \$?\d)",
    r"(?:at|for) (?:an?|the) (?:\w+ )?(?:bank|daycare|preschool|car \w+|\w+ (?:company|plant"
    r"|office))",
    r"(?:as|im|is|shes|hes) an? (?:nanny|medical|daycare|preschool|bank|truck|food|insurance)",
    r"(?:truck|bank|medical|daycare|food) (?:driver|teller|assistant|worker|service)|fast food",
    r"(?:drives?|driving) (?:a )?truck|(?:deliver\w*) (?:food|groceries)|tech support",
)
_FIGURE_NEXT = re.compile(r"(?: is|:)? (?:about |around |like )?(?:\$\d|\d{3}|[\d.]{2,5} hourly)")


@dataclass(frozen=True)
class Cue:
    start: int
    end: int
    kind: str

    @property
    def is_noun(self) -> bool:
        return self.kind in _NOUNS


@lru_cache(maxsize=1)  # several rules ask about the same description in turn
def find_cues(text: str) -> tuple[Cue, ...]:
    """The cues that stand, in order: none from an aside or a denial."""
    return tuple(_standing_cues(text))


def _standing_cues(text: str) -> Iterator[Cue]:
    masked = _ASIDE.sub(lambda aside: "_" * len(aside[0]), text)
    for found in _CUE.finditer(masked):
        # A figure straight after outweighs a "no" that was about something else.
        if not denied(text, found) or _FIGURE_NEXT.match(text, found.end()):
            yield Cue(*found.span(), str(found.lastgroup))
