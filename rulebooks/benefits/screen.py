"""Every program's rule, run over one household."""

from collections.abc import Callable
from datetime import date

from pytest_recon import Decision, Declined, Figures

from .figures import FIGURES
from .household import Household, complete
from .models import Context, Facts
from .programs import cash, food, health, home, snap, tax
from .screening import Amount, Result, Screening, usd

# Each rule is named for its field in the answer.
_TITLES: dict[Callable[[Screening], Result], str] = {
    snap.snap: "SNAP",
    food.wic: "WIC",
    food.school_meals: "School meals",
    food.summer_ebt: "Summer EBT",
    food.csfp: "Senior food boxes (CSFP)",
    health.medicaid: "Medicaid",
    health.chip: "CHIP",
    health.premium_tax_credit: "Premium tax credit",
    health.medicare_savings: "Medicare Savings",
    health.extra_help: "Extra Help",
    cash.ssi: "SSI",
    cash.va_pension: "VA pension",
    tax.eitc: "Earned income credit",
    tax.state_eitc: "State earned income credit",
    tax.ctc: "Child tax credit",
    tax.dependent_care_credit: "Dependent care credit",
    tax.savers_credit: "Saver's credit",
    home.lifeline: "Lifeline",
    home.liheap: "Energy assistance (LIHEAP)",
    home.weatherization: "Weatherization",
    home.head_start: "Head Start",
}
_RULES = {rule.__name__: rule for rule in _TITLES}
_VERDICTS = {True: "likely. ", False: "unlikely. ", None: ""}


def screen(facts: Facts, as_of: date, figures: Figures = FIGURES) -> dict[str, Result]:
    return screen_household(complete(facts), as_of, figures)


def screen_household(home: Household, as_of: date, figures: Figures = FIGURES) -> dict[str, Result]:
    return _results(Screening(home, as_of, figures, _RULES))


def decide(facts: Facts, context: Context, figures: Figures) -> Decision:
    # A fact that was declined or invalid is missing here, and counts as not stated.
    stated = Facts.model_construct(
        **{name: getattr(facts, name) for name in facts.model_fields_set}
    )
    screening = Screening(complete(stated), context.as_of, figures, _RULES)
    results = _results(screening)
    consulted = sorted(screening.consulted)
    sources = dict.fromkeys(screening.consulted[key].citation for key in consulted)
    return Decision(
        values={
            program: Declined(result.reason) if result.eligible is None else result.eligible
            for program, result in results.items()
        },
        because=f"A screen as of {context.as_of}, not a determination.",
        fired=tuple(dict.fromkeys(name for name, _ in consulted)),
        findings=(
            *(_finding(program, result) for program, result in results.items()),
            *(f"Not stated, so assumed: {words}." for words in screening.home.assumptions),
            *(f"Source of {citation}." for citation in sources),
        ),
        workings=tuple(
            f"{name} = {usd(amount)}: {how}" for name, (amount, how) in screening.amounts.items()
        ),
        figures={name: _plain(amount) for name, (amount, _) in screening.amounts.items()},
    )


def _results(screening: Screening) -> dict[str, Result]:
    return {program: screening.result(program) for program in _RULES}


def _finding(program: str, result: Result) -> str:
    reason = result.reason[0].upper() + result.reason[1:]
    return f"{_TITLES[_RULES[program]]}: {_VERDICTS[result.eligible]}{reason}."


def _plain(amount: Amount) -> int | float:
    return int(amount) if amount == int(amount) else round(float(amount), 2)
