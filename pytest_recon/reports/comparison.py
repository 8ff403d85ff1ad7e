"""A comparison in words and as terminal lines."""

from collections.abc import Iterator
from typing import Any

from .text import clip, count, dollars, table, wrap

Figures = dict[str, Any]
HASHED = ("rulebook", "prompt", "code")
NAMES_SHOWN = 8


def closing_sentence(comparison: Figures) -> str:
    """What the data allows one to say, or why it allows nothing."""
    if comparison["refused"]:
        return f"not compared: {_refusal(comparison)}"
    overall, fields = comparison["overall"], comparison["fields"]
    if overall["verdict"] != "chance":
        said = f"{_moved(overall)}, {p_value(overall['p'])}: {overall['verdict']}, beyond chance"
    elif overall["fixed"] or overall["broken"]:
        said = f"{_moved(overall)}, {p_value(overall['p'])}: not distinguishable from chance"
        if overall["needed"]:
            said += f"; about {count(overall['needed'], 'packet')} would settle it"
    else:
        said = f"no packet of {overall['of']:,} is better or worse"
    for verdict in ("better", "worse"):
        named = [name for name, each in fields.items() if each["verdict"] == verdict]
        if named and verdict != overall["verdict"]:
            said += f"; but {verdict} beyond chance on {listed(named)}"
    return said


def comparison_lines(comparison: Figures, *, one_run: bool = False) -> list[str]:
    """Arms of `one_run` share everything but themselves, so no changes are listed."""
    names = f"{comparison['after']} against {comparison['before']}"
    facts = [] if comparison["refused"] else [count(comparison["packets"], "packet")]
    lines = wrap(" · ".join([comparison["suite"], names, *facts]))
    notes = [*(() if one_run else _changes(comparison)), *_set_aside(comparison)]
    if not comparison["refused"]:
        lines += _table(comparison)
        notes = [*_money(comparison), *notes]
    return lines + [line for note in [*notes, closing_sentence(comparison)] for line in wrap(note)]


def regression_line(figures: Figures) -> str:
    """A noisy run against its baseline."""
    worst = min(
        (each for each in figures["fields"].items() if each[1]["broken"] > each[1]["fixed"]),
        key=lambda each: each[1]["p"],
        default=None,
    )
    overall = figures["overall"]
    said = f"noisy, against the baseline: {_moved(overall)}, {p_value(overall['p_holm'])}"
    if worst:
        name, field = worst
        moved = f"{field['broken']:,} new, {field['fixed']:,} fixed"
        said += f"; worst field {name}, {moved}, {p_value(field['p_holm'])}"
    regressed = any(each["verdict"] == "worse" for each in [overall, *figures["fields"].values()])
    return f"{said}: {'a' if regressed else 'no'} significant regression"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def listed(names: list[str]) -> str:
    return ", ".join(names[:NAMES_SHOWN]) + (", ..." if len(names) > NAMES_SHOWN else "")


def _moved(overall: Figures) -> str:
    better, worse = overall["fixed"], overall["broken"]
    if worse and not better:
        return f"{count(worse, 'packet')} worse"
    return f"{count(better, 'packet')} better" + (f" and {worse:,} worse" if worse else "")


def _refusal(comparison: Figures) -> str:
    if comparison["refused"] == "suites":
        return "the runs scored different suites"
    if comparison["refused"] == "cases":
        return f"the runs did not measure the same cases ({_cases(comparison['cases'])})"
    return "no field was measured on both sides with the same packet, label and grader"


def _cases(cases: Figures) -> str:
    words = {
        "only_before": "only in the first",
        "only_after": "only in the second",
        "edited": "with another text or context",
    }
    return ", ".join(f"{cases[key]:,} {said}" for key, said in words.items() if cases[key])


def _table(comparison: Figures) -> list[str]:
    priced = comparison["extra_usd"] != 0
    rows = [["field", "fixed", "broken", "points (95% interval)", "Holm p", "$/extra right"]]
    for name, each in [*comparison["fields"].items(), ("all_right", comparison["all_right"])]:
        points, low, high = (f"{each[key] * 100:+.1f}" for key in ("difference", "low", "high"))
        p = p_value(each["p_holm"])[2:].replace(" ", "").lstrip("=") if "p_holm" in each else ""
        usd = each["usd_per_extra_right"]
        price = "" if each["difference"] <= 0 else "unknown" if usd is None else dollars(usd)
        moved = [f"{each['fixed']:,}", f"{each['broken']:,}"]
        rows.append([name, *moved, f"{points} ({low} to {high})", p, price])
    return table([row if priced else row[:-1] for row in rows], "<>>>>" + ">" * priced)


def _money(comparison: Figures) -> Iterator[str]:
    extra = comparison["extra_usd"]
    if extra is None:
        yield "difference in cost: unknown"
    elif extra:
        more = f"{dollars(abs(extra))} {'more' if extra > 0 else 'less'}"
        yield f"{comparison['after']} cost {more} on these packets, counting replays as bought"


def _changes(comparison: Figures) -> Iterator[str]:
    def value(found: Any) -> str:
        return "none" if found is None else clip(str(found), 60)

    said = [
        change["what"]
        if change["what"].split(".")[-1] in HASHED
        else f"{change['what']} ({value(change['before'])} → {value(change['after'])})"
        for change in comparison["changes"]
    ]
    if said:
        yield f"changed: {', '.join(said)}"
    elif not comparison["refused"]:
        yield "no change recorded in the arm, its model, its prompt or the rulebook"


def _set_aside(comparison: Figures) -> Iterator[str]:
    if comparison["refused"] in ("suites", "cases"):
        return
    if cases := _cases(comparison["cases"]):
        yield f"cases left out: {cases}"
    if (edits := comparison["label_edits"])["count"]:
        moved = f"{edits['now_right']:,} now right, {edits['now_missed']:,} now missed"
        labels = count(edits["count"], "label")
        yield f"{labels} edited and left out ({moved}): {listed(edits['examples'])}"
    if regraded := comparison["regraded"]:
        yield f"grader changed, so not compared: {listed(regraded)}"
    if gaps := [f"{name} on {n:,}" for name, n in comparison["not_measured"].items()]:
        yield f"not measured on both sides, so left out: {listed(gaps)}"
