"""A pack as statements of tokens, and the ways to ask what stands near one.

A token's tag is the word itself in lower case, or a kind in capitals: DATE, NUM, PART, CERT...
Patterns are matched against a few neighbouring tags joined by spaces, so no question costs more
on a long pack than on a short one.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .vocabulary import word_list

WINDOW = 14
NEGATOR = "(?:no|not|never|without|neither|nor|none|nothing|nobody)"
_MOST_REMEMBERED = 4096
_T = TypeVar("_T")


class Memo(dict[str, _T]):
    """A function of a word, asked by indexing: the floor asks the same things of every token."""

    def __init__(self, function: Callable[[str], _T]) -> None:
        self.function = function

    def __missing__(self, key: str) -> _T:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        answer = self[key] = self.function(key)
        return answer


def _words(pattern: str) -> frozenset[str]:
    """The words of a pattern that only lists words, which is not worth compiling; else none."""
    listed = re.fullmatch(r"([\w|]+)|\(\?:([\w|]+)\)", pattern)
    return frozenset((listed[1] or listed[2]).split("|") if listed else ())


def _matcher(pattern: str) -> Memo[bool]:
    if words := _WORDS[pattern]:
        return Memo(words.__contains__)
    fullmatch = re.compile(pattern).fullmatch
    return Memo(lambda tag: bool(fullmatch(tag)))


def _at_end(pattern: str) -> re.Pattern[str]:
    """For tags that each have a space before them: `re` finds a literal space quickly."""
    anchored = re.sub(r"(?<!\[)\^", "(?<=^ )", pattern)
    return re.compile(f" (?:{anchored})$")


_WORDS = Memo(_words)
_IS_A = Memo(_matcher)
_ANYWHERE = Memo(lambda pattern: re.compile(rf" (?:{pattern})(?!\S)").search)
_AT_END = Memo(_at_end)
_AT_START = Memo(lambda pattern: re.compile(rf"(?:{pattern})(?!\S)").match)


@dataclass(eq=False, slots=True)
class Statement:
    """One sentence, or one labelled line."""

    tokens: list["Token"] = field(default_factory=list)
    opens_line: bool = False
    opens_paragraph: bool = False
    indented: bool = False
    label_length: int = 0
    heading: str | None = None
    """The document under whose heading it stands."""
    is_heading: bool = False
    tags: str = ""
    spaced: str = " "
    """The tags, with a space before the first too."""
    _tag_set: frozenset[str] = frozenset()
    _answers: dict[str, bool] = field(default_factory=dict)

    def settle(self, tokens: Iterable["Token"]) -> None:
        """Take these tokens, after a pass has merged or retagged some."""
        self.tokens, self._answers = list(tokens), {}
        start = 0
        for place, token in enumerate(self.tokens):
            token.statement, token.place, token.start = self, place, start
            start += len(token.tag) + 1
        tags = [token.tag for token in self.tokens]
        self.tags, self._tag_set = " ".join(tags), frozenset(tags)
        self.spaced = f" {self.tags}"

    def has(self, pattern: str) -> bool:
        if words := _WORDS[pattern]:
            return not words.isdisjoint(self._tag_set)
        if pattern not in self._answers:
            self._answers[pattern] = bool(_ANYWHERE[pattern](self.spaced))
        return self._answers[pattern]

    def label_has(self, pattern: str) -> bool:
        fits = _IS_A[pattern]
        return True in [fits[token.tag] for token in self.tokens[: self.label_length]]


_UNSETTLED = Statement()


@dataclass(eq=False, slots=True)
class Token:
    tag: str
    text: str
    value: Any = None
    statement: Statement = field(default=_UNSETTLED, repr=False)
    place: int = 0
    start: int = 0
    """Where its tag stands in the statement's tags."""
    topic: str | None = None
    """The document that is being spoken of here."""
    claimed: bool = False
    """Whether the reading accounts for it."""

    @property
    def in_label(self) -> bool:
        return self.place < self.statement.label_length

    def is_a(self, pattern: str) -> bool:
        return _IS_A[pattern][self.tag]

    def before(self) -> list["Token"]:
        return self.statement.tokens[max(0, self.place - WINDOW) : self.place]

    def after(self) -> list["Token"]:
        return self.statement.tokens[self.place + 1 : self.place + 1 + WINDOW]

    def follows(self, pattern: str) -> bool:
        """Whether the tags just before match; `^` is the start of the statement."""
        statement = self.statement
        start = statement.tokens[self.place - WINDOW].start if self.place > WINDOW else 0
        return _AT_END[pattern].search(statement.spaced, start, self.start or 1) is not None

    def precedes(self, pattern: str) -> bool:
        """Whether the tags just after match; `$` is the end of the statement."""
        tags, place = self.statement.tags, self.place + 1
        after = self.statement.tokens[place : place + WINDOW + 1]
        start = after[0].start if after else len(tags)
        end = after[-1].start - 1 if len(after) > WINDOW else len(tags)
        return _AT_START[pattern](tags, start, end) is not None


