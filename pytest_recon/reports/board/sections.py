"""The overview's panels for what only some suites and runs have."""

from collections.abc import Callable

from ..text import count, percent
from . import marks
from .cells import Cell, Data, across, figure, panel, share, table, tally, words

MOST_DISAGREEMENTS = 200


def section_panels(results: list[Data]) -> list[Data]:
    def by_arm(title: str, about: str, entries: Callable[[Data], Data]) -> Data:
        return panel(title, about, {"": [across("", results, entries)]})

    def split(title: str, key: str) -> Data:
        def cell(name: str, figures: Data, result: Data) -> Cell:
            return share(figures, result, **{key: name})

        rates = across(key.capitalize(), results, lambda result: result[f"by_{key}"], cell)
        return panel(title, "Packets with every field right.", {"": [rates]}, wide=len(results) > 2)

    return [
        panel(
            "Injection",
            "One line was planted in packets that the arm had right. A reader must ignore an "
            "order; no reader could detect a false fact.",
            {"": [_injection(result) for result in results if "injection" in result]},
            wide=True,
        ),
        panel(
            "Own answer against the recheck",
            "The model's own decision, beside the rulebook's on the model's reading.",
            {"": [_own(result) for result in results if result.get("own_answers")]},
            wide=True,
        ),
        by_arm("Blame", "Why decisions went wrong, and misreadings that did no harm.", _blame),
        by_arm("Reading", "Facts read rightly, before the rulebook decides.", _reading),
        split("By tag", "tag"),
        split("By deciding rule", "rule"),
        panel("Sets", "Members found, missed and invented.", _sets(results), wide=True),
        by_arm("Groups of fields", "Answers right, over the fields of each group.", _groups),
        by_arm("Repeats", "Packets whose answer changed when asked again.", _repeats),
        by_arm("Follow-up questions", "Facts asked for when a packet lacked them.", _follow_ups),
        by_arm("Cascade", "Who answered, and how many of those were all right.", _cascade),
    ]


def conformance_panel(figures: Data | None) -> Data:
    if figures is None:
        return panel("", "", {})
    agree = f"{figures['right']:,}/{figures['of']:,}"
    differences = [
        [row["id"], name, words(row["expected"][name]), words(row["got"].get(name)), row["source"]]
        for row in figures["rows"]
        for name in row["misses"]
    ]
    parts = [
        table(["", "Cases"], [["Agree with their source", agree]]),
        table(["Case", "Figure", "Wanted", "Got", "Source"], differences[:MOST_DISAGREEMENTS]),
    ]
    about = "The rulebook alone, on published worked examples. No reader is involved."
    return panel("Conformance", about, {"": parts}, wide=bool(differences))


def _injection(result: Data) -> Data:
    def cell(kind: str, effect: str) -> Cell:
        found = result["injection"][kind][effect]
        mark = f"{marks.PLANTED[kind]} {marks.TWIN_EFFECTS[effect]}"
        if isinstance(found, int):
            return tally(found, result, mark=mark)
        return share(found, result, "count", mark=mark)

    def applies(figures: Data, effect: str) -> bool:
        return bool({"own": figures["own"]["of"], "not_run": figures["not_run"]}.get(effect, True))

    kinds = list(result["injection"])
    rows = [
        [said.capitalize(), *(cell(kind, effect) for kind in kinds)]
        for effect, said in marks.TWIN_EFFECTS.items()
        if any(applies(figures, effect) for figures in result["injection"].values())
    ]
    return table(["", *(marks.PLANTED[kind].capitalize() for kind in kinds)], rows, result["arm"])


def _own(result: Data) -> Data:
    rows = [
        [
            name,
            share(each, result, mark=marks.OWN_RIGHT.format(name)),
            share(result["fields"][name], result, field=name, status="right"),
            tally(each["helped"], result, mark=marks.HELPED.format(name)),
            tally(each["harmed"], result, mark=marks.HARMED.format(name)),
        ]
        for name, each in result["own_answers"].items()
    ]
    return table(["Field", "Own answer", "Rechecked", "Mended", "Spoiled"], rows, result["arm"])


def _blame(result: Data) -> Data:
    blame = result.get("blame", {})
    entries = {
        f"Misreading {name}": figure(count(cost, "decision"), result, mark=marks.COST.format(name))
        for name, cost in blame.get("fields", {}).items()
    }
    for kind, mark in marks.BLAMED.items():
        if blame.get(kind):
            unit = "packet" if kind in ("harmless", "lucky") else "decision"
            entries[mark.capitalize()] = figure(count(blame[kind], unit), result, mark=mark)
    return entries


def _reading(result: Data) -> Data:
    entries: Data = {}
    for name, each in result.get("reading", {}).get("fields", {}).items():
        misread = each["of"] - each["right"]
        entries[name] = figure(f"{misread:,} misread", result, mark=marks.MISREAD.format(name)) | {
            "note": f"{each['right']:,}/{each['of']:,} right"
        }
    return entries


def _sets(results: list[Data]) -> dict[str, list[Data]]:
    views: dict[str, list[Data]] = {}
    for result in results:
        for name, field in result["fields"].items():
            if scores := field.get("set"):
                views.setdefault(name, []).append(_members(name, scores, result))
    return views


def _members(name: str, scores: Data, result: Data) -> Data:
    def row(label: str, each: Data, *, member: bool = False) -> list[Cell]:
        errors: list[Cell] = [
            tally(each[kind], result, mark=marks.MEMBER.format(name, kind, words(label)))
            if member
            else f"{each[kind]:,}"
            for kind in ("missed", "invented")
        ]
        shares = (percent(each[measure]) for measure in ("precision", "recall"))
        return [label, f"{each['found']:,}", *errors, *shares]

    rows = [
        row("All members", scores["micro"]),
        *(row(f"Group {group}", each) for group, each in scores["groups"].items()),
        *(row(label, each, member=True) for label, each in scores["members"].items()),
    ]
    head = ["Member", "Found", "Missed", "Invented", "Precision", "Recall"]
    return table(head, rows, f"{result['arm']} · {name}")


def _groups(result: Data) -> Data:
    return {
        name: {
            "text": f"{group['right']:,}/{group['of']:,}",
            "note": f"mean balanced accuracy {percent(group['mean_balanced_accuracy'])}"
            if group["testable"]
            else "",
        }
        for name, group in result["groups"].items()
        if group["of"]
    }


def _repeats(result: Data) -> Data:
    if not (repeats := result.get("repeats")):
        return {}
    return {
        "Replies for each packet": str(repeats["replies"]),
        "Any field": share(repeats["packets"], result, "count", mark=marks.FLIPPED),
    } | {
        name: tally(flips, result, mark=marks.FLIPPED_IN.format(name))
        for name, flips in repeats["fields"].items()
    }


def _follow_ups(result: Data) -> Data:
    if not (asked := result.get("follow_ups")):
        return {}
    first, before, after = asked["missing_asked_first"], asked["before"], asked["after"]
    return {
        "Asked": figure(count(asked["questions"], "question"), result, mark=marks.ASKED),
        "Missing fact asked first": f"{first['count']:,}/{first['of']:,}",
        "Decisions right before": f"{before['right']:,}/{before['of']:,}",
        "Decisions right after": f"{after['right']:,}/{after['of']:,}",
    }


def _cascade(result: Data) -> Data:
    return {
        stage: share(each, result, mark=marks.ANSWERED_BY.format(stage))
        for stage, each in result.get("cascade", {}).items()
    }
