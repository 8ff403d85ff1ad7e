"""Parts, lots, dates, the date code and the specification, each placed by its nearest cue."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date

from .tokens import Notes, Token, claim, cues, role_of
from .vocabulary import DOCUMENT, MAKING

ORDERING = "ORDER PO ordered ord required requested wanted asked"
DELIVERING = (
    "PACK delivered delivery received rcvd recd shipped ships sent supplied arrived despatched "
    "recv rcv rec del deliv dlv ship inbound "
    "dispatched came got packed counted contains consignment shipment unpacked"
)
_TESTING = "TEST test tests tested testing report lab analysed analyzed analysis"
_PART_CUES = cues(
    ordered=f"{ORDERING} expected purchased",
    delivered=f"{DELIVERING} marked labelled actual",
    certified="CERT TEST",
    letter="LETTER",
)
_LOT_CUES = cues(
    tested=_TESTING,
    certified="CERT certified certifies",
    other="RAW heat melt PACK CHAIN",
)
_DATE_CUES = cues(
    made=f"{MAKING} mfr",
    tested=f"{_TESTING} reported",
    papered="dated signed issued",
    other=f"{ORDERING} {DELIVERING} CHAIN RAW INSPECTION EXPORT "
    "LETTER > released passed sold handed "
    "transferred receipt booked printed exported generated due expiry expires inspected approval "
    "lapsed checked logged entered invoice invoiced",
)
_SAME_LOT = (
    r"(?:same|that|this|matching|the|certified|CERT 's) (?:lot|batch)|(?:lot|batch) (?:number )?"
    r"(?:: )?(?:same|as|matches|agrees|ditto)|likewise|matches|agrees"
    r"|same|(?:for|on|covers) (?:it|them)|both"
)


_WEEK = r"2[1-9](?:0[1-9]|[1-4]\d|5[0-3])"
_REVISION = "(?:rev|revision|issue|iss|edition|ed|version|ver)"
_AFTER_REVISION = "level|status|LETTER|cited|quoted|is|on|per|the|CERT|number|[:=()-]"


def by_role(
    tokens: Iterable[Token], role: Callable[[Token], str | None]
) -> dict[str | None, list[Token]]:
    grouped: dict[str | None, list[Token]] = defaultdict(list)
    for token in tokens:
        grouped[role(token)].append(token)
    return grouped


def part_role(part: Token) -> str | None:
    role = role_of(part, _PART_CUES)
    heading = part.statement.heading
    if role == "delivered" and heading == "ORDER":
        return "ordered"
    if part.topic == "LETTER" and heading == "LETTER" and not part.statement.label_length:
        return "letter"
    # On a packing list, "against PO-1: 20 of X" tells what was packed.
    quotes_order = part.topic == "PACK" and not part.follows(
        r"(?:ordered|ORDER(?! PO))(?: \S+){0,3}"
    )
    return "delivered" if role == "ordered" and quotes_order else role


def parts(notes: Notes, present: set[str]) -> dict[str, object]:
    found = by_role((part for part in notes.tokens("PART") if not part.claimed), part_role)
    ordered = notes.sole("po_part_number", found["ordered"])
    loose = [*found[None], *found["certified"]]
    others = [part for part in loose if part.value != ordered]
    if found["delivered"]:
        delivered = notes.sole("part_number", found["delivered"])
    else:
        delivered = notes.sole("part_number", others or loose or found["ordered"])
    if not found["ordered"] and "ORDER" in present:
        unplaced = [part for part in found[None] if part.value != delivered]
        ordered = None if unplaced else delivered
    return {"part_number": delivered, "po_part_number": ordered}


def lots(notes: Notes, present: set[str]) -> dict[str, object]:
    found = by_role(notes.tokens("LOT"), lambda lot: role_of(lot, _LOT_CUES))
    claim(lot for lot in found["other"] if lot.topic == "RAW")
    certified = notes.sole("lot_id", found["certified"] or found[None] or found["other"][:1])
    beside_report = [lot for lot in notes.tokens("LOT") if lot.statement.has("TEST")]
    found["tested"] = found["tested"] or [
        lot for lot in beside_report if not lot.statement.has("CERT|SPEC")
    ]
    tested = notes.sole("test_report_lot", found["tested"])
    if not found["tested"] and "TEST" in present:
        for statement in notes.statements:
            if statement.has(_SAME_LOT) and any(t.topic == "TEST" for t in statement.tokens):
                tested = certified
    if found["tested"] and not (found["certified"] or found[None] or found["other"]):
        said_same = any(s.has("CERT") and s.has(_SAME_LOT) for s in notes.statements)
        certified = tested if said_same else None
    return {"lot_id": certified if "CERT" in present else None, "test_report_lot": tested}


def date_role(day: Token) -> str | None:
    role = role_of(day, _DATE_CUES, look_ahead=True)
    if day.statement.heading in ("RAW", "INSPECTION", "EXPORT"):
        return "other"
    if role is None and day.statement.label_has("signatory|signature"):
        return "other"
    if role is None and day.follows("^(?:(?:lot|batch) date|completed|finished)(?: on)? :"):
        return "made"
    if role is None and day.topic == "CERT" and day.follows("(?:date|dt)(?: of issue)? :"):
        return "other"
    if day.topic == "TEST" and role != "made":
        return "tested" if role != "other" or not day.statement.has("NOTE|PARTY") else role
    if day.topic in ("RAW", "INSPECTION", "EXPORT") and day.follows(rf"{DOCUMENT}(?: \S+){{0,6}}"):
        return "other"
    return "other" if role == "papered" and day.topic else role


def dates(notes: Notes, received_on: date) -> dict[str, object]:
    found = by_role((day for day in notes.tokens("DATE") if not day.claimed), date_role)
    claim(found["other"])
    claim(day for day in [*found[None], *found["papered"]] if day.value == received_on)
    on_certificate = [
        day
        for day in found[None]
        if not day.claimed
        and (day.topic == "CERT" or day.follows("(?:maker|manufacturer) [:-] PARTY ,"))
    ]
    made = notes.sole("manufacture_date", found["made"] or on_certificate)
    tested = claim(found["tested"])
    # Of several dates on a report, any would do if all fall on one side of manufacture.
    if made and len({day < made for day in tested}) > 1:
        notes.unread.append("test_report_date")
        tested = []
    return {"manufacture_date": made, "test_report_date": max(tested, default=None)}


def date_code(notes: Notes) -> str | None:
    numbers = [n for n in notes.tokens("NUM") if len(n.text) == 4 and n.text.isdigit()]
    cue = r"(?:CODE|(?<!supplier )(?<!vendor )code|coded|date-coded|stamped|marked|week|wk|date cd)"
    cued = [
        n
        for n in numbers
        if n.follows(rf"{cue}(?: (?!NUM|,)\S+){{0,5}}") or n.precedes("CODE(?! (?:: )?NUM)")
    ]
    shaped = (n for n in numbers if re.fullmatch(_WEEK, n.text) and n.topic in ("PACK", None))
    cued = cued or [n for n in shaped if not n.precedes("of|x|PART|pcs|pieces|off|ea")]
    for number in cued:
        number.value = number.text
    return notes.sole("date_code", cued)  # type: ignore[no-any-return]


def specification(notes: Notes) -> dict[str, object]:
    cited = list(notes.tokens("SPEC"))
    cited = [spec for spec in cited if spec.topic == "CERT"] or cited
    revisions = []
    for spec in notes.tokens("SPEC"):
        if joined := re.fullmatch(r"(.*\d)-?([A-Z])", spec.value):
            spec.value = joined[1]
            revisions.append(Token("REV", joined[2], joined[2], topic=spec.topic))
    for token in notes.tokens(r"[a-z]{1,2}|NUM|rev-?[a-z]"):
        if not token.statement.has(f"SPEC|{_REVISION}|rev-?[a-z]"):
            continue
        if token.is_a(_REVISION):
            continue
        if token.in_label and token.statement.label_has(_REVISION) and not token.follows(_REVISION):
            continue
        if token.follows(
            rf"(?:supersed[a-z]+|replac[a-z]+|not|current|latest)(?: is)? {_REVISION}"
        ):
            continue
        labelled = token.follows(rf"{_REVISION}(?: (?:{_AFTER_REVISION}))*")
        beside = token.follows(r"SPEC(?: [/,(-])?") and len(token.text) == 1 and token.tag != "NUM"
        letter = token.text.isupper() or (len(token.text) == 1 and token.tag != "a")
        numbered = token.tag == "NUM" and labelled and token.text.isdigit()
        if (letter and (labelled or beside)) or numbered or token.is_a("rev-?[a-rt-z]"):
            token.value = token.text[-1].upper() if token.tag[:3] == "rev" else token.text.upper()
            revisions.append(token)
    claim([*revisions, *notes.tokens("SPEC")])
    revisions = [each for each in revisions if each.topic == "CERT"] or revisions
    return {
        "specification": notes.sole("specification", cited),
        "specification_revision": notes.sole("specification_revision", revisions),
    }
