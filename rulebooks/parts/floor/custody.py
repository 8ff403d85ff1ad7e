"""The chain of custody, from hand-offs in active, passive, arrow or tabular form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby, pairwise

from ..registers import Registers
from .facts import date_role
from .tokens import NEGATOR, Notes, Statement, Token, claim
from .vocabulary import GIVES, SIGNS, TAKES

_NAMED = r"(?: (?::|the|party|name|company|NUM|maker|manufacturer|distributor|broker|,))*"
_RECEIVER = (
    rf"(?:to|>|into|onto|via|through|reach(?:ed|ing)|receiver|recipient|consignee|transferee|buyer"
    r"|destination|(?:arrived|arriving|ends?|ending) (?:at|with)"
    rf"|{TAKES}(?: DATE| on| in)* (?:by|at)"
    rf"|(?:dropped|left|lodged) (?:with|at)|{TAKES} from PARTY (?:on DATE )?by"
    rf"|(?:left|leaving) PARTY (?:on DATE )?for){_NAMED}|{GIVES}(?: them| it)?(?: on)?(?<!ed on)"
)
_SENDER = (
    rf"(?:from|<|ex|sender|consignor|shipper|transferor|seller|origin|left|leaving|by|off){_NAMED}"
)
_RECEIVES = (
    rf"<|(?:\( \S+ \) )?(?:(?:then|later|had|has|have|in turn|,|who) )*"
    rf"(?:{TAKES}|(?:was|were) {GIVES}(?! (?:\S+ )?to)|from)"
)
_ONWARD = "who|which|they|then|on|onwards?|and|thence|next|finally|there|>|<|via|through|to|before"
_UNNAMED = "broker|someone|somebody|another|unknown|unnamed|third|other|different|dealer|firm"


@dataclass
class HandOff:
    sender: Token
    receiver: Token
    stated_by: Token
    """The party whose mention completed it."""
    day: date | None = None
    ref: str | None = None


@dataclass
class _Mention:
    party: Token
    side: str
    """`to`, `from`, or `subject` for a party with no word that says which."""
    since_last: list[Token]

    def comes_after(self, pattern: str) -> bool:
        return any(token.is_a(pattern) for token in self.since_last)


def chain(notes: Notes, registers: Registers) -> list[HandOff]:
    """The hand-offs, earliest first."""
    found: dict[tuple[str, str, str | None], HandOff] = {}
    for is_custody, group in groupby(notes.statements, _speaks_of_custody):
        statements = list(group)
        if not is_custody:
            continue
        links = _hand_offs(statements, notes)
        _attach(links, statements)
        for link in links:
            ends = registers.party(link.sender.value), registers.party(link.receiver.value)
            claim([link.sender, link.receiver])
            found.setdefault((*ends, link.ref), link)
    # A hand-off that is also told in passing, without its note, is still one hand-off.
    noted = {key[:2] for key in found if key[2]}
    links = [link for key, link in found.items() if key[2] or key[:2] not in noted]
    refs = {link.ref for link in links}
    if links and any(
        note.value not in refs for note in notes.tokens("NOTE") if note.topic == "CHAIN"
    ):
        notes.unread.append("chain")
    return _in_order(links, registers)


def _hand_offs(statements: list[Statement], notes: Notes) -> list[HandOff]:
    """By grammar; failing that, by the parties named before each transfer note."""
    mentions = list(_mentions(statements))
    links = list(_pair(mentions))
    refs = {token.value for each in statements for token in each.tokens if token.tag == "NOTE"}
    if None not in links and len(links) >= len(refs):
        return [link for link in links if link]
    by_note = list(_pair_by_note(mentions))
    if len(by_note) == len(refs) and None not in by_note and refs:
        links = by_note
    elif None in links:
        notes.unread.append("chain")
    return [link for link in links if link]


def _speaks_of_custody(statement: Statement) -> bool:
    if statement.has("NOTE") or "CHAIN" in [token.topic for token in statement.tokens]:
        return True
    if not statement.has("PARTY"):
        return False
    if statement.label_has("from|to") and statement.label_has("NUM"):
        return True
    parties = [t for t in statement.tokens if t.tag == "PARTY" and t.topic != "LETTER"]
    moves = statement.has(f"(?:{GIVES}|{TAKES}|went|came|to PARTY)") and statement.has("DATE")
    return len(parties) > 1 and not statement.has("ORDER|LETTER") and (moves or statement.has(">"))


def _mentions(statements: list[Statement]) -> Iterator[_Mention]:
    since_last: list[Token] = []
    for statement in statements:
        denied = False
        for token in statement.tokens:
            # "Nothing shows how A passed them to B" is not a hand-off.
            if token.is_a(f"{NEGATOR}|whether|how|missing|gap"):
                denied = not token.precedes("gaps?|breaks?|NOTE|ref|note|date|on|listed|approved")
            elif token.is_a("[;:)]|but|then"):
                denied = False
            signer = token.tag == "NAME" and token.follows(rf"{SIGNS}(?: by| :)*")
            if not token.is_a("PARTY|NAME") or denied or signer or token.topic == "LETTER":
                since_last.append(token)
                continue
            yield _Mention(token, _side(token), since_last)
            since_last = []


def _side(party: Token) -> str:
    if party.follows(_RECEIVER):
        return "to"
    if party.follows(_SENDER):
        return "from"
    return "to" if party.precedes(_RECEIVES) else "subject"


def _pair(mentions: list[_Mention]) -> Iterator[HandOff | None]:
    """Hand-offs in the order told, and None for one whose sender cannot be made out."""
    last: HandOff | None = None
    place = 0
    while place < len(mentions):
        this = mentions[place]
        other = mentions[place + 1] if place + 1 < len(mentions) else None
        if other and (link := _between(this, other)):
            place += 1
        elif link := _continuing(this, last):
            pass
        elif this.side == "to" and last and this.party.statement.has("NOTE|DATE"):
            yield None
        if link:
            yield (last := link)
        place += 1


def _pair_by_note(mentions: list[_Mention]) -> Iterator[HandOff | None]:
    groups: list[list[_Mention]] = [[]]
    for mention in mentions:
        if mention.comes_after("NOTE"):
            groups.append([])
        groups[-1].append(mention)
    last = None
    for group in groups:
        named = list({mention.party.value: mention for mention in group}.values())
        if len(named) == 2:
            one, two = (
                named if "to" not in named[0].side and "from" not in named[1].side else named[::-1]
            )
            last = HandOff(one.party, two.party, named[1].party)
        elif len(named) == 1 and named[0].side != "from":
            last = _continuing(replace(named[0], side="to"), last)
        else:
            last = None
        yield last


def _between(this: _Mention, other: _Mention) -> HandOff | None:
    one, two = this.party, other.party
    labelled = bool(one.statement.label_length and two.statement.label_length)
    if one.value == two.value or (one.statement is not two.statement and not labelled):
        # "They left A. B received them" still pairs, when neither sentence has another party.
        return HandOff(one, two, two) if (this.side, other.side) == ("from", "to") else None
    if other.comes_after("NOTE") and other.comes_after("[;]|and|then"):
        return None
    if this.side != "to" and other.side == "to":
        takes_from_next = two.precedes(rf"(?:{_RECEIVES})(?: \S+){{0,3}}? (?:from|by)|from|<")
        return None if takes_from_next and other.comes_after("[;,:]") else HandOff(one, two, two)
    if (this.side, other.side) == ("to", "from") and not other.comes_after(";|then|and"):
        hands_on = two.precedes("to|>") and other.comes_after("NOTE|DATE")
        return None if hands_on else HandOff(two, one, two)
    side_by_side = all(token.is_a("[,|/:-]") for token in other.since_last)
    if (this.side, other.side) == ("subject", "subject") and side_by_side:
        return HandOff(one, two, two)
    return None


def _continuing(mention: _Mention, last: HandOff | None) -> HandOff | None:
    """ "...and then on to C", or "...who had them from A": one end is the last hand-off's."""
    party = mention.party
    if last and mention.side == "subject" and [token.tag for token in mention.since_last] == ["-"]:
        return HandOff(last.receiver, party, party)
    if not last or not mention.comes_after(_ONWARD) or mention.comes_after(_UNNAMED):
        return None
    if mention.side == "to" and party.value != last.receiver.value:
        return HandOff(last.receiver, party, party)
    if mention.side == "from" and mention.comes_after(f"{TAKES}|had|<"):
        return HandOff(party, last.sender, party)
    return None


