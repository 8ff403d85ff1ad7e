"""The certified and delivered quantities, among all the other numbers in a pack."""

from .facts import DELIVERING, ORDERING, by_role
from .tokens import Notes, Token, claim, cues, role_of
from .vocabulary import DOCUMENT

_CUES = cues(
    certified="CERT certified certifies certify certifying certificated conforming",
    delivered=DELIVERING,
    other=f"{ORDERING} TEST tested sample sampled LETTER RAW INSPECTION EXPORT balance remaining "
    "outstanding backorder rejected",
)
_CONTAINERS = "(?:carton|box|boxe|bag|crate|pallet|tray|case|tub|bundle|pack|packet|drum|tin|bin)s?"
_BOXES = f"(?:[a-z]+ )?{_CONTAINERS}"
_SHARE = f"(?:{_CONTAINERS}(?<!s)|line|item)(?: number| #)?"
_EACH_BEFORE = f"{_CONTAINERS} (?:of|x|at|with|holding|containing)|each(?: of| with| holding)?"
_EACH_AFTER = f"(?:in |to )?each(?! of PART)|apiece|(?:per|a|to a) {_CONTAINERS}"
_OWNED = f"(?:were |are |on the )?(?:{'|'.join(_CUES)})"
_NOT_PARTS = (
    f"{_CONTAINERS}|(?:day|week|month|year|hour|minute|sheet|page|paper|document|doc|hop|leg|link"
    "|step|line|sample|specimen|thing|time|transfer|movement|hand-?off|handover|stage|move|row)s?"
    "|entry|entries|copies|parties|hrs?|h|mm|cm|m|kg|g|bar|psi|mpa|ksi|hrc|hb|hv|nm|kn|c|shore"
    f"|past|out of (?!lot|batch|LOT)\\S+|of NUM$|of NUM [^a-zP]|o'clock"
    f"|[a-z]+ (?:papers|documents|sheets)|{DOCUMENT} (?!:)"
)
_NUMBERS_A_THING = (
    "(?:bay|dock|door|gate|rack|shelf|bin|line|item|sheet|page|document|doc|paper|step|leg|hop|link"
    "|entry|CHAIN|transfer|section|clause|para|form|type|grade|class|ext|shift|week|stamp|room"
    "|slip|ticket|past|unit|row|file|tab|enclosure|annex|appendix|photo|image"
    "|out of|attachment|exhibit|en|iso|as|hardness|(?:page|sheet|document|doc|item"
    "|paper|scan) NUM (?:of|/)|scan)(?: number| #)?"
)
_LOT_SIZE = "(?:(?:lot|batch|released) (?:size|qty|quantity)|(?:qty|quantity) (?:released|made))"
_QUANTITY = "qty|quantity|size|count|total|pieces|pcs|units|amount|many|number of"
_COUNTED = "(?:of )?PART|x|×|off|ea|each|pcs|[a-z]{2,}[^isa]s|piece|in all|in total|of them"
_ADDS = "another|further|more|plus|extra|additional|loose|spare"
_ALL_OF_THEM = (
    "same (?:quantity|number|count|qty|amount)|all of them|them all|in full"
    "|(?:full|whole|entire) (?:quantity|delivery|consignment|amount|ORDER)"
    "|(?:quantity|qty|count|quantities) (?:agrees?|match|matches|tallies)"
    "|PACK (?:[a-z]+ )?(?:exactly that|the same|agrees|matches|tallies|likewise)"
    "|ORDER and (?:the |on the )?PACK|PACK and (?:the |on the )?ORDER"
)


def quantities(notes: Notes, present: set[str]) -> dict[str, object]:
    numbers = [number for number in notes.tokens("NUM") if not number.claimed]
    # "The -06" or "half of the 500" hints at a value that is not given, so it stays unclaimed.
    numbers = [n for n in numbers if not _is_partial(n)]
    counts = [number for number in numbers if _is_quantity(number)]
    claim(set(numbers) - set(counts))
    counts = _totalled(counts)
    found = by_role(counts, _role)
    _add_shares([n for n in (*found["delivered"], *found[None]) if n.topic in ("PACK", None)])
    ordered = claim(n for n in found["other"] if n.topic == "ORDER")
    claim(found["other"])
    certified, delivered = claim(found["certified"]), claim(found["delivered"])
    # A count of the part that no document lays claim to is what arrived.
    unowned = [n for n in counts if n.precedes("(?:of |x )?PART") and n.topic in ("TEST", "LETTER")]
    if not delivered and len({number.value for number in found[None] or unowned}) == 1:
        delivered = claim(found[None] or unowned)
    if any(statement.has(_ALL_OF_THEM) for statement in notes.statements):
        delivered = delivered or ordered[:1] or certified
        certified = certified or delivered
    if totals := [n.value for n in found["delivered"] if _is_total(n)]:
        delivered = [max([*totals, *delivered])]
    elif _rows_could_exceed(notes, found["delivered"], certified) or any(
        n.follows(rf"(?:{_ADDS})") or n.precedes(rf"{_ADDS}|in (?:the other|another|NUM)")
        for n in counts
    ):
        notes.unread.append("a quantity given in parts")
    # Figures that disagree do no harm when every pairing of them tells the same story.
    if (
        certified
        and delivered
        and min(delivered) <= max(certified)
        and max(delivered) > min(certified)
    ):
        notes.unread += ["certified_quantity", "delivered_quantity"]
        certified = delivered = []
    claim(
        n
        for n in found[None]
        if n.value in (max(delivered, default=None), min(certified, default=None))
    )
    return {
        "certified_quantity": min(certified, default=None) if "CERT" in present else None,
        "delivered_quantity": max(delivered, default=None) if "PACK" in present else None,
    }


