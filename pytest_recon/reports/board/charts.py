"""Data for the overview's charts: reliability, the cascade's curve and the trend over runs."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from ...errors import ReconError
from ...grading.row import Row
from ...record.confidence import by_stage
from ...stats.settings import Costs, Settings
from ..text import count, percent
from .cells import Data, panel
from .marks import ANSWERED_BY

if TYPE_CHECKING:
    from ...stats.sample import Prediction

WHOLE_PACKET = "all_right"
MOST_CURVE_POINTS = 40
Trends = dict[tuple[str, str], list[Data]]


class Stated(NamedTuple):
    """One reader's confidences in one field, row by row. `to` is the filter for those rows."""

    reader: str
    field: str
    to: Data
    rows: list[Row]
    predictions: list["Prediction"]


def confidences(result: Data) -> list[Stated]:
    """A cascade's stages are kept apart. An arm that states no confidence needs no numpy."""
    if not any("confidence" in row or "probabilities" in row for row in result["rows"]):
        return []
    from ...stats.predictions import result_predictions

    found = []
    for part in by_stage(result):
        try:
            predictions = result_predictions(part)
        except ReconError:  # not probabilities, as the summary says; the scores still stand
            continue
        for field, given in predictions.items():
            rows = [r for r in part["rows"] if field == WHOLE_PACKET or field in r["expected"]]
            to = {"arm": result["arm"]} | ({} if field == WHOLE_PACKET else {"field": field})
            if part is not result:
                to["mark"] = ANSWERED_BY.format(rows[0]["answered_by"])
            if any(each.confidence is not None for each in given):
                found.append(Stated(part["arm"], field, to, rows, given))
    return found


def trend_points(earlier: Iterable[Data], record: Data) -> Trends:
    """Each arm's rates in each run. A shard, an estimate or an unfinished run is left out."""
    points: dict[tuple[str, str], dict[str, Data]] = defaultdict(dict)

    def add(run: Data, result: Data) -> None:
        rates = {name: [f["right"], f["of"]] for name, f in result["fields"].items()}
        rates[WHOLE_PACKET] = [result["all_right"], result["packets"]]
        cases = [result["guards"][key] for key in ("cases", "labels")]
        point = {"started": run["started"], "rates": rates, "cases": cases}
        points[result["suite"], result["arm"]][run["id"]] = point

    own = set()
    for each in earlier:
        for result in () if each["run"]["shard"] or each["run"]["estimate"] else each["results"]:
            if is_shown := any(result is shown for shown in record["results"]):
                own.add((result["suite"], result["arm"]))  # set side by side from its own run
            if result["packets"] and (is_shown or not result["not_run"]):
                add(each["run"], result)
    for result in record["results"]:
        if result["packets"] and (result["suite"], result["arm"]) not in own:
            add(record["run"], result)
    return {
        key: [point | {"id": run} for run, point in runs.items()] for key, runs in points.items()
    }


def chart_panels(
    results: list[Data], stated: list[Stated], trends: Trends, costs: Costs | None
) -> list[Data]:
    diagrams: dict[str, list[Data]] = defaultdict(list)
    curves: dict[str, list[Data]] = defaultdict(list)
    for each in stated:
        from ...stats.calibration import calibrate

        data = calibrate(each.predictions, Settings(costs=costs))
        diagrams[_view(each.field)].append(_reliability(each, data))
        curves[_view(each.field)].append(_curve(each, data.get("cascade")))
    return [
        panel(
            "Can the confidence be trusted?",
            "A reader whose confidence is true lies on the diagonal. The grey bars show how far "
            "it would stray by luck alone, 95 times in 100.",
            diagrams,
        ),
        panel(
            "Keeping only confident answers",
            "A cascade keeps the answers at or above a confidence, and passes the rest on.",
            curves,
        ),
        panel(
            "Trend over runs",
            "A hollow point is a run on other cases or labels than this one's.",
            _trend(results, trends),
            wide=True,
        ),
    ]


def _view(field: str) -> str:
    return "whole packet" if field == WHOLE_PACKET else field


def _chart(title: str, note: str, x: str, y: str, series: list[Data], **more: object) -> Data:
    return {"title": title, "note": note, "x": x, "y": y, "series": series, **more}


