"""A reading as text: four renderers for any pack, and a filler for separately written wording."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from .generate_facts import REQUIRED, Dice, Reading

# Spelt out, because strftime's names follow the locale.
MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
PLACEHOLDERS = {
    "part": "part_number",
    "ordered": "po_part_number",
    "po": "purchase_order",
    "code": "supplier_code",
    "supplier": "supplier_name",
    "maker": "maker_named",
    "lot": "lot_id",
    "made": "manufacture_date",
    "spec": "specification",
    "rev": "specification_revision",
    "certified": "certified_quantity",
    "delivered": "delivered_quantity",
    "date_code": "date_code",
    "signer": "certificate_signatory",
    "test_lot": "test_report_lot",
    "tested": "test_report_date",
}


def spell(day: date, pattern: str) -> str:
    month = MONTHS[day.month - 1]
    pieces = {
        "YYYY": str(day.year),
        "YY": f"{day.year % 100:02}",
        "Month": month,
        "Mon": month[:3],
        "MON": month[:3].upper(),
        "MM": f"{day.month:02}",
        "DD": f"{day.day:02}",
        "Dth": f"{day.day}{ORDINALS.get(day.day, 'th')}",
        "D": str(day.day),
    }
    return re.sub("|".join(pieces), lambda match: pieces[match[0]], pattern)


@dataclass(frozen=True)
class Slot:
    """One value in a template. `{made:D Mon YY}` respells a date; `{maker:short}` clips a name."""

    value: str
    dates: str

    def __format__(self, style: str) -> str:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", self.value):
            return spell(date.fromisoformat(self.value), style or self.dates)
        return self.value.split()[0] if style == "short" else self.value


def slots(reading: Reading, dates: str) -> dict[str, Slot]:
    """Facts that the pack lacks are left out, so wording that asks for one fails loudly."""
    values = {name: reading[field] for name, field in PLACEHOLDERS.items()}
    for number, link in enumerate(reading["chain"], 1):
        values |= {f"{name}{number}": value for name, value in link.items()}
    for reference in reading["references"]:
        values |= {"cited": reference["ref"], "cited_kind": words(reference["kind"])}
    if letter := reading["authorisation_letter"]:
        values |= {
            "issuer": letter["maker"],
            "appointee": letter["distributor"],
            "covers": ", ".join(letter["parts"]),
            "starts": letter["valid_from"],
            "ends": letter["valid_to"],
        }
    return {name: Slot(str(value), dates) for name, value in values.items() if value is not None}


def fill(template: str, reading: Reading, dates: str) -> str:
    return template.format_map(slots(reading, dates))


def words(document: str) -> str:
    return document.replace("_", " ")


def links(reading: Reading, template: str) -> list[str]:
    """The template once for each hand-off, with its number in place of #."""
    return [template.replace("#", str(n)) for n in range(1, len(reading["chain"]) + 1)]


def table(reading: Reading, dates: str) -> list[tuple[str, str]]:
    """Label and value for each column of a manifest; the value is empty if the pack lacks it."""
    templates = {
        "Order number": "{po}",
        "Ordered part": "{ordered}",
        "Delivered part": "{part}",
        "Delivered quantity": "{delivered}",
        "Date code": "{date_code}",
        "Supplier name": "{supplier}",
        "Supplier code": "{code}",
        "Maker": "{maker}",
        "Certificate lot": "{lot}",
        "Manufacture date": "{made}",
        "Specification": "{spec}",
        "Revision": "{rev}",
        "Certified quantity": "{certified}",
        "Signatory": "{signer}",
        "Test report lot": "{test_lot}",
        "Test report date": "{tested}",
        "Chain": "; ".join(links(reading, "{from#} -> {to#} ({date#}, {ref#})")),
        "Authorisation letter": "{issuer} appoints {appointee} for {covers}, {starts} to {ends}",
        "Documents cited": "{cited_kind} {cited}",
        "Documents present": "; ".join(map(words, reading["documents_present"])),
    }
    known = slots(reading, dates)
    return [
        (label, text.format_map(known) if set(re.findall(r"{(\w+)}", text)) <= set(known) else "")
        for label, text in templates.items()
    ]


