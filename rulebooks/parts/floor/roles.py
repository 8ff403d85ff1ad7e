"""Which party is the maker, and which the supplier."""

from ..registers import Registers
from .custody import HandOff
from .tokens import Notes, claim
from .vocabulary import GIVES, MADE

_LABELLED = r"(?: (?::|name|'s|named|is|was|as|of record|on CERT|\(|\)|CERT|-))*"
_MAKER = (
    rf"(?:maker|manufacturer|mfr|oem|producer|make|mill|factory){_LABELLED}"
    rf"|{MADE}(?: on| DATE| in| at)* (?:by|at)(?: :)?"
)
_SUPPLIER = (
    rf"(?:supplier|vendor|seller|source|(?:supplied|delivered|shipped|sold) by|received from)"
    rf"{_LABELLED}|SUP(?: [,(/)-])?"
)


def maker(notes: Notes) -> str | None:
    parties = [party for party in notes.tokens("PARTY|NAME") if party.topic != "LETTER"]
    cued = [
        p
        for p in parties
        if p.follows(_MAKER)
        or (
            p.tag == "PARTY"
            and p.precedes(rf"(?:who |as )?(?:{MADE}|maker)(?! :| date| by)|(?:'s |' )?CERT")
        )
    ]
    certifying = [party for party in parties if party.topic == "CERT" and party.tag == "PARTY"]
    return next(iter(claim((cued or certifying)[:1])), None)


def supplier(
    notes: Notes, links: list[HandOff], made_by: str | None, registers: Registers
) -> str | None:
    """The party that made the last hand-off, or without a chain, the one that the text names."""
    buyer = registers.party(registers.buyer)
    parties = [
        party
        for party in notes.tokens("PARTY|NAME")
        if party.topic != "LETTER" and registers.party(party.value) != buyer
    ]
    labelled = [
        p for p in parties if p.follows(_SUPPLIER) or p.precedes(r"(?:[,(] )?(?:[a-z]+ ){0,2}SUP")
    ]
    if links and registers.party(links[-1].receiver.value) == buyer:
        name: str = links[-1].sender.value
        stated = {registers.party(party.value) for party in labelled if party.topic != "CHAIN"}
        if registers.party(name) in stated:  # an earlier holder may be called a supplier too
            stated -= {registers.party(link.sender.value) for link in links}
        if stated:
            notes.unread.append("a supplier that did not make the last hand-off")
        return name
    if links:
        notes.unread.append("a chain that does not reach the buyer")
    companies = [party for party in parties if party.tag == "PARTY"]
    others = [p for p in companies if registers.party(p.value) != registers.party(made_by or "")]
    sending = [
        p for p in others if p.follows("from|with|on|by") or p.precedes(rf"(?:have |has )?{GIVES}")
    ]
    candidates = labelled or sending or others or companies
    if len({registers.party(party.value) for party in candidates}) > 1:
        notes.unread.append("supplier_name")
        return None
    return next(iter(claim(candidates)), None)