def _reliability(stated: Stated, data: Data) -> Data:
    to = stated.to
    points = [
        {
            "x": each["confidence"],
            "y": each["accuracy"],
            "range": each["bar"],
            "label": f"{count(each['rows'], 'answer')} at {percent(each['confidence'])} "
            f"confidence: {percent(each['accuracy'])} right",
            "to": to | {"least": each["low"], "most": each["high"]},
        }
        for each in data["reliability"]
    ]
    ece = data["ece"]
    note = (
        f"Calibration error {ece['value']:.3f}, against a floor of {ece['null']['mean']:.3f} from "
        f"luck alone (up to {ece['null']['p95']:.3f}): {ece['verdict']}."
    )
    series = [{"arm": to["arm"], "points": points}]
    return _chart(stated.reader, note, "Stated confidence", "Right", series, diagonal=True)


def _curve(stated: Stated, cascade: Data | None) -> Data:
    """Cost against coverage when the user's costs allow it; else error against coverage."""
    rows, to = stated.predictions, stated.to
    if cascade and "curve" in cascade:
        points = [
            {
                "x": each["coverage"],
                "y": each["cost_per_row"],
                "label": f"{_keeping(each['threshold'])}: {each['cost_per_row']:.3g} a packet",
                "to": to | {"least": 2 if each["threshold"] is None else each["threshold"]},
            }
            for each in cascade["curve"]
        ]
        note = (
            f"Cheapest: {_keeping(cascade['threshold'])}, at {cascade['cost_per_row']:.3g} a "
            "packet. Chosen on one half of the packets and drawn for the other."
        )
        series = [{"arm": to["arm"], "points": points, "line": True}]
        return _chart(stated.reader, note, "Answers kept", "Cost a packet", series, plain=True)
    given = sorted(
        ((r.confidence, r.right) for r in rows if r.confidence is not None), reverse=True
    )
    points, kept, errors = [], 0, 0
    for threshold, tied in groupby(given, lambda pair: pair[0]):
        for _, right in tied:
            kept, errors = kept + 1, errors + (not right)
        step = kept / len(rows) - (points[-1]["x"] if points else 0)
        if step >= 1 / MOST_CURVE_POINTS or kept == len(given):
            label = f"{_keeping(threshold)}: {errors:,} wrong of {kept:,} kept"
            point = {"x": kept / len(rows), "y": errors / kept, "label": label}
            points.append(point | {"to": to | {"least": threshold}})
    note = "Measured on these packets, so a threshold picked here looks better than it will be."
    if cascade:
        note += f" No cost curve: {cascade['reason']}."
    series = [{"arm": to["arm"], "points": points, "line": True}]
    return _chart(stated.reader, note, "Answers kept", "Wrong among kept", series)


def _keeping(threshold: float | None) -> str:
    return "keep none" if threshold is None else f"keep from confidence {threshold:.3g}"


def _trend(results: list[Data], trends: Trends) -> dict[str, list[Data]]:
    arms = [(result, trends[result["suite"], result["arm"]]) for result in results]
    if all(len(points) < 2 for _, points in arms):
        return {}
    # The shown run is added last and the kept ones newest first, which settles ties in time.
    runs = [p for _, points in arms for p in [*points[-2::-1], points[-1]]]
    started = {run["id"]: run["started"] for run in sorted(runs, key=lambda run: run["started"])}
    place = {run: number / (len(started) - 1) for number, run in enumerate(started)}
    times = [time[:16].replace("T", " ") for time in started.values()]

    def line(result: Data, runs: list[Data], field: str) -> Data:
        cases = [result["guards"][key] for key in ("cases", "labels")]
        points = [
            {
                "x": place[run["id"]],
                "y": right / of,
                "hollow": run["cases"] != cases,
                "label": f"{result['arm']}, run {run['id']}: {right:,}/{of:,} right",
            }
            for run in runs
            if field in run["rates"]
            for right, of in [run["rates"][field]]
        ]
        return {"arm": result["arm"], "points": sorted(points, key=lambda p: p["x"]), "line": True}

    return {
        _view(field): [
            _chart(
                "",
                "",
                f"{len(started)} runs",
                "Right",
                [line(result, points, field) for result, points in arms],
                ends=[times[0], times[-1]],
            )
        ]
        for field in [WHOLE_PACKET, *{name: None for each in results for name in each["fields"]}]
    }
