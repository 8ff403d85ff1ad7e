"""Which document each token speaks of: its heading, or the document last mentioned."""

import re

from .tokens import NEGATOR, Memo, Notes, Statement, Token
from .vocabulary import APPOINTS, BLANK, CITES, DOCUMENT, DOCUMENTS, HELD, SHEET

_LONGEST_HEADING = 14
_NOT_IN_A_HEADING = (
    f"DATE|PART|LOT|{CITES}|{NEGATOR}|n/a|missing|absent|yes|y|n|true|false|(?:UN)?TICKED"
    "|is|was|are|were|has|have|says|came|'s [a-z]+"
)
_LETTER_TERMS = (
    "valid[a-z]*|cover[a-z]*|runs?|ran|running|expir[a-z]+|term|names?|naming|until|till|effective"
    "|lists|good|distributor|period|ended|ends|starts?|force|lapsed"
    "|scope|behalf|letterhead|DATE (?:to|-|through) DATE"
)
_BARE_LABEL = (
    ":|-|NUM|date|dated|lot|batch|number|ref|from|to|by|issued|issuer|parts|on|in|for|start|end"
    f"|written|favour|of|appointed|products|{_LETTER_TERMS}"
)
_ASIDES = ("RAW", "INSPECTION", "EXPORT")
_SECTIONS_AT_LEAST = 3
_SECTIONS = {
    "TEST": "tests?|testing|lab",
    "PACK": "delivery|delivered|shipment|goods",
    "CHAIN": "hand-?offs|transfers|movements",
    None: "supplier|vendor|enclosed|enclosures|documents|papers|notes|remarks|receipt|details",
}
_AUTHORISED = "parts?|items?|products?|distributor|dealer|reseller|for|from|to|until|by : PARTY"
_IMPLIED = {
    "TEST": "tests?|tested|testing|lab|analy[sz]ed|analysis",
    "LETTER": f"{APPOINTS}|appointment|auth|franchise",
    "CHAIN": "hops?|legs?|links?|hand-?offs?|transfers|movements",
}
_NAMING = "|".join([*DOCUMENTS, "PO|transfer|report|authori[sz]ed", *_IMPLIED.values()])
_MAY_NAME = Memo(re.compile(_NAMING).fullmatch)
_HAND_OFF_END = re.compile("(?:NUM )?(?:from|to)(?: NUM)? : (?:PARTY|NAME)")


def assign_topics(notes: Notes) -> None:
    _assign_headings(notes.statements)
    last: str | None = None
    heading: str | None = None
    quotes_letter = False
    for statement in notes.statements:
        if statement.opens_paragraph or statement.heading != heading:
            last = None
        heading = statement.heading
        topic = heading or _opening_topic(statement, last)
        if statement.opens_line:
            quotes_letter = statement.label_has("LETTER") and not statement.has(f": {BLANK}")
        elif quotes_letter and last == "LETTER":
            topic = last
        named_here = False
        for token in statement.tokens:
            current = topic if named_here else heading
            if named := _MAY_NAME[token.tag] and _document_named(token, current):
                if not named_here and not heading and token.follows("(?:by|per|on|in|to) the"):
                    _backdate(token, named)
                topic, named_here = named, True
            elif not (named_here or heading) and token.tag in ("SPEC", "made", "manufactured"):
                topic = "CERT"
            token.topic = topic
        last = _carried(statement, last)


def _carried(statement: Statement, earlier: str | None) -> str | None:
    """The topic that the next statement inherits. An aside on an optional paper passes."""
    topic = statement.tokens[-1].topic
    ticks_a_box = statement.label_length and statement.has(f": (?:yes|{BLANK})")
    if ticks_a_box and not (topic == "LETTER" and statement.has(": yes")):
        return None
    if topic not in _ASIDES:
        return topic
    citing = [t.tag for t in statement.tokens if t.tag in DOCUMENTS and t.tag not in _ASIDES]
    if citing and not statement.label_length:
        return citing[-1]
    return topic if statement.opens_line else earlier


def _assign_headings(statements: list[Statement]) -> None:
    """A heading rules until the next one, the end of its paragraph, or the end of its indent."""
    headings = {each for each in statements if each.opens_line and _is_heading(each)}
    if sectioned := sum(bool(_first_document(each)) for each in headings) >= _SECTIONS_AT_LEAST:
        headings |= {each for each in statements if each.opens_line and _is_section(each)}
    else:
        headings -= set(statements[:1])  # the title of a form
    heading = parent = None
    has_content = was_indented = False
    for statement in statements:
        leaves_form = not sectioned and statement.label_length and not _has_bare_label(statement)
        outdents = was_indented and not statement.indented
        ends_sheet = has_content and (statement.opens_paragraph or _opens_a_sheet(statement))
        if ends_sheet or leaves_form or outdents:
            heading = None
        statement.is_heading = statement in headings
        if statement.is_heading:
            heading = _first_document(statement)
        if statement.opens_line and not statement.indented:
            is_parent = statement.label_has(DOCUMENT) and statement.tags.count(":") == 1
            parent = _first_document(statement) if is_parent else None
        statement.heading = heading or (parent if statement.indented else None)
        has_content, was_indented = not statement.is_heading, statement.indented


