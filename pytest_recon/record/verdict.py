"""The outcome table, and what else fails a run."""

from collections.abc import Mapping
from typing import Any, Literal

from ..grading.row import Row

Outcome = Literal["failed", "passed", "xfailed", "error"]


def outcome(row: Row, field: str, modes: Mapping[str, Any]) -> Outcome:
    """`modes` says whether the run is `strict`, `noisy`, or an `update` of the baseline."""
    miss = row["misses"].get(field)
    if miss is None:
        strict = modes["strict"] and not (modes["update"] or modes["noisy"])
        return "failed" if strict and field in row.get("fixed", ()) else "passed"
    if miss["status"] == "not_run":
        return "error"
    # No baseline covers a conformance case: the rulebook is simply wrong.
    waived = miss.get("baseline") == "same" or modes["update"] or modes["noisy"]
    return "xfailed" if waived and "source" not in row else "failed"


def problems(record: dict[str, Any]) -> list[str]:
    """Why the run fails even if no single field does."""
    found = []
    for result in () if record["run"]["estimate"] else record["results"]:
        name = f"{result['suite']}, arm {result['arm']}"
        for gate in result["gates"]:
            if gate["status"] in ("fails", "incomplete"):
                verb = "fails" if gate["status"] == "fails" else "cannot pass an incomplete run"
                found.append(f"{name}: the gate on {gate['measure']} {verb}")
        if regression := result.get("regression"):
            tests = [*regression["fields"].items(), ("whole packets", regression["overall"])]
            if worse := [each for each, test in tests if test["verdict"] == "worse"]:
                found.append(f"{name}: significantly worse than the baseline on {', '.join(worse)}")
        extras = [result.get("repeats", {}), *result.get("injection", {}).values()]
        if result["not_run"] or any(each.get("not_run") for each in extras):
            found.append(f"{name}: the run is incomplete")
    return found