def _attach(links: list[HandOff], statements: list[Statement]) -> None:
    """Give each hand-off its date and note: in order if they are as many, else the nearest."""
    tokens = [token for statement in statements for token in statement.tokens]
    days = [
        token
        for token in tokens
        if token.tag == "DATE"
        and token.topic != "LETTER"
        and date_role(token) not in ("made", "tested")
    ]
    refs = [
        t
        for t in tokens
        if t.tag == "NOTE"
        or (t.tag == "REF" and t.topic == "CHAIN" and not t.follows("CHAIN(?: number| ref| :)*"))
    ]
    for field, values in (("day", days), ("ref", refs)):
        pairs = (
            zip(links, values, strict=True)
            if len(values) == len(links)
            else _nearest(links, values, tokens)
        )
        for link, token in pairs:
            setattr(link, field, claim([token])[0])


def _nearest(
    links: list[HandOff], values: list[Token], tokens: list[Token]
) -> Iterator[tuple[HandOff, Token]]:
    link_at, wanted = {link.stated_by: link for link in links}, set(values)
    link, early = None, None
    for token in tokens:
        if token in link_at:
            link = link_at[token]
            if early and early.statement is token.statement:
                yield link, early
                link = None
            early = None
        elif token in wanted and link:
            yield link, token
            link = None
        elif token in wanted:
            early = token


def _in_order(links: list[HandOff], registers: Registers) -> list[HandOff]:
    def joins(order: list[HandOff]) -> bool:
        return all(
            registers.party(a.receiver.value) == registers.party(b.sender.value)
            for a, b in pairwise(order)
        )

    if joins(links):
        return links
    if all(link.day for link in links):
        by_date = sorted(links, key=lambda link: link.day or date.min)
        if joins(by_date) or len({link.day for link in links}) == len(links):
            return by_date
    by_sender = {registers.party(link.sender.value): link for link in links}
    receivers = {registers.party(link.receiver.value) for link in links}
    path: list[HandOff] = []
    holder = next((sender for sender in by_sender if sender not in receivers), "")
    while holder in by_sender:
        path.append(by_sender.pop(holder))
        holder = registers.party(path[-1].receiver.value)
    return path if len(path) == len(links) else links
