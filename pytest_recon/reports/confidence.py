"""The summary's lines about confidence. `recon calibrate` has the rest."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import ReconError
from ..record.confidence import by_stage
from ..suite.packet import NO_PROBABILITIES, OUTSIDE_TOP
from .text import count, wrap

FIELDS_SHOWN = 2


def confidence_lines(result: Mapping[str, Any], verbose: bool) -> Iterator[str]:
    for part in by_stage(result):
        stage = "" if part is result else f" of {part['arm']}"
        if part["confidence_kind"] == "softmax":
            yield from _gaps(part, stage)
        if verbose and any("confidence" in row or "probabilities" in row for row in part["rows"]):
            yield from _figures(part, stage)


def _gaps(result: Mapping[str, Any], stage: str) -> Iterator[str]:
    """Where the choice arm did not see a whole distribution; each row's workings say why."""
    notes = [note for row in result["rows"] for note in row.get("workings", ())]
    if cut := sum(f": {OUTSIDE_TOP}:" in note for note in notes):
        answers = count(cut, "answer")
        yield from wrap(f"choices{stage}: {answers} had options outside the top list, taken as 0")
    if bare := sum(f": {NO_PROBABILITIES}:" in note for note in notes):
        yield from wrap(
            f"choices{stage}: {count(bare, 'answer')} came with no usable probabilities"
        )


def _figures(result: Mapping[str, Any], stage: str) -> Iterator[str]:
    from ..stats.calibration import calibrate_result

    try:
        found = [each for each in calibrate_result(result) if "ece" in each]
    except ReconError as error:  # the scores stand, whatever an arm gave as probabilities
        yield from wrap(f"confidence{stage}: {error}")
        return
    found.sort(key=lambda each: each["ece"]["null"]["p95"] - each["ece"]["value"])
    for each in found[:FIELDS_SHOWN]:
        ece, auroc = each["ece"], each["auroc"]
        ranking = f"AUROC undefined, {auroc.get('reason')}"
        if auroc["value"] is not None:
            ranking = f"AUROC {auroc['value']:.2f} (chance 0.50), {auroc['verdict']}"
        yield from wrap(
            f"confidence{stage}, {result['confidence_kind']}, on {each['field']}, "
            f"{count(ece['rows'], 'answer')}: ECE {ece['value']:.3f} (if calibrated, up to "
            f"{ece['null']['p95']:.3f}), {ece['verdict']}; {ranking}"
        )
    if len(found) > FIELDS_SHOWN:
        yield f"  those are the worst of {len(found)} fields; `recon calibrate latest` has them all"
