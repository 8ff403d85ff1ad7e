"""The summary's lines about money, and the estimate."""

from collections.abc import Iterator
from typing import Any

from .text import count, dollars, percent, table, wrap


def spend_lines(spend: dict[str, Any]) -> Iterator[str]:
    for reason in spend["cost_unknown"]:
        yield from wrap(f"cost unknown: {reason}")
    if spend["failed_calls"]:
        unknown = spend["unknown_outcomes"]
        counted = f"; {unknown} of unknown outcome count as spent in full" if unknown else ""
        yield from wrap(f"{count(spend['failed_calls'], 'call')} brought no reply{counted}")
    for reason, replies in spend.get("bought_because", {}).items():
        yield from wrap(f"{count(replies, 'reply', 'replies')} bought anew: {reason}")
    if spend["replayed"]:
        replies = count(spend["replayed"], "reply", "replies")
        yield f"replayed: {replies}, recorded at {dollars(spend['replayed_usd'])}"
    if spend.get("p50_seconds") is None:
        return
    if (each := spend["usd_per_packet"]) is not None:
        yield f"cost: {dollars(each)} a packet, {dollars(each * 1000)} a thousand"
    shares = f"cache {percent(spend['cache_share'])}, reasoning {percent(spend['reasoning_share'])}"
    latency = f"latency p50 {spend['p50_seconds']:.2f} s, p95 {spend['p95_seconds']:.2f} s"
    yield f"{shares} of tokens; {latency}" if spend["tokens"] else latency
    if spend["models"]:
        yield from wrap(f"answered by: {', '.join(spend['models'])}")
    for price in spend["prices"]:
        dated = f", as of {price['as_of']}" if price["as_of"] else ""
        stale = " (over 90 days old: check it)" if price["stale"] else ""
        yield from wrap(f"price: {price['source']}{dated}{stale}")


def finishing_line(wanted: dict[str, Any]) -> str:
    calls = count(wanted["calls"], "more call")
    if wanted["expected_usd"] is None:
        return f"to finish: {calls}, cost unknown; a rerun buys only those"
    expected, worst = dollars(wanted["expected_usd"]), dollars(wanted["worst_usd"])
    return f"to finish: {calls}, about {expected} (at most {worst}); run again"


def estimate_lines(result: dict[str, Any]) -> Iterator[str]:
    spend, wanted = result["spend"], result["spend"].get("wanted")
    packets = count(result["packets"], "packet")
    yield from wrap(
        f"{result['suite']} · arm {result['arm']} · {packets} · estimate, nothing called"
    )
    saved = count(spend["replayed"], "saved reply", "saved replies")
    yield f"{count(wanted['calls'] if wanted else 0, 'call')} needed; {saved} would be replayed"
    for reason, found in result["not_run"].items():
        if reason != "no_snapshot":
            yield from wrap(f"{count(found['packets'], 'packet')} not estimated: {found['detail']}")
    if not wanted:
        return
    for reason, calls in wanted["because"].items():
        yield from wrap(f"  {calls:,}: {reason}", "    ")
    if {"code", "model"} <= result["guards"]["arm"].keys():
        yield "a pipeline is followed only to its first unsaved call, so it may need more"
    if wanted["expected_usd"] is None:
        yield "cost unknown: the arm has no price"
    else:
        expected, worst = dollars(wanted["expected_usd"]), dollars(wanted["worst_usd"])
        yield f"expected cost {expected}, worst {worst}"
        basis = "the saved replies' mean" if wanted["output_measured"] else "an assumption"
        tokens = f"{wanted['output_tokens']:,} output tokens a call ({basis})"
        yield from wrap(f"expected at 4 characters a token, no cache hits and {tokens}")
    parts = wanted["characters"]
    if total := sum(parts.values()):
        rows = [[part, f"{size:,}", percent(size / total)] for part, size in parts.items()]
        yield from table([["part of a request", "characters", "share"], *rows], "<>>")
        yield f"cacheable: {percent(1 - parts['packet'] / total)} is the same for every packet"
