"""The floor's first reading: every judgement made by a rule."""

from .amounts import locate_amounts
from .circumstances import read_flags
from .draft import Draft, assemble
from .people import read_household
from .places import read_state
from .statements import partly_unknown, stated_as_none
from .tagging import tag_amounts
from .wording import plain


def draft_by_code(description: str) -> Draft:
    text = plain(description)
    household = read_household(text)
    tagged = tag_amounts(text, locate_amounts(text, household.children))
    choices = {"state": read_state(description), **read_flags(text, tagged, household.mentions)}
    draft = assemble(household, tagged, stated_as_none(text, tagged), choices)
    draft.values.update(dict.fromkeys(partly_unknown(text)))
    return draft
