"""One spelling for each thing people type in many ways, so that the rules after it stay short."""

import re

from .numerals import to_digits

# Rules look this far from a number or a name and no further, which keeps reading linear.
REACH = 200
_WRAPPED = 60

_PER = r"(?: ?/ ?|(?:\b|(?<=\d))(?:an?|per|each|every|ea|once a) )"
_WEEK = r"(?:weeks?|wks?)"
_MONTH = r"(?:months?|mos?|mths?|mnths?|mon)"
_YEAR = r"(?:years?|yrs?)"
_PAYDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_A_DURATION = r"(?:for|about|over|almost|nearly|than|like|been|in|after|half|within)"

_PUNCTUATION = str.maketrans('’‘`–—|;!?*•~"“”', "'''--,,..      ")
_BEFORE_DIGITS = [
    (r"\b(he|she|that|it|who|there|what)'s\b", r"\1s"),
    (r"\b(?:aunt|uncle|sister|brother|niece|nephew|cousin|friend)'s(?= [a-z])", "someones"),
    (r"'s\b", ""),
    (r"'ve\b|(?<=\bi)ve\b|(?<=\bwe)ve\b", " have"),
    (r"\bchildrens\b", "children"),
    (r"'re\b", " are"),
    (r"'ll\b", " will"),
    (r"'", ""),
    (r"\bi am\b", "im"),
    (r"\b(do|does|did|have|has|is|are|can) ?not\b", r"\1nt"),
    (r"(?<= )\$+(?= [a-z]|[.,]|$)", "money"),
    (r"\bno[ -]one\b", "nobody"),
    (r"\b(approx|incl|st|ft|mt|soc|sec)\.", r"\1"),
    (r"\b40[13] ?\(?[kb]\b\)?", "ira"),
    (r"\b(?:section|sec) (?:8|eight)\b", "voucher"),
    (r"\b(?:w-?2|1099(?= (?:work|job|contract|income))|24/7|7-(?:11|eleven))\b", "job"),
    (r"\b50[/-]50\b", "evenly"),
    (r"\bw/ ?(?!o)|(?<= )w ", "with "),
    (r" ?& ?| n (?=\w)", " and "),
    (r" ?\+ ?", " plus "),
    (r" ?@ ?", " at "),
    (r" ?= ?", ": "),
    (r"\b(step|grand|room|house|day|child|part|full|pay)[ -](?=(?:kid|child|son|daughter|dad|mom"
     r"|mother|father|mate|care|time|check))", r"\1"),
]  # fmt: skip
_AFTER_DIGITS = [
    (r"(between \$?[\d.]{1,12}) and ", r"\1 to "),
    (r"(?<!ranges )(?<!anywhere )(?<!varies )(from \$?[\d.]{1,12}) to ", r"\1, now "),
    (rf"(?<=\d)[ -]?(?:{_YEAR}\.?[ -]?old|y[/.]?o\b|years? of age)", " yearold"),
    (rf"(?<=\d)[ -]?{_MONTH}\.?[ -]?old", " monthold"),
    (rf"\b\d{{1,2}}[ -]?(?:{_WEEK}|days?)[ -]?old", "0 monthold"),
    (r"(?<=\d)[ -]?(?:hours?|hrs?|h)\b|\bhrs\b", " hours"),
    (r"\b(?:1st|first|5th|15th|fifteenth) and (?:again )?(?:on )?(?:the )?(?:15th|16th|20th"
     r"|fifteenth|30th|last)\b(?: day)?(?: of (?:the|each|every) month)?", "semimonthly"),
    (rf"\b(?:twice|2 ?x|2 times) ?(?:{_PER})?(?:{_MONTH}|monthly)\b|\b(?:semi|bi)[ -]?monthly",
     "semimonthly"),
    (rf"(?:\b(?:every|each|per) |/ ?)(?:other|2|second|2nd)[ -]?(?:{_WEEK}|{_PAYDAY})\b"
     rf"|\bbi[ -]?(?:weekly|wkly)|\bfortnightly|{_PER}fortnight", " biweekly"),
    (rf"{_PER}quarter\b|\bevery 3 {_MONTH}\b", " quarterly"),
    (rf"\b{_A_DURATION} an? (?:year|month|week|day|hour)\b|\ban? (?:year|month|week) (?=ago)",
     "a while "),
    (r"\bon the \w+(?: \w+day)? of (?=(?:each|every) month)", ""),
    (rf"{_PER}(?:hour|hr|h)\b|(?<=\d) ?(?:ph|hr?ly)\b", " hourly"),
    (rf"{_PER}(?:day|shift|night)\b", " daily"),
    (rf"{_PER}(?:{_WEEK}|{_PAYDAY}|weekend|w)\b|\bwkly\b", " weekly"),
    (rf"{_PER}(?:{_MONTH}|m)\b|(?<=\d{{3}}) ?(?:month|mo)\b", " monthly"),
    (rf"{_PER}(?:{_YEAR}|annum)\b|\bannual(?:ly)?\b", " yearly"),
    (r" {2,}", " "),
    (r"\.(?: ?\.)+", "."),
]  # fmt: skip


