"""Names: runs of capitalised words, told apart as parties, people and job titles."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from ..names import COMPANY_SUFFIXES, party_words
from ..registers import Registers
from .tokens import Memo, Notes, Statement, Token
from .vocabulary import APPOINTS, GIVES, MADE, SIGNS, TAKES

Words = tuple[str, ...]

_NEVER_IN_A_NAME = (
    "a|an|the|to|from|by|on|in|at|of|for|and|or|but|with|via|under|per|as|is|was|are|were|has|have"
    "|had|it|its|they|their|them|we|us|our|i|this|that|these|then|no|not|none|n/a|yes|who|which"
    "|tbc|tba|pending|unknown|blank|missing|nil|illegible"
    "|hereby|ref|rev|revision|issue|iss|ed|ver|version|edition|rev[a-z]"
    "|lot|batch|date|dated|qty|quantity|spec|valid|until|note|number"
    "|(?!(?:shipping|supplies|forwarding|cast|forged|manufacturing|machined|release|production)$)"
    f"(?:{GIVES}|{TAKES}|{MADE})"
    f"|{APPOINTS}|{SIGNS}"
)
_NEVER_FIRST = (
    "supplier|vendor|maker|manufacturer|distributor|part|parts|goods|document|sheet|page|item|step"
    "|leg|hop|link|entry|first|second|third|next|last|finally|later|after|before|also|both|all|so"
    "|from|thence|there|hi|hello|dear|thanks|regards|morning|afternoon|today|yesterday|when|while"
    "|delivery|shipment|consignment|transfer|sender|receiver|buyer|customer|name|my|your|he|she"
    "|although|though|because|since|whereas|what|where|if|unless|however|only|even|now|once|why"
    f"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|test|report|onward|again|stock|{MADE}|shipping"
)
_JOB = (
    "manager|inspector|director|engineer|chemist|authority|head|coordinator|representative|officer"
    "|lead|supervisor|controller|technician|metallurgist|quality|qa|qc|analyst|auditor|approved"
    "|authorised|authorized|chief|senior|foreman|clerk"
)
_TRADE = (
    "suppl(?:y|ies)|trad(?:ing|ers?|e)|distribut[a-z]+|logistics|components?|parts|group|metals?"
    "|alloys|seals|works|industr[a-z]+|aero[a-z]*|aviation|engineering|precision|hydraulics|sales"
    "|spares|services|stock[a-z]*|brokers?|brokerage|freight|systems|international|holdings|surplus"
    "|fasteners?|fixings|bearings?|polymers?|materials|products|sourcing|solutions|exchange|sons"
)
_BRACKETED = rf"(?:[a-z]+ \) )?(?:{'|'.join(sorted(COMPANY_SUFFIXES))})"
_LONGEST_NAME = 8
_WORDS = Memo(party_words)


class _Directory:
    """Full names, found by their first word."""

    def __init__(self, names: Iterable[str]) -> None:
        self.by_first_word: dict[str, dict[Words, str]] = defaultdict(dict)
        for name in names:
            if words := _WORDS[name]:
                self.by_first_word[words[0]].setdefault(words, name)

    def starting(self, word: str) -> dict[Words, str]:
        return self.by_first_word.get(word, {})

    def holds(self, words: Words) -> bool:
        return bool(words) and words in self.starting(words[0])


@cache
def _registered(registers: Registers) -> _Directory:
    return _Directory(registers.party_names)


def tag_parties(notes: Notes, registers: Registers) -> None:
    """Merge each name into one PARTY, NAME or JOB token whose value is the name in full."""
    registered = _registered(registers)
    joined = {
        _around(token)
        for token in notes.tokens("and")
        if token.text == "&" and token.follows("(?!co|ltd)[a-z]+")
    }
    runs = [run for each in notes.statements for run in _runs(each, registered, joined)]
    inside = _Directory(_spelling(run) for run in runs if run[0].place and len(run) > 1)
    runs = [_without_opener(run, inside, registered) for run in runs]
    written = _Directory(_spelling(run) for run in runs if _is_company(run, registered))
    named = _Directory(_spelling(run) for run in runs if len(run) > 1 and not run[0].in_label)
    retagged = set()
    for run in runs:
        first, spelling = run[0], _spelling(run)
        if full := _in_full(run, written, registered):
            tag, spelling = "PARTY", full
        elif _is_company(run, registered):
            tag = "PARTY"
        elif first.in_label or run[-1].precedes(":|by"):
            continue
        elif any(token.is_a(_JOB) for token in run):
            tag = "JOB"
        elif len(run) == 1 < len(first.text) and (full := _in_full(run, named, registered)):
            tag, spelling = "NAME", full
        elif len(run) > 1 or _acts(first):
            tag = "NAME"
        else:
            continue
        first.tag, first.text, first.value = tag, _spelling(run), spelling
        for token in run[1:]:
            token.tag = ""
        retagged.add(first.statement)
    for word in notes.tokens("we|here|us|ourselves|our|buyer"):
        if _means_the_buyer(word):
            word.tag, word.value = "PARTY", registers.buyer
            retagged.add(word.statement)
    notes.settle(retagged)


def _means_the_buyer(word: Token) -> bool:
    if word.tag == "we":
        return word.precedes(rf"(?:[a-z']+ )?{TAKES} (?:\S+ ){{0,5}}?(?:from|off)")
    if word.tag == "buyer":
        return word.follows("(?:to|>)(?: the)?") and not word.precedes("(?:[:,] )?PARTY|:")
    if word.tag == "here":
        return word.follows(rf"to|{GIVES}(?: them| it)?(?: on)?")
    return word.is_a("us|ourselves") or (
        word.tag == "our"
        and word.follows("to")
        and word.precedes("door|dock|stores|site|works|goods")
    )


def _spelling(run: list[Token]) -> str:
    if len(run) == 1:
        return run[0].text
    return " ".join([token.text for token in run]).replace("( ", "(").replace(" )", ")")


def _around(token: Token) -> Words:
    return tuple(other.tag for other in (*token.before()[-1:], *token.after()[:1]))


def _runs(
    statement: Statement, registered: _Directory, joined: set[Words]
) -> Iterator[list[Token]]:
    run: list[Token] = []
    known_until = 0
    uncased = not any(token.text.istitle() for token in statement.tokens)
    for token in statement.tokens:
        may_be_known = token.tag in registered.by_first_word
        if not (run or may_be_known or (token.text[:1].isupper() and not token.tag.isupper())):
            continue
        if known := may_be_known and (
            _registered_length(token, registered) or uncased or token.follows("to|from|>")
        ):
            known_until = token.place + known
        suffix = bool(run) and token.tag in COMPANY_SUFFIXES
        joins = bool(run) and token.tag == "and" and _around(token) in joined
        # As in "Alder (UK) Ltd".
        joins = joins or (bool(run) and token.is_a("[()]") and token.precedes(_BRACKETED))
        word = token.place < known_until or (
            token.text[:1].isupper()
            and not token.tag.isupper()
            and not token.is_a(_NEVER_IN_A_NAME)
        )
        ended = run and not suffix and (run[-1].tag in COMPANY_SUFFIXES or (known and len(run) > 1))
        if run and (ended or len(run) == _LONGEST_NAME or not (word or suffix or joins)):
            yield run
            run = []
        if (run and (word or suffix or joins)) or known or (word and not token.is_a(_NEVER_FIRST)):
            run.append(token)
    if run:
        yield run


def _registered_length(token: Token, registered: _Directory) -> int:
    """How many tokens from here spell a registered name, in whatever case."""
    names = registered.starting(token.tag)
    tags = (token.tag, *(other.tag for other in token.after()))
    return next((n for n in range(_LONGEST_NAME, 0, -1) if tags[:n] in names), 0)


def _without_opener(run: list[Token], inside: _Directory, registered: _Directory) -> list[Token]:
    """Drop a first word that has its capital only because it opens the sentence."""
    if run[0].place or len(run) == 1 or inside.starting(run[0].tag):
        return run
    second = run[1].tag
    is_opener = not registered.starting(run[0].tag) and (
        inside.starting(second) or (registered.starting(second) and len(run) == 2)
    )
    return run[1:] if is_opener else run


def _is_company(run: list[Token], registered: _Directory) -> bool:
    if registered.holds(_WORDS[_spelling(run)]):
        return True
    if (
        len(run) == 1
        or run[-1].is_a(_JOB)
        or (run[0].in_label and run[-1].tag not in COMPANY_SUFFIXES)
    ):
        return False
    return any(token.tag in COMPANY_SUFFIXES or token.is_a(_TRADE) for token in run[1:])


def _in_full(run: list[Token], written: _Directory, registered: _Directory) -> str | None:
    """The one full name that a short form stands for. A look-alike name is left as it is."""
    words = _WORDS[_spelling(run)]
    if not words or run[-1].tag in COMPANY_SUFFIXES or registered.holds(words):
        return None
    names = written.starting(words[0])
    if len(words) > 1:
        others = [each for each in islice(names, 3) if each != words]
        fits = len(others) == 1 and others[0][: len(words)] == words
        return names[others[0]] if fits and registered.holds(others[0]) else None
    names = names or registered.starting(words[0])
    return next(iter(names.values())) if len(names) == 1 else None


def _acts(word: Token) -> bool:
    """Whether a lone capitalised word stands where a party or a signer would."""
    if len(word.text) == 1 or re.fullmatch(r"[a-z]+(?:ed|ly|ing)", word.tag):
        return False
    return word.follows(
        rf"to|from|by|>|via|{APPOINTS}|(?:supplier|vendor|from|to|by|{SIGNS}) :"
    ) or word.precedes(rf">|to [a-z]+|(?:then )?(?:{GIVES}|{TAKES}|{APPOINTS})")
