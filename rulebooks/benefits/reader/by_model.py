"""A model's first reading. It picks from fixed options; every figure is located by code."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Literal, cast, get_args

from pydantic import BaseModel, Field, create_model

from pytest_recon import Model

from ..models import State
from .amounts import Amount, locate_amounts
from .draft import Draft, assemble
from .people import read_household
from .tagging import tag_amounts
from .totals import EARNED, HOUSING, UNEARNED, Kind, Period, Tagged
from .wording import after, before, plain

INSTRUCTIONS = """\
Someone describes their household to be screened for US benefit programs. Answer each question by \
choosing one of its options, from what they say alone. Choose "not stated" when they do not say. \
Do no arithmetic.

The household is the writer and those who live and share food with them. Leave out pets, an \
expected baby, relatives who live elsewhere and roommates who buy their own food.

The sums of money are listed after the description, each marked [[like this]] in a few words of \
context. Give each one's kind, its period as written, and whose it is. The kinds:
- earned: wages, tips, or self-employment after expenses
- social_security (retirement, survivor or SSDI), ssi, tanf, child_support (received)
- other_untaxed: VA benefits, workers' compensation, regular gifts
- investment: interest, dividends, rent received
- other_unearned: unemployment, a pension, alimony
- housing: this household's own share of rent, mortgage, property tax or home insurance
- utilities, care (child care), support_paid (child support paid out), medical
- retirement_saving: paid into a 401(k) or IRA
- savings: money in the bank
- irrelevant: any other bill or debt; money that has stopped or not begun; another household's \
money; and any sum that repeats another, such as take-home beside gross pay or a total beside its \
parts"""

NOT_STATED = "not stated"
_COUNTS = {str(count): count for count in range(13)}
_YES_NO = {"yes": True, "no": False}
# For each fact: the question, and the value that each option stands for.
_QUESTIONS: dict[str, tuple[str, Mapping[str, object]]] = {
    "state": ("where they live", {state: state for state in get_args(State)}),
    "household_size": ("people, with the writer", {o: n for o, n in _COUNTS.items() if n}),
    "children": ("how many are under 18", _COUNTS),
    "married": ("the writer lives with a spouse", _YES_NO),
    "pregnant": ("someone is pregnant", _YES_NO),
    "disabled": ("an adult is disabled or blind", _YES_NO),
    "medicare": ("an adult is said to have Medicare", _YES_NO),
    "job_coverage": ("a job offers affordable health insurance", _YES_NO),
    "wartime_veteran": ("the writer or spouse served in wartime", _YES_NO),
    "care_need": ("a veteran's need", {need: need for need in ("housebound", "daily_help")}),
    "homeless": ("they have no home", _YES_NO),
    "housing_assistance": ("Section 8 or public housing", _YES_NO),
    "pays_heating": ("they pay for heating or cooling apart from the rent", _YES_NO),
}
# With no amount to tag, only the wording tells "none" from "not stated".
_ANY_AT_ALL = {
    "earnings": (EARNED, "pay from work"),
    "other_income": (UNEARNED, "income besides pay"),
    "housing_cost": (HOUSING, "rent or mortgage"),
    "savings": ("savings_cents", "money in the bank"),
}
_SOME_NONE = ("some", "none")


class Tag(BaseModel):
    kind: Kind
    period: Period
    whose: Literal["writer", "spouse", "other", "not stated"]


def draft_by_model(description: str, model: Model) -> Draft:
    """One call. An answer outside its options costs the fact it bears on and no other."""
    text = plain(description)
    household = read_household(text)
    amounts = locate_amounts(text, household.children)
    listing = _listing(description, text, amounts)
    reply = model.ask(INSTRUCTIONS, listing, _reply_model(len(amounts)))

    invalid: dict[str, str] = {}

    def chosen(answer: object, options: Sequence[str], facts: Sequence[str]) -> str:
        if isinstance(answer, str | int) and str(answer) in (*options, NOT_STATED):
            return str(answer)
        invalid.update(dict.fromkeys(facts, f"{answer!r:.60} is not one of the options"))
        return NOT_STATED

    tagged = []
    for number, by_code in enumerate(tag_amounts(text, amounts), 1):
        tag = reply.get(f"amount_{number}")
        tag = tag if isinstance(tag, dict) else {}
        # Code's own guess at the kind says which fact an invalid kind spoils.
        kind = cast(Kind, chosen(tag.get("kind"), get_args(Kind), by_code.facts))
        item = Tagged(by_code.amount, kind, "not stated", spouses=tag.get("whose") == "spouse")
        recurring = () if kind == "savings" else item.facts
        period = cast(Period, chosen(tag.get("period"), get_args(Period), recurring))
        tagged.append(replace(item, period=period))
    with_amounts = {fact for item in tagged for fact in item.facts}
    none = [
        fact
        for key, (fact, _) in _ANY_AT_ALL.items()
        if fact not in with_amounts and chosen(reply.get(key), _SOME_NONE, [fact]) == "none"
    ]
    choices = {
        fact: options.get(chosen(reply.get(fact), list(options), [fact]))
        for fact, (_, options) in _QUESTIONS.items()
    }

    draft = assemble(household, tagged, none, choices)
    draft.invalid = invalid
    counts = {"household_size": household.size, "children": household.children}
    draft.disputed = [fact for fact, count in counts.items() if count not in (None, choices[fact])]
    return draft


def _listing(description: str, text: str, amounts: Sequence[Amount]) -> str:
    lines = (
        f"amount_{number}: {before(text, amount.start)[-50:]}"
        f"[[{text[amount.start : amount.end]}]]{after(text, amount.end)[:40]}"
        for number, amount in enumerate(amounts, 1)
    )
    return "\n".join([description, "", "Sums of money:", *lines])


@cache
def _reply_model(amount_count: int) -> type[BaseModel]:
    questions = {fact: (words, tuple(options)) for fact, (words, options) in _QUESTIONS.items()}
    questions |= {key: (words, _SOME_NONE) for key, (_, words) in _ANY_AT_ALL.items()}
    fields: dict[str, Any] = {
        key: (Literal[(*options, NOT_STATED)], Field(description=words))
        for key, (words, options) in questions.items()
    }
    fields |= {f"amount_{number}": (Tag, ...) for number in range(1, amount_count + 1)}
    return create_model("Choices", **fields)
