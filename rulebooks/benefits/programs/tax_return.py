"""As much of a federal tax return as the credits need."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

from ..household import ZERO
from ..screening import Screening, above, once, whole, yearly


@dataclass(frozen=True, slots=True)
class TaxReturn:
    status: str
    earned: Decimal
    income: Decimal  # adjusted gross
    tax: Decimal  # before credits

    def pick(self, by_status: dict[str, Any]) -> Any:
        return by_status[self.status if self.status in by_status else "other"]


@once
def tax_return(s: Screening) -> TaxReturn:
    home, money, table = s.home, s.home.money, s.table("income_tax")
    status = "joint" if home.married else "head_of_household" if home.child_ages else "single"
    joint_or_other = "joint" if home.married else "other"

    benefits, other = yearly(money.social_security), yearly(money.tax_style - money.social_security)
    first, second = table["social_security_above"][joint_or_other]
    low, high = table["social_security_shares"]
    provisional = other + benefits * low
    at_low_share = low * min(benefits, above(min(provisional, second), first))
    taxed = min(high * benefits, at_low_share + high * above(provisional, second))
    income = s.work("adjusted_gross_income", whole(other + taxed), "taxable income of all kinds")

    seniors = sum(adult.age >= table["senior_age"] for adult in home.filers)
    for_each_senior = table["senior_extra"][joint_or_other] + table["senior_deduction"]
    taxable = above(income, table["standard_deduction"][status] + seniors * for_each_senior)
    brackets = pairwise([0, *table["bracket_tops"][status], taxable])
    by_bracket = (
        rate * above(min(taxable, top), bottom)
        for rate, (bottom, top) in zip(table["rates"], brackets, strict=True)
    )
    how = f"filing as {status.replace('_', ' ')}, after the standard deduction"
    tax = s.work("income_tax", whole(sum(by_bracket, ZERO)), how)
    return TaxReturn(status, yearly(money.earned), income, tax)
