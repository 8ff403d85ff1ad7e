"""What `-v` adds to the summary."""

from collections.abc import Iterator
from typing import Any

from .text import WIDTH, interval, percent, shown, table, wrap

MOST_CONFUSIONS = 15


def detail_lines(result: dict[str, Any]) -> Iterator[str]:
    blocks = []
    for name, field in result["fields"].items():
        if "confusion" in field:
            blocks.append(_confusion(name, field))
        if error := field.get("signed_error"):
            spread = ", ".join(f"{k} {error[k]:+,.10g}" for k in ("least", "median", "most"))
            said = f"over {error['count']} wrong: mean {error['mean']:+,.2f}, {spread}"
            blocks.append(wrap(f"{name}: signed error (got - expected) {said}"))
        if scores := field.get("set"):
            blocks += [_members(f"{name} by {k[:-1]}", scores[k]) for k in ("groups", "members")]
    blocks.append(_rates("reading field", "right", result.get("reading", {}).get("fields", {})))
    blocks.append(_rates("tag", "all right", result["by_tag"]))
    blocks.append(_rates("deciding rule", "all right", result["by_rule"]))
    buckets = [[name, str(packets)] for name, packets in result["buckets"].items()]
    blocks.append(table([["worst miss", "packets"], *buckets], "<>") if buckets else [])
    for block in filter(None, blocks):
        yield from ["", *block]


def _confusion(name: str, field: dict[str, Any]) -> list[str]:
    cells = {(_label(label), _label(got)): n for label, got, n in field["confusion"]}
    expected = sorted({label for label, _ in cells})
    given = expected + sorted({got for _, got in cells}.difference(expected))
    balanced = field["balanced_accuracy"]
    score = "untestable, with one class in the key" if balanced is None else percent(balanced)
    title = wrap(f"{name}: balanced accuracy {score}")
    width = len(str(max(cells.values()))) + 3
    if 24 + width * len(given) > WIDTH:  # too many options for a grid
        worst = sorted((-n, *pair) for pair, n in cells.items() if pair[0] != pair[1])
        rows = [[label, str(-n), got] for n, label, got in worst[:MOST_CONFUSIONS]]
        return title + (table([["expected", "times", "got"], *rows], "<><") if rows else [])
    numbered = 24 + sum(max(len(got) + 2, width) for got in given) > WIDTH
    rows = [["expected \\ got", *(str(n) if numbered else got for n, got in enumerate(given, 1))]]
    for number, label in enumerate(given if numbered else expected, 1):
        counts = (str(cells.get((label, got), ".")) for got in given)
        rows.append([f"{number} {label}" if numbered else label, *counts])
    return title + table(rows, "<" + ">" * len(given))


def _label(value: Any) -> str:
    return value if isinstance(value, str) and value not in ("", "null") else shown(value)


def _members(title: str, scores: dict[str, Any]) -> list[str]:
    counts, shares = ("found", "missed", "invented"), ("precision", "recall")
    rows = [
        [name, *(str(each[key]) for key in counts), *(percent(each[key]) for key in shares)]
        for name, each in scores.items()
    ]
    return table([[title, *counts, *shares], *rows], "<>>>>>") if rows else []


def _rates(title: str, measure: str, figures: dict[str, Any]) -> list[str]:
    rows = [
        [name, f"{f['right']}/{f['of']}", percent(f["right"] / f["of"]), interval(f["interval"])]
        for name, f in figures.items()
    ]
    return table([[title, measure, "rate", "95% interval"], *rows], "<>>>") if rows else []
