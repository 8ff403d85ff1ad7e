"""Monthly cash for people who are old or disabled."""

from decimal import Decimal

from ..screening import Amount, Result, Screening, above, by_count, no, usd, whole, yearly, yes


def countable_income(s: Screening, ignored: Amount, *, with_spouse_pay: bool = True) -> Decimal:
    """Monthly income by SSI's method, which Medicare's and Medicaid's tests borrow."""
    money, table = s.home.money, s.table("ssi")
    unearned = money.unearned - money.welfare - money.child_support
    earned = money.earned if with_spouse_pay else _own_pay(s)
    counted_pay = above(earned, table["earnings_ignored"] + above(ignored, unearned))
    return above(unearned, ignored) + counted_pay * Decimal(table["earnings_share"])


def _own_pay(s: Screening) -> Decimal:
    """Pay that is not attributed is taken to be the spouse's, when only one of a couple claims."""
    money = s.home.money
    if not s.home.married:
        return money.earned
    return Decimal(0) if money.spouse_earned is None else money.earned - money.spouse_earned


def ssi(s: Screening) -> Result:
    home, table = s.home, s.table("ssi")
    if "ssi" in home.statuses:
        return yes("already paid", yearly(home.money.welfare))
    able_to_work = _own_pay(s) > table["substantial_earnings"]
    claimants = sum(
        adult.age >= table["from_age"] or (adult.disabled and not able_to_work)
        for adult in home.filers
    )
    if not claimants:
        return no(f"nobody is {table['from_age']} or older, or too disabled for substantial work")
    if home.money.savings > (limit := table["assets"][home.married]):
        return no(f"savings of {usd(home.money.savings)} are over {usd(limit)}")

    ignored, rate = table["any_income_ignored"], table["rate"][home.married]
    income = s.work("ssi_countable_income", countable_income(s, ignored), "after exclusions")
    payment = above(rate, income)
    if claimants < len(home.filers):  # a spouse who does not claim can lower it, never raise it
        alone = countable_income(s, ignored, with_spouse_pay=False)
        payment = min(payment, above(table["rate"][0], alone))
    s.work("ssi_monthly", payment, "the federal rate less countable income")
    if not payment:
        return no(
            f"countable income of {usd(income)} uses up the federal rate; states may raise it"
        )
    return yes(
        f"about {usd(payment)} a month at the federal rate; states may raise it", payment * 12
    )


def va_pension(s: Screening) -> Result:
    home, money, table = s.home, s.home.money, s.table("va_pension")
    if not home.wartime_veteran:
        return no("no wartime service")
    if not (home.care_need or any(a.disabled or a.age >= table["from_age"] for a in home.filers)):
        return no(f"the veteran is under {table['from_age']} and not disabled")

    dependents = home.married + len(home.child_ages)
    medical = above(yearly(money.medical), by_count(table["medical_above"], dependents))
    income = above(yearly(money.gross - money.welfare), medical)
    s.work("va_income", income, f"a year, less {usd(medical)} of medical costs")
    worth = s.work("va_net_worth", money.savings + income, "savings plus a year's income")
    if worth > table["net_worth"]:
        return no(f"net worth of {usd(worth)} is over {usd(table['net_worth'])}")

    rate = by_count(table["rate"][home.care_need or "basic"], dependents)
    rate += above(dependents, 1) * table["each_more_dependent"]
    payment = s.work("va_yearly", above(rate, income), f"the rate of {usd(rate)} less income")
    monthly = s.work("va_monthly", whole(payment / 12), "a twelfth")
    if not payment:
        return no(f"income of {usd(income)} a year uses up the rate of {usd(rate)}")
    return yes(f"about {usd(monthly)} a month, unless the discharge was dishonorable", payment)
