"""Which documents are in the pack, and which are only cited."""

from collections import defaultdict

from .signatory import lacks_signature
from .tokens import NEGATOR, WINDOW, Notes, Statement, Token, claim
from .vocabulary import BLANK, CITES, DOCUMENT, DOCUMENTS, HELD, SIGNS

_REQUIRED = ("ORDER", "CERT", "TEST", "PACK", "CHAIN")
_REF_PREFIXES = {"IR": "INSPECTION", "RMC": "RAW", "MC": "RAW", "ED": "EXPORT", "EXP": "EXPORT"}

_PAPERS = (
    "(?:documents?|docs?|documentation|papers|paperwork|enclosures?|encl?|attachments?|contents"
    "|sheets|pack)"
)
_LACKING = (
    "(?:missing|absent|outstanding|awaited|awaiting|lacks|lacking|omitted|forgot|forgotten|except"
    "|minus|bar|apart from|left out|waiting (?:for|on)|chasing|to follow|to come|lost|owed?)"
)
_NONE_LACKING = r"(?:no|nothing|none)(?: [a-z]+){0,3} (?:missing|absent|outstanding|lacking)"
_BETWEEN = (
    "(?:a|an|the|any|their|our|its|copy|of|sign|trace|CHAIN|have|got|find|see|receive|received"
    "|include|included|send|sent|get|enclose|enclosed|supply|supplied|contain|come with|is|was|for"
    "|yet|even|actual|separate|maker|manufacturer|PARTY|'s|'|:|-|in the pack)"
)
_OTHERS = rf"(?: {DOCUMENT}(?: ,)?(?: or| nor)(?: {_BETWEEN})*)*"
_DENIED_BEFORE = (
    rf"(?:{NEGATOR}(?<!none)|{_LACKING})(?: {_BETWEEN})*(?: {DOCUMENT} ,)*{_OTHERS}|UNTICKED"
)
# Words by which an item of a list that is not known here may still be a required document.
_HINTS = {
    "ORDER": "contract|requisition|purchase|purchasing|call-off",
    "CERT": "conform[a-z]*|compliance|release|declaration|certification",
    "TEST": "tests?|testing|lab|results|reports?|analysis",
    "PACK": "list|slip|note|docket|advice|manifest|shipping|delivery|d[ei]spatch",
    "CHAIN": "pedigree|trail|log|records?|transfers?|hand-?offs|movements|ownership|origin",
}
_IN_A_LIST = f"{DOCUMENT}|{_PAPERS}|{HELD}|[,;|/+()-]|and|are|in|the|an?|our|copy|PO|REF"
_ASIDE = (
    r"(?:(?:\(|\)|,|:|-|=|REF|PO|number|copy|itself|which|that|it|but|however|is|was|are|were|has"
    r"|have|had|'s|did|does|been|still|also|seems|appears|to be|we|i|they|status|sadly"
    r"|from PARTY) )*"
)
_ARRIVES = (
    f"(?:{HELD}|come|came|arrived?|turn(?:ed)? up|sent|there|among|with|in$|in (?:it|there|this)"
    "|got|have|find|applicable|required|needed|make it|submitted|located|$)"
)
_NOT_YET = f"(?:{_LACKING}|gone|nowhere|will (?:follow|come|be)|to be (?:sent|emailed))"
_DENIED_AFTER = "|".join(
    [
        # Not "is missing a signature", nor "missing: the test report".
        rf"{_ASIDE}{_NOT_YET}(?! (?:\S+ ){{0,2}}{SIGNS})(?! (?:: |the |a |is the )?{DOCUMENT})",
        rf"{_ASIDE}(?:not|never)(?: yet| been| actually| be)* ?{_ARRIVES}",
        rf"(?:(?:{HELD}|in pack|copy|status|y / n|\(|\)) )*(?:[:=(-] )?"
        rf"(?:not$|(?!not){BLANK}(?! [a-zA-Z]))",
        rf"(?:{HELD} )?[:-] (?:none|no)(?! (?:gaps?|breaks?|{SIGNS}))",
        r": (?:requested|on request|promised)",
        r": there (?:is|was) (?:not|no) (?:one|(?:a )?copy)",
    ]
)
_AFFIRMED = rf"{_ASIDE}(?:(?:{HELD}) )?(?:: )?(?:{HELD}|yes|y|true|ok|in$|in ,|too|came)"


