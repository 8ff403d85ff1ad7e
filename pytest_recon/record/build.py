"""The run record: every figure that any report shows, computed once from the rows."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..grading.row import Row
from ..suite.suite import Suite
from ..suite.values import plain
from .compare import against_baseline, side_by_side
from .directions import buckets, direction_figures
from .fields import field_figures, rate, tally
from .history import FORMAT, dump
from .sections import SECTIONS
from .verdict import problems

Record = dict[str, Any]


def build_record(
    about: dict[str, Any], results: list[dict[str, Any]], conformance: list[dict[str, Any]]
) -> Record:
    record = {"format": FORMAT, "run": about, "results": results, "conformance": conformance}
    record["comparisons"] = [] if about["estimate"] else side_by_side(results)
    for result in results if about["noisy"] and not about["update"] else ():
        result["regression"] = against_baseline(result)
    return record | {"problems": problems(record)}


def build_result(
    suite: Suite, arm: str, confidence_kind: str, arm_guards: dict[str, Any], rows: list[Row]
) -> dict[str, Any]:
    """One suite under one arm. `rows` come in order of id, so that workers change nothing."""
    missed = [row for row in rows if row["misses"]]
    present: set[str] = set().union(*rows)
    fields, labels = {}, {}
    for name in suite.answer.names:
        if labelled := [row for row in rows if name in row["expected"]]:
            labels[name] = tally([row["expected"][name] for row in labelled])
            own_misses = [row for row in missed if name in row["misses"]]
            fields[name] = field_figures(suite, name, labelled, labels[name], own_misses, present)
    directions = direction_figures(suite, rows, labels, missed)
    result = {
        "suite": suite.name,
        "arm": arm,
        "packets": len(rows),
        "all_right": len(rows) - len(missed),
        "fields": fields,
        "directions": directions,
        "buckets": buckets(directions, missed),
        "unanswered": _reasons(missed, "unanswered"),
        "not_run": _reasons(missed, "not_run"),
        "groups": {name: _group(members, fields) for name, members in suite.groups.items()},
        "by_tag": _split((tag, row) for row in rows for tag in row["tags"]),
        "by_rule": _split((row["rule"], row) for row in rows if "rule" in row),
        "confidence_kind": confidence_kind,
        "ordinal": {name: plain(suite.answer.options[name]) for name in suite.ordinal},
        "guards": _guards(suite, arm_guards, rows),
    }
    for section in SECTIONS if suite.decide or present - Row.__required_keys__ else ():
        if figures := section(suite, rows):
            result[section.__name__] = figures
    return result | {"rows": rows}


def conformance_result(suite: Suite, rows: list[Row]) -> dict[str, Any]:
    right = sum(not row["misses"] for row in rows)
    return {"suite": suite.name, "right": right, "of": len(rows), "rows": rows}


def _reasons(missed: list[Row], status: str) -> dict[str, Any]:
    """For each reason, how many fields and packets it cost, and its first wording."""
    reasons: dict[str, Any] = {}
    for row in missed:
        misses = [miss for miss in row["misses"].values() if miss["status"] == status]
        for reason, count in Counter(miss["reason"] for miss in misses).items() if misses else ():
            detail = next(miss["detail"] for miss in misses if miss["reason"] == reason)
            entry = reasons.setdefault(reason, {"fields": 0, "packets": 0, "detail": detail})
            entry["fields"] += count
            entry["packets"] += 1
    return reasons


def _group(members: Iterable[str], fields: dict[str, Any]) -> dict[str, Any]:
    """A field whose key holds one class cannot be tested for balance, and is named instead."""
    present = {name: fields[name] for name in members if name in fields}
    balanced = {k: each["balanced_accuracy"] for k, each in present.items() if "confusion" in each}
    if len(balanced) < len(present):  # a mean over only some of the group would mislead
        balanced = {}
    testable = [value for value in balanced.values() if value is not None]
    return {
        "right": sum(each["right"] for each in present.values()),
        "of": sum(each["of"] for each in present.values()),
        "mean_balanced_accuracy": sum(testable) / len(testable) if testable else None,
        "testable": len(testable),
        "untestable": [name for name, value in balanced.items() if value is None],
    }


def _split(pairs: Iterable[tuple[str, Row]]) -> dict[str, Any]:
    counts = Counter((name, not row["misses"]) for name, row in pairs)
    names = sorted(
        {name for name, _ in counts}, key=lambda name: (name.rstrip("0123456789"), len(name), name)
    )
    return {k: rate(counts[k, True], counts[k, True] + counts[k, False]) for k in names}


def _hash(data: Any) -> str:
    return hashlib.sha256(dump(data)).hexdigest()[:24]


def _guards(suite: Suite, arm: dict[str, Any], rows: list[Row]) -> dict[str, Any]:
    return {
        "cases": _hash([(row["id"], row["packet"]) for row in rows]),
        "labels": _hash([row["expected"] for row in rows]),
        "rulebook": suite.rulebook and suite.rulebook.fingerprint,
        "graders": {name: repr(grader) for name, grader in suite.answer.graders.items()},
        "arm": arm,
    }
