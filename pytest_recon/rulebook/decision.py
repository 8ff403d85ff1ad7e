"""What a rulebook returns, and what every kind of rulebook offers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self


@dataclass(frozen=True, slots=True)
class Decision:
    """The decided fields, with the rule that decided them and its working."""

    values: Mapping[str, Any]
    rule: str = ""
    because: str = ""
    fired: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    not_run: Mapping[str, str] = field(default_factory=dict)
    workings: tuple[str, ...] = ()
    figures: Mapping[str, Any] = field(default_factory=dict)


class Rulebook(Protocol):
    @property
    def rule_ids(self) -> Sequence[str]: ...

    @property
    def fingerprint(self) -> str: ...

    def describe(self) -> str: ...

    def mutations(self) -> Iterator[tuple[str, Self]]: ...
