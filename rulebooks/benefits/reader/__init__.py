"""Read a household's description into `Facts`, by code alone or with a model's choices.

wording -> places, people, amounts -> tagging (or a model) -> totals -> draft -> follow_ups
"""

from pydantic import ValidationError

from pytest_recon import Declined, Model, Packet

from ..models import GRADED_FACTS, Context, Facts
from .by_code import draft_by_code
from .by_model import draft_by_model
from .draft import Draft
from .follow_ups import Ask, follow_up

__all__ = ["floor", "read_with_model"]


def floor(packet: Packet, ask: Ask) -> dict[str, object]:
    """Read a description by code alone."""
    return _reading(draft_by_code(packet.text), packet, ask)


def read_with_model(packet: Packet, model: Model, ask: Ask) -> dict[str, object]:
    """Read a description with a model that chooses among options and never writes a number."""
    return _reading(draft_by_model(packet.text, model), packet, ask)


def _reading(draft: Draft, packet: Packet, ask: Ask) -> dict[str, object]:
    """The facts as first read: the harness lays the follow-ups' answers over them."""
    invalid = draft.invalid | _out_of_range(draft.values)
    values = {fact: value for fact, value in draft.values.items() if fact not in invalid}
    as_of = Context.model_validate(packet.context).as_of
    questions = follow_up(draft, Facts.model_validate(values), as_of, ask)
    unsure = {fact for fact in GRADED_FACTS if values.get(fact) is None}
    unsure |= {*draft.doubts, *draft.disputed}
    return {
        **values,
        **{fact: Declined(why) for fact, why in invalid.items()},
        # A rule of thumb: it falls with each fact that is blank or in doubt.
        "confidence": round(0.95 * 0.7 ** len(unsure), 2),
        "workings": draft.workings + questions,
    }


def _out_of_range(values: dict[str, object]) -> dict[str, str]:
    try:
        Facts.model_validate(values)
    except ValidationError as error:
        return {str(problem["loc"][0]): problem["msg"] for problem in error.errors()}
    return {}
