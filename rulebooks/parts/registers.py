"""The buyer's own records: catalogue, specifications and approved suppliers."""

import tomllib
from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from pytest_recon import ReconError

from .names import identifier_key, party_key

REGISTERS_FILE = Path(__file__).with_name("registers.toml")
MOST_PROBLEMS_SHOWN = 10

T = TypeVar("T")


class _Row(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_min_length=1)


class Part(_Row):
    maker: str
    specification: str


class Specification(_Row):
    title: str
    issued: dict[str, date]


class Supplier(_Row):
    name: str
    status: Literal["approved", "suspended"]
    approved_until: date


class _File(_Row):
    buyer: str
    as_of: date
    aliases: dict[str, list[str]] = {}
    parts: dict[str, Part]
    specifications: dict[str, Specification]
    suppliers: dict[str, Supplier]


class Registers:
    """A registers file, indexed so that no look-up grows with its size."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            data = _File.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
            raise ReconError(f"{path}: {error}. The registers must be UTF-8 TOML.") from None
        except ValidationError as error:
            problems = (
                f"{path}: correct `{'.'.join(map(str, detail['loc']))}`: {detail['msg']}"
                for detail in error.errors()[:MOST_PROBLEMS_SHOWN]
            )
            raise ReconError("\n".join(problems)) from None
        self.buyer = data.buyer
        self._aliases = self._index(
            "aliases",
            (
                (key, party_key(name))
                for name, others in data.aliases.items()
                for key in dict.fromkeys(map(party_key, [name, *others]))
            ),
        )
        self._parts = self._by_identifier("parts", data.parts)
        self._revisions = self._by_identifier(
            "specifications",
            {
                name: self._by_identifier(f"specifications.{name}.issued", each.issued)
                for name, each in data.specifications.items()
            },
        )
        self._supplier_codes = self._by_identifier("suppliers", data.suppliers)
        suppliers = data.suppliers.values()
        self._suppliers = self._index("suppliers", ((self.party(s.name), s) for s in suppliers))
        names = [
            data.buyer,
            *(supplier.name for supplier in suppliers),
            *(part.maker for part in data.parts.values()),
            *(name for others in data.aliases.values() for name in others),
        ]
        self.party_names = tuple(dict.fromkeys(names))

    def party(self, name: str) -> str:
        """A key that is equal for every spelling and alias of one party."""
        key = party_key(name)
        return self._aliases.get(key, key)

    def part(self, number: str) -> Part | None:
        return self._parts.get(identifier_key(number))

    def revisions(self, specification: str) -> dict[str, date]:
        return self._revisions.get(identifier_key(specification), {})

    def supplier_named(self, name: str) -> Supplier | None:
        return self._suppliers.get(self.party(name))

    def supplier_coded(self, code: str) -> Supplier | None:
        return self._supplier_codes.get(identifier_key(code))

    def _by_identifier(self, table: str, rows: dict[str, T]) -> dict[str, T]:
        return self._index(table, ((identifier_key(key), row) for key, row in rows.items()))

    def _index(self, table: str, rows: Iterable[tuple[str, T]]) -> dict[str, T]:
        index: dict[str, T] = {}
        for key, row in rows:
            if key in index:
                raise ReconError(f"{self._path}: two entries in [{table}] match `{key}`; keep one")
            index[key] = row
        return index


@cache
def registers() -> Registers:
    """The suite's registers, read on first use."""
    return Registers(REGISTERS_FILE)
