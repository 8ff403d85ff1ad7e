"""From what an arm returned to an answer: the valid fields, the gaps, and the rulebook's part."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from ..errors import Unanswered
from ..suite.fields import Fields
from ..suite.packet import Declined
from ..suite.suite import Suite
from ..suite.values import canonical, plain
from .apply import apply_rules
from .decision import Decision


class Gap(NamedTuple):
    """Why a field has no value: declined, left_out, invalid, undecided, or the reply's fault."""

    reason: str
    detail: str = ""


@dataclass(slots=True)
class Answer:
    values: dict[str, Any]
    """The reading as first read, and the decided fields."""
    gaps: dict[str, Gap]
    remarks: dict[str, Any]
    reading: dict[str, Any]
    """What the rulebook was given, answers to follow-up questions included."""
    decision: Decision | None = None
    own: dict[str, Any] | None = None
    """The arm's own values for decided fields, which the rulebook overrides."""


def unanswered(suite: Suite, miss: Unanswered) -> Answer:
    names = [*suite.reading.names, *suite.decided]
    return Answer({}, dict.fromkeys(names, Gap(miss.reason, miss.detail)), {}, {})


def interpret(
    suite: Suite,
    raw: Mapping[str, Any],
    context: Any,
    *,
    told: Mapping[str, Any] | None = None,
    recheck: bool = True,
) -> Answer:
    """`told` holds the answers to follow-up questions."""
    values, gaps = _read(suite.reading, raw)
    remarks = {} if raw.keys().isdisjoint(suite.remarks) else _remarks(suite, raw)
    if suite.decide is None:
        return Answer(values, gaps, remarks, values)
    reading = {**values, **told} if told else values
    own: dict[str, Any] | None = None
    if not recheck or not raw.keys().isdisjoint(suite.decided):
        stated, unstated = _read(suite.answer, raw)
        own = {name: stated[name] for name in suite.decided if name in stated}
        if not recheck:
            return Answer(values | own, unstated | gaps, remarks, reading)
    ruling = apply_rules(suite, reading, context)
    for name, why in ruling.undecided.items():
        gaps[name] = Gap("undecided", why)
    return Answer(values | ruling.values, gaps, remarks, reading, ruling.decision, own)


def _read(fields: Fields, raw: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Gap]]:
    gaps: dict[str, Gap] = {}
    if Declined in map(type, raw.values()):
        gaps = {k: Gap("declined", v.reason) for k, v in raw.items() if isinstance(v, Declined)}
        raw = {name: value for name, value in raw.items() if name not in gaps}
    values, faults = fields.validate(raw, defaults=True)
    if gaps or len(values) < len(fields.names):
        for name in fields.names:
            if name in gaps:
                values.pop(name, None)  # a default must not stand in for a declined value
            elif name in faults:
                given = canonical(plain(raw.get(name)))[:200]
                gaps[name] = Gap("invalid", f"{given}: {faults[name]}")
            elif name not in values:
                gaps[name] = Gap("left_out", "the answer does not have this field")
    return values, gaps


def _remarks(suite: Suite, raw: Mapping[str, Any]) -> dict[str, Any]:
    found = {key: raw[key] for key in suite.remarks if raw.get(key) is not None}
    stated = found.pop("confidence", None)
    remarks = {key: plain(value) for key, value in found.items() if not isinstance(value, Declined)}
    if isinstance(stated, dict):
        remarks["confidence"] = {str(k): float(v) for k, v in stated.items() if _is_chance(v)}
    elif _is_chance(stated):
        remarks["confidence"] = float(stated)
    return remarks


def _is_chance(value: Any) -> bool:
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return is_number and 0 <= float(value) <= 1