def _is_quantity(number: Token) -> bool:
    statement = number.statement
    if number.in_label or (statement.is_heading and not number.precedes(_COUNTED)):
        return False
    if statement.label_has("description|address") and not number.precedes("pcs|pieces|off|ea"):
        return False
    if statement.has("per") and number.follows(f"per {_CONTAINERS} :"):
        return False
    if number.follows(rf"(?:{_QUANTITY})(?: [a-z]+)?(?: :)?") and not number.precedes(_CONTAINERS):
        return True
    list_marker = number.follows(r"^|^[(\[]|[;,:] [(\[]|[;:]") and number.precedes(r"[)\]]")
    list_marker = list_marker or number.precedes(r"\) (?:PARTY|NAME|DATE|from)")
    alone = number.place == 0 and number.precedes("[|,-]|$" if statement.opens_line else ",")
    alone = alone or (number.follows("NUM (?:of|/)") and not number.after() and number.value < 10)
    in_a_title = number.follows("JOB|NAME") and not number.after()
    if list_marker or alone or in_a_title or number.precedes(_NOT_PARTS):
        return False
    if number.follows(_SHARE) and number.precedes(r":|(?:of|/) NUM|has|holds|contains|qty"):
        return False
    if number.follows(_NUMBERS_A_THING) and not number.precedes(_COUNTED):
        return False
    if statement.label_length and number.place == statement.label_length:
        return statement.label_has(_QUANTITY) or number.precedes(_COUNTED) or _only_cues(number)
    if number.text.lower() == "one":
        return number.precedes("(?:of )?PART|of NUM|x|off|piece|unit|more|extra")
    if number.value < 10 and number.follows("all") and number.precedes("$|[,;]"):
        return False  # "I have all six" counts papers
    is_year = (
        number.text.isdigit() and 2000 <= number.value < 2040 and not number.precedes(_COUNTED)
    )
    is_serial = len(number.text) > 4 and number.text.isdigit() and not number.precedes(_COUNTED)
    return not (is_year or is_serial)


def _only_cues(number: Token) -> bool:
    """Whether its label is no more than "Delivered:" or "Certified for:"."""
    return any(token.tag in _CUES for token in number.before()) and not number.follows(
        "(?:number|ref|id|bay|at|time|by) :"
    )


def _is_partial(number: Token) -> bool:
    fragment = number.text.startswith("0") and number.follows(r"the -|dash|ending(?: in)?")
    return fragment or number.follows("(?:half|some|most|part|few) of(?: the)?")


def _totalled(counts: list[Token]) -> list[Token]:
    """Read "three cartons of 120" and "3 x 120" as 360, and "300 and 60" as one figure."""
    totals: list[Token] = []
    for number in counts:
        previous = totals and totals[-1] in number.before()[-2:]
        previous = previous and number.statement.has(r"[x×+]|and|plus")
        if previous and number.follows("NUM [x×]"):
            number.value *= claim([totals.pop()])[0]
        elif previous and number.follows(r"NUM (?:and|\+|plus)") and not number.precedes(_OWNED):
            number.value += claim([totals.pop()])[0]
        elif number.statement.has(_CONTAINERS) and (
            number.follows(_EACH_BEFORE) or number.precedes(_EACH_AFTER)
        ):
            boxes = [t.value for t in number.before() if t.tag == "NUM" and t.precedes(_BOXES)]
            number.value *= boxes[-1] if boxes else 1
        totals.append(number)
    return totals


def _add_shares(counts: list[Token]) -> None:
    """Where each numbered carton or line has a count of its own, each stands for their sum."""
    shares: dict[Token, int] = {}
    for count in counts:
        if count.statement.has(f"{_SHARE} NUM") and not _is_total(count):
            holders = [t for t in count.before() if t.tag == "NUM" and t.follows(_SHARE)]
            if holders:
                shares[count] = holders[-1].value
    total = sum({holder: count.value for count, holder in shares.items()}.values())
    if len(set(shares.values())) > 1:
        for count in shares:
            count.value = total


def _rows_could_exceed(notes: Notes, delivered: list[Token], certified: list[int]) -> bool:
    """Whether a packing list has several rows that are too many if they add up, not repeat."""
    rows = [n.value for n in delivered if n.statement.heading == "PACK"]
    parts = [part for part in notes.tokens("PART") if part.statement.heading == "PACK"]
    return len(parts) > 1 and max(rows, default=0) <= min(certified, default=0) < sum(rows)


def _is_total(number: Token) -> bool:
    return number.precedes(
        r"(?:\S+ )?(?:in all|in total|altogether|total|all told)"
    ) or number.follows(r"(?:total|totalling|making|so)(?: of| is| :)?")


def _role(number: Token) -> str | None:
    role, heading = role_of(number, _CUES), number.statement.heading
    if heading == "CERT" and number.topic == "CERT" and not number.follows("ordered(?: :)?"):
        return "certified"
    if role is None and number.follows(f"^{_LOT_SIZE} :"):
        return "certified"
    if heading in ("ORDER", "TEST") and number.topic == heading:
        return "other"
    quotes_order = number.follows(r"PO(?: \S+){0,3}") and number.topic in ("PACK", "CERT")
    if role == "other" and quotes_order:
        return _CUES[str(number.topic)]
    # "The certificate covers the 28 received" is the certificate's figure.
    covered = number.follows(r"cover(?:s|ing|ed)?(?: the| all| only| just| :)*")
    return "certified" if covered and number.topic in ("CERT", None) else role
