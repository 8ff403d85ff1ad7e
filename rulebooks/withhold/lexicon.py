"""The floor's vocabulary: clerks' spellings, concepts, and the signs of each cause."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

_GAP = r"(?: [^ ]+){0,4}? "


class Sign(BaseModel):
    """Concepts that together point to a cause. `a|b` is either; `not a` is `a` negated."""

    model_config = ConfigDict(extra="forbid")

    weight: int
    clause: list[str] = []
    line: list[str] = []
    unless: str = ""
    only: str | None = None


class Cause(BaseModel):
    model_config = ConfigDict(extra="forbid")

    usual: list[str]
    overruled_by: list[str] = []
    unless: str = ""
    contradicted_by: str = ""
    signs: list[Sign]


@dataclass(frozen=True)
class Lexicon:
    spellings: dict[str, str]
    concepts: dict[str, re.Pattern[str]]
    causes: dict[str, Cause]


def _read(name: str) -> dict[str, dict[str, str]]:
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
        {name: re.compile(rf"(?<![^ ]){source}(?![^ ])") for name, source in sources.items()},
        {name: Cause.model_validate(cause) for name, cause in _read("floor_signs.toml").items()},
    )
