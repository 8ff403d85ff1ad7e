"""Which document each token speaks of: its heading, or the document last mentioned."""

from .tokens import NEGATOR, Notes, Statement, Token
from .vocabulary import APPOINTS, BLANK, CITES, DOCUMENT, DOCUMENTS, HELD

_LONGEST_HEADING = 14
_NOT_IN_A_HEADING = (
    f"DATE|PART|LOT|{CITES}|{NEGATOR}|n/a|missing|absent|yes|y|n|true|false|(?:UN)?TICKED"
    "|is|was|are|were|has|have|'s|says|came"
)
_LETTER_TERMS = (
    "valid[a-z]*|cover[a-z]*|runs?|ran|running|expir[a-z]+|term|names?|naming|until|till|effective"
    "|lists|good|distributor|period|ended|ends|starts?|force|lapsed|scope|DATE (?:to|-|through) DATE"
)
_BARE_LABEL = (
    ":|-|NUM|date|dated|lot|batch|number|ref|from|to|by|issued|issuer|parts|on|for|start|end"
    f"|{_LETTER_TERMS}"
)
_IMPLIED = {
    "TEST": "tests?|tested|testing|lab",
    "LETTER": f"{APPOINTS}|appointment|auth",
    "CHAIN": "hops?|legs?|links?|hand-?offs?|transfers|movements",
}


def assign_topics(notes: Notes) -> None:
    heading: str | None = None
    last: str | None = None
    heading_has_content = False
    for statement in notes.statements:
        if statement.opens_paragraph and heading_has_content:
            heading = last = None
        if statement.opens_line and _is_heading(statement):
            statement.is_heading, heading_has_content = True, False
            heading = next((t.tag for t in statement.tokens if t.tag in DOCUMENTS), None)
        else:
            heading_has_content = True
        statement.heading = heading
        topic = heading or (last if _carries(statement, last) else None)
        named_here = False
        for token in statement.tokens:
            if named := _document_named(token, topic if named_here else heading):
                if not named_here and not heading and token.follows("(?:by|per|on|in|to) the"):
                    _backdate(token, named)
                topic, named_here = named, True
            token.topic = topic
        last = (
            topic if statement.has("[A-Z]+") and not statement.has(f": (?:yes|{BLANK})") else None
        )
        last = last or (topic if not statement.label_length else None)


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
    if statement.label_has(DOCUMENT):
        return statement.label_length == len(tokens) and tokens[-1].follows(rf"{DOCUMENT}|\)")
    if statement.has(
        rf"{DOCUMENT}(?: [a-z]+)* NUM(?! (?:of|/) NUM)|{DOCUMENT} [a-z]+ [a-z]+ [a-z]+"
    ):
        return False
    if statement.has(HELD) and not statement.opens_paragraph:
        return False
    bare = not statement.has("PO|REF|PARTY|SUP|NAME|SPEC|NOTE|CODE")
    return bare or decorated or statement.opens_paragraph


def _carries(statement: Statement, topic: str | None) -> bool:
    """Whether a statement that has not yet named a document goes on about the last one."""
    if topic == "LETTER" and not statement.has(_LETTER_TERMS):
        return False
    if statement.label_length:
        label = statement.tokens[: statement.label_length]
        return topic != "ORDER" and all(token.is_a(_BARE_LABEL) for token in label)
    return True


def _document_named(token: Token, current: str | None) -> str | None:
    quoted = current and token.follows(
        r"(?:against|for|under|ref|your|quotes|quoting|on|to|\()(?: your| our| the)?(?: ORDER)?"
    )
    if token.tag == "PO" or (token.tag == "ORDER" and token.precedes("PO")):
        return None if quoted else "ORDER"
    if token.tag in DOCUMENTS:
        return token.tag
    if token.tag == "report" and current not in ("INSPECTION", "RAW"):
        return "TEST"
    implied = next((topic for topic, words in _IMPLIED.items() if token.is_a(words)), None)
    # A certificate may say that its parts were "tested" without becoming a test report.
    return None if token.statement.heading else implied


def _backdate(document: Token, topic: str) -> None:
    """In "22 of X, going by the packing list", the document comes after its facts."""
    for token in reversed(document.before()):
        if token.is_a("and|but|;") or topic in ("LETTER", "CHAIN"):
            break
        token.topic = topic
