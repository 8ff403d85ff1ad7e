"""Money that a description says there is none of, or mentions without giving its figure."""

import re
from collections.abc import Sequence

from .cues import find_cues
from .mentions import PARTNER
from .totals import EARNED, FACTS_OF, HOUSING, UNEARNED, Tagged
from .wording import after, before, clause_before, denied, phrases

_MONEY = r"(?:income|money|benefits?|checks?|assistance|sources?|funds|earnings|cash)"
_NO = r"(?:no|not|none|nobody|neither|nothing|without|zero|0|(?:do|does|have|has|is)nt)"
_NO_INCOME = phrases(
    rf"(?:no|0|{_NO} (?:\w+ ){{1,3}}any) (?:income|money coming)(?! (?:apart|besides|but|other))",
    r"nothing coming in",
    r"income(?::| is) (?:none|nothing|\$?0)",
)
_NOTHING_ELSE = phrases(
    rf"{_NO}(?: \w+){{0,7}} (?:other|additional|extra|outside|unearned|more) (?:\w+ )?{_MONEY}",
    rf"{_NO}(?: \w+){{0,6}} (?:anything (?:else|like that|besides|other|from)|or anything)",
    rf"(?:only|sole|entire|whole|total) (?:\w+ ){{0,2}}(?:{_MONEY}|paychecks?)",
    rf"{_MONEY} is (?:just|only|all)|all (?:of )?(?:my|our|the) {_MONEY}",
    r"(?:all|everything) (?:that )?(?:i|we) (?:have|get|got|make|bring|live on)",
    r"only (?:one|person) (?:\w+ ){1,3}income|(?:i|we) only (?:have|get) (?:my|our|his|her)",
    r"(?:only|just) (?:my|his|her|our) (?:pay|wages?|salary|job|earnings)",
    r"(?:one|single) income|all (?:from )?(?:wages|work|my job)",
    r"nothing (?:else|more|besides|other|coming|comes|on the side|but|beyond|apart|from)",
    r"(?:thats|(?:that|this|which) is) (?:it|all|everything)|(?:only thing|all thats) coming in",
    rf"other {_MONEY}(?::| -| is)? (?:no|none|n/a|\$?0)|(?:live|living|surviv\w+) (?:on|off)",
    rf"{_NO}(?: \w+){{0,3}} (?:child ?support|unemployment|benefits|assistance)",
    rf"{_NO}(?: \w+){{0,4}} (?:income|money coming)|nothing coming in",
)
_WORK = phrases(
    r"works?|working|jobs?|(?:self[ -])?employed|paychecks?|wages|salary|earner|earnings",
    r"(?:my|his|her|our) pay|gets? paid|tips|hourly|business",
)
_WORK_OVER_BEFORE = re.compile(
    r"\b(?:out of|for|(?:able|unable|used|back|\w+ed|sick|old) to|between|quit|left|old|last|former"
    r"|find|(?<!apart )(?<!aside )from|off|at|gave up|years of|longer|done)(?: an?| my| his"
    r"| her)?(?: \w+(?= job))? $"
)
_WORK_OVER_AFTER = re.compile(r"(?: \w+){0,3} (?:ended|closed|anymore|paid \$?\d)|: (?:no|\$?0)")
_BY_WAY_OF = ("through ", "thru ", "through my ", "insurance at ", "insurance from ")
_IDLE = phrases(r"retired|retirees?|unemployed|jobless|laid off|let go|fired|unemployment")
_ABOUT_ANOTHER = re.compile(rf"\b(?:{PARTNER}|s?hes?|son|daughter)\b")
_RECEIVED = re.compile(
    r"\b(?:gets?|receives?|on|draws?|collects?|pays|sends|is|have|my|from)\b|^ ?$"
)
_NOT_RECEIVED = phrases(r"ran out|ended|stopped|denied|pending|never|doesnt|hasnt|yet|none")
_UNSURE = phrases(
    r"(?:dont|cant|couldnt|not) (?:\w+ )?(?:know|remember|recall|sure|say) (?:\w+ )?(?:how much"
    r"|what|the (?:exact )?amount)"
)
_NO_HOUSING_COST = phrases(
    rf"{_NO}(?: (?:pay|paying|have|charge|charged|owe|any|a|me|us|to|more|for))* (?:rent|mortgage"
    r"|house payment|housing)(?! (?:help|assistance|voucher))",
    r"rent[ -]free|free (?:rent|housing|and clear)|(?:live|stay)\w* (?:\w+ ){0,5}free|outright",
    r"(?:house|home|mortgage|trailer|condo|place|its|it),?(?: \w+){0,6} paid (?:off|for)",
    r"paid[ -]off (?:\w+ )?(?:house|home|mortgage|trailer)|(?:doesnt|dont) charge|homeless",
    r"(?:rent|mortgage|housing)(?: is|:) (?:none|nothing|free|0)|pay nothing",
    r"(?:living|live|sleeping|staying) in (?:my|our|a) (?:car|van|shelter|tent)",
)
_NO_SAVINGS = phrases(
    rf"{_NO}(?: \w+){{0,3}} (?:savings|saved|in the bank|assets|put away)",
    r"savings(?::| is| are) (?:none|gone|nothing|0)",
)


def stated_as_none(text: str, tagged: Sequence[Tagged]) -> set[str]:
    """The money facts said to be nothing. Income mentioned without its figure is not nothing."""
    nothing_else = bool(_NOTHING_ELSE.search(text))
    benefit = _mentions_benefit(text, tagged)
    # "No insurance through work" denies the insurance and not the work.
    work = [m for m in _WORK.finditer(text) if not text.endswith(_BY_WAY_OF, 0, m.start())]
    working = any(_still_works(text, mention) for mention in work)
    # That a partner is at home says nothing of the writer's pay.
    idle = any(
        benefit or not _ABOUT_ANOTHER.search(clause_before(text, mention.start()))
        for mention in (*work, *_IDLE.finditer(text))
    )
    stated = {
        EARNED: not working and (idle or (nothing_else and benefit) or _NO_INCOME.search(text)),
        UNEARNED: nothing_else and not benefit,
        HOUSING: _NO_HOUSING_COST.search(text),
        "savings_cents": _NO_SAVINGS.search(text),
    }
    return {fact for fact, is_none in stated.items() if is_none}


def partly_unknown(text: str) -> set[str]:
    """Income whose total cannot be known, as the writer is unsure of one part of it."""
    facts: set[str] = set()
    for unsure in _UNSURE.finditer(text):
        subject = before(text, unsure.start())[-60:] + after(text, unsure.end())[:30]
        for cue in find_cues(subject):
            facts.update(FACTS_OF.get("earned" if cue.kind == "work" else cue.kind, ()))
    return facts & {EARNED, UNEARNED}


def _still_works(text: str, mention: re.Match[str]) -> bool:
    return not (
        _WORK_OVER_BEFORE.search(before(text, mention.start())[-40:])
        or _WORK_OVER_AFTER.match(after(text, mention.end()))
        or denied(text, mention)
    )


def _mentions_benefit(text: str, tagged: Sequence[Tagged]) -> bool:
    """Whether some income besides pay is spoken of as received now."""
    if any(UNEARNED in item.facts for item in tagged):
        return True
    return not any(item.kind == "support_paid" for item in tagged) and any(
        UNEARNED in FACTS_OF.get(cue.kind, ())
        and text[cue.start : cue.end] != "other income"
        and _RECEIVED.search(clause_before(text, cue.start))
        and not _NOT_RECEIVED.search(after(text, cue.end)[:60])
        for cue in find_cues(text)
    )
