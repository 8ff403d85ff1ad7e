"""The corpus's stories: what happened to an account, and how it was written down.

A file in `corpus/` is a list of `[[kind]]` tables, each with `[[kind.story]]` tables under it.
Both hold fields of `Story`, and a story's own fields win. A kind yields `count` packets, taking
its stories in turn; without `count`, one packet a story.
"""

import tomllib
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Literal

CORPUS = Path(__file__).parent / "corpus"
CITED = "> "


@dataclass(frozen=True, kw_only=True)
class Story:
    section: str  # the file's stem
    name: str
    ack: str
    rule: str
    outcome: str
    letter: str
    cause: str = "none"
    tags: list[str] = field(default_factory=list)

    # Lines of the agency file and of the notes. The one that starts with CITED is the citation.
    # They may use the placeholders of `generate._placeholders`.
    file: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    routine_notes: int = 0  # how many to add from common.toml
    agency: str = ""  # where the wording fits one agency only
    timeline: str = ""  # from common.toml; by default the one named after `ack`

    # One word a month: none, full, part, extra, double, opening (the first month's rate),
    # and for payments also rest (all that is still open).
    withheld: str = "none none none"
    paid: str = "none none none"
    carried: Literal["none", "credit", "month"] = "none"
    rate: Literal["level", "rise", "cut"] = "level"
    large: bool = False  # a premium of four figures


def read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def load_stories(path: Path) -> list[Story]:
    """One story for each packet that the file asks for."""
    stories: list[Story] = []
    for kind in read(path)["kind"]:
        tellings = kind.pop("story")
        count = kind.pop("count", len(tellings))
        stories += (
            Story(section=path.stem, **kind | own) for own in islice(cycle(tellings), count)
        )
    return stories
