"""What the reading leaves unaccounted for. Any of it keeps a pack from being cleared."""

from collections.abc import Iterator

from ..registers import Registers
from .tokens import NEGATOR, Notes, Token

_ACCOUNTED = "DATE|BAD_DATE|PART|LOT|PARTY|NUM|NOTE|REF|SPEC"
_WARNINGS = (
    "illegible|unreadable|smudged|obscured|altered|overwritten|crossed|struck|amended|correction"
    "|corrected|revoked|withdrawn|cancelled|rescinded|terminated|void|mismatch(?:ed)?|differs?"
    "|different|disagrees?|discrepancy|wrong|instead|substituted?|exceeds|predates|excess"
)
_BYSTANDER = r"(?:courier|carrier|haulier|driver|van|lorry|truck|lab|laboratory|tested|carried)"
_MOST_SHOWN = 5


def strays(notes: Notes, registers: Registers) -> list[str]:
    def key(token: Token) -> tuple[str, object]:
        is_party = token.is_a("PARTY|NAME")
        return ("PARTY", registers.party(token.value)) if is_party else (token.tag, token.value)

    tokens = notes.tokens(f"{_ACCOUNTED}|NAME")
    known = {key(token) for token in tokens if token.claimed and not token.is_a("DATE|NUM")}
    known.add(("PARTY", registers.party(registers.buyer)))
    left = (t for t in tokens if not t.claimed and key(t) not in known and _could_matter(t))
    found = dict.fromkeys(f'"{token.text[:40]}"' for token in (*left, *_warnings(notes)))
    return [f"the meaning of {text}" for text in list(found)[:_MOST_SHOWN]]


def _could_matter(token: Token) -> bool:
    if token.tag == "NAME":
        return token.topic == "CHAIN" and token.statement.has("NOTE|DATE|>")
    if token.tag == "PARTY":
        nearby = token.follows(rf"{_BYSTANDER}(?: \S+){{0,2}}") or token.precedes(
            rf"(?:\S+ )?{_BYSTANDER}"
        )
        return not nearby and token.topic not in ("TEST", "RAW")
    if token.tag == "NOTE":
        return token.topic != "PACK"
    if token.tag == "REF":
        if token.topic == "CHAIN" and token.statement.has("PARTY"):
            return True
        # A number of some other kind, unless it is shaped like a part or a lot, or is cited.
        return (
            token.value.count("-") > 1 and not token.follows("(?:receipt|grn|ref|number|id|:)")
        ) or token.follows(r"(?:see|refers to|cites)(?: \S+){0,3}")
    return True


def _warnings(notes: Notes) -> Iterator[Token]:
    yield from (word for word in notes.tokens("another|other") if word.precedes("lot|batch|part"))
    for word in notes.tokens(f"{_WARNINGS}|match|agree|tally|same|read|out"):
        if word.is_a(_WARNINGS) and word.follows("any|every|unless|until|if|may be"):
            continue  # "report any discrepancy" does not say that there is one
        negated = word.follows(rf"{NEGATOR}(?: \S+){{0,2}}")
        if word.is_a(_WARNINGS) != negated and (word.tag != "out" or word.follows("make")):
            yield word
