"""The floor's vocabulary: clerks' spellings, concepts, and the signs of each cause."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_GAP = r"(?: [^ ]+){0,4}? "

Term = frozenset[str]  # any one of these concepts; `not a` is `a` negated


@dataclass(frozen=True)
class Sign:
    """Concepts that together point to a cause."""

    weight: int
    clause: list[Term]
    line: list[Term]
    unless: Term
    only: str | None

    def holds(self, asserts: set[str], clauses: list[set[str]]) -> bool:
        return (
            not any(map(asserts.isdisjoint, self.line))
            and any(not any(map(clause.isdisjoint, self.clause)) for clause in clauses)
            and asserts.isdisjoint(self.unless)
        )


@dataclass(frozen=True)
class Cause:
    usual: list[str]
    overruled_by: list[str]
    unless: Term
    contradicted_by: Term
    signs: list[Sign]


@dataclass(frozen=True)
class Lexicon:
    spellings: dict[str, str]
    concepts: dict[str, re.Pattern[str]]  # for text with a space before each word
    causes: dict[str, Cause]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@cache
def lexicon() -> Lexicon:
    words = _read("floor_words.toml")
    sources: dict[str, str] = {}
    for name, listed in words["concepts"].items():
        phrases = re.sub(r"(?<=\|)\n +", "", listed)  # a phrase may break after |
        phrases = "|".join(re.split(r",\s+", phrases))
        phrases = phrases.replace("*", "[a-z]*").replace(" ~ ", _GAP)
        phrases = re.sub(r"<([a-z_]+)>", lambda other: sources[other[1]], phrases)
        sources[name] = "(?:" + re.sub(r"\((?!\?)", "(?:", phrases) + ")"
    return Lexicon(
        {short: word for word, shorts in words["spellings"].items() for short in shorts.split()},
        {name: _whole_words(source) for name, source in sources.items()},
        {name: _cause(**cause) for name, cause in _read("floor_signs.toml").items()},
    )


def _whole_words(source: str) -> re.Pattern[str]:
    """Opens with a plain space, which lets a search leap from word to word."""
    return re.compile(" " + re.sub(r"(?<!\[)\^", "(?<=^ )", source) + "(?![^ ])")


def _term(either: str) -> Term:
    return frozenset(filter(None, either.split("|")))


def _sign(
    weight: int,
    clause: Sequence[str] = (),
    line: Sequence[str] = (),
    unless: str = "",
    only: str | None = None,
) -> Sign:
    # What one clause must have, the line must have too, and that is quicker to rule out.
    in_clause = [*map(_term, clause)]
    return Sign(weight, in_clause, [*in_clause, *map(_term, line)], _term(unless), only)


def _cause(
    usual: list[str],
    signs: list[dict[str, Any]],
    overruled_by: Sequence[str] = (),
    unless: str = "",
    contradicted_by: str = "",
) -> Cause:
    read = [_sign(**sign) for sign in signs]
    return Cause(usual, [*overruled_by], _term(unless), _term(contradicted_by), read)
