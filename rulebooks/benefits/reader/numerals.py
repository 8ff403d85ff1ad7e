"""Numbers as people write them ("1,200", "2.5k", "five hundred fifty"), turned into digits."""

import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"hundred": 100, "thousand": 1000, "grand": 1000, "k": 1000}
_VAGUE = {"a": 1, "couple": 2, "few": 3}

_TENS_AND_UNIT = rf"(?:{'|'.join(_TENS.split())})(?:[ -]?(?:{'|'.join(_SMALL.split()[1:10])})\b)?"
_UNDER_100 = rf"(?:{_TENS_AND_UNIT}|{'|'.join(_SMALL.split())})\b"
_HUNDREDS = rf"(?:{_UNDER_100}|a|couple|few|\d{{1,2}})[ -]hundred(?: (?:and )?{_UNDER_100})?"
_THOUSANDS = (
    rf"(?:{_HUNDREDS}|{_UNDER_100}|a|couple|few|\d{{1,3}}(?:\.\d{{1,2}})?)[ -]?(?:thousand|grand|k)"
    rf"\b(?: (?:and )?{_HUNDREDS})?"
)
_WORD = re.compile(rf"[\d.]+|{'|'.join(sorted(_VALUES | _SCALES, key=len, reverse=True))}")
_A_SCALE = re.compile(r"hundred|thousand|grand\b|k\b(?<![a-z]k)")
_SCALED = re.compile(rf"\$?(?<![\w.])(?:a (?=couple|few))?({_THOUSANDS}|{_HUNDREDS})\b")
_PRICE = re.compile(
    rf"\b({_UNDER_100})[ -]({_TENS_AND_UNIT})\b(?![ -](?:y|hour))( (?:an|per) h)?", re.ASCII
)
# "One" is more often a pronoun or an article than a figure.
_ALONE = re.compile(
    rf"\b(?=[efnostz])(?:(?!one\b){_UNDER_100}|one(?=[ -](?:year|yr|month))"
    r"|(?:(?<=and )|(?<=is )|(?<=age )|(?<=turned ))one(?=[.,)]|$))",
    re.ASCII,
)


def to_digits(text: str) -> str:
    """Rewrite lower-case text's numbers as bare digits, with "$" on those that must be money."""
    text = re.sub(r",(?<=\d,)(?=\d{3}\b)", "", text).replace("$ ", "$")
    if _A_SCALE.search(text):
        text = _SCALED.sub(lambda found: f"${_value(found[1]):f}", text)
    text = _PRICE.sub(_price, text)
    text = _ALONE.sub(lambda found: str(_value(found[0])), text)
    return re.sub(
        r"(?=[$\d])\$?(?<![\d.])(\d{1,9}(?:\.\d\d?)?) ?(?:dollars?\b(?! (?:store|general|tree))"
        r"|bucks\b|usd\b|\$(?!\d))(?: and (\d\d) cents)?",
        lambda found: f"${found[1]}.{found[2]}" if found[2] else f"${found[1]}",
        text,
    )


def _value(words: str) -> Decimal:
    total = Decimal(0)
    group = Decimal(_VAGUE.get(words.split()[0], 0))
    for word in _WORD.findall(words):
        if word == "hundred":
            group = (group or Decimal(1)) * 100
        elif word in _SCALES:
            total, group = group * 1000, Decimal(0)
        else:
            group += Decimal(_VALUES.get(word, word))
    return total + group


def _price(found: re.Match[str]) -> str:
    """Spoken prices: "eight fifty" is $850, unless it is by the hour."""
    first, second = _value(found[1]), _value(found[2])
    return f"${first}.{second}{found[3]}" if found[3] else f"${first}{second}"
