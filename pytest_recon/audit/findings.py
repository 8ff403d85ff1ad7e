"""What one part of a check found."""

from dataclasses import dataclass, field


@dataclass
class Findings:
    topic: str
    summary: str = ""
    """What was examined, and how."""
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Worth a look, but no reason to fail."""


def told(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
