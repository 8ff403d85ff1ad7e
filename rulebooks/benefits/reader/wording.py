"""One spelling for each thing people type in many ways, so that the rules after it stay short."""

import re
import unicodedata
from collections.abc import Callable

from .numerals import to_digits

# Rules look this far from a number or a name and no further, which keeps reading linear.
REACH = 200
_WRAPPED = 60

_PER = r"(?: ?/ ?|(?:\b|(?<=\d))(?:an?|per|each|every|ea|once a) )"
_WEEK = r"(?:weeks?|wks?)"
_MONTH = r"(?:months?|mos?|mths?|mnths?|mon)"
_YEAR = r"(?:years?|yrs?)"
_PAYDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_PERIOD_OF = {
    "hourly": r"hour|hr|h",
    "daily": r"day|shift|night",
    "weekly": rf"{_WEEK}|{_PAYDAY}|weekend|w",
    "biweekly": r"fortnight",
    "monthly": rf"{_MONTH}|m",
    "quarterly": r"quarter",
    "yearly": rf"{_YEAR}|annum",
}
_PER_PERIOD = (
    rf"(?=[ /aepo]){_PER}(?:{'|'.join(f'(?P<{p}>{words})' for p, words in _PERIOD_OF.items())})\b"
)
_A_DURATION = r"(?:for|about|over|almost|nearly|than|like|been|in|after|half|within)"

_PUNCTUATION = str.maketrans('’‘`–—|;!?*•~"“”', "'''--,,..      ")
# Each row: fragments that any match contains, a pattern, its replacement. Looking for the
# fragments first is many times quicker than a search that finds nothing.
Rewrites = list[tuple[str, str, str | Callable[[re.Match[str]], str]]]
_BEFORE_DIGITS: Rewrites = [
    ("'s", r"\b(he|she|that|it|who|there|what)'s\b", r"\1s"),
    ("'s", r"\b(?:aunt|uncle|sister|brother|niece|nephew|cousin|friend)'s(?= [a-z])", "someones"),
    ("'s", r"'s\b", ""),
    ("'ve", r"'ve\b", " have"),
    ("ve", r"ve\b(?:(?<=\bive)|(?<=\bweve))", " have"),
    ("childrens", r"\bchildrens\b", "children"),
    ("'re", r"'re\b", " are"),
    ("'ll", r"'ll\b", " will"),
    ("'", r"'", ""),
    ("i am", r"\bi am\b", "im"),
    ("not", r"\b(do|does|did|have|has|is|are|can) ?not\b", r"\1nt"),
    (" $", r" \$+(?= [a-z]|[.,]|$)", " money"),
    ("no one|no-one", r"\bno[ -]one\b", "nobody"),
    (".", r"\.(?:(?<=\bapprox.)|(?<=\bincl.)|(?<=\b[sfm]t.)|(?<=\bs[oe]c.))", ""),
    ("401|403", r"\b40[13] ?\(?[kb]\b\)?", "ira"),
    ("sec |section", r"\b(?:section|sec) (?:8|eight)\b", "voucher"),
    ("w2|w-2|1099|24/7|7-", r"\b(?:w-?2|1099(?= (?:work|job|contract|income))|24/7"
     r"|7-(?:11|eleven))\b", "job"),
    ("50/|50-", r"\b50[/-]50\b", "evenly"),
    ("w/| w ", r"\bw/ ?(?!o)|(?<= )w ", "with "),
    ("&| n ", r" ?& ?| n (?=\w)", " and "),
    ("+", r" ?\+ ?", " plus "),
    ("@", r" ?@ ?", " at "),
    ("=", r" ?= ?", ": "),
    ("", r"\b(step|grand|room|house|day|child|part|full|pay)[ -](?=(?:kid|child|son|daughter|dad"
     r"|mom|mother|father|mate|care|time|check))", r"\1"),
]  # fmt: skip
_AFTER_DIGITS: Rewrites = [
    ("between", r"(between \$?[\d.]{1,12}) and ", r"\1 to "),
    ("from", r"(from(?<!ranges from)(?<!anywhere from)(?<!varies from) \$?[\d.]{1,12}) to ",
     r"\1, now "),
    ("y", rf"(\d)[ -]?(?:{_YEAR}\.?[ -]?old|y[/.]?o\b|years? of age)", r"\1 yearold"),
    ("old", rf"(\d)[ -]?{_MONTH}\.?[ -]?old", r"\1 monthold"),
    ("old", rf"\b\d{{1,2}}[ -]?(?:{_WEEK}|days?)[ -]?old", "0 monthold"),
    ("h", r"(\d)[ -]?(?:hours?|hrs?|h)\b", r"\1 hours"),
    ("hrs", r"\bhrs\b", " hours"),
    ("st and|th and", r"\b(?:1st|first|5th|15th|fifteenth) and (?:again )?(?:on )?(?:the )?(?:15th"
     r"|16th|20th|fifteenth|30th|last)\b(?: day)?(?: of (?:the|each|every) month)?", "semimonthly"),
    ("twice|2x|2 x|2 times|semi|bi-m|bi m|bim", rf"\b(?:(?:twice|2 ?x|2 times) ?(?:{_PER})?"
     rf"(?:{_MONTH}|monthly)\b|(?:semi|bi)[ -]?monthly)", "semimonthly"),
    ("every|each|per|/", rf"(?=[ep/])(?:\b(?:every|each|per) |/ ?)(?:other|2|second|2nd)[ -]?"
     rf"(?:{_WEEK}|{_PAYDAY})\b", " biweekly"),
    ("bi|fortnightly", r"\b(?:bi[ -]?(?:weekly|wkly)|fortnightly)", " biweekly"),
    ("every 3", rf"\bevery 3 {_MONTH}\b", " quarterly"),
    ("", rf"\b(?:{_A_DURATION} an? (?:year|month|week|day|hour)\b|an? year (?=ago))", "a while "),
    (" ago", r"\ban? (month|week) (?=ago)", r"1 \1 "),
    ("on the", r"\bon the \w+(?: \w+day)? of (?=(?:each|every) month)", ""),
    ("", _PER_PERIOD, lambda found: f" {found.lastgroup}"),
    ("ph|hly|hrly", r"(\d) ?(?:ph|hr?ly)\b", r"\1 hourly"),
    ("wkly", r"\bwkly\b", " weekly"),
    ("mo", r"(\d\d\d) ?(?:month|mo)\b", r"\1 monthly"),
    ("annual", r"\bannual(?:ly)?\b", " yearly"),
    ("  ", r"  +", " "),
    ("..|. .", r"\.(?: ?\.)+", "."),
]  # fmt: skip


