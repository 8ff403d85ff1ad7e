"""The arithmetic, shared by both readers: tagged amounts in, monthly cents out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from .amounts import Amount

Kind = Literal[
    "earned", "social_security", "ssi", "tanf", "child_support", "other_untaxed", "investment",
    "other_unearned", "housing", "utilities", "care", "support_paid", "medical",
    "retirement_saving", "savings", "irrelevant", "not stated",
]  # fmt: skip
Period = Literal[
    "hourly", "daily", "weekly", "biweekly", "semimonthly", "monthly", "quarterly", "yearly",
    "not stated",
]  # fmt: skip

EARNED = "monthly_earned_cents"
UNEARNED = "monthly_unearned_cents"
HOUSING = "monthly_housing_cents"
_BENEFITS = ("social_security", "ssi", "tanf", "child_support", "other_untaxed", "investment")
_COSTS = ("care", "support_paid", "medical", "retirement_saving")
FACTS_OF: dict[str, tuple[str, ...]] = {
    "earned": (EARNED,),
    "other_unearned": (UNEARNED,),
    "housing": (HOUSING,),
    "savings": ("savings_cents",),
    **{kind: (UNEARNED, f"monthly_{kind}_cents") for kind in _BENEFITS},
    **{kind: (f"monthly_{kind}_cents",) for kind in _COSTS},
}
_TIMES_A_YEAR = {
    "hourly": 52, "daily": 52, "weekly": 52, "biweekly": 26, "semimonthly": 24, "monthly": 12,
    "quarterly": 4, "yearly": 1,
}  # fmt: skip


def is_income(kind: str) -> bool:
    return FACTS_OF.get(kind, ("",))[0] in (EARNED, UNEARNED)


@dataclass(frozen=True)
class Tagged:
    amount: Amount
    kind: Kind
    period: Period
    spouses: bool = False

    @property
    def facts(self) -> tuple[str, ...]:
        """The facts that this amount adds to, the total first."""
        own = ("monthly_spouse_earned_cents",) if self.spouses and self.kind == "earned" else ()
        return FACTS_OF.get(self.kind, ()) + own

    @cached_property
    def dollars(self) -> Fraction | None:
        """Dollars a month, or the balance for savings. None without a period, hours or days."""
        amount = self.amount
        dollars = amount.dollars if amount.share == 1 else amount.dollars * amount.share
        if self.kind == "savings" or not dollars:
            return dollars
        units = {"hourly": amount.hours, "daily": amount.days}.get(self.period, 1)
        if units is None or self.period == "not stated":
            return None
        times = units * _TIMES_A_YEAR[self.period]
        return dollars if times == 12 else dollars * times / 12


def add_up(tagged: Iterable[Tagged]) -> dict[str, int | None]:
    """Cents for each fact with amounts: summed, then rounded half up. None if one is unknown."""
    parts: dict[str, list[Fraction | None]] = {}
    for item in tagged:
        for fact in item.facts:
            parts.setdefault(fact, []).append(item.dollars)
    return {
        fact: None if None in dollars else int(sum(filter(None, dollars)) * 100 + Fraction(1, 2))
        for fact, dollars in parts.items()
    }


def itemise(tagged: Sequence[Tagged]) -> list[str]:
    """One line of workings an amount."""
    return [f"{item.amount.written} {_working(item)}" for item in tagged]


def _working(item: Tagged) -> str:
    amount, kind = item.amount, item.kind.replace("_", " ")
    if not item.facts:
        return f"({kind}): not counted"
    if item.kind == "savings":
        return "in savings"
    if item.dollars is None:
        return f"({kind}): how often is not stated"
    steps = [item.period, f"({kind})"]
    if item.period == "hourly":
        steps.append(f"× {float(amount.hours or 0):g} hours a week")
    if item.period == "daily":
        steps.append(f"× {amount.days} days a week")
    if amount.share != 1:
        steps.append(f"× {amount.share}")
    if (times := _TIMES_A_YEAR.get(item.period, 12)) != 12:
        steps.append(f"× {times}/12")
    return f"{' '.join(steps)} = ${float(item.dollars):,.2f} a month"
