"""Error directions with their own denominators, and the one bucket that each miss lands in."""

from collections import Counter, defaultdict
from typing import Any

from ..grading.row import Row
from ..stats.intervals import upper_bound
from ..suite.suite import Suite

EXAMPLES = 10


def direction_figures(
    suite: Suite, rows: list[Row], labels: dict[str, list[tuple[Any, int]]], missed: list[Row]
) -> dict[str, Any]:
    """`labels` tallies each field's labels, and `missed` holds the rows with any miss."""
    erred: dict[str, list[str]] = defaultdict(list)
    for row in missed:
        for miss in row["misses"].values():
            for name in miss.get("directions", ()):
                erred[name].append(row["id"])
    figures: dict[str, Any] = {}

    def add(name: str, fields: list[str], of: int, *, declared: bool) -> None:
        count = len(erred[name])
        figures[name] = {
            "count": count,
            "of": of,
            "at_most": upper_bound(count, of) if of else None,
            "examples": list(dict.fromkeys(erred[name]))[:EXAMPLES],
            "fields": fields,
            "declared": declared,
        }

    keys = [_whole_key(row) for row in rows] if suite.directions else []
    for direction in suite.directions:
        of = sum(
            field in row["expected"] and direction.could_err(field, key)
            for field in direction.fields
            for row, key in zip(rows, keys, strict=True)
        )
        add(direction.name, direction.fields, of, declared=True)
    for name, (field, short) in suite.built_in_directions.items():
        could_err = suite.answer.graders[field].could_err
        of = sum(count for label, count in labels.get(field, ()) if could_err(short, label))
        add(name, [field], of, declared=False)
    return figures


def buckets(directions: dict[str, Any], missed: list[Row]) -> dict[str, int]:
    """Worst first: the suite's directions in their order, the graders', then the rest."""
    order = {
        name: place for place, name in enumerate([*directions, "wrong", "unanswered", "not_run"])
    }
    counts = Counter(
        min(
            (
                name
                for miss in row["misses"].values()
                for name in miss.get("directions") or [miss["status"]]
            ),
            key=order.__getitem__,
        )
        for row in missed
    )
    return {name: counts[name] for name in order if name in counts}


def _whole_key(row: Row) -> dict[str, Any]:
    return row["expected"] | row["unselected"] if "unselected" in row else row["expected"]
