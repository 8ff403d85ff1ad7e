"""One labelled packet, checked against its suite."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from ..errors import ReconError, choices
from ..suite.fields import Fields
from ..suite.packet import Packet
from ..suite.suite import Suite
from .documents import MAX_PACKET_CHARACTERS, too_long
from .labels import LabelReader, near, respelt, squash
from .notation import Unreadable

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


def shard_of(case_id: str, shards: int) -> int:
    return zlib.crc32(case_id.encode()) % shards + 1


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
KEYS = frozenset({*_SHAPES, "id", "file", "group", "note", "figures", "source"})
_SQUASHED = frozenset(map(squash, KEYS))
_FLAT = frozenset({str, int, bool, type(None)})
_LAX = frozenset({(str, int), (str, float), (int, datetime), (float, datetime), (int, date)})
_NULLS = LabelReader(with_text=False)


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
    expected = _labels(suite, suite.answer, written, "expected", typed) or {}
    case = Case(
        case_id,
        text or "",
        written.get("context") or {},
        [str(tag) for tag in written.get("tags") or ()],
        expected,
        _labels(suite, suite.reading, written, "reading", typed) if suite.decide else None,
        _labels(suite, suite.reading, written, "missing", typed) if suite.decide else None,
        file,
        line,
        written,
    )
    if is_conformance(written):
        _check_conformance(suite, case)
    elif text is None:
        raise CaseFault("id", 'there is no packet. Add text = "..." or file = "packet.txt".')
    elif len(text) > MAX_PACKET_CHARACTERS:
        raise CaseFault("text", too_long())
    elif not expected and not case.is_draft:
        raise CaseFault("id", "there are no labels. Add them under `expected`, or draft = true.")
    if case.context or suite.context:
        case.context = read_context(suite, case.context, typed=typed)
    return case


def read_context(suite: Suite, context: dict[str, Any], *, typed: bool = False) -> dict[str, Any]:
    """A context as written, made fit for the suite's model."""
    _check_values(context, "context")
    if suite.context is None:
        return context
    infos = context_fields(suite)
    if not context.keys() <= infos.keys():
        aliases = [info.alias for info in infos.values() if info.alias]
        context = _respelt(context, [*infos, *aliases], "context")
        for key in context.keys() - infos.keys() - set(aliases):
            # The model would ignore the misspelt key, and use its default in silence.
            for name in near(key, infos.keys() - context.keys()):
                raise CaseFault(key, f"`context` has {key!r}. Did you mean {name!r}?")
    if typed:
        context = _read(_NULLS, infos, context, context.keys() & infos.keys(), "context")
    try:
        values, is_valid = vars(context_for(suite, context)), True
    except CaseFault:
        values, is_valid = {}, False
    doubtful = [name for name in _doubtful(context, values) if name in infos]
    if doubtful or not is_valid:
        context = _read(LabelReader(suite.locale), infos, context, doubtful, "context")
        context_for(suite, context)
    return context


def context_fields(suite: Suite) -> dict[str, FieldInfo]:
    return suite.context.__pydantic_fields__ if suite.context else {}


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
    suite: Suite, fields: Fields, written: dict[str, Any], table: str, typed: bool
) -> dict[str, Any] | None:
    given = written.get(table)
    if given is None:
        return None
    if not given.keys() <= fields.infos.keys():
        given = _respelt(given, fields.infos, table)
        for name in given:
            if name not in fields.infos:
                cure = choices(name, fields.names)
                raise CaseFault(name, f"`{table}` has {name!r}, which the suite lacks. {cure}")
    nested = not _FLAT.issuperset(map(type, given.values()))
    if nested:
        _check_values(given, table)
    if typed and (nested or "" in given.values()):
        given = _read(_NULLS, fields.infos, given, given, table)
    values, faults = fields.validate(given, defaults=False)
    if values != given and (doubtful := _doubtful(given, values)):
        given = _read(LabelReader(suite.locale), fields.infos, given, doubtful, table)
        values, faults = fields.validate(given, defaults=False)
    for name in fields.with_label_checks:
        if name in values and (fault := fields.graders[name].label_fault(values[name])):
            faults[name] = fault.rstrip(".")
    for name, fault in faults.items():
        raise CaseFault(
            name, f"`{table}.{name}` is {given[name]!r:.80}: {fault}. Correct the label."
        )
    return values


def _doubtful(given: dict[str, Any], values: dict[str, Any]) -> list[str]:
    """Labels that pydantic refused, or read by a rule that a person does not mean: "12.00" as 12
    cents, or a spreadsheet's day number as seconds since 1970."""
    return [
        name
        for name, label in given.items()
        if name not in values or (type(label), type(values[name])) in _LAX
    ]


def _read(
    reader: LabelReader,
    infos: Mapping[str, FieldInfo],
    given: dict[str, Any],
    names: Iterable[str],
    table: str,
) -> dict[str, Any]:
    read = dict(given)
    for name in names:
        try:
            read[name] = reader.field(name, infos[name], given[name])
        except Unreadable as fault:
            raise label_fault(name, f"{table}.{name}", given[name], fault) from None
    return read


def label_fault(key: str, place: str, label: Any, fault: Unreadable) -> CaseFault:
    ending = "" if str(fault).endswith("?") else "."
    return CaseFault(key, f"`{place}` is {label!r:.80}: {fault}{ending}")


def _respelt(given: dict[str, Any], names: Iterable[str], table: str) -> dict[str, Any]:
    try:
        return respelt(given, names)
    except Unreadable as fault:
        raise CaseFault(table, f"{fault}.") from None


def with_known_keys(written: dict[str, Any]) -> dict[str, Any]:
    """`[Expected]` and `Tags` would otherwise be carried along unread."""
    if written.keys() <= KEYS or all(squash(key) not in _SQUASHED for key in written.keys() - KEYS):
        return written
    return _respelt(written, KEYS, "id")


def _check_values(value: Any, key: str, depth: int = 1) -> None:
    if depth > MAX_NESTING:
        raise CaseFault(key, f"`{key}` nests deeper than {MAX_NESTING} levels. Flatten it.")
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, dict | list):
            _check_values(item, key, depth + 1)
        elif item != item:
            raise CaseFault(
                key, f"`{key}` holds NaN, which equals nothing. Write a number or null."
            )


def _check_conformance(suite: Suite, case: Case) -> None:
    figures = case.written["figures"]
    if suite.decide is None or case.reading is None:
        raise CaseFault("figures", "a conformance case needs `reading`, in a suite that decides.")
    if not isinstance(figures, dict) or not figures:
        raise CaseFault("figures", "`figures` is empty. Write it as a table of names and values.")
    if not case.written.get("source"):
        raise CaseFault("figures", 'say where the figures come from: add source = "...".')
