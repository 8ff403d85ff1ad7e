"""Split a packet into its panels, and read the facts that the floor needs from the first."""

import re
import unicodedata
from dataclasses import dataclass

FACTS, LEDGER, FILE, ACKNOWLEDGEMENT, NOTES = TITLES = (
    "packet facts",
    "billing ledger",
    "agency withhold file",
    "agency acknowledgement",
    "case notes",
)
_PLAIN_MARKS = str.maketrans("‘’“”‐–—−", "''\"\"----")


class Unreadable(Exception):
    """The packet lacks something, or garbles it. The message says what."""


@dataclass(frozen=True)
class Facts:
    """Months count from January of year 0, so that they subtract."""

    member: str
    agency: str
    first_month: int
    last_month: int


def plain(text: str) -> str:
    """Lower case, plain quotes and dashes, single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS)
    return " ".join(text.lower().split())


def split_panels(text: str) -> dict[str, list[str]]:
    """Each panel's lines as written, less blank lines and indents."""
    panels: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        title = plain(line).partition("-")[0].strip()
        # Notes are free text, so nothing in them can open a panel.
        if title in TITLES and NOTES not in panels:
            lines = panels.setdefault(title, [])
        else:
            lines.append(line)
    if missing := [title.upper() for title in TITLES if title not in panels]:
        raise Unreadable(f"the packet has no {missing[0]} panel")
    return panels


def read_facts(lines: list[str]) -> Facts:
    text = plain(" ".join(lines))
    member = re.search(r"member reference \D{0,6}(\d+)", text)
    agency = re.search(r"agency billed (ssa|rrb|opm)\b", text)
    window = re.search(r"window (\d{4})-(\d\d) \w+ (\d{4})-(\d\d)", text)
    if not (member and agency and window):
        raise Unreadable("PACKET FACTS does not give the member, the agency and the window")
    first_year, first, last_year, last = map(int, window.groups())
    return Facts(member[1], agency[1], first_year * 12 + first - 1, last_year * 12 + last - 1)