def manifest(reading: Reading, dice: Dice) -> str:
    labels, values = zip(*table(reading, "YYYY-MM-DD"), strict=True)
    out = io.StringIO()
    header = [label.lower().replace(" ", "_") for label in labels]
    csv.writer(out, lineterminator="\n").writerows([header, values])
    return out.getvalue()


def export(reading: Reading, dice: Dice) -> str:
    rows = table(reading, dice.pick(("YYYY-MM-DD", "D Mon YYYY")))
    blank = dice.pick(("none", "-"))
    return "GOODS-IN RECORD\n" + "".join(f"{label}: {value or blank}\n" for label, value in rows)


def transcript(reading: Reading, dice: Dice) -> str:
    signature = "Signed: {signer}." if reading["certificate_signatory"] else "Signed: (left blank)."
    bodies = {
        "purchase_order": "Order {po}, for part {ordered}.",
        "certificate_of_conformity": "Manufacturer: {maker}. Part {part}, lot {lot}, quantity "
        "{certified}, manufactured {made} to {spec} revision {rev}. " + signature,
        "test_report": "Lot {test_lot}, tested {tested}. Results within limits.",
        "packing_list": "Part {part}, quantity {delivered}, date code {date_code}.",
        "traceability_chain": "\n".join(links(reading, "#. {from#} to {to#}, {date#}, {ref#}")),
        "authorisation_letter": "{issuer} authorises {appointee} to distribute {covers}, from "
        "{starts} to {ends}.",
    }
    sheets = ["Papers from {supplier}" + (" ({code})" if reading["supplier_code"] else "")]
    for document in dice.shuffled(reading["documents_present"]):
        body = bodies.get(document, "Number {cited}. Stamped and dated.")
        sheets.append(f"[{words(document).upper()}]\n{body}")
    if reading["references"]:
        sheets.append("Cover slip: refer also to {cited_kind} {cited}.")
    return fill("\n\n".join(sheets) + "\n", reading, dice.pick(("D Month YYYY", "YYYY-MM-DD")))


def prose(reading: Reading, dice: Dice) -> str:
    present = reading["documents_present"]
    signed = "is signed by {signer}" if reading["certificate_signatory"] else "has not been signed"
    hand_offs = ", then ".join(links(reading, "{from#} to {to#} on {date#} ({ref#})"))
    sentences = {
        "purchase_order": "Our purchase order {po} asks for {ordered}.",
        "certificate_of_conformity": "The certificate of conformity covers {certified} of {part} "
        "from lot {lot}, made by {maker} on {made} to {spec} revision {rev}, and " + signed + ".",
        "test_report": "The test report, dated {tested}, is for lot {test_lot}.",
        "packing_list": "The packing list shows {delivered} of {part} with date code {date_code}.",
        "traceability_chain": f"The traceability chain runs {hand_offs}.",
        "authorisation_letter": "An authorisation letter from {issuer} names {appointee} for "
        "{covers}, valid from {starts} to {ends}.",
    }
    said = [sentences[document] for document in present if document in sentences]
    said += [f"No {words(needed)} came with it." for needed in REQUIRED if needed not in present]
    for reference in reading["references"]:
        where = "is enclosed" if reference["kind"] in present else "is not in the pack"
        said.append("The papers cite {cited_kind} {cited}, which " + where + ".")
    code = " (supplier {code})" if reading["supplier_code"] else ""
    opening = "A delivery from {supplier}" + code + " was booked in today."
    return fill(" ".join([opening, *dice.shuffled(said)]) + "\n", reading, "D Month YYYY")


RENDERERS: dict[str, Callable[[Reading, Dice], str]] = {
    "csv": manifest,
    "labelled": export,
    "transcript": transcript,
    "prose": prose,
}
