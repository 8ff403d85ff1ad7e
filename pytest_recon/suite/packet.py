"""What an arm is given, and how it says that it cannot tell."""

from dataclasses import dataclass, field
from typing import Any

OUTSIDE_TOP, NO_PROBABILITIES = "outside the returned top list", "no probabilities"
"""What an arm that reads token probabilities notes in its workings, and reports count."""


@dataclass(slots=True)
class Packet:
    """A document and what the caller's own records say about it. It holds no label or tag."""

    id: str
    text: str
    context: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Declined:
    """Returned in place of one field's value, or of the whole reading."""

    reason: str = ""
