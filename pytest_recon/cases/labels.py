"""Reading what a person typed by the type of its field: `Hold`, `Yes`, `$1,234.50`."""

import json
import re
import typing
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pydantic.fields import FieldInfo

from ..errors import choices
from ..suite.fields import options_for
from ..suite.graders import NUMBERS, is_model, unwrap
from ..suite.values import plain
from .notation import Stored, Unreadable, fold, read_moment, read_number

TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_COLLECTIONS = (list, set, frozenset, tuple, Sequence)
_IN_HUNDREDTHS = re.compile(r"(?:\b|_)(?:cents|pence)(?:\b|_)|(?:Cents|Pence)\b")
_IN_PERCENT = re.compile(r"percent|pct", re.IGNORECASE)


@lru_cache(4096)
def squash(name: str) -> str:
    """A name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", fold(name).casefold())


def near(name: str, known: Iterable[str]) -> list[str]:
    """The known name that this one is probably a misspelling of, if any."""
    from difflib import get_close_matches

    spellings = {squash(each): each for each in known}
    return [spellings[each] for each in get_close_matches(squash(name), spellings, 1, 0.8)]


def respelt(given: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """The table with its keys spelt as `names` has them. Unknown keys stay as they are."""
    names = list(names)
    spellings = {squash(name): name for name in names}
    table = {}
    for key, value in given.items():
        name = key if key in names else spellings.get(squash(key), key)
        if name in table:
            raise Unreadable(f"`{name}` is given twice, in two spellings. Remove one")
        table[name] = value
    return table


@dataclass(frozen=True)
class LabelReader:
    """Turns a label into something that its field accepts, or raises Unreadable.

    Empty text on a nullable field is null. Other text is read only `with_text`. In a sheet's
    `cell`, `1.234` depends on the locale; in TOML and JSON it is how a Decimal is spelt.
    """

    locale: str | None = None
    with_text: bool = True
    cell: bool = False

    def field(self, name: str, info: FieldInfo, value: Any) -> Any:
        return self._read(name, value, info.annotation, info.metadata)

    def _read(self, name: str, value: Any, annotation: Any, metadata: Iterable[Any] = ()) -> Any:
        if not isinstance(value, str | list | dict) and not self.with_text:
            return value
        kind, marks, nullable = unwrap(annotation, metadata)
        if not isinstance(value, str | list | dict):
            if kind in (date, datetime) and type(value) in NUMBERS:
                raise Unreadable("it is a number, not a date. Write it like 2026-03-31")
            return value
        inner = [each for each in typing.get_args(kind) if each is not Ellipsis] or [Any]
        if isinstance(value, list):
            last = len(inner) - 1
            return [self._read(name, item, inner[min(at, last)]) for at, item in enumerate(value)]
        if isinstance(value, dict):
            if not is_model(kind):
                return {key: self._read(name, item, inner[-1]) for key, item in value.items()}
            infos = {i.alias: i for i in kind.model_fields.values() if i.alias} | kind.model_fields
            return {
                key: self.field(key, infos[key], item) if key in infos else item
                for key, item in respelt(value, infos).items()
            }
        if nullable and value == "":
            return None
        return self._text(name, value, kind, marks, nullable) if self.with_text else value

    def _text(self, name: str, text: str, kind: Any, marks: list[Any], nullable: bool) -> Any:
        options = None if kind is bool else options_for(kind, marks)
        if options and (found := _matching(text, plain(options))):
            return found[0]
        if kind in (str, Any) and not options:
            return str(text)
        word = loose(text)
        if nullable and word in ("null", "none"):
            return None
        if options:
            raise Unreadable(f"it is not an option. {choices(text, plain(options))}".rstrip("."))
        if kind is bool:
            if word not in TRUTHS and word not in ("0", "1"):
                raise Unreadable("it is neither yes nor no. Write yes, no, true or false")
            return TRUTHS.get(word, word == "1")
        if kind in NUMBERS:
            return self._number(name, text, kind)
        if kind in (date, datetime):
            moment = read_moment(text, self.locale)
            return moment.date() if kind is date and moment.time() == time() else moment
        origin = typing.get_origin(kind) or kind
        if self.cell and (origin in (*_COLLECTIONS, dict, Mapping) or is_model(kind)):
            if origin in _COLLECTIONS and not text.startswith("["):
                return self._read(name, _items(text, kind), kind)
            return LabelReader(self.locale)._read(name, _from_json(text), kind)
        return str(text)

    def _number(self, name: str, text: str, kind: type) -> int | float | Decimal:
        if not self.cell and kind is not int and re.fullmatch(r"-?\d+\.\d+", text):
            text = Stored(text)
        hundredths = _IN_HUNDREDTHS.search(name)
        value, unit = read_number(text, self.locale, whole=kind is int)
        if unit == "%" and not _IN_PERCENT.search(name):
            raise Unreadable(f"it could be {value} or {value / 100}. Write the number without %")
        if hundredths and unit:
            if value and value.as_tuple().exponent == 0:
                cure = f"Write {value} or {value * 100}, or give the amount with its decimals"
                raise Unreadable(f"the field counts hundredths, and this may too. {cure}")
            value = value.scaleb(2)
        elif hundredths and kind is int and value and value.as_tuple().exponent == -2:
            raise Unreadable(
                f"the field counts hundredths, and this looks like whole units. Write "
                f"{value.scaleb(2):f} if so, or add the currency sign"
            )
        if kind is not int:
            return float(value) if kind is float else value
        if value != value.to_integral_value():
            raise Unreadable("it is not a whole number. Correct it, or make the field a Decimal")
        return int(value)


def loose(word: str) -> str:
    """A keyword without its letter case or full stop. Signs count, so `A-` is not `A` or `A+`."""
    return re.sub(r"(?<=\w)[ _-](?=\w)", "_", fold(word).casefold().rstrip("."))


def _matching(text: str, options: list[Any]) -> list[Any]:
    """The one option that is meant, if there is one."""
    found = [each for each in options if str(each) == text]
    found = found or [each for each in options if loose(str(each)) == loose(text)]
    return found if len(found) == 1 else []


def _items(text: str, kind: Any) -> list[str]:
    separator = r"[;\n]" if re.search(r"[;\n]", text) else ","
    of_numbers = any(unwrap(each)[0] in NUMBERS for each in typing.get_args(kind))
    if separator == "," and of_numbers and re.search(r"\d,\d", text):
        raise Unreadable("a comma may part two numbers or lie inside one. Part them with `;`")
    return [item.strip() for item in re.split(separator, text) if item.strip()]


def _from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Unreadable('this field takes JSON, such as {"name": "value"} or ["a"]') from None
