"""Ask only the questions whose answers could move the yearly dollars, the weightiest first."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import cache

from ..household import Household, complete
from ..models import Facts
from ..screen import screen_household
from .draft import Draft, Odds

Ask = Callable[[str], object | None]

MOST_QUESTIONS = 3
LEAST_DOLLARS = 25

# Rough guesses at what people answer. They rank the questions and never enter a result. Rare
# circumstances, such as a pregnancy, are not listed: those who have them say so unasked.
_PLAUSIBLE: dict[str, Odds] = {
    "state": [("CA", 0.2), ("TX", 0.2), ("FL", 0.15), ("NY", 0.15), ("OH", 0.2), ("GA", 0.1)],
    "household_size": [(1, 0.3), (2, 0.3), (3, 0.2), (4, 0.2)],
    "children": [(0, 0.4), (1, 0.25), (2, 0.25), (3, 0.1)],
    "monthly_earned_cents": [(0, 0.2), (120_000, 0.3), (250_000, 0.3), (450_000, 0.2)],
    "monthly_unearned_cents": [(0, 0.6), (40_000, 0.2), (130_000, 0.2)],
    "monthly_housing_cents": [(0, 0.1), (60_000, 0.3), (110_000, 0.4), (170_000, 0.2)],
    "savings_cents": [(50_000, 0.8), (500_000, 0.15), (2_500_000, 0.05)],
    "age": [(22, 0.1), (40, 0.7), (68, 0.2)],
    "pays_heating": [(True, 0.75), (False, 0.25)],
    "monthly_care_cents": [(0, 0.8), (40_000, 0.2)],
    "monthly_medical_cents": [(0, 0.7), (15_000, 0.3)],
}


def follow_up(draft: Draft, facts: Facts, as_of: date, ask: Ask) -> list[str]:
    """Put up to three questions, weighing afresh after each answer. Returns a line for each."""
    asked: dict[str, str] = {}

    @cache  # many answers leave the household as it was assumed to be
    def dollars(home: Household) -> list[float]:
        return [result.yearly_dollars for result in screen_household(home, as_of).values()]

    worth: dict[str, float] | None = None
    while len(asked) < MOST_QUESTIONS:
        if fact := next((fact for fact in draft.disputed if fact not in asked), None):
            asked[fact] = "the two counts differ"
        else:
            if worth is None:
                unsure = {**_missing(facts), **draft.doubts}
                worth = {f: _weigh(facts, f, unsure[f], dollars) for f in unsure if f not in asked}
            fact = max((f for f in worth if f not in asked), key=worth.__getitem__, default=None)
            if fact is None or worth[fact] < LEAST_DOLLARS:
                break
            asked[fact] = f"worth ${worth[fact]:,.0f} a year"
        if (answer := ask(fact)) is not None:
            facts, worth = Facts.model_validate(facts.model_dump() | {fact: answer}), None
    return [f"Asked for {fact}: {why}" for fact, why in asked.items()]


def _weigh(
    facts: Facts, fact: str, odds: Odds, dollars: Callable[[Household], list[float]]
) -> float:
    """The change in yearly dollars to expect from asking, summed over the programs."""
    now = dollars(complete(facts))

    def change(answer: object) -> float:
        then = dollars(complete(facts.model_copy(update={fact: answer})))
        return sum(abs(after - before) for after, before in zip(then, now, strict=True))

    return sum(chance * change(answer) for answer, chance in odds) / sum(c for _, c in odds)


def _missing(facts: Facts) -> Mapping[str, Odds]:
    """The unstated facts, each with the answers that fit what is known of the household."""
    missing = {fact: odds for fact, odds in _PLAUSIBLE.items() if getattr(facts, fact) is None}
    if "children" in missing and facts.household_size:
        missing["children"] = missing["children"][: facts.household_size]
    if "household_size" in missing and facts.children:
        missing["household_size"] = [(facts.children + 1, 0.5), (facts.children + 2, 0.5)]
    parent_at_home = facts.married and not facts.monthly_spouse_earned_cents
    if parent_at_home or not any(age < 13 for age in facts.child_ages):
        missing.pop("monthly_care_cents", None)
    if (unknown := (facts.children or 0) - len(facts.child_ages)) > 0:
        guesses = ((2, 0.3), (9, 0.6), (17, 0.1))
        missing["child_ages"] = [(facts.child_ages + [age] * unknown, p) for age, p in guesses]
    return missing
