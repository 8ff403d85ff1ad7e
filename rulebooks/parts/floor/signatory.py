"""Who signed the certificate. Unsigned and unread are different answers."""

from .tokens import NEGATOR, Notes, Token, claim
from .vocabulary import BLANK, SIGNS

_SIGNING = rf"{SIGNS}|approver|certifier|certifying"
_APPROVED = "authori[sz]ed|approved|certified|released|attested|endorsed"
_EMPTY = "(?:blank|empty|missing|absent|unsigned|omitted|lacking|bare|_|UNTICKED)"
_HEDGES = "should|meant|supposed|ought|would|will|space|only(?! NUM)|typed|illegible|unreadable|if"
_DENIED_BEFORE = (
    rf"(?:{NEGATOR}|no-one|lacks|lacking|missing|awaiting|blank|empty|forgot|yet to|to be|needs)"
    r"(?: (?!;|but|and|,)\S+){0,4}"
)
_DENIED_AFTER = (
    rf"(?:(?!NAME|;|and (?!on behalf))\S+ ){{0,9}}?(?:{_EMPTY}"
    r"|not (?:been )?(?:filled|completed|there|present))"
    r"|(?:(?!;)\S+ ){0,12}?(?:(?:was|is|has|did) not$|nothing (?:on|in|above|written)|no ink)"
    rf"|(?:(?:by|name|officer|person|line|box|block|field|present|CERT|off|is|there|has) )*"
    rf"(?:[:=(\[-] )*(?:{BLANK}|nobody|no-one|nothing)|(?:[a-z]+ )?:$"
)


def signatory(notes: Notes) -> str | None:
    marks = [
        token
        for token in notes.tokens(f"{_SIGNING}|by|approved|approval")
        if _is_about_the_certificate(token) and _stands_for_signing(token)
    ]
    untouched = any(
        word.follows(_DENIED_BEFORE) for word in notes.tokens("pen|ink") if word.topic == "CERT"
    )
    if untouched or any(map(_is_denied, marks)) or any(map(lacks_signature, notes.tokens("CERT"))):
        return None
    if any(map(_is_hedged, marks)):
        marks = []
    for mark in marks:
        if name := _signer(mark):
            return _with_title(name)
    if any(mark.tag == "signed" and _is_affirmed(mark) for mark in marks):
        return "signed, name not given"
    notes.unread.append("certificate_signatory")
    return None


def lacks_signature(document: Token) -> bool:
    """As in "the report is signed but the certificate is not"."""
    return document.follows(rf"{SIGNS}(?: \S+)*") and document.precedes(
        "(?:is|was|has|does) not(?: been)?(?:$| [,;(-])"
    )


def _stands_for_signing(word: Token) -> bool:
    if word.tag == "by":
        return word.follows(_APPROVED) and word.precedes(f"(?:: )?NAME|: {BLANK}")
    if word.tag == "certifying":
        return word.in_label
    return word.is_a(_SIGNING) or word.precedes(": NAME")


def _is_about_the_certificate(mark: Token) -> bool:
    if mark.precedes(r"(?:(?:on|off|the|of|their) )*CERT"):
        return True
    accepts_goods = mark.precedes("(?:it|them) in|for (?:it|them|by)")
    small_print = mark.follows("unless|until|when|must be")
    if accepts_goods or small_print or (mark.tag == "sign" and mark.precedes("of")):
        return False
    if mark.topic in ("CERT", None):
        return True
    # Prose often names the signer just after an aside about another document.
    named_here = mark.follows(rf"{mark.topic}(?: \S+)*") or mark.precedes(rf"(?:the )?{mark.topic}")
    return not mark.statement.heading and not named_here and mark.topic == "ORDER"


def _is_denied(mark: Token) -> bool:
    if mark.tag == "unsigned":
        return not mark.follows("not")
    return mark.follows(_DENIED_BEFORE) or mark.precedes(_DENIED_AFTER)


def _is_hedged(mark: Token) -> bool:
    """Whether it may speak only of a signature that was expected, or of a name in print."""
    clause = r"(?!;|[A-Z]{3,}(?<!NAME)(?<!JOB)(?<!CERT) )\S+"
    return mark.follows(rf"(?:{_HEDGES})(?: {clause}){{0,5}}") or mark.precedes(
        rf"(?:{clause} ){{0,12}}?(?:{_HEDGES}|{NEGATOR}(?! (?:problems?|issues?|concerns?|PARTY)))"
    )


def _is_affirmed(mark: Token) -> bool:
    return mark.follows("is|was|been|duly|'s|and|,|\\(") or mark.precedes(r"(?:: )?(?:yes|y|true)")


def _signer(mark: Token) -> Token | None:
    names = [token for token in (*mark.after(), *reversed(mark.before())) if token.tag == "NAME"]
    return names[0] if names else None


def _with_title(name: Token) -> str:
    claim([name])
    if not name.precedes(r"(?:[,(/-] )?(?:their |the )?JOB"):
        return str(name.value)
    title: list[str] = []
    for token in name.after():
        if token.tag == "JOB" or (title and token.is_a("signatory|of") and token.text[0].isupper()):
            title.append(token.text)
        elif title and token.tag == "of" and token.precedes("JOB"):
            title.append("of")
        elif title:
            break
    return f"{name.value}, {' '.join(title)}"