def documents(notes: Notes, has_links: bool) -> tuple[set[str], list[dict[str, str | None]]]:
    """The tags of the documents present, and the references to optional ones."""
    _tag_lone_references(notes)
    mentions: dict[str, list[Token]] = defaultdict(list)
    for token in notes.tokens(DOCUMENT):
        mentions[token.tag].append(token)
    stances = _stances(notes)
    said = {kind: {stances[token] for token in mentions[kind]} for kind in DOCUMENTS}
    inventory = any("listed" in said[kind] for kind in _REQUIRED)
    everything = any(_says_all_present(statement) for statement in notes.statements)
    transcribed = sum("heading" in said[kind] for kind in _REQUIRED) >= 3

    shown = _shown_by_facts(notes, has_links)

    present = set()
    for kind, stance in said.items():
        if kind not in _REQUIRED and kind != "LETTER":
            implied = "mentioned" in stance and not inventory
        elif kind not in shown:
            implied = False
        elif inventory and kind != "LETTER":
            implied = _may_be_listed(kind, stances)
        elif transcribed and kind in ("ORDER", "PACK", "CERT"):
            implied = any(stances[t] == "mentioned" and _leads(t) for t in mentions[kind])
        else:
            implied = "mentioned" in stance or ("cited" not in stance and shown[kind])
        affirmed = stance & {"listed", "heading", "held"} or (everything and kind in _REQUIRED)
        if "denied" not in stance and (affirmed or implied):
            present.add(kind)
    references = [
        {"kind": DOCUMENTS[kind], "ref": ref}
        for kind in DOCUMENTS
        if kind not in _REQUIRED
        for ref in _references(mentions[kind], stances, kind in present)
    ]
    return present, references


def _shown_by_facts(notes: Notes, has_links: bool) -> dict[str, bool]:
    """The documents whose facts appear, and whether those facts alone show that it was seen."""
    shown = {"CHAIN": True} if has_links else {}
    for token in notes.tokens("PO|DATE|LOT|NUM|PART|SPEC|NOTE"):
        labelled = bool(token.statement.label_length)
        source = {"PO": "ORDER", "SPEC": "CERT", "NOTE": "CHAIN"}.get(token.tag)
        if token.tag == "NUM" and len(token.text) == 4 and token.text.isdigit():
            source = "PACK"  # a date code
        if source:
            alone = token.statement.heading in (None, source) if source == "ORDER" else labelled
            shown[source] = shown.get(source, False) or (alone and source != "CHAIN")
        if token.topic:
            alone = token.topic in ("TEST", "LETTER") and token.is_a("DATE|LOT|PART")
            if alone or token.topic not in ("TEST", "LETTER"):
                shown[token.topic] = shown.get(token.topic, False) or alone
    return shown


def _may_be_listed(kind: str, stances: dict[Token, str]) -> bool:
    """Whether the list of documents seems to name this one in words that are not known here."""
    lists = {token.statement for token, stance in stances.items() if stance == "listed"}
    item = rf"[:,;|/+] (?!no|all)(?:[a-z]+ ){{0,2}}(?:{_HINTS[kind]})(?: [a-z]+)?(?:$| [,;|/+])"
    return any(statement.has(item) for statement in lists)


def _leads(mention: Token) -> bool:
    return not mention.statement.heading or mention.in_label or mention.place < 2


def _tag_lone_references(notes: Notes) -> None:
    """Make a reference that stands alone, such as "IR-6634 is enclosed", mention its document."""
    kind_of: dict[str, str] = {}
    references = notes.tokens("REF")
    for token in references:
        kind = _REF_PREFIXES.get(token.value.partition("-")[0]) or kind_of.get(token.value)
        named = [other for other in token.before()[-5:] if other.tag in DOCUMENTS]
        if named and kind in (None, named[-1].tag) and not token.follows(r"PARTY(?: \S+)?"):
            kind_of[token.value] = named[-1].tag
            named[-1].value = named[-1].value or token.value
            claim([token])
        elif kind:
            token.tag = kind
    notes.settle(token.statement for token in references if token.tag != "REF")


def _stances(notes: Notes) -> dict[Token, str]:
    """What the text says at each mention: denied, listed, heading, held, cited or mentioned."""
    stances = {}
    listing: str | None = None
    is_form, after_marker = notes.is_form, False
    for statement, following in zip(notes.statements, [*notes.statements[1:], None], strict=False):
        is_item = (statement.opens_line or after_marker) and not statement.label_length
        if not is_item or statement.has(r"DATE|PART|LOT|PARTY|\S+ : \S+"):
            listing = _kind_of_list(statement)
        elif statement.is_heading and not statement.heading:
            listing = "listed" if statement.has(f"{_PAPERS}|{HELD}") else None
        elif is_form and not listing and _is_a_list(statement.tokens):
            listing = "listed"
        after_marker = statement.tags == "NUM"
        for token in statement.tokens:
            if token.tag in DOCUMENTS:
                stances[token] = _stance(token, None if token.in_label else listing, following)
    if "listed" in stances.values():
        return stances
    # The "required documents" are those in the pack only if no other list is given.
    return {token: "listed" if said == "expected" else said for token, said in stances.items()}


def _kind_of_list(statement: Statement) -> str | None:
    if statement.label_has(f"{DOCUMENT}|NUM"):
        return None
    if not statement.label_length or statement.has(f"{_NONE_LACKING} :"):
        return None
    if statement.label_has(f"{_LACKING}|not"):
        return "denied"
    if statement.label_has(CITES):
        return "cited"
    items = statement.tokens[statement.label_length :]
    if statement.label_has(f"{_PAPERS}|{HELD}"):
        is_list = not items or sum(token.tag in _REQUIRED for token in items) > 2
    else:
        is_list = _is_a_list(items)
    asked_for = statement.label_has("required|expected|needed") and not statement.label_has(HELD)
    return None if not is_list else "expected" if asked_for else "listed"


