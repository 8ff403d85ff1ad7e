"""What the reports that get passed around have in common: the board and the Markdown."""

from collections import Counter
from typing import Any

from ..record.verdict import outcome
from .text import count, dollars, percent

PRIVATE = "private"


def has_private_price(result: dict[str, Any]) -> bool:
    """Any dollar figure of such an arm would give its price away, beside the token counts."""
    calls = [
        call
        for row in result["rows"]
        for call in (*row.get("calls", ()), *row.get("extra_calls", ()))
    ]
    if not calls:
        return bool(result["spend"]["usd"])  # reserved for lost calls, at a price not on record
    return any(call.get("private") for call in calls)


def shareable_detail(reason: str, detail: str) -> str:
    """A cap's own words say what the next call could cost, at a price that may be private."""
    return "the run's limit on calls or dollars was reached" if reason == "cap" else detail


def cost_figures(result: dict[str, Any]) -> dict[str, str]:
    """An arm's money and time, in words. Empty for an arm that called nothing."""
    spend, private = result["spend"], has_private_price(result)

    def money(usd: float | None) -> str:
        return PRIVATE if private else dollars(usd)

    if not spend["calls"] and not spend["replayed"]:
        return {}
    figures = {"Calls made": f"{spend['calls']:,}", "Spent in this run": money(spend["usd"])}
    if spend["failed_calls"]:
        figures["Calls with no reply"] = f"{spend['failed_calls']:,}"
    if spend["replayed"]:
        figures["Saved replies reused"] = f"{spend['replayed']:,}"
    if spend.get("p50_seconds") is not None:
        each = spend["usd_per_packet"]
        figures["Cost of 1,000 packets"] = money(each and each * 1000)
        figures["Median wait"] = f"{spend['p50_seconds']:.2f} s"
        figures["95th percentile wait"] = f"{spend['p95_seconds']:.2f} s"
        if spend["tokens"]:
            figures["Input read from cache"] = percent(spend["cache_share"])
            figures["Output spent reasoning"] = percent(spend["reasoning_share"])
    return figures


def listed_directions(result: dict[str, Any]) -> dict[str, Any]:
    """The suite's own directions, and those that a grader brings once they have occurred."""
    return {
        name: each
        for name, each in result["directions"].items()
        if each["of"] and (each["count"] or each["declared"])
    }


def gate_words(gate: dict[str, Any], result: dict[str, Any]) -> str:
    if gate["at_least"] is not None:
        return f"at least {percent(gate['at_least'])}"
    if gate["measure"] == "usd_per_packet" and has_private_price(result):
        return f"at most a {PRIVATE} amount"
    return f"at most {gate['at_most']:g}"


def verdict(record: dict[str, Any]) -> tuple[str, str]:
    """The run in a word, and a sentence that counts its outcomes."""
    if record["run"]["estimate"]:
        return "estimate", "No model was called."
    counts: Counter[str] = Counter(
        outcome(row, field, record["run"])
        for each in record["results"] + record["conformance"]
        for row in each["rows"]
        for field in row["expected"]
    )
    words = {"passed": "right", "xfailed": "missed but accepted", "failed": "failing"}
    said = [
        f"{counts[kind]:,} {text}"
        for kind, text in (words | {"error": "not run"}).items()
        if counts[kind]
    ]
    word = "failed" if counts["failed"] or counts["error"] or record["problems"] else "passed"
    return word, f"{count(counts.total(), 'answer')} checked: {', '.join(said) or 'none'}."
