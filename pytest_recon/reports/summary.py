"""The terminal summary."""

from collections.abc import Iterator
from typing import Any

from ..stats.intervals import wilson
from . import money
from .comparison import closing_sentence, comparison_lines, regression_line
from .confidence import confidence_lines
from .detail import detail_lines
from .sections import section_lines
from .text import WIDTH, count, dollars, interval, percent, table, wrap

SEALED_SECTIONS = ("groups", "reading", "follow_ups", "cascade")


def summary_lines(record: dict[str, Any], *, verbose: bool = False) -> list[str]:
    estimate = record["run"]["estimate"]
    blocks = [
        list(money.estimate_lines(result) if estimate else _result(result, verbose))
        for result in record["results"]
    ]
    blocks += [comparison_lines(each, one_run=True) for each in record.get("comparisons", ())]
    for each in () if estimate else record["conformance"]:
        agree = f"{each['right']}/{each['of']} cases agree with their source"
        blocks.append(wrap(f"{each['suite']} · conformance, no reader involved · {agree}"))
    return _with_ending(blocks, record)


def totals_lines(record: dict[str, Any]) -> list[str]:
    """A run on held-out cases: counts alone, with no case, answer or crash that would teach."""
    blocks = [list(_totals(result)) for result in record["results"]]
    blocks += [
        wrap(f"{c['after']} against {c['before']}: {closing_sentence(c)}")
        for c in record["comparisons"]
    ]
    return _with_ending(blocks, record)


def held_out_line(status: dict[str, Any]) -> str:
    if "unknown" in status:
        return f"cannot tell how often it was scored: {status['unknown']}"
    if not status["scored"]:
        return "never scored"
    changed = ", ".join(status["changed"])
    since = f"changed since: {changed}" if changed else "unchanged since"
    return f"scored {count(status['scored'], 'time')}; {since}"


def _with_ending(blocks: list[list[str]], record: dict[str, Any]) -> list[str]:
    # One cause, such as a missing key, is said once however many suites it stopped.
    halts = (result["not_run"].get("halted") for result in record["results"])
    causes = dict.fromkeys(h["detail"] for h in halts if h and not record["run"]["estimate"])
    ending = [line for cause in causes for line in wrap(f"STOPPED: {cause}")]
    ending += [line for problem in record["problems"] for line in wrap(f"FAILED: {problem}")]
    return [line for block in [*blocks, ending] if block for line in ["", *block]][1:]


def _totals(result: dict[str, Any]) -> Iterator[str]:
    yield from _heading(result, "held-out packet")
    yield from table([row[:4] for row in _field_rows(result)], "<>>>")
    unnamed = {name: each | {"examples": []} for name, each in result["directions"].items()}
    yield from _directions(result | {"directions": unnamed})
    yield from _misses(result, details=False)
    counted = {key: result[key] for key in ("packets", *SEALED_SECTIONS) if key in result}
    yield from section_lines(counted | {"fields": {}})
    yield from money.spend_lines(result["spend"])


def _heading(result: dict[str, Any], noun: str) -> list[str]:
    spend = result["spend"]
    facts = [
        count(result["packets"], noun),
        count(spend["calls"], "call"),
        dollars(spend["usd"]),
    ]
    return wrap(" · ".join([result["suite"], f"arm {result['arm']}", *facts]))


def _result(result: dict[str, Any], verbose: bool) -> Iterator[str]:
    spend = result["spend"]
    yield from _heading(result, "packet")
    if result["packets"]:
        yield from table(_field_rows(result), "<>>>><")
        yield from _directions(result)
        yield from _misses(result)
        yield from section_lines(result)
        yield from confidence_lines(result, verbose)
    if regression := result.get("regression"):
        yield from wrap(regression_line(regression))
    yield from money.spend_lines(spend)
    if "wanted" in spend:
        yield from wrap(money.finishing_line(spend["wanted"]))
    if drafts := result["left_out"].get("drafts"):
        yield f"{count(drafts, 'draft')} not scored: check the labels, then remove `draft`"
    if held := result["left_out"].get("held_out"):
        looks = f"; {held_out_line(result['held_out'])}" if "held_out" in result else ""
        yield from wrap(f"{count(held, 'case')} held out{looks}")
    if changes := result.get("baseline_update"):
        yield f"baseline updated: {changes['accepted']} accepted, {changes['removed']} removed"
    if verbose:
        yield from detail_lines(result)


