"""The maker's authorisation letter: who wrote it, whom it names, for what and until when."""

from datetime import date, timedelta

from ..names import party_key
from .facts import part_role
from .tokens import NEGATOR, Notes, Token, claim, cues, role_of
from .vocabulary import APPOINTS

_WRITER = (
    r"(?:from|by|issuer|maker|manufacturer|mfr|oem|author|grantor|principal|behalf of)"
    r"(?: (?::|the|maker|manufacturer|name|,))*"
)
_WRITES = (
    rf"(?:(?:hereby|has|have|had|,|which) )*(?:{APPOINTS}|wrote|written|authori[sz]ed PARTY|issued"
    r"|confirms|names)(?! by)|(?:'s |' )?(?:LETTER|letterhead|headed)|>"
)
_NAMED = (
    rf"(?:{APPOINTS}|authori[sz]ed|names?|named|naming|to|>|for"
    r"|distributor|appointee|holder|grantee"
    r"|dealer|favour of|covers|covering|lets|allows|permits|making"
    r"|makes)(?: (?::|is|the|only|name))*"
)
_IS_NAMED = (
    r"(?:(?:also|do|does) )?(?:holds?|has|have|sent|enclosed?|included?|supplied|provided)"
    r"|(?:is|are|as) (?:\S+ ){0,3}(?:appointed|named|authori[sz]ed|distributor)"
    r"|(?:may|can) [a-z]+|(?:acts|serves) as"
)
_TERM_CUES = cues(
    start="from start starts starting started effective commencing begins beginning since between",
    end="to until till through thru expires expired expiry expiring "
    "end ends ended ending lapsed out",
    written="dated issued signed written",
)
_EXCLUDED = (
    rf"(?:{NEGATOR}|except|excluding|excludes|omits|rather than)(?: (?![;,)]|but|only)\S+){{0,5}}"
)
_HARMLESS_DENIAL = (
    r"(?:on|in) (?:the|our) (?:\w+ )?(?:list|register)|other (?:parts?|products?|items?)"
    r"|(?:be )?(?:transferr?(?:able|ed)|assign(?:able|ed)|exclusive)"
)


def letter(
    notes: Notes, maker: str | None, supplier: str | None, buyer: str
) -> dict[str, object] | None:
    """Its terms, with no parts if it speaks only of "this part". None if they are unread."""
    tokens = [
        token
        for statement in notes.statements
        if any(token.topic == "LETTER" for token in statement.tokens)
        for token in statement.tokens
    ]
    terms = [token for token in tokens if token.topic == "LETTER"]
    # A letter may be addressed to the buyer, but neither comes from it nor appoints it.
    tokens = [t for t in tokens if t.tag != "PARTY" or party_key(t.value) != party_key(buyer)]
    writer, named = _parties(tokens, terms, maker, supplier)
    listed = _scope([part for part in terms if part.tag == "PART" and part_role(part) == "letter"])
    claim(listed)
    parts = claim(
        part
        for part in listed
        if not part.follows(_EXCLUDED) and not part.precedes("(?:is|was) (?:not|missing|excluded)")
    )
    start, end = _term([token for token in terms if token.tag == "DATE"])
    end = end or _end_of_period(start, terms)
    this_part = any(t.tag == "part" and t.follows("this|that|the|same|our") for t in terms)
    if not (writer and named and (parts or this_part)):
        notes.unread.append("authorisation_letter")
        return None
    denials = (token for token in terms if token.is_a(NEGATOR) and not token.in_label)
    if not all(token.precedes(_HARMLESS_DENIAL) for token in denials):
        notes.unread.append("a denial in the letter's terms")
    return {
        "maker": writer,
        "distributor": named,
        "parts": parts,
        "valid_from": start,
        "valid_to": end,
    }


def _scope(parts: list[Token]) -> list[Token]:
    """In prose, the first list of parts: a later one is as likely to be what was delivered."""
    scope = parts[:1]
    for part in parts[1:]:
        quoted = part.statement.heading or part.statement.label_has("LETTER|parts|covers|scope")
        continues = scope[-1] in part.before()[-3:] and part.follows("PART(?: [,;/+]| and| or)*")
        if quoted or continues or part.follows("(?:covers|lists|includes)(?: only| also)?"):
            scope.append(part)
    return scope


def _parties(
    tokens: list[Token], terms: list[Token], maker: str | None, supplier: str | None
) -> tuple[str | None, str | None]:
    writers: list[Token] = []
    named: list[Token] = []
    holders: list[Token] = []
    unplaced: list[Token] = []
    for party in tokens:
        if not party.is_a("PARTY|NAME") or party.claimed:
            continue
        within = party.topic == "LETTER"
        if within and party.follows(_EXCLUDED):
            continue
        if within and party.follows(_WRITER):
            is_signer = party.tag == "NAME" and party.follows(r"signed(?: \S+){0,5} by(?: :)?")
            writers += [] if is_signer else [party]
        elif within and party.follows(_NAMED) and not party.follows("signed for"):
            named.append(party)
        elif party.precedes(_WRITES):
            (holders if party.precedes(r"\S+ LETTER") and party.value != maker else writers).append(
                party
            )
        elif party.precedes(_IS_NAMED):
            (named if within else holders).append(party)
        elif party.tag == "PARTY" and (within or party.value == maker):
            unplaced.append(party)
    for party in unplaced:
        if not writers:
            writers.append(party)
        elif not named and party.value != writers[0].value:
            named.append(party)
    # Whoever holds a letter is the one it names only if it names nobody else.
    pronoun = any(
        t.is_a("them|it|supplier|firm|company|vendor") and t.follows(_NAMED) for t in terms
    )
    theirs = any(t.tag == "LETTER" and t.follows(r"(?:their|they \S+)(?: \S+){0,3}") for t in terms)
    makers = any(t.is_a("maker|manufacturer|oem") for t in tokens)
    writer = _only(writers) if writers else maker if makers else None
    if named or holders:
        return writer, _only(named or holders)
    return writer, supplier if pronoun or theirs else None


def _only(parties: list[Token]) -> str | None:
    names = claim(parties)
    return names[0] if len(set(map(party_key, names))) == 1 else None


def _end_of_period(start: date | None, terms: list[Token]) -> date | None:
    """The last day of a term given by its length, such as "for two years"."""
    units = [t for t in terms if t.is_a("months?|years?") and t.follows("(?:for|of|:) NUM")]
    if not start or len(units) != 1:
        return None
    length = min(units[0].before()[-1].value, 999) * (12 if units[0].is_a("years?") else 1)
    years, month = divmod(start.month - 1 + length, 12)
    return date(start.year + years, month + 1, 1) + timedelta(start.day - 2)


def _term(days: list[Token]) -> tuple[date | None, date | None]:
    roles = {day: role_of(day, _TERM_CUES) for day in days}
    opening = [day for day in days if day.precedes("(?:to|until|through|and|-) DATE")]
    if len(days) == 3 and len(opening) == 1:
        term = (opening[0], opening[0].after()[1])
        earlier = [day for day in days if day not in term and day.value <= term[0].value]
        roles |= {day: roles[day] or "written" for day in earlier}
    if len(days) > 2:
        claim(day for day in days if roles[day] == "written")
        days = [day for day in days if roles[day] != "written"]
    if len(days) == 2 and [roles[day] for day in days].count("start") < 2:
        claim(days)
        return min(day.value for day in days), max(day.value for day in days)
    starts, ends = (claim(day for day in days if roles[day] == role) for role in ("start", "end"))
    return max(starts, default=None), min(ends, default=None)
