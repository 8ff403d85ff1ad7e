"""One labelled packet, checked against its suite."""

import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from ..errors import ReconError, choices
from ..suite.fields import Fields
from ..suite.graders import is_model, unwrap
from ..suite.packet import Packet
from ..suite.suite import Suite

MAX_PACKET_CHARACTERS = 20_000_000
MAX_NESTING = 32


@dataclass(slots=True)
class Case:
    id: str
    text: str
    context: dict[str, Any]
    tags: list[str]
    expected: dict[str, Any]
    reading: dict[str, Any] | None
    missing: dict[str, Any] | None
    file: str
    line: int
    written: dict[str, Any]
    """The case as its file has it, unknown keys included."""

    @property
    def packet(self) -> Packet:
        return Packet(self.id, self.text, dict(self.context))

    @property
    def is_draft(self) -> bool:
        return self.written.get("draft") is True

    @property
    def is_held_out(self) -> bool:
        return self.written.get("held_out") is True

    @property
    def is_conformance(self) -> bool:
        return is_conformance(self.written)

    @property
    def labels(self) -> dict[str, Any]:
        return self.written["figures"] if is_conformance(self.written) else self.expected


class CaseFault(ReconError):
    """What is wrong with a case. `key` lets the loader find the line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def is_conformance(written: Mapping[str, Any]) -> bool:
    return "figures" in written and "text" not in written


_SHAPES: dict[str, tuple[type, str]] = {
    "text": (str, 'text, such as text = "..."'),
    "context": (dict, "a table of names and values"),
    "expected": (dict, "a table of fields and labels"),
    "reading": (dict, "a table of fields and true facts"),
    "missing": (dict, "a table of fields and withheld facts"),
    "tags": (list, 'a list, such as ["clean"]'),
    "draft": (bool, "true or false"),
    "held_out": (bool, "true or false"),
}


def make_case(
    suite: Suite, written: dict[str, Any], file: str = "", line: int = 0, *, typed: bool = False
) -> Case:
    """Check a case as written. In a `typed` format, which has no null, empty text stands for it."""
    for key, value in written.items():
        if key in _SHAPES and type(value) is not _SHAPES[key][0] and value is not None:
            raise CaseFault(key, f"`{key}` is {value!r:.60}. Write it as {_SHAPES[key][1]}.")
    case_id, text = written.get("id"), written.get("text")
    if type(case_id) is not str or not case_id.isprintable() or not 0 < len(case_id) <= 500:
        if type(case_id) is not int:
            raise CaseFault("id", f"`id` is {case_id!r:.60}. Give one line of up to 500 letters.")
        case_id = str(case_id)
    expected = _labels(suite.answer, written, "expected", typed) or {}
    case = Case(
        case_id,
        text or "",
        written.get("context") or {},
        [str(tag) for tag in written.get("tags") or ()],
        expected,
        _labels(suite.reading, written, "reading", typed) if suite.decide else None,
        _labels(suite.reading, written, "missing", typed) if suite.decide else None,
        file,
        line,
        written,
    )
    if is_conformance(written):
        _check_conformance(suite, case)
    elif text is None:
        raise CaseFault("id", 'there is no packet. Add text = "..." or file = "packet.txt".')
    elif len(text) > MAX_PACKET_CHARACTERS:
        limit = f"{MAX_PACKET_CHARACTERS:,} characters"
        raise CaseFault("text", f"the packet is over the limit of {limit}. Split it.")
    elif not expected and not case.is_draft:
        raise CaseFault("id", "there are no labels. Add them under `expected`, or draft = true.")
    if case.context or suite.context:
        _check_nesting(case.context, "context")
        context_for(suite, case.context)
    return case


def context_for(suite: Suite, context: dict[str, Any]) -> Any:
    """The context as `decide` receives it: the suite's model, or the plain table."""
    if suite.context is None:
        return context
    try:
        return suite.context.model_validate(context)
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]) if first["loc"] else "context"
        raise CaseFault(key, f"context `{key}`: {first['msg']}. Correct the context.") from None


def _labels(
    fields: Fields, written: dict[str, Any], table: str, typed: bool
) -> dict[str, Any] | None:
    given = written.get(table)
    if given is None:
        return None
    if not given.keys() <= fields.infos.keys():
        name = next(name for name in given if name not in fields.infos)
        cure = choices(name, fields.names)
        raise CaseFault(name, f"`{table}` has {name!r}, which the suite lacks. {cure}")
    if typed:
        _check_nesting(given, table)
        given = _with_nulls(given, fields.model)
    values, faults = fields.validate(given, defaults=False)
    for name in fields.with_label_checks:
        if name in values and (fault := fields.graders[name].label_fault(values[name])):
            faults[name] = fault.rstrip(".")
    for name, fault in faults.items():
        raise CaseFault(
            name, f"`{table}.{name}` is {given[name]!r:.80}: {fault}. Correct the label."
        )
    return values


def _with_nulls(value: Any, annotation: Any) -> Any:
    if value != "" and not isinstance(value, dict | list):
        return value
    kind, _, nullable = unwrap(annotation)
    if value == "":
        return None if nullable else value
    inner = [each for each in typing.get_args(kind) if each is not Ellipsis] or [Any]
    if isinstance(value, list):
        return [_with_nulls(item, inner[min(at, len(inner) - 1)]) for at, item in enumerate(value)]
    infos = kind.model_fields if is_model(kind) else {}
    named = {info.alias: info for info in infos.values()} | infos
    return {
        key: _with_nulls(item, named[key].annotation if key in named else inner[-1])
        for key, item in value.items()
    }


def _check_nesting(value: Any, key: str, depth: int = 1) -> None:
    if depth > MAX_NESTING:
        raise CaseFault(key, f"`{key}` nests deeper than {MAX_NESTING} levels. Flatten it.")
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, dict | list):
            _check_nesting(item, key, depth + 1)


def _check_conformance(suite: Suite, case: Case) -> None:
    figures = case.written["figures"]
    if suite.decide is None or case.reading is None:
        raise CaseFault("figures", "a conformance case needs `reading`, in a suite that decides.")
    if not isinstance(figures, dict) or not figures:
        raise CaseFault("figures", "`figures` is empty. Write it as a table of names and values.")
    if not case.written.get("source"):
        raise CaseFault("figures", 'say where the figures come from: add source = "...".')