def _field_rows(result: dict[str, Any]) -> list[list[str]]:
    def cells(name: str, right: int, of: int, bounds: Any) -> list[str]:
        return [name, f"{right}/{of}", percent(right / of), interval(bounds)]

    rows = [["field", "right", "rate", "95% interval", "commonest", "vs baseline"]]
    for name, field in result["fields"].items():
        commonest = percent(field["commonest"]["count"] / field["of"])
        figures = cells(name, field["right"], field["of"], field["interval"])
        rows.append([*figures, commonest, _change(field["baseline"])])
    whole = (result["all_right"], result["packets"])
    rows.append([*cells("all_right", *whole, wilson(*whole)), "", ""])
    return rows


def _change(baseline: dict[str, int]) -> str:
    new = baseline["new"] + baseline["changed"]
    if new or baseline["fixed"]:
        moved = {"fixed": baseline["fixed"], "new": new}
        return ", ".join(f"{number} {word}" for word, number in moved.items() if number)
    return f"{baseline['accepted']} accepted" if baseline["accepted"] else ""


def _directions(result: dict[str, Any]) -> Iterator[str]:
    gates = {gate["measure"]: gate for gate in result["gates"]}
    listed = {
        name: each
        for name, each in result["directions"].items()
        if each["count"] or name in gates or (each["declared"] and each["of"])
    }
    rows = [["error direction", "count", "at most (95%)", ""]]
    room = WIDTH - min(max(map(len, [*listed, rows[0][0]])), 32) - 30
    for name, each in listed.items():
        notes = [_gate(gates.pop(name))] if name in gates else []
        for case in each["examples"]:
            if len(" ".join([*notes, case])) > room and notes:
                break
            notes.append(case)
        rows.append(
            [name, f"{each['count']}/{each['of']}", percent(each["at_most"]), " ".join(notes)]
        )
    if listed:
        yield from table(rows, "<>><")
    for name, gate in gates.items():
        yield from wrap(f"{name}: {_gate(gate)}{_grounds(gate, result)}")


def _grounds(gate: dict[str, Any], result: dict[str, Any]) -> str:
    """The value that a gate judged, or why it had none."""
    name, value, is_rate = gate["measure"], gate["value"], gate["at_least"] is not None
    if value is not None:
        return f" at {percent(value) if is_rate else f'{value:g}'}"
    if gate["status"] != "not evaluated":
        return ""
    if is_rate:
        labelled = name in ("all_right", *result["fields"]) or any(
            name in row.get("unselected", ()) for row in result["rows"]
        )
        return " on a subset" if labelled else ": no case in this run labels it"
    untried = name == "injection_flips" and "injection" not in result
    return " without --recon-inject and an eligible case" if untried else ""


def _gate(gate: dict[str, Any]) -> str:
    limit = (
        f"≤ {gate['at_most']:g}" if gate["at_least"] is None else f"≥ {percent(gate['at_least'])}"
    )
    return f"gate {limit} {gate['status'].replace('fails', 'FAILS')}"


def _misses(result: dict[str, Any], *, details: bool = True) -> Iterator[str]:
    if result["unanswered"] or result["not_run"]:
        totals = (
            f"{sum(field[kind] for field in result['fields'].values()):,} {kind.replace('_', ' ')}"
            for kind in ("right", "wrong", "unanswered", "not_run")
        )
        yield f"fields: {', '.join(totals)}"
    if reasons := result["unanswered"]:
        parts = (f"{each['fields']:,} {name.replace('_', ' ')}" for name, each in reasons.items())
        yield from wrap(f"unanswered: {', '.join(parts)}")
    for name, each in result["not_run"].items():
        detail = "" if name == "halted" or not details else ": " + each["detail"].partition("\n")[0]
        packets = count(each["packets"], "packet")
        yield from wrap(f"not run ({name.replace('_', ' ')}), {packets}{detail}")
