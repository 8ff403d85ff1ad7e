"""Dated figures: limits and rates that each hold for a period and name their source."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..errors import ReconError
from ..files import read_toml

_FORM = (
    "Write each edition as [[name]] with source, read_on, second_hand, "
    "period = { from = DATE, to = DATE } and its values"
)
_QUOTED_NUMBER = re.compile(r"-?\$?(?!0\d)\d[\d,]*+(?:\.\d+)?%?")


class Period(BaseModel):
    """Both days are inside the period. An end that is left out is open."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    first: date = Field(date.min, alias="from")
    last: date = Field(date.max, alias="to")

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.first > self.last:
            raise ValueError(f"ends on {self.last}, before it starts")
        return self

    def __str__(self) -> str:
        ends = [f"from {self.first}"] if self.first != date.min else []
        ends += [f"to {self.last}"] if self.last != date.max else []
        return " ".join(ends) or "at any date"


class Edition(BaseModel):
    """One figure's values for one period, read as `edition["key"]`."""

    model_config = ConfigDict(frozen=True, strict=True)

    name: str
    source: str = Field(min_length=1)
    read_on: date
    second_hand: bool
    period: Period
    via: str = ""
    note: str = ""
    values: dict[str, Any] = Field(min_length=1)

    def __getitem__(self, key: str) -> Any:
        if key not in self.values:
            raise ReconError(
                f"{self.name} ({self.period}) has no `{key}`; "
                f"add it or use one of {', '.join(self.values)}"
            )
        return self.values[key]

    @property
    def citation(self) -> str:
        read = "read second-hand" if self.second_hand else "read"
        via = f" via {self.via}" if self.via else ""
        return f"{self.name}, in force {self.period}: {self.source}; {read}{via} on {self.read_on}"


class Figures:
    """A rulebook of named figures, each with one edition per period."""

    class NotCovered(ReconError):
        """No edition is in force on the day asked for."""

    def __init__(self, editions: Mapping[str, Sequence[Edition]]) -> None:
        self._editions = editions
        self.rule_ids = tuple(editions)

    @classmethod
    def load(cls, *paths: str | Path) -> Self:
        """Read TOML files of `[[name]]` editions. Numbers with a point become exact decimals."""
        editions: dict[str, list[Edition]] = {}
        for path in map(Path, paths):
            if not (written := read_toml(path)):
                raise ReconError(f"{path}: holds no figures; add a [[name]] block, or leave it out")
            for name, tables in written.items():
                known = editions.setdefault(name, [])
                known += _read_editions(path, name, tables)
                known.sort(key=lambda edition: edition.period.first)
                for earlier, later in pairwise(known):
                    if later.period.first <= earlier.period.last:
                        raise ReconError(
                            f"{path}: two editions of {name} overlap ({earlier.period}, and "
                            f"{later.period}); end the first before the second starts"
                        )
        return cls(editions)

    def on(self, name: str, day: date) -> Edition:
        """The edition in force on that day. Raises `Figures.NotCovered` rather than use another."""
        if name not in self._editions:
            raise ReconError(f"there is no figure `{name}`; use one of {', '.join(self.rule_ids)}")
        for edition in self._editions[name]:
            if edition.period.first <= day <= edition.period.last:
                return edition
        periods = " and ".join(str(edition.period) for edition in self._editions[name])
        raise self.NotCovered(f"no {name} figures for {day}, only {periods}")

    def lapsed(self, today: date) -> list[str]:
        """A line for each figure that was once in force and is not today."""
        lines = []
        for name, editions in self._editions.items():
            started = [edition for edition in editions if edition.period.first <= today]
            if started and (latest := started[-1]).period.last < today:
                lines.append(f"{name} ended on {latest.period.last}; update from {latest.source}")
        return lines

    @property
    def fingerprint(self) -> str:
        dumped = "\n".join(edition.model_dump_json() for edition in self._all())
        return hashlib.sha256(dumped.encode()).hexdigest()

    def describe(self) -> str:
        """Every edition with its source and values, for a prompt."""
        return "\n".join(
            f"{edition.citation}. {edition.model_dump_json(include={'note', 'values'})}"
            for edition in self._all()
        )

    def mutations(self) -> Iterator[tuple[str, Self]]:
        """None: a figure is checked against its source, by conformance cases."""
        return iter(())

    def _all(self) -> Iterator[Edition]:
        for name in sorted(self._editions):
            yield from self._editions[name]


def _read_editions(path: Path, name: str, tables: object) -> Iterator[Edition]:
    if not (isinstance(tables, list) and tables and all(isinstance(t, dict) for t in tables)):
        raise ReconError(f"{path}: {name} is not a list of editions. {_FORM}")
    about = Edition.model_fields.keys() - {"name", "values"}
    for number, table in enumerate(tables, 1):
        stated = {key: value for key, value in table.items() if key in about}
        place = f"{path}: edition {number} of {name}"
        values = {k: _exact(v, f"{place}: {k}") for k, v in table.items() if k not in about}
        try:
            yield Edition.model_validate({**stated, "name": name, "values": values})
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise ReconError(f"{place}: {'; '.join(faults)}. {_FORM}") from None


def _exact(value: object, place: str) -> object:
    if isinstance(value, dict):
        return {key: _exact(item, f"{place}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [_exact(item, place) for item in value]
    if isinstance(value, str) and _QUOTED_NUMBER.fullmatch(value):  # "20" * 12 would be no error
        raise ReconError(f"{place} is the text {value!r}; write the bare number, with no quotes")
    return Decimal(str(value)) if isinstance(value, float) else value
