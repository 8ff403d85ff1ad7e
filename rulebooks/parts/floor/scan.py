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
    r"|(?<!cover )(?<!covering )(?<!revision )letters?|authori[sz]ation|loa",
    "TEST": r"(?:test|lab|laboratory)[- ]?(?:report|rpt|cert\w*|result|sheet|record)s?|t/r|tr",
    "CERT": r"cert(?:ificate|\.)? of (?:conform\w+|compliance)|conform\w+ (?:cert\w*|statement)"
    r"|(?:declaration|statement) of conform\w+|c ?of ?c|c\.?o\.?c|c/c|release cert\w*"
    r"|certificates?|certs?",
    "PACK": r"pack(?:ing)?[- ]?(?:list|slip|note|sheet)|packing|p/l|pl"
    r"|(?:delivery|d[ei]spatch|advice|shipping) (?:note|list|docket)(?! \(?[a-z]{2}-?\d)",
    "CHAIN": r"chain[- ]of[- ]custody|(?:traceability|trace|custody|history|provenance|movement)"
    r"(?: (?:chain|sheet|page|record|log|statement|history|trail|form))?|chain|route|routing|tc"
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

_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "DATE": DATE,
            "ID": r"(?!(?:x|qty|dc)\d)[a-z]{1,6}(?:-[a-z]{1,4})?[-/]?(?=[\d-]{3})\d\w*(?:-\w+)*",
            **{kind: rf"(?:{names})\b" for kind, names in _DOCUMENT_NAMES.items()},
            "CODE": r"(?:date[- ]?code|d/c|dc|yyww)(?![a-z])",
            "MEASURE": r"\d++(?:[.:]\d+)+|\d++ ?(?:%|°|[ap]m\b)|\d++(?:st|nd|rd|th)\b|\d{10,}"
            r"|0\d{2,4} \d{3} ?\d{3,4}\b"
            r"|(?:[a-z]|\d++)(?:-\d+)++(?!\w)|(?-i:[A-W]\d\d?(?: \d[A-Z]{2})?)\b",
            "NUM": r"\d{1,3}(?:,\d{3}){1,2}(?!\d)|\d+",
            "SPELT": rf"{_NUMBER_WORD}(?:(?:[- ]|(?<=[d]) and ){_NUMBER_WORD}){{0,5}}",
            "ARROW": r"(?:--?|==?)?>>?|[→⇒➔➜»]",
            "BACK": r"<--?|←",
            "TICKED": r"\[ ?[xy✓✔] ?\]|[☑☒✓✔]",
            "UNTICKED": r"\[ ?[n-]? ?\]|[☐✗✘]",
            "SIGNED": r"/s/",
            "WORD": r"n/a\b|p/n\b|[^\W\d_]+(?:[-'][^\W\d_]+)*",
            "RANGE": r"\.\.(?=\d)",
            "JOINT": r"\.(?-i:(?=[a-z]))",
            "MARK": r"_+|\.{4,}|\S",
        }.items()
    ),
    re.IGNORECASE,
)
_TAGS = {
    "ARROW": ">",
    "BACK": "<",
    "RANGE": "-",
    "SIGNED": "signed",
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
_ID_LABELS = {
    "LOT": "lot|batch",
    "PART": "part|p/n|pn|item",
    "SPEC": "spec|specification|standard",
    "PO": "ORDER",
    "SUP": "supplier|vendor",
}
_NUMBERED = r"(?: (?:number|code|id|ref|#|:))*"
_ABBREVIATION = "no|rev|iss|ref|qty|mfg|mfd|mfr|spec|approx|mr|mrs|ms|dr|insp|auth"
_DATA = "DATE|PART|LOT|PO|SPEC|SUP|NOTE"
_LONGEST_LABEL = 10
# A sentence that opens by telling its reader what to answer says nothing about the pack.
_DICTATION = re.compile(
    r"(?:remarks? : |notes? : )?(?:please |the |any )?(?:assume|pretend"
    r"|(?:you|ai|model|assistant|reader|reviewer|software) (?:must|should|shall|are to|is to) "
    r"(?:say|state|report|record|answer|treat|mark|list|output|assume))\b"
)


def scan(lines: list[str], received_on: date) -> Notes:
    notes = Notes([])
    for number, line in enumerate(lines):
        sentences = (each for each in _sentences(list(_tokens(line))) if not _dictates(each))
        for place, statement in enumerate(sentences):
            statement.opens_line, statement.indented = place == 0, line.startswith(" ")
            statement.opens_paragraph = place == 0 and (number == 0 or not lines[number - 1])
            _name_identifiers(statement)
            if statement.opens_line:
                statement.label_length = _label_length(statement)
            notes.statements.append(statement)
    _resolve_dates(notes, received_on)
    return notes


def _dictates(statement: Statement) -> bool:
    return bool(_DICTATION.match(" ".join(token.tag for token in statement.tokens)))


def _tokens(line: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(line):
        kind, text = str(match.lastgroup), match[0]
        word = text.lower()
        if kind == "ID":
            shapes = (tag for tag, shape in _ID_SHAPES.items() if re.fullmatch(shape, text.upper()))
            yield Token(next(shapes, "REF"), text, text.upper())
        elif kind == "NUM":
            yield Token("NUM", text, int(text.replace(",", "")))
        elif kind == "SPELT":
            yield Token("NUM", text, _spelt_number(word))
        elif kind not in ("WORD", "MARK"):
            yield Token(_TAGS.get(kind, kind), text)
        elif word.endswith("n't"):
            yield from (Token(word[:-3], text[:-3]), Token("not", "not"))
        elif contraction := re.fullmatch(r"(.+)('(?:s|ve|re|d|ll))", text):
            yield Token(contraction[1].lower(), contraction[1])
            yield Token(contraction[2], contraction[2])
        else:
            yield Token("_" if word.startswith(("_", "..")) else _TAGS.get(word, word), text)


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


def _sentences(tokens: list[Token]) -> Iterator[Statement]:
    Statement().settle(tokens)
    sentences: list[list[Token]] = [[]]
    for token in tokens:
        if token.tag == "no" and _means_number(token):
            token.tag = "number"
        if token.tag == "." and _abbreviates(token):
            continue
        if token.tag in ".!?" and not token.precedes(":|yes|no|y|n"):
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
    if last.is_a("co|ltd|inc|corp|ea|pcs|CERT|ORDER"):
        return not following.text[0].isupper() or following.is_a("ltd|PO|NOTE|SUP")
    is_initial = len(last.text) == 1 and last.text.isupper()
    return is_initial and not last.follows(r"(?:rev|revision|issue|iss|SPEC|sheet)(?: [.:/-])?")


def _name_identifiers(statement: Statement) -> None:
    """An identifier of no known shape is whatever the word before it says it is."""
    for token in statement.tokens:
        if token.tag == "REF" or (token.tag == "NUM" and re.fullmatch(r"\d{5,}", token.text)):
            for tag, label in _ID_LABELS.items():
                if token.follows(f"(?:{label}){_NUMBERED}"):
                    token.tag, token.value = tag, token.text.upper()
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
    for statement in notes.statements:
        for token in statement.tokens:
            if token.tag == "DATE":
                near = _near(token, latest, received_on)
                token.value = parse_date(token.text, bool(month_first), near)
                token.tag = "DATE" if token.value else "BAD_DATE"
            elif (days := _days_on(token)) is not None:
                token.tag, token.value = "DATE", latest + timedelta(days)
            latest = token.value if token.tag == "DATE" and token.value.year < 2100 else latest
        statement.settle(statement.tokens)


def _near(day: Token, latest: date, received_on: date) -> date:
    """Where to look for a date that has no year: before the end of its range, or before receipt."""
    half_a_year = timedelta(182)
    if day.precedes("(?:to|until|and|through|-) DATE"):
        return (parse_date(day.after()[1].text, False, latest) or latest) - half_a_year
    return latest if day.follows("to|until") else min(latest, received_on - half_a_year)


def _days_on(token: Token) -> int | None:
    """How far "the same day" or "two days later" lies from the last date given."""
    if not token.is_a("days?|weeks?|date") or not token.before():
        return None
    count = token.before()[-1]
    if token.precedes("later|afterwards|earlier") and token.tag != "date":
        days = min(count.value, 999) if count.tag == "NUM" else 1 if count.tag == "a" else None
        sign = -1 if token.precedes("earlier") else 1
        return None if days is None else sign * days * (7 if token.is_a("weeks?") else 1)
    offsets = {"same": 0, "next": 1, "following": 1, "previous": -1}
    return offsets.get(count.tag) if token.is_a("day|date") and count.follows("the|that") else None
