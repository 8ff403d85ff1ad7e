"""A first reading, before follow-ups, and how either reader's findings become one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from .people import Household
from .totals import EARNED, HOUSING, UNEARNED, Tagged, add_up, itemise

# Some answers to a question about one fact, each with its probability.
Odds = Sequence[tuple[object, float]]


@dataclass
class Draft:
    values: dict[str, object]
    workings: list[str]
    doubts: dict[str, Odds] = field(default_factory=dict)  # read, but could be otherwise
    disputed: list[str] = field(default_factory=list)  # to be asked whatever it is worth
    invalid: dict[str, str] = field(default_factory=dict)  # why the fact could not be read


def assemble(
    household: Household,
    tagged: Sequence[Tagged],
    stated_as_none: Collection[str],
    choices: Mapping[str, object],
) -> Draft:
    """`choices` are the facts with fixed options. They win over the household as code read it."""
    money = dict.fromkeys((EARNED, UNEARNED, HOUSING)) | dict.fromkeys(stated_as_none, 0)
    money |= add_up(tagged)
    draft = Draft(
        {
            "household_size": household.size,
            "children": household.children,
            "age": household.age,
            "married": household.married,
            "spouse_age": household.spouse_age,
            "child_ages": household.child_ages,
            "other_adult_ages": household.other_adult_ages,
            **choices,
            **money,
        },
        itemise(tagged),
    )
    if household.named and household.size and household.named > household.size:
        draft.doubts["household_size"] = [(household.size, 0.6), (household.named, 0.4)]
    # An amount that nobody could place may be income.
    unplaced = sum(item.amount.dollars for item in tagged if item.kind == "not stated")
    if unplaced and (read := money[UNEARNED]) is not None:
        draft.doubts[UNEARNED] = [(read, 0.7), (read + int(unplaced * 100), 0.3)]
    return draft
