"""Each packet as the page shows it. Only what is named here leaves the record: never a price."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from ...grading.row import Miss, Row
from ..failure import blame_sentence
from ..sharing import shareable_detail
from .cells import Data, words
from .charts import Stated
from .marks import PLANTED, marks, twin_effects

MOST_REPLY, MOST_REASONING = 20_000, 4_000  # characters
_AS_RECORDED = ("rule", "because", "fired", "findings", "checks_not_run", "asked", "answered_by")


class Quote(NamedTuple):
    arm: str | None
    """None for the key's own citation."""
    text: str
    place: tuple[int, int] | None


@dataclass
class Evidence:
    """What the project holds on one packet. `absent` says why its text cannot be shown."""

    replies: Mapping[str, Sequence[Data | None]]
    text: str = ""
    context: Data = field(default_factory=dict)
    quotes: Sequence[Quote] = ()
    absent: str = ""


FindEvidence = Callable[[str, dict[str, Row]], Evidence]
"""Given a suite's name and one packet's rows by arm."""


def packet_list(results: list[Data], stated: list[Stated], find: FindEvidence) -> Iterator[Data]:
    """One at a time, so that a large suite's are never all in memory."""
    by_id: dict[str, dict[str, Row]] = defaultdict(dict)
    sets: dict[str, list[str]] = {}
    for result in results:
        sets[result["arm"]] = [name for name, each in result["fields"].items() if "set" in each]
        for row in result["rows"]:
            by_id[row["id"]][result["arm"]] = row
    confidences: dict[tuple[str, str], Data] = defaultdict(dict)
    for each in stated:
        for row, prediction in zip(each.rows, each.predictions, strict=True):
            if prediction.confidence is not None:
                own = confidences[each.to["arm"], row["id"]]
                own[each.to.get("field", "")] = prediction.confidence
    for case, by_arm in sorted(by_id.items()):
        evidence, first = find(results[0]["suite"], by_arm), next(iter(by_arm.values()))
        shown = {arm: _row(row, sets[arm]) for arm, row in by_arm.items()}
        for arm, row in by_arm.items():
            if (arm, case) in confidences:
                shown[arm]["confidence"] = confidences[arm, case]
            if calls := row.get("calls"):
                shown[arm]["replies"] = list(map(_reply, calls, evidence.replies[arm]))
        packet = {"id": case, "file": first["file"], "tags": first["tags"]}
        yield packet | {"rows": list(map(shown.get, sets))} | _text(evidence, list(sets))


def _row(row: Row, sets: list[str]) -> Data:
    """`got` holds only the answers that are not the key's word for word."""
    recorded: Mapping[str, Any] = row
    key = {name: words(label) for name, label in row["expected"].items()}
    got = {name: words(row["got"][name]) for name in key if name in row["got"]}
    extras = {name: recorded.get(name) for name in _AS_RECORDED} | {
        "got": {name: text for name, text in got.items() if text != key[name]},
        "misses": {name: _miss(miss, name) for name, miss in row["misses"].items()},
        "fixed": row.get("fixed"),
        "marks": list(dict.fromkeys(marks(row, sets))),
        "reason": "reason" in row and words(row["reason"]),
        "workings": "workings" in row and _lines(row["workings"]),
        "own": {k: [words(own["got"]), own["right"]] for k, own in row.get("own", {}).items()},
        "misread": [
            [name, words(each["expected"]), words(each["got"]) if "got" in each else "(no answer)"]
            for name, each in row.get("misread", {}).items()
        ],
        "twins": [
            [PLANTED[twin["kind"]], twin["line"], ", ".join(twin_effects(twin)) or "had no effect"]
            for twin in row.get("twins", ())
        ],
    }
    return {"key": key} | {name: value for name, value in extras.items() if value}


def _lines(given: object) -> list[str]:
    """An arm's remarks are not validated, so they can be anything."""
    return [words(line) for line in (given if isinstance(given, list) else [given])]


def _miss(miss: Miss, name: str) -> Data:
    reason = miss.get("reason", "")
    why = filter(None, [reason.replace("_", " "), shareable_detail(reason, miss.get("detail", ""))])
    parts = {
        "parts": [
            f"{kind}: {', '.join(map(words, items))}"
            for kind, items in miss.get("parts", {}).items()
            if items
        ],
        "status": miss["status"],
        "directions": miss.get("directions"),
        "accepted": miss.get("baseline") == "same",
        "why": ": ".join(why),
        "blame": "blame" in miss and blame_sentence(miss["blame"], name).replace("`", ""),
    }
    return {key: value for key, value in parts.items() if value}


def _reply(call: Data, reply: Data | None) -> Data:
    def cut(text: str, most: int) -> str:
        rest = f"\n… {len(text) - most:,} more characters are in the reply's file"
        return text if len(text) <= most else text[:most] + rest

    about = [call["model"], call["finish"].replace("_", " "), f"{call['seconds']:.2f} s"]
    shown = {"about": " · ".join(filter(None, [*about, f"{call['reply']}.json"]))}
    if reply:
        shown["text"] = cut(reply["text"], MOST_REPLY)
        shown["reasoning"] = cut(reply["reasoning"], MOST_REASONING)
    return shown


def _text(evidence: Evidence, arms: list[str]) -> Data:
    """The text in pieces, each with who cited it: an arm's number, or -1 for the key."""
    if evidence.absent:
        return {"absent": evidence.absent}
    quotes = [(-1 if q.arm is None else arms.index(q.arm), q) for q in evidence.quotes]
    spans = [(who, *quote.place) for who, quote in quotes if quote.place]
    cuts = sorted({0, len(evidence.text), *(at for _, *ends in spans for at in ends)})
    pieces = [
        [evidence.text[start:end], *sorted({w for w, a, b in spans if a <= start and end <= b})]
        for start, end in pairwise(cuts)
    ]
    extras = {
        "context": [[name, words(value)] for name, value in evidence.context.items()],
        "unfound": [[who, quote.text] for who, quote in quotes if not quote.place],
    }
    return {"text": pieces} | {name: value for name, value in extras.items() if value}