def plain(text: str) -> str:
    """Lower case, no apostrophes, numbers in digits, each period one word, ". " after sentences."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))  # accents
    lines = (" ".join(line.split()) for line in text.translate(_PUNCTUATION).splitlines())
    text = "".join(map(_sentence_part, lines)).replace(":. ", ": ").lower()
    text = _rewrite(to_digits(_rewrite(text, _BEFORE_DIGITS)), _AFTER_DIGITS)
    return text.strip(". ") + ". "


def _rewrite(text: str, rewrites: Rewrites) -> str:
    for fragments, pattern, replacement in rewrites:
        if any(map(text.__contains__, fragments.split("|"))):
            text = re.sub(pattern, replacement, text, flags=re.ASCII)
    return text


def _sentence_part(line: str) -> str:
    """A short line ends a sentence, and so does a form's label. A long line was merely wrapped."""
    line = re.sub(r"^(?:- )?(\w+(?: \w+)?)(?: -|:) ", r". \1: ", line)
    return f"{line}. " if len(line) < _WRAPPED else f"{line} "


def phrases(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of these, as whole words. ASCII word breaks are twice as quick to find."""
    return re.compile(rf"\b(?:{'|'.join(alternatives)})(?!\w)", re.ASCII)


def before(text: str, position: int) -> str:
    """The sentence up to a position."""
    return text[max(0, position - REACH) : position].rpartition(". ")[2]


def after(text: str, position: int) -> str:
    """The sentence from a position on."""
    return text[position : position + REACH].partition(". ")[0]


_CLAUSE_BREAK = re.compile(r"[,(]| - |\b(?:and|but|plus|so|though|while|i|im|we)\b", re.ASCII)
_WORD = re.compile(r"\w+", re.ASCII)
_NEGATORS = {
    *("no", "not", "never", "neither", "nor", "nobody", "none", "nothing", "without", "zero"),
    *("cant", "cannot", "cannt", "wont", "aint", "dont", "doesnt", "didnt", "havent", "hasnt"),
    *("isnt", "arent", "denied", "applied", "applying", "apply", "waiting", "lost", "stopped"),
}
_ANSWERED_NO = re.compile(r"[:.] (?:no|none|n/a)(?:[.,]|$)")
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
    if _ANSWERED_NO.match(text, mention.end(), mention.end() + 8):
        return True
    sentence = before(text, mention.start())
    if _NEGATORS.isdisjoint(_WORD.findall(sentence)):
        return False
    if re.search(r"\bnor (?:i|my \w+) $", sentence):
        return True
    last_words = " ".join(_CLAUSE_BREAK.split(sentence)[-1].split()[-6:])
    return not _NEGATORS.isdisjoint(_WORD.findall(_DENIAL_ENDS.split(last_words)[-1]))


def affirmed(pattern: re.Pattern[str], text: str) -> bool | None:
    """True if any mention stands, False if all are denials, None if there is none."""
    stands = [not denied(text, mention) for mention in pattern.finditer(text)]
    return any(stands) if stands else None