def _is_a_list(tokens: list[Token]) -> bool:
    """Whether these are little but the names of documents."""
    several = sum(token.tag in _REQUIRED for token in tokens) > 2
    return several and sum(not token.is_a(_IN_A_LIST) for token in tokens) < 2


def _stance(mention: Token, listing: str | None, following: Statement | None) -> str:
    statement = mention.statement
    about_signing = mention.follows(rf"(?!sign of){SIGNS} (?:\S+ ){{0,2}}(?:on|from|of)(?: the)?")
    about_signing = about_signing or lacks_signature(mention)
    denied = mention.follows(_DENIED_BEFORE) and not mention.follows(
        f"{_NONE_LACKING} [:-](?: (?:{DOCUMENT}|,|and|the|our|an?))*"
    )
    denied = denied or (mention.precedes(": NUM$") and mention.after()[-1].value == 0)
    if not about_signing and (denied or mention.precedes(_DENIED_AFTER)):
        return "denied"
    if listing and not mention.follows(rf"{CITES}(?: \S+){{0,2}}"):
        return listing
    if statement.is_heading:
        return "heading"
    if mention.tag not in _REQUIRED and mention.tag != "LETTER":
        return _optional_stance(mention, following)
    if mention.precedes(_AFFIRMED) or mention.follows("TICKED"):
        return "held"
    if _is_cited(mention):
        return "cited"
    # A label with no yes or no, such as "Test report lot: n/a", says nothing either way.
    return "label" if mention.in_label and statement.has(f": {BLANK}") else "mentioned"


def _is_cited(mention: Token) -> bool:
    return mention.follows(rf"{CITES}(?: (?!{DOCUMENT}|but|;)\S+){{0,5}}") or mention.precedes(
        rf"{_ASIDE}(?:cited|referenced|referred|mentioned|quoted)"
    )


def _optional_stance(mention: Token, following: Statement | None) -> str:
    """An optional paper counts as present only on the text's word, given here or just after."""
    tokens = mention.after()
    if following and not following.opens_line and not following.has(f"{DOCUMENT}|DATE|PART|LOT"):
        tokens = [*tokens, *following.tokens[:WINDOW]]
    own = next(
        (n for n, t in enumerate(tokens) if t.tag in _REQUIRED and not t.follows("the")), None
    )
    rest = Statement()
    rest.settle(Token(token.tag, token.text) for token in tokens[:own])
    if rest.has(rf"(?:{NEGATOR})(?: \S+){{0,2}}? {_ARRIVES}|{_LACKING}|no copy|not$"):
        return "denied"
    if rest.has(f"{HELD}|yes|y|true|have (?:it|that|a copy|got)|is in|came") or mention.follows(
        rf"(?:{HELD}|have|got|plus|also)(?: is| are| :)?(?: a| an| the)?"
    ):
        return "held"
    inside_another = mention.statement.heading not in (None, mention.tag)
    if _is_cited(mention) or inside_another:
        return "cited"
    if mention.in_label and mention.statement.has(r": \S+ \S+ \S+"):
        return "held"  # its contents follow
    if mention.value and not _in_a_list(mention):
        return "cited"
    return "label" if mention.in_label else "mentioned"


def _in_a_list(mention: Token) -> bool:
    return mention.follows(rf"{DOCUMENT} (?:, |and )+(?:the|an?)? ?|^|NUM [:)]")


def _references(
    mentions: list[Token], stances: dict[Token, str], present: bool
) -> list[str | None]:
    cited = [
        mention
        for mention in mentions
        if stances[mention] == "cited"
        or (_is_cited(mention) and not mention.follows(rf"{NEGATOR}(?: \S+){{0,3}}"))
        or (not present and (mention.value or _was_expected(mention)))
    ]
    refs = list(dict.fromkeys(mention.value for mention in cited if mention.value))
    named = [each for each in cited if not (each.in_label and each.precedes(rf"\S* ?: {BLANK}"))]
    return refs or ([None] if named else [])


def _was_expected(mention: Token) -> bool:
    promised = mention.follows(
        "(?:says|states|lists|claims|promises)(?: that| there is| an?| the)*"
    )
    missed = mention.follows("the") and mention.precedes(f"{_ASIDE}{_LACKING}")
    return mention.tag != "LETTER" and (promised or missed)


def _says_all_present(statement: Statement) -> bool:
    return statement.has(
        rf"(?:all|full|complete)(?: the| of| set| NUM| required| usual| other)* {_PAPERS}"
        rf"|all NUM(?: are| were)? {HELD}|{_PAPERS}(?: :| is| are)? (?:complete|all|full)"
        r"|(?:other|the) NUM papers|full set"
    ) and not statement.has(f"not (?:all|a full|complete)|{_PAPERS} : all [a-z]+ [A-Z]+")
