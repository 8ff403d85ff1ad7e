"""The top of the overview: each arm's card, the fields, error directions and confusions."""

from ...record.fields import NO_ANSWER, rate
from ..comparison import closing_sentence, p_value
from ..sharing import cost_figures, gate_words, listed_directions
from ..text import count, interval, percent
from .cells import Cell, Data, across, figure, panel, share, table, tally, words

MOST_GRID_LABELS = 12
MOST_LEVEL_HEADING = 40  # characters in all; longer column names are turned on their side


def arm_card(result: Data) -> Data:
    """Counts of answers link to the packets that hold them."""
    fields = result["fields"].values()
    totals = {kind: sum(f[kind] for f in fields) for kind in ("wrong", "unanswered", "not_run")}
    totals["new"] = sum(f["baseline"]["new"] + f["baseline"]["changed"] for f in fields)
    totals["fixed"] = sum(f["baseline"]["fixed"] for f in fields)
    whole = rate(result["all_right"], result["packets"])
    missed = result["packets"] - result["all_right"]
    return {
        "name": result["arm"],
        "models": result["spend"].get("models", []),
        "whole": share(whole, result, status="right"),
        "interval": interval(whole["interval"]),
        "missed": figure(f"{count(missed, 'packet')} with a miss", result, status="missed")
        if missed
        else None,
        "totals": [
            figure(f"{number:,} {kind.replace('_', ' ')}", result, status=kind)
            for kind, number in totals.items()
            if number
        ],
        "gates": [
            {
                "text": f"{gate['measure']}: {gate_words(gate, result)}",
                "status": gate["status"],
            }
            for gate in result["gates"]
        ],
    }


def main_panels(results: list[Data], record: Data) -> list[Data]:
    listed = {name for result in results for name in listed_directions(result)}

    def directions(result: Data) -> Data:
        return {k: each for k, each in result["directions"].items() if k in listed and each["of"]}

    return [
        panel(
            "Fields",
            "How often each field matched the key. The bar is the 95% interval; the tick is what "
            "always giving the commonest answer would score.",
            {"": [across("Field", results, lambda result: result["fields"], _field)]},
            wide=True,
        ),
        _comparisons(results, record),
        panel(
            "Error directions",
            "Each kind of mistake, out of the answers that could have gone that way, and the most "
            "that its true rate can be (95%).",
            {"": [across("Direction", results, directions, _direction)]},
        ),
        panel(
            "Cost and latency",
            "Waits and the cost of a packet are as measured when each reply was bought.",
            {"": [across("", results, cost_figures)]},
        ),
        panel(
            "Confusions",
            "What was answered (across) for each right answer (down).",
            _confusions(results),
            wide=len(results) > 1,
        ),
    ]


def _field(name: str, field: Data, result: Data) -> Cell:
    cell = share(field, result, field=name, status="right")
    cell["bar"]["tick"] = field["commonest"]["count"] / field["of"]
    missed = field["of"] - field["right"]
    more = figure(f"{missed:,} missed", result, field=name, status="missed")
    return cell | {"more": more if missed else None}


def _comparisons(results: list[Data], record: Data) -> Data:
    suites = {result["suite"] for result in results}
    found = [each for each in record.get("comparisons", ()) if each["suite"] in suites]
    about = (
        "Only packets on which two arms differ tell them apart. The p values allow for testing "
        "several fields at once (Holm)."
    )
    return panel("Arms compared", about, {"": list(map(_comparison, found))}, wide=True)


def _comparison(comparison: Data) -> Data:
    before, after = comparison["before"], comparison["after"]

    def row(name: str, test: Data, **field: str) -> list[Cell]:
        points, low, high = (f"{test[key] * 100:+.1f}" for key in ("difference", "low", "high"))
        verdict = test.get("verdict", "")
        tone = {"better": "good", "worse": "bad"}.get(verdict, "")
        said = {"text": verdict if tone else "could be chance", "tone": tone}
        return [
            name,
            tally(test["fixed"], {"arm": after}, status="right", unlike=before, **field),
            tally(test["broken"], {"arm": before}, status="right", unlike=after, **field),
            {"text": points, "note": f"{low} to {high}"},
            said | {"note": p_value(test["p_holm"])} if verdict else "",
        ]

    title = f"{after} against {before}"
    lead = {"lead": f"{title}: {closing_sentence(comparison)}."}
    if comparison["refused"]:
        return lead
    rows = [row(name, test, field=name) for name, test in comparison["fields"].items()]
    rows.append(row("Whole packet", comparison["all_right"]))
    head = ["Field", f"Only {after} right", f"Only {before} right", "Points (95% interval)", ""]
    return table(head, rows) | lead


def _direction(name: str, direction: Data, result: Data) -> Cell:
    cell = figure(f"{direction['count']:,}/{direction['of']:,}", result, direction=name)
    tone = "bad" if direction["count"] else ""
    return cell | {"note": f"at most {percent(direction['at_most'])}", "tone": tone}


def _confusions(results: list[Data]) -> dict[str, list[Data]]:
    """The field with the most misses comes first, and so is the one shown."""
    views: dict[str, list[Data]] = {}
    found = [
        (name, field, result)
        for result in results
        for name, field in result["fields"].items()
        if "confusion" in field
    ]
    for name, _, _ in sorted(found, key=lambda each: each[1]["right"] - each[1]["of"]):
        views[name] = []
    for name, field, result in found:
        views[name].append(_confusion(name, field, result))
    return views


def _confusion(name: str, field: Data, result: Data) -> Data:
    cells = {(words(label), words(got)): number for label, got, number in field["confusion"]}
    labels = sorted({label for label, _ in cells})
    others = {got for _, got in cells}.difference(labels)
    given = labels + sorted(others, key=lambda got: (got == NO_ANSWER, got))
    balanced = field["balanced_accuracy"]
    score = "untestable, with one class in the key" if balanced is None else percent(balanced)
    title = f"{result['arm']} · balanced accuracy {score}"

    def cell(label: str, got: str) -> Data:
        return figure(cells[label, got], result, field=name, expected=label, got=got)

    if len(given) > MOST_GRID_LABELS:
        worst = sorted((pair for pair in cells if pair[0] != pair[1]), key=lambda p: -cells[p])
        rows: list[list[Cell]] = [[*pair, cell(*pair)] for pair in worst]
        right = tally(field["right"], result, field=name, status="right")
        return table(["Key", "Answered", "Packets"], [*rows, ["Any", "rightly", right]], title)

    def shaded(label: str, got: str) -> Cell:
        if (label, got) not in cells:
            return ""
        heat = cells[label, got] / sum(cells.get((label, each), 0) for each in given)
        return cell(label, got) | {"heat": heat, "tone": "good" if label == got else "bad"}

    grid = [[label, *(shaded(label, got) for got in given)] for label in labels]
    upright = sum(map(len, given)) > MOST_LEVEL_HEADING
    return table(["", *given], grid, title) | {"grid": "upright" if upright else "level"}