def plain(text: str) -> str:
    """Lower case, no apostrophes, numbers in digits, each period one word, ". " after sentences."""
    lines = (" ".join(line.split()) for line in text.translate(_PUNCTUATION).splitlines())
    text = "".join(map(_sentence_part, lines)).replace(":. ", ": ").lower()
    for pattern, replacement in _BEFORE_DIGITS:
        text = re.sub(pattern, replacement, text)
    text = to_digits(text)
    for pattern, replacement in _AFTER_DIGITS:
        text = re.sub(pattern, replacement, text)
    return text.strip(". ") + ". "


def _sentence_part(line: str) -> str:
    """A short line ends a sentence, and so does a form's label. A long line was merely wrapped."""
    line = re.sub(r"^(?:- )?(\w+(?: \w+)?)(?: -|:) ", r". \1: ", line)
    return f"{line}. " if len(line) < _WRAPPED else f"{line} "


def phrases(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of these, as whole words."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w)")


def before(text: str, position: int) -> str:
    """The sentence up to a position."""
    return text[max(0, position - REACH) : position].rpartition(". ")[2]


def after(text: str, position: int) -> str:
    """The sentence from a position on."""
    return text[position : position + REACH].partition(". ")[0]


_CLAUSE_BREAK = re.compile(r"[,(]| - |\b(?:and|but|plus|so|though|while|i|im|we)\b")
_NEGATION = phrases(
    r"no|not|never|neither|nor|nobody|none|nothing|without|zero|cant|cannot|cannt|wont|aint",
    r"(?:do|does|did|have|has|is|are)nt|denied|applied|applying|apply|waiting|lost|stopped",
)
# A denial does not reach past a figure, an exception or a new subject: "no kids 34 on SSDI".
_DENIAL_ENDS = re.compile(
    r"\d|\b(?:just|only|except|besides?|than|apart|aside|beyond|outside|he|she|kids|children)\b"
)


def clause_before(text: str, position: int) -> str:
    return _CLAUSE_BREAK.split(before(text, position))[-1]


def clause_after(text: str, position: int) -> str:
    return _CLAUSE_BREAK.split(after(text, position))[0]


def denied(text: str, mention: re.Match[str]) -> bool:
    """Whether a mention is a denial: "no child support", "don't get SSI", "pregnant: no"."""
    if re.search(r"\bnor (?:i|my \w+) $", before(text, mention.start())):
        return True
    last_words = " ".join(clause_before(text, mention.start()).split()[-6:])
    lead = _DENIAL_ENDS.split(last_words)[-1]
    answer = re.match(r"[:.] (?:no|none|n/a)(?:[.,]|$)", text[mention.end() : mention.end() + 8])
    return bool(_NEGATION.search(lead) or answer)


def affirmed(pattern: re.Pattern[str], text: str) -> bool | None:
    """True if any mention stands, False if all are denials, None if there is none."""
    stands = [not denied(text, mention) for mention in pattern.finditer(text)]
    return any(stands) if stands else None
