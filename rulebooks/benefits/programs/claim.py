"""Whose means are tested for SSI, and for the health programs that borrow its method."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..household import ZERO, Adult
from ..screening import Amount, Screening, above, once


@dataclass(frozen=True, slots=True)
class Claim:
    """One adult or a married couple. Income is dollars a month."""

    adults: tuple[Adult, ...]
    unearned: Decimal
    pay: Decimal
    own_pay: Decimal  # leaving out a spouse's
    savings: Decimal
    method: Any  # SSI's figures

    @property
    def couple(self) -> bool:
        return len(self.adults) == 2

    def countable(self, ignored: Amount, *, alone: bool = False) -> Decimal:
        """What is ignored comes off unearned income first; then only part of pay counts."""
        pay_ignored = self.method["earnings_ignored"] + above(ignored, self.unearned)
        pay = above(self.own_pay if alone else self.pay, pay_ignored)
        return above(self.unearned, ignored) + pay * Decimal(self.method["earnings_share"])


@once
def claim(s: Screening) -> Claim:
    """The writer and any spouse; or, if neither is aged or disabled, an aged adult they house."""
    home, money, method = s.home, s.home.money, s.table("ssi")
    unearned = money.unearned - money.welfare - money.child_support
    qualifying = [a for a in home.adults if a.age >= method["from_age"] or a.disabled or a.medicare]
    if qualifying and qualifying[0] not in home.filers:
        s.work("aged_relative_income", unearned, "assumed theirs, unlike the pay and the savings")
        return Claim((qualifying[0],), unearned, ZERO, ZERO, ZERO, method)
    own_pay = money.earned
    if home.married:  # pay that is not attributed is taken to be the spouse's
        own_pay = ZERO if money.spouse_earned is None else money.earned - money.spouse_earned
    return Claim(home.filers, unearned, money.earned, own_pay, money.savings, method)
