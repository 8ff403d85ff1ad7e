"""Ask only the questions whose answers could move the yearly dollars, the weightiest first."""

from collections.abc import Callable, Mapping
from datetime import date

from ..models import Facts
from ..screen import screen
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
    worth = _weigh(draft, facts, as_of)
    while len(asked) < MOST_QUESTIONS:
        best = sorted(worth, key=worth.__getitem__, reverse=True)
        wanted = draft.disputed + [fact for fact in best if worth[fact] >= LEAST_DOLLARS]
        fact = next((fact for fact in wanted if fact not in asked), None)
        if fact is None:
            break
        disputed = fact in draft.disputed
        asked[fact] = "the two counts differ" if disputed else f"worth ${worth[fact]:,.0f} a year"
        if (answer := ask(fact)) is not None:
            facts = Facts.model_validate(facts.model_dump() | {fact: answer})
            worth = _weigh(draft, facts, as_of)
    return [f"Asked for {fact}: {why}" for fact, why in asked.items()]


def _weigh(draft: Draft, facts: Facts, as_of: date) -> dict[str, float]:
    """For each open fact, the expected change in yearly dollars, summed over the programs."""
    now = screen(facts, as_of)

    def change(fact: str, answer: object) -> float:
        then = screen(facts.model_copy(update={fact: answer}), as_of)
        return sum(abs(then[name].yearly_dollars - now[name].yearly_dollars) for name in now)

    return {
        fact: sum(chance * change(fact, answer) for answer, chance in odds)
        / sum(chance for _, chance in odds)
        for fact, odds in {**_missing(facts), **draft.doubts}.items()
    }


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
