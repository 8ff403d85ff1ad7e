"""The rulebook bound to its checks, and the step from a reading to a record."""

from operator import methodcaller
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel

from pytest_recon import Decision, Members, OneOf, TieredChecks

from .checks import CHECKS
from .models import REQUIRED_DOCUMENTS, Context, Reading
from .pack import Pack
from .registers import registers

RULEBOOK_FILE = Path(__file__).with_name("rulebook.toml")
RULES = TieredChecks.load(
    RULEBOOK_FILE,
    CHECKS,
    needs={document: methodcaller("holds", document) for document in REQUIRED_DOCUMENTS},
)


class Answer(BaseModel):
    verdict: Annotated[str, OneOf(RULES.verdicts)]
    indicators: Annotated[set[str], Members(RULES.tiers)]


def decide(reading: Reading, context: Context, rulebook: TieredChecks) -> Decision:
    pack = Pack(reading, context.received_on, registers())
    gaps = [f"The reader could not make out: {', '.join(pack.unread)}."] if pack.unread else []
    return rulebook.decide(pack, gaps)
