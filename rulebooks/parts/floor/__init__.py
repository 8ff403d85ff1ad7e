"""A reader of packs that uses no model: it places each value by its shape and the words near it."""

from datetime import date

from ..registers import registers
from . import facts, roles
from .custody import chain
from .documents import documents
from .layout import plain_lines
from .letter import letter
from .parties import tag_parties
from .quantities import quantities
from .scan import scan
from .signatory import signatory
from .strays import strays
from .tokens import claim
from .topics import assign_topics
from .vocabulary import DOCUMENTS

# A document that is present should have given these fields; a blank among them was not read.
_GIVEN_BY = {
    "ORDER": ("po_part_number",),
    "CERT": (
        "lot_id",
        "manufacture_date",
        "specification",
        "specification_revision",
        "certified_quantity",
    ),
    "TEST": ("test_report_lot", "test_report_date"),
    "PACK": ("part_number", "delivered_quantity", "date_code"),
    "CHAIN": ("chain",),
}


def read(text: str, received_on: date) -> dict[str, object]:
    known = registers()
    notes = scan(plain_lines(text), received_on)
    tag_parties(notes, known)
    assign_topics(notes)

    links = chain(notes, known)
    present, references = documents(notes, has_links=bool(links))
    maker = roles.maker(notes)
    supplier = roles.supplier(notes, links, maker, known)
    terms = letter(notes, maker, supplier, known.buyer) if "LETTER" in present else None
    # Each step claims its tokens, so quantities come last: they take the numbers that are left.
    reading: dict[str, object] = {
        "purchase_order": next(iter(claim(notes.tokens("PO"))), None),
        "supplier_code": next(iter(claim(notes.tokens("SUP"))), None),
        "supplier_name": supplier,
        "maker_named": maker,
        "certificate_signatory": signatory(notes) if "CERT" in present else None,
        "date_code": facts.date_code(notes),
        **facts.parts(notes, present),
        **facts.lots(notes, present),
        **facts.dates(notes, received_on),
        **facts.specification(notes),
        **quantities(notes, present),
        "documents_present": [name for tag, name in DOCUMENTS.items() if tag in present],
        "references": references,
        "chain": [
            {
                "from": link.sender.value,
                "to": link.receiver.value,
                "date": link.day,
                "ref": link.ref,
            }
            for link in links
        ],
        "authorisation_letter": terms,
    }
    if terms and not terms["parts"] and reading["part_number"]:
        terms["parts"] = [reading["part_number"]]

    blank = [
        field
        for tag, fields in _GIVEN_BY.items()
        for field in fields
        if tag in present and reading[field] in (None, [])
    ]
    unread = list(dict.fromkeys([*notes.unread, *blank, *strays(notes, known)]))
    labelled = sum(bool(each.label_length or each.heading) for each in notes.statements)
    structured = labelled * 2 > len(notes.statements)
    return {**reading, "unread": unread, "confidence": _confidence(unread, present, structured)}


def _confidence(unread: list[str], present: set[str], structured: bool) -> float:
    """A ranking of readings by how much was left over, not a measured probability."""
    if not present:
        return 0.1
    return round((0.95 if structured else 0.85) * 0.5 ** min(len(unread), 3), 2)
