"""The floor: a reader made of code alone, which declines what it cannot tell."""

from pytest_recon import Declined, Packet

from .causes import Account, Doubt, find_cause
from .money import dollars, read_entries
from .panels import FACTS, FILE, LEDGER, NOTES, Unreadable, read_facts, split_panels
from .rules import RULES


def read(packet: Packet) -> dict[str, object]:
    reading: dict[str, object] = {}
    try:
        panels = split_panels(packet.text)
    except Unreadable as fault:
        return _declined(fault, "variance_cents", "cause", "citation")

    # Money that cannot be read is taken as owing, the case in which the floor is most wary.
    account = Account(packet.context["ack"], variance=1, paid_directly=0)
    try:
        entries = read_entries(panels[LEDGER], panels[FILE])
        reading["variance_cents"] = variance = sum(entry.cents for entry in entries)
        paid = -sum(entry.cents for entry in entries if entry.is_payment)
        account = Account(account.ack, variance, paid)
        reading["workings"] = [
            *(f"{dollars(entry.cents)} {entry.label}" for entry in entries),
            f"= {dollars(variance)} variance",
        ]
    except Unreadable as fault:
        reading |= _declined(fault, "variance_cents")

    try:
        facts = read_facts(panels[FACTS])
        found = find_cause(panels[FILE], panels[NOTES], facts, account)
    except (Unreadable, Doubt) as fault:
        return reading | _declined(fault, "cause", "citation")
    return {
        "cause": found.cause,
        "citation": found.citation,
        "confidence": found.confidence,
        "reason": f"{found.cause}: {RULES.vocabulary('cause')[found.cause]}.",
    } | reading


def _declined(fault: Exception, *fields: str) -> dict[str, object]:
    declined = dict.fromkeys(fields, Declined(str(fault)))
    return {**declined, "confidence": 0.0, "reason": f"Declined: {fault}"}
