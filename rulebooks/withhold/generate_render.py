"""One account's facts, and the packet and key that both come from them."""

from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

LEDGER_LABEL_WIDTH = 52
FILE_LABEL_WIDTH = 96


class Posting(NamedTuple):
    day: date
    cents: int


@dataclass(frozen=True, kw_only=True)
class Request:
    """The withhold request, as the acknowledgement panel shows it."""

    ack: str
    sent: date
    response: str = ""
    answered: date | None = None
    first_cycle: date | None = None


@dataclass(frozen=True, kw_only=True)
class Key:
    """The labels that are stated, not computed: the rulebook is tested against them."""

    cause: str
    citation: str | None
    rule: str
    outcome: str
    letter: str


@dataclass(frozen=True, kw_only=True)
class Facts:
    """All that a case says. `billed` has one posting a month, in order, and sets the window."""

    id: str
    member: str
    plan: str
    agency: str
    request: Request
    key: Key
    billed: tuple[Posting, ...]
    withheld: tuple[Posting, ...] = ()
    paid: tuple[Posting, ...] = ()
    carried_in: int = 0
    bracket_credits: bool = False
    file_lines: tuple[str, ...] = ()  # each starts with its ISO date
    notes: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()

    @property
    def variance_cents(self) -> int:
        return self.carried_in + total(self.billed) - total(self.withheld) - total(self.paid)


def total(postings: tuple[Posting, ...]) -> int:
    return sum(posting.cents for posting in postings)


def month_start(day: date, months_later: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)


def render(facts: Facts) -> dict[str, Any]:
    """The case for these facts, with its keys in the order of a case file."""
    panels = [
        [f"PREMIUM WITHHOLD RECONCILIATION PACKET {facts.id} -- Premium arrears pre-check"],
        _facts_panel(facts),
        _ledger_panel(facts),
        _agency_panel(facts),
        _acknowledgement_panel(facts.request),
        ["CASE NOTES"],
    ]
    return {
        "id": facts.id,
        "tags": list(facts.tags),
        "rule": facts.key.rule,
        "text": "\n\n".join([*("\n  ".join(panel) for panel in panels), *facts.notes]) + "\n",
        "context": {"ack": facts.request.ack},
        "expected": {
            "variance_cents": facts.variance_cents,
            "cause": facts.key.cause,
            "citation": facts.key.citation,
            "outcome": facts.key.outcome,
            "letter": facts.key.letter,
        },
    }


def _facts_panel(facts: Facts) -> list[str]:
    first, last = facts.billed[0].day, facts.billed[-1].day
    prepared = month_start(last, 1)
    rows = {
        "Member reference": facts.member,
        "Plan": facts.plan,
        "Withhold agency billed": facts.agency,
        "Reconciliation window": f"{first:%Y-%m} through {last:%Y-%m}",
        "Packet prepared": str(prepared),
        "Rulebook": f"WR-2026 as at {prepared}",
    }
    return ["PACKET FACTS", *(f"{label:<30}{value}" for label, value in rows.items())]


def _ledger_panel(facts: Facts) -> list[str]:
    rows = [
        (f"Balance carried in at {month_start(facts.billed[0].day)}", facts.carried_in),
        *((f"{day:%Y-%m}   plan premium billed", cents) for day, cents in facts.billed),
        *((f"Direct payment posted {day}", cents) for day, cents in facts.paid),
    ]
    return [
        "BILLING LEDGER -- components only; the plan strikes no total on this panel",
        *(label.ljust(LEDGER_LABEL_WIDTH) + _dollars(cents, facts) for label, cents in rows),
        *([] if facts.paid else ["No direct payment has been posted in the window."]),
    ]


def _agency_panel(facts: Facts) -> list[str]:
    applied = [
        f"{day}  withhold applied, cycle {day:%Y%m}".ljust(FILE_LABEL_WIDTH)
        + _dollars(cents, facts)
        for day, cents in facts.withheld
    ]
    lines = sorted([*applied, *facts.file_lines], key=lambda line: line[: len("2026-01-01")])
    return [
        f"AGENCY WITHHOLD FILE -- lines received from {facts.agency} in the window",
        *(lines or ["No lines were received for this member in the window."]),
    ]


def _acknowledgement_panel(request: Request) -> list[str]:
    response = f"{request.answered}  {request.response}" if request.answered else "none received"
    first_cycle = f"{request.first_cycle:%Y-%m}" if request.first_cycle else "not stated"
    rows = {
        "Withhold request submitted": str(request.sent),
        "Agency response": response,
        "Earliest cycle this request can reach": first_cycle,
        "Status at packet date": request.ack,
    }
    return ["AGENCY ACKNOWLEDGEMENT", *(f"{label:<46}{value}" for label, value in rows.items())]


def _dollars(cents: int, facts: Facts) -> str:
    whole, part = divmod(abs(cents), 100)
    amount = f"{whole:,}.{part:02}"
    if cents < 0:
        amount = f"({amount})" if facts.bracket_credits else f"-{amount}"
    return f"${amount:>10}"
