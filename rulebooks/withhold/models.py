"""What a reader supplies, what the register says, and what is graded."""

from typing import Annotated

from pydantic import BaseModel

from pytest_recon import Citation, OneOf

from .rules import RULES


class Context(BaseModel):
    ack: Annotated[str, OneOf(RULES.vocabulary("ack"))]


class Reading(BaseModel):
    variance_cents: int
    cause: Annotated[str, OneOf(RULES.vocabulary("cause"))]
    citation: Annotated[str | None, Citation(coverage=0.6, precision=0.3)]


class Answer(Reading):
    outcome: Annotated[str, OneOf(RULES.vocabulary("outcome"))]
    letter: Annotated[str, OneOf(RULES.vocabulary("letter"))]


class ReadingReply(BaseModel):
    """What a model is asked for. A null variance is no answer; the last two are not graded."""

    variance_cents: int | None
    cause: Annotated[str, OneOf(RULES.vocabulary("cause"))]
    citation: str | None
    confidence: float
    reason: str


class WholeReply(ReadingReply):
    outcome: Annotated[str, OneOf(RULES.vocabulary("outcome"))]
    letter: Annotated[str, OneOf(RULES.vocabulary("letter"))]
