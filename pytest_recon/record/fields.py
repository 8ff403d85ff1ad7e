"""One field's figures over a run's rows."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from ..grading.row import Miss, Row
from ..stats.intervals import balanced_accuracy, grouped_wilson, nearest_rank, wilson
from ..suite.graders import Members, Nullable, Number
from ..suite.suite import Suite
from ..suite.values import canonical, plain

NO_ANSWER = "(no answer)"


def tally(values: Sequence[Any]) -> list[tuple[Any, int]]:
    """Each distinct value and its count, in order of first appearance."""
    try:
        return list(Counter(values).items())
    except TypeError:
        spelt = [canonical(value) for value in values]
        original = dict(zip(spelt, values, strict=True))
        return [(original[text], count) for text, count in Counter(spelt).items()]


def rate(right: int, of: int) -> dict[str, Any]:
    return {"right": right, "of": of, "interval": list(wilson(right, of))}


def field_figures(
    suite: Suite,
    name: str,
    rows: list[Row],
    labels: list[tuple[Any, int]],
    missed: list[Row],
    present: set[str],
) -> dict[str, Any]:
    """`rows` label the field, `labels` tallies those labels, and `missed` did not get it right.

    `present` holds every key that any row has.
    """
    fixed = sum(name in row.get("fixed", ()) for row in rows) if "fixed" in present else 0
    misses = [row["misses"][name] for row in missed]
    statuses = Counter(miss["status"] for miss in misses)
    value, count = max(labels, key=lambda pair: pair[1])
    figures = rate(len(rows) - len(missed), len(rows)) | {
        "wrong": statuses["wrong"],
        "unanswered": statuses["unanswered"],
        "not_run": statuses["not_run"],
        "commonest": {"value": value, "count": count},
        "baseline": _against_baseline(misses, fixed),
    }
    if "group" in present and any("group" in row for row in rows):
        groups = [row.get("group") or (row["id"],) for row in rows]
        right = [name not in row["misses"] for row in rows]
        figures["interval"] = list(grouped_wilson(right, groups))
    grader = suite.answer.graders[name]
    grader = grader.inner if isinstance(grader, Nullable) else grader
    wrong = [row for row in missed if row["misses"][name]["status"] == "wrong"]
    if name in suite.answer.options:
        figures |= _categories(name, labels, missed)
    elif isinstance(grader, Number):
        figures |= _signed_error(name, wrong)
    elif isinstance(grader, Members):
        figures["set"] = _set_scores(name, grader, rows)
    return figures


def _against_baseline(misses: list[Miss], fixed: int) -> dict[str, int]:
    """`changed` misses were accepted with another value, so they fail as `new` ones do."""
    held = Counter(miss.get("baseline") for miss in misses if miss["status"] != "not_run")
    return {"accepted": held["same"], "new": held[None], "changed": held["other"], "fixed": fixed}


def _categories(name: str, labels: list[tuple[Any, int]], missed: list[Row]) -> dict[str, Any]:
    cells = Counter({(label, label): count for label, count in labels})
    for row in missed:
        label = row["expected"][name]
        cells[label, label] -= 1
        cells[label, row["got"].get(name, NO_ANSWER)] += 1
    return {
        "confusion": [[label, got, count] for (label, got), count in cells.items() if count],
        "balanced_accuracy": balanced_accuracy(cells.elements()),
    }


def _signed_error(name: str, wrong: list[Row]) -> dict[str, Any]:
    try:
        errors = sorted(
            error
            for row in wrong
            if None not in (pair := (row["got"][name], row["expected"][name]))
            and math.isfinite(error := float(Decimal(str(pair[0])) - Decimal(str(pair[1]))))
        )
    except ArithmeticError:  # dates under a tolerance
        return {}
    if not errors:
        return {}
    spread = {"least": errors[0], "median": nearest_rank(errors, 0.5), "most": errors[-1]}
    return {"signed_error": {"count": len(errors), "mean": sum(errors) / len(errors), **spread}}


def _set_scores(name: str, grader: Members, rows: list[Row]) -> dict[str, Any]:
    """An unanswered set has missed every member."""
    counts: dict[str, Counter[str]] = {}
    for row in rows:
        expected, got = (
            {str(m) for m in side.get(name) or ()} for side in (row["expected"], row["got"])
        )
        for member in expected | got:
            kind = "invented" if member not in expected else "found" if member in got else "missed"
            counts.setdefault(member, Counter())[kind] += 1
    members = {member: _scores([counts[member]]) for member in sorted(counts)}
    known = set(map(str, grader.known))
    return {
        "micro": _scores(counts.values()),
        "macro": {
            measure: sum(found) / len(found) if found else None
            for measure in ("precision", "recall")
            for found in [[m[measure] for m in members.values() if m[measure] is not None]]
        },
        "members": members,
        "groups": {
            group: _scores(counts[m] for m in map(str, plain(list(listed))) if m in counts)
            for group, listed in grader.groups.items()
        },
        "unknown": [member for member in members if known and member not in known],
    }


def _scores(counts: Iterable[Counter[str]]) -> dict[str, Any]:
    total = sum(counts, Counter())
    found, missed, invented = total["found"], total["missed"], total["invented"]
    return {
        "found": found,
        "missed": missed,
        "invented": invented,
        "precision": found / (found + invented) if found + invented else None,
        "recall": found / (found + missed) if found + missed else None,
    }
