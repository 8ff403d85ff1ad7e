"""An arm that asks a cheap reader first, and pays only for what it declines or doubts."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import Unanswered
from ..suite.packet import Declined
from ..suite.suite import Suite
from .attempt import Attempt
from .functions import Read


def cascade_reader(
    suite: Suite, stages: Sequence[tuple[str, Read]], threshold: float | None
) -> Read:
    required = [name for name, info in suite.reading.infos.items() if info.is_required()]

    def is_sure(raw: Mapping[str, Any]) -> bool:
        if any(isinstance(value, Declined) for value in raw.values()):
            return False
        values, faults = suite.reading.validate(raw, defaults=True)
        if any(name not in values for name in [*required, *faults] if name not in suite.remarks):
            return False
        stated = raw.get("confidence")
        figures = list(stated.values()) if isinstance(stated, dict) and stated else [stated]
        return threshold is None or all(
            isinstance(figure, int | float) and figure >= threshold for figure in figures
        )

    def read(attempt: Attempt) -> Mapping[str, Any]:
        for attempt.answered_by, stage in stages[:-1]:
            try:
                if is_sure(raw := stage(attempt)):
                    return raw
            except Unanswered:
                continue
        attempt.answered_by, last = stages[-1]
        return last(attempt)

    return read