def _opens_a_sheet(statement: Statement) -> bool:
    first = statement.tokens[0]
    return statement.opens_line and first.is_a(SHEET) and first.precedes("NUM|[a-z]")


def _first_document(statement: Statement) -> str | None:
    named = (token.tag for token in statement.tokens if token.tag in DOCUMENTS)
    implied = (topic for topic, words in _SECTIONS.items() if topic and statement.has(words))
    return next(named, None) or next(implied, None)


def _is_section(statement: Statement) -> bool:
    """A line such as "DELIVERY" or "Test:", which heads a section without naming a document."""
    words = [token for token in statement.tokens if token.text[0].isalnum()]
    return 0 < len(words) < 3 and all(word.is_a("|".join(_SECTIONS.values())) for word in words)


def _opening_topic(statement: Statement, last: str | None) -> str | None:
    """What a statement speaks of before it names a document."""
    if statement.has("NOTE") and statement.has("PARTY"):
        return "CHAIN"
    if not statement.label_length:
        return None if last == "LETTER" and not statement.has(_LETTER_TERMS) else last
    if last != "LETTER" and _HAND_OFF_END.match(statement.tags):
        return "CHAIN"
    return last if last != "ORDER" and _has_bare_label(statement) else None


def _has_bare_label(statement: Statement) -> bool:
    """Whether its label, such as "Date:", means nothing without the lines above."""
    return all(token.is_a(_BARE_LABEL) for token in statement.tokens[: statement.label_length])


def _is_heading(statement: Statement) -> bool:
    tokens = statement.tokens
    if len(tokens) > _LONGEST_HEADING * 2 or statement.has(_NOT_IN_A_HEADING):
        return False
    kinds = {token.tag for token in tokens if token.tag in DOCUMENTS}
    decorated = tokens[0].is_a(r"[-=#\[]")
    if not kinds:
        return not statement.label_length and tokens[0].is_a(r"[=#\[]") and statement.has("[a-z]+")
    if len(kinds) > 1 or sum(token.text.isalpha() for token in tokens) > _LONGEST_HEADING // 2:
        return False
    if statement.label_length and statement.has(r":(?: \S+)* :|: (?:PARTY|SUP|NAME)"):
        return False
    if statement.label_has(DOCUMENT):
        return statement.label_length == len(tokens) and tokens[-1].follows(rf"{DOCUMENT}|\)")
    if statement.has(
        rf"{DOCUMENT}(?: [a-z]+)* NUM(?! (?:of|/) NUM)|{DOCUMENT} [a-z]+ [a-z]+ [a-z]+"
    ):
        return False
    if statement.has(HELD) and not statement.opens_paragraph:
        return False
    bare = not statement.has("PO|REF|PARTY|SUP|NAME|SPEC|NOTE|CODE")
    shouted = all(token.text.isupper() for token in tokens if token.tag in DOCUMENTS)
    return (
        bare
        or decorated
        or statement.opens_paragraph
        or (shouted and tokens[0].text.count(" ") > 0)
    )


def _document_named(token: Token, current: str | None) -> str | None:
    quoted = (
        current
        and (token.statement.heading or token.follows(rf"{current}(?: \S+){{1,3}}"))
        and token.follows(
            r"(?:against|for|under|ref|your|quotes|quoting|on|to|\()(?: your| our| the)?(?: ORDER)?"
        )
    )
    if token.tag == "PO" or (token.tag == "ORDER" and token.precedes("PO")):
        return None if quoted else "ORDER"
    if token.tag in DOCUMENTS:
        return token.tag
    if token.tag == "transfer":
        return "CHAIN" if token.in_label and not token.statement.heading else None
    if token.tag == "report" and current not in ("INSPECTION", "RAW"):
        return "TEST"
    if token.is_a("authori[sz]ed") and token.precedes(_AUTHORISED if token.in_label else "PARTY"):
        return "LETTER"
    implied = next((topic for topic, words in _IMPLIED.items() if token.is_a(words)), None)
    # A certificate may say that its parts were "tested" without becoming a test report.
    return None if token.statement.heading else implied


def _backdate(document: Token, topic: str) -> None:
    """In "22 of X, going by the packing list", the document comes after its facts."""
    for token in reversed(document.before()):
        if token.is_a("and|but|;") or topic in ("LETTER", "CHAIN"):
            break
        token.topic = topic