@dataclass
class Notes:
    """The pack being read, with what could not be made out so far."""

    statements: list[Statement]
    unread: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._index()

    def settle(self, retagged: Iterable[Statement]) -> None:
        """Take in what a pass has changed in these statements. A token with no tag is dropped."""
        changed = set(retagged)
        for statement in changed:
            label = statement.tokens[: statement.label_length]
            statement.label_length = len([token for token in label if token.tag])
            statement.settle([token for token in statement.tokens if token.tag])
        if changed:
            self._index()

    def _index(self) -> None:
        self._tokens = [token for statement in self.statements for token in statement.tokens]
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, token in enumerate(self._tokens):
            self._places[token.tag].append(place)

    @property
    def is_form(self) -> bool:
        return 2 * sum(bool(each.label_length) for each in self.statements) > len(self.statements)

    def tokens(self, pattern: str) -> list[Token]:
        tags = _WORDS[pattern] or filter(_IS_A[pattern].__getitem__, self._places)
        places = sorted([place for tag in tags for place in self._places.get(tag, ())])
        return [self._tokens[place] for place in places]

    def sole(self, name: str, tokens: Iterable[Token]) -> Any:
        """The one value that these tokens give for a field. If they disagree, it is unread."""
        values = claim(tokens)
        if len(values) > 1:
            self.unread.append(name)
        return values[0] if len(values) == 1 else None


def claim(tokens: Iterable[Token]) -> list[Any]:
    """Mark tokens as accounted for, and give their distinct values in order."""
    values: dict[Any, None] = {}
    for token in tokens:
        token.claimed = True
        values[token.value] = None
    return list(values)


def cues(**roles: str) -> dict[str, str]:
    return {tag: role for role, tags in roles.items() for tag in tags.split()}


_LEADING = frozenset(
    word_list(
        ': ( ) " - = of for is was were are the a an our their only just all whole '
        "total in on as at "
        "says shows lists gives states has quantity qty count part item number p/n lot batch date "
        "pieces units"
    )
)
_TRAILING = frozenset(
    word_list(
        "( of x off PART LOT pieces pcs units items parts ea were are was is be been "
        "have has listed "
        "shown stated on in per by the their our we this that which what 's actually total"
    )
)


def role_of(token: Token, roles: Mapping[str, str], *, look_ahead: bool = False) -> str | None:
    """The role that the nearest cue gives a value, else the role of the document it is in."""
    if token.follows("(?:not|rather than|instead of)(?: the| for| lot| batch| part)*"):
        return "denied"
    earlier, adjacent = None, True
    for other in reversed(token.before()):
        if earlier := roles.get(other.tag):
            break
        if other.tag == token.tag:
            break
        adjacent = adjacent and other.tag in _LEADING
    if earlier and adjacent:
        return earlier
    for other in token.after():
        if other.tag == token.tag:
            break
        # A cue that leads on to a value of its own is not this value's cue.
        if other.tag in roles and not other.precedes(rf"(?:(?:[a-z]+ )?(?::|on|for) )?{token.tag}"):
            return roles[other.tag]
        if other.tag not in _TRAILING and (earlier or not look_ahead or other.is_a("[;]|and|but")):
            break
    role = earlier or roles.get(token.topic or "")
    # A topic that is only carried over from an earlier sentence is no ground to set a value aside.
    statement = token.statement
    carried = not (earlier or statement.heading or statement.has(f"{token.topic}|PO|NOTE"))
    return None if role == "other" and carried else role
