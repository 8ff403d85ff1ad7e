"""The rulebook, and the step from a reading to its decision."""

from pathlib import Path
from typing import TYPE_CHECKING

from pytest_recon import Decision, DecisionTable

if TYPE_CHECKING:
    from .models import Context, Reading

RULES = DecisionTable.load(Path(__file__).with_name("rulebook.toml"))


def sign_of(cents: int) -> str:
    return "positive" if cents > 0 else "negative" if cents < 0 else "zero"


def decide(reading: "Reading", context: "Context", rulebook: DecisionTable) -> Decision:
    variance = sign_of(reading.variance_cents)
    return rulebook.decide(cause=reading.cause, ack=context.ack, variance=variance)
