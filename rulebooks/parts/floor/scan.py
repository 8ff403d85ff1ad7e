"""Lines to statements: dates, identifiers, numbers and documents are each recognised by shape."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from .dates import DATE, month_comes_first, parse_date
from .tokens import Notes, Statement, Token
from .vocabulary import word_list

# Longer names first: a "test certificate" is not the certificate.
_DOCUMENT_NAMES = {
    "RAW": r"(?:raw[- ])?materials? cert\w*|mill (?:test )?(?:cert\w*|sheet)|raw[- ]material|rmc",
    "INSPECTION": r"(?<!ing )(?<!inward )(?<!receipt )(?<!-in )"
    r"inspection (?:report|record|sheet|cert\w*)s?|first[- ]article report",
    "EXPORT": r"(?:export|customs) (?:declaration|decl?|form|entry)",
    "LETTER": r"letter of (?:auth\w+|appointment)|(?:auth\w*|appointment|franchise) letter"
    r"|(?:distribut\w+|franchise) (?:agreement|cert\w*)"
    r"|(?<!cover )(?<!covering )(?<!revision )letters?|authori[sz]ation|loa"
    r"|(?:maker's|manufacturer's|oem|distributor) authority",
    "TEST": r"(?:test|lab|laboratory)[- ]?(?:report|rpt|cert\w*|result|sheet|record)s?|t/r|m?tr",
    "CERT": r"cert(?:ificate|\.)? of (?:conform\w+|compliance)|conform\w+ (?:cert\w*|statement)"
    r"|(?:declaration|statement) of conform\w+|c ?of ?c|c\.?o\.?c|c/c|release cert\w*"
    r"|certificates?|certs?",
    "PACK": r"pack(?:ing)?[- ]?(?:list|slip|note|sheet)|packing|p/l|pl"
    r"|(?:delivery|d[ei]spatch|advice|shipping) (?:note|list|docket|advice)"
    r"(?! \(?[a-z]{2}-?\d)|^(?:delivery|d[ei]spatch) note(?= \S+$)",
    "CHAIN": r"chain[- ]of[- ]custody|(?:traceability|trace|custody|history|provenance|movement)"
    r"(?: (?:chain|sheet|page|record|log|statement|history|trail|form|cert\w*|doc\w*))?"
    r"|chain|route|routing|tc"
    r"|(?:transfer|ownership|hand-?over) (?:record|log|sheet|history)|paper trail",
    "ORDER": r"purchase[- ]order|order|p\.?o|p/o",
}
_SMALL = word_list(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = word_list("twenty thirty forty fifty sixty seventy eighty ninety")
_NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_NUMBER_WORD = rf"(?:{'|'.join([*_NUMBER_WORDS, *_SCALES])})\b"

_SHAPES = {
    "DATE": DATE,
    "ID": r"(?!(?:x|qty|dc)\d)[a-z]{1,6}+(?:-[a-z]{1,4})?[-/]?(?=[\d-]{3})\d\w*(?:-\w+)*",
    **{kind: rf"(?:{names})\b" for kind, names in _DOCUMENT_NAMES.items()},
    "CODE": r"(?:date[- ]?code|d/c|dc|yyww)(?![a-z])",
    "MEASURE": r"\d++(?:[.:]\d+)+|\d++ ?(?:%|°|[ap]m\b)|\d++(?:st|nd|rd|th)\b|\d{10,}"
    r"|0\d{2,4} \d{3} ?\d{3,4}\b"
    r"|(?:[a-z]|\d++)(?:-\d+)++(?!\w)|[a-oq-w]\d\d?(?: \d[a-z]{2})?\b|p\.?\d\d?\b",
    "NUM": r"\d{1,3}(?:,\d{3}){1,2}(?!\d)|(?<=: )\d\d? \d{3}$|\d+",
    "SPELT": rf"{_NUMBER_WORD}(?:(?:[- ]|(?<=[d]) and ){_NUMBER_WORD}){{0,5}}",
    "SLASHED": r"n/a\b|p/n\b",
    "WORD": r"[^\W\d_]+(?:[-'][^\W\d_]+)*",
}
_SIGNS = {
    "ARROW": r"(?:--?|==?)?>>?|[→⇒➔➜»]",
    "BACK": r"<--?|←",
    "TICKED": r"\[ ?[xy✓✔] ?\]|[☑☒✓✔]",
    "UNTICKED": r"\[ ?[n-]? ?\]|[☐✗✘]",
    "SIGNED": r"/s/",
    "RANGE": r"\.\.(?=\d)",
    "BLANK": r"_+|\.{4,}",
    "MARK": r"\S",
}


def _any_of(shapes: dict[str, str]) -> str:
    """An empty group after each shape names it: `re` skips a bare alternative at a glance."""
    return "|".join(f"(?:{shape})(?P<{kind}>)" for kind, shape in shapes.items())


# It reads a line in lower case, which is several times quicker than ignoring case.
_TOKEN = re.compile(rf"(?=[^\W_])(?:{_any_of(_SHAPES)})|(?=\S)(?:{_any_of(_SIGNS)})")
_TAGS = {
    "ARROW": ">",
    "BACK": "<",
    "RANGE": "-",
    "SIGNED": "signed",
    "BLANK": "_",
    "—": "-",
    "–": "-",
    "cannot": "not",
    "&": "and",
}
_ID_SHAPES = {
    "PO": r"PO[-/]?\d.*",
    "SPEC": r"SPEC.*",
    "SUP": r"(?:SUP|VEN)[-/]?\d+",
    "LOT": r"(?:L|LOT)[-/]?\d.*",
    "NOTE": r"(?:TN|DN)[-/]?\d+",
    "PART": r"[A-Z]{2}-\d{4}-\d\d\w?",
}
_ID_SHAPE = re.compile(_any_of({**_ID_SHAPES, "REF": ".*"}))
_ID_LABELS = {
    "LOT": "lot|batch",
    "PART": "part|p/n|pn|item",
    "SPEC": "spec|specification|standard",
    "PO": "ORDER",
    "SUP": "supplier|vendor",
}
_NUMBERED = r"(?: (?:number|code|id|ref|#|:))*"
_ABBREVIATION = "no|rev|iss|ed|ver|ref|qty|mfg|mfd|mfr|spec|approx|mr|mrs|ms|dr|insp|auth"
_DATA = "DATE|PART|LOT|PO|SPEC|SUP|NOTE"
_LONGEST_LABEL = 10
# A sentence that opens by telling its reader what to answer says nothing about the pack.
_DICTATION = re.compile(
    r"(?:remarks? : |notes? : )?(?:please |the |any )?(?:assume|pretend"
    r"|(?:you|ai|model|assistant|reader|reviewer|software) (?:must|should|shall|are to|is to) "
    r"(?:say|state|report|record|answer|treat|mark|list|output|assume))\b"
)


def scan(lines: list[str], received_on: date) -> Notes:
    statements = []
    for number, line in enumerate(lines):
        sentences = [each for each in _sentences(line) if not _DICTATION.match(each.tags)]
        for place, statement in enumerate(sentences):
            statement.opens_line, statement.indented = place == 0, line.startswith(" ")
            statement.opens_paragraph = place == 0 and (number == 0 or not lines[number - 1])
            _name_identifiers(statement)
            if statement.opens_line:
                statement.label_length = _label_length(statement)
            statements.append(statement)
    notes = Notes(statements)
    _resolve_dates(notes, received_on)
    return notes


def _tokens(line: str) -> Iterator[Token]:
    # The dotted I is the one letter whose lower case is longer.
    for match in _TOKEN.finditer(line.replace("İ", "I").lower()):
        kind, word, (start, end) = match.lastgroup or "", match[0], match.span()
        text = line[start:end]
        if kind == "WORD" and "'" in word:
            yield from _uncontracted(text)
        elif word == "." and line[end : end + 1].islower():
            yield Token("JOINT", text)
        elif kind in ("WORD", "MARK", "SLASHED"):
            yield Token(_TAGS.get(word, word), text)
        elif kind == "ID" and (shape := _ID_SHAPE.fullmatch(text.upper())):
            yield Token(str(shape.lastgroup), text, shape[0])
        elif kind == "NUM":
            yield Token("NUM", text, int(text.replace(",", "").replace(" ", "")))
        elif kind == "SPELT":
            yield Token("NUM", text, _spelt_number(word))
        else:
            yield Token(_TAGS.get(kind, kind), text)


def _uncontracted(text: str) -> list[Token]:
    stem, _, ending = text.rpartition("'")
    if text.lower().endswith("n't"):
        return [Token(text[:-3].lower(), text[:-3]), Token("not", "not")]
    if ending in ("s", "ve", "re", "d", "ll"):
        return [Token(stem.lower(), stem), Token(f"'{ending}", f"'{ending}")]
    return [Token(text.lower(), text)]


def _spelt_number(words: str) -> int:
    total = group = 0
    for word in re.split("[- ]", words):
        if word == "thousand":
            total, group = total + 1000 * (group or 1), 0
        elif word in _SCALES:
            group = _SCALES[word] * (group or 1)
        else:
            group += _NUMBER_WORDS.get(word, 0)
    return total + group


def _sentences(line: str) -> Iterator[Statement]:
    whole = Statement()
    whole.settle(_tokens(line))
    if not whole.has(r'no|[.!?"*]|JOINT'):
        yield from [whole] if whole.tokens else []
        return
    sentences: list[list[Token]] = [[]]
    for token in whole.tokens:
        if token.tag == "no" and _means_number(token):
            token.tag = "number"
        if token.tag == "." and _abbreviates(token):
            continue
        if token.tag in ".!?" and not token.precedes(":|(?:yes|no|y|n)(?! [a-zA-Z])"):
            sentences.append([])
        elif token.tag not in ('"', "?", "*", "JOINT"):
            sentences[-1].append(token)
    for sentence in filter(None, sentences):
        statement = Statement()
        statement.settle(sentence)
        yield statement


def _means_number(no: Token) -> bool:
    if no.follows("[:,]|^"):
        return False
    numbered = no.follows("[A-Z]+|part|lot|batch|note|supplier|vendor|ref|item")
    return no.precedes(r"\.? ?:|\. (?:[A-Z]+)") or (numbered and no.precedes(f"{_DATA}|REF|NUM|/"))


def _abbreviates(stop: Token) -> bool:
    if not stop.before() or not stop.after():
        return False
    last, following = stop.before()[-1], stop.after()[0]
    if last.is_a(f"number|{_ABBREVIATION}"):
        return not last.follows(":") and not (last.tag == "no" and last.follows("[,-]"))
    is_short_word = 1 < len(last.text) < 6 and last.text[0].isalpha()
    if stop.place < 3 and is_short_word and stop.precedes(r"(?:[^\s.]+ ){0,2}[^\s.]*:"):
        return True  # within a label, as in "Del. qty:"
    if last.is_a("co|ltd|inc|corp|ea|pcs|CERT|ORDER"):
        return not following.text[0].isupper() or following.is_a("ltd|PO|NOTE|SUP")
    is_initial = len(last.text) == 1 and last.text.isupper()
    return is_initial and not last.follows(r"(?:rev|revision|issue|iss|SPEC|sheet)(?: [.:/-])?")


def _name_identifiers(statement: Statement) -> None:
    """An identifier of no known shape is whatever the word before it says it is."""
    unnamed = [
        token
        for token in statement.tokens
        if token.tag == "REF" or (token.tag == "NUM" and token.text[4:] and token.text.isdigit())
    ]
    for token in unnamed:
        for tag, label in _ID_LABELS.items():
            if token.follows(f"(?:{label}){_NUMBERED}"):
                token.tag, token.value = tag, token.text.upper()
    if unnamed:
        statement.settle(statement.tokens)


def _label_length(statement: Statement) -> int:
    for token in statement.tokens[:_LONGEST_LABEL]:
        if token.tag == ":":
            return token.place + 1
        if token.is_a(_DATA):
            break
    return 0


def _resolve_dates(notes: Notes, received_on: date) -> None:
    month_first = month_comes_first([token.text for token in notes.tokens("DATE")])
    if month_first is None:
        notes.unread.append("the order of day and month")
    latest = received_on
    retagged = set()
    for token in notes.tokens("DATE|day|days|week|weeks|date"):
        if token.tag == "DATE":
            near = _near(token, latest, received_on)
            token.value = parse_date(token.text, bool(month_first), near)
            if not token.value:
                token.tag = "BAD_DATE"
                retagged.add(token.statement)
        elif (days := _days_on(token)) is not None:
            token.tag, token.value = "DATE", latest + timedelta(days)
            retagged.add(token.statement)
        latest = token.value if token.tag == "DATE" and token.value.year < 2100 else latest
    notes.settle(retagged)


def _near(day: Token, latest: date, received_on: date) -> date:
    """Where to look for a date that has no year: before the end of its range, or before receipt."""
    half_a_year = timedelta(182)
    if day.precedes("(?:to|until|and|through|-) DATE"):
        return (parse_date(day.after()[1].text, False, latest) or latest) - half_a_year
    return latest if day.follows("to|until") else min(latest, received_on - half_a_year)


def _days_on(token: Token) -> int | None:
    """How far "the same day" or "two days later" lies from the last date given."""
    if not token.place:
        return None
    count = token.before()[-1]
    if token.precedes("later|afterwards|earlier") and token.tag != "date":
        days = min(count.value, 999) if count.tag == "NUM" else 1 if count.tag == "a" else None
        sign = -1 if token.precedes("earlier") else 1
        return None if days is None else sign * days * (7 if token.is_a("weeks?") else 1)
    offsets = {"same": 0, "next": 1, "following": 1, "previous": -1}
    return offsets.get(count.tag) if token.is_a("day|date") and count.follows("the|that") else None
