"""The overview's building blocks. A panel holds views, and a view holds tables or charts.

A cell's `to` is the filter of the packet list that shows what is behind its figure.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ...suite.values import canonical
from ..text import percent

Data = dict[str, Any]
Cell = str | Data


def words(value: Any) -> str:
    """A value as text, so that the page neither rounds a number nor confuses two values."""
    if value is None:
        return "(nothing)"
    if isinstance(value, str):
        return value if value.strip() == value != "" else canonical(value)
    return str(value) if type(value) is int else canonical(value)


def figure(text: object, result: Data, **to: object) -> Data:
    shown = f"{text:,}" if isinstance(text, int) else text
    return {"text": shown, "to": {"arm": result["arm"], **to}}


def tally(number: int, result: Data, **to: object) -> Cell:
    return figure(number, result, **to) if number else "0"


def share(figures: Data, result: Data, part: str = "right", **to: object) -> Data:
    """A count out of a total, with its rate and interval drawn as a bar."""
    if not figures["of"]:
        return {"text": "–"}
    rate = figures[part] / figures["of"]
    cell = figure(f"{figures[part]:,}/{figures['of']:,}", result, **to) | {"rate": percent(rate)}
    if bounds := figures.get("interval"):
        cell["bar"] = {"value": rate, "low": bounds[0], "high": bounds[1]}
    return cell


def table(head: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "") -> Data:
    return {"title": title, "head": head, "rows": list(rows)}


def across(
    first: str,
    results: Sequence[Data],
    entries: Callable[[Data], Data],
    cell: Callable[[str, Any, Data], Cell] = lambda name, entry, result: entry,
) -> Data:
    """A row for each entry that any arm has, and a column for each arm that has any."""
    found = [(result, own) for result in results if (own := entries(result))]
    rows = [
        [name, *(cell(name, own[name], result) if name in own else "–" for result, own in found)]
        for name in {name: None for _, own in found for name in own}
    ]
    return table([first, *(result["arm"] for result, _ in found)], rows) | {"byArm": True}


def panel(title: str, about: str, views: dict[str, list[Data]], *, wide: bool = False) -> Data:
    """With several views, the reader picks one by name. Empty tables and views are left out."""
    kept = {
        name: [part for part in parts if part.get("rows", True)] for name, parts in views.items()
    }
    shown = [{"name": name, "parts": parts} for name, parts in kept.items() if parts]
    return {"title": title, "about": about, "wide": wide, "views": shown}
