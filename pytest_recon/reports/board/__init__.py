"""The board: one self-contained page, drawn from a run record.

Python prepares every figure as data. The page's scripts only lay it out and filter the packets.
"""

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files
from string import Template
from typing import Any

from ...record.verdict import problems
from ...stats.settings import Costs
from ..sharing import verdict
from .charts import chart_panels, confidences, trend_points
from .overview import arm_card, main_panels
from .packets import FindEvidence, packet_list
from .sections import conformance_panel, section_panels

SCRIPTS = ("dom.js", "charts.js", "overview.js", "list.js", "packet.js", "app.js")
_DATA = '<script type="application/json">'
_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False)


def render(
    record: dict[str, Any],
    earlier: Iterable[dict[str, Any]],
    evidence: FindEvidence,
    costs: Costs | None,
) -> str:
    by_suite: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for result in record["results"]:
        if result["packets"]:
            by_suite[result["suite"]].append(result)
    conformance = {each["suite"]: each for each in record["conformance"]}
    trends = trend_points(earlier, record)
    suites, blocks = [], []
    for name in by_suite | conformance:
        results = by_suite.get(name, [])
        stated = [each for result in results for each in confidences(result)]
        panels = [
            *main_panels(results, record),
            *chart_panels(results, stated, trends, costs),
            *section_panels(results),
            conformance_panel(conformance.get(name)),
        ]
        suites.append(
            {
                "name": name,
                **_verdict(record, name),
                "arms": [arm_card(result) for result in results],
                "fields": list({field: None for each in results for field in each["fields"]}),
                "panels": [panel for panel in panels if panel["views"]],
            }
        )
        blocks.append(packet_list(results, stated, evidence))
    about = {key: record["run"][key] for key in ("id", "started", "shard")}
    board = {"run": about, "suites": suites}
    return "".join(_page(board, blocks))


def _verdict(record: dict[str, Any], suite: str) -> dict[str, Any]:
    own = record | {
        part: [each for each in record[part] if each["suite"] == suite]
        for part in ("results", "conformance")
    }
    own["problems"] = problems(own)
    word, sentence = verdict(own)
    return {"verdict": word, "sentence": sentence, "problems": own["problems"]}


def _page(board: dict[str, Any], packet_lists: list[Iterator[dict[str, Any]]]) -> Iterator[str]:
    """Each suite's packets are a block of their own, parsed only when they are looked at."""

    def source(name: str) -> str:
        return files(__name__).joinpath(name).read_text(encoding="utf-8")

    style, script = source("board.css"), "\n".join(map(source, SCRIPTS))
    head, tail = (
        Template(half).substitute(
            style=style, style_hash=_hash(style), script=script, script_hash=_hash(script)
        )
        for half in source("board.html").split("$data")
    )
    yield f"{head}{_DATA}{_json(board)}</script>"
    for packets in packet_lists:
        yield f"\n{_DATA}["
        yield from ("," * bool(number) + _json(each) for number, each in enumerate(packets))
        yield "]</script>"
    yield tail


def _json(data: Any) -> str:
    # With no "<" left, nothing in the data can end the element or open a comment.
    return _ENCODER.encode(data).replace("<", "\\u003c")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
