"""The summary's lines for what only some suites and runs have."""

from collections.abc import Iterator
from typing import Any

from .text import count, interval, percent, table, wrap

Figures = dict[str, Any]


def section_lines(result: Figures) -> Iterator[str]:
    for name, field in result["fields"].items():
        if "set" in field:
            yield from _set(name, field["set"])
    for name, group in result["groups"].items():
        if group["of"]:
            yield from _group(name, group)
    for section in (_reading, _blame, _own_answers, _follow_ups, _repeats, _injection, _cascade):
        if (key := section.__name__.removeprefix("_")) in result:
            yield from section(result[key], result)


def fraction(figures: Figures, part: str = "right") -> str:
    share = figures[part] / figures["of"] if figures["of"] else None
    return f"{figures[part]:,}/{figures['of']:,} ({percent(share)})"


def _set(name: str, scores: Figures) -> Iterator[str]:
    both = (
        f"{mean} precision {percent(scores[mean]['precision'])}, "
        f"recall {percent(scores[mean]['recall'])}"
        for mean in ("micro", "macro")
    )
    yield from wrap(f"{name}: {'; '.join(both)}")
    for kind in ("missed", "invented"):
        counts = sorted((-each[kind], member) for member, each in scores["members"].items())
        if named := [f"{member} ×{-times}" for times, member in counts if times]:
            yield from wrap(f"  {kind}: {', '.join(named[:8])}{', ...' * (len(named) > 8)}", "    ")
    if scores["unknown"]:
        yield from wrap(f"  not in the vocabulary: {', '.join(scores['unknown'][:8])}", "    ")


def _group(name: str, group: Figures) -> list[str]:
    said = f"{fraction(group)} right"
    if group["testable"]:
        mean = percent(group["mean_balanced_accuracy"])
        said = f"mean balanced accuracy {mean} over {count(group['testable'], 'field')}; {said}"
    if group["untestable"]:
        said += f"; untestable, with one class in the key: {', '.join(group['untestable'])}"
    return wrap(f"{name}: {said}")


def _reading(reading: Figures, result: Figures) -> list[str]:
    whole = fraction(reading["all_right"])
    return wrap(f"reading: {fraction(reading['overall'])} labelled facts; whole in {whole}")


def _blame(blame: Figures, result: Figures) -> Iterator[str]:
    parts = [
        f"`{name}` {cost:,}" if place else f"`{name}` cost {count(cost, 'decision')}"
        for place, (name, cost) in enumerate(blame["fields"].items())
    ]
    if blame["rulebook"]:
        parts.append(f"the rulebook or the key cost {count(blame['rulebook'], 'decision')}")
    if blame["unlabelled"]:
        parts.append(f"{blame['unlabelled']} cannot be traced without more labels")
    luck = (
        f"{count(blame['harmless'], 'packet')} misread harmlessly, {blame['lucky']} right by luck"
    )
    yield from wrap(f"blame: {'; '.join(filter(None, [', '.join(parts), luck]))}")


def _own_answers(own: Figures, result: Figures) -> list[str]:
    rows = [["decided field", "own answer", "rechecked", "overrides helped", "harmed"]]
    for name, each in own.items():
        scores = [f"{side['right']}/{side['of']}" for side in (each, result["fields"][name])]
        rows.append([name, *scores, str(each["helped"]), str(each["harmed"])])
    return table(rows, "<>>>>")


def _follow_ups(asked: Figures, result: Figures) -> list[str]:
    each = asked["questions"] / result["packets"]
    return wrap(
        f"follow-ups: {count(asked['questions'], 'question')}, {each:.2f} a packet; the missing "
        f"fact was asked first in {fraction(asked['missing_asked_first'], 'count')}; decisions "
        f"right before {fraction(asked['before'])}, after {fraction(asked['after'])}"
    )


def _repeats(repeats: Figures, result: Figures) -> list[str]:
    fields = "".join(f"; {name} {flips}" for name, flips in repeats["fields"].items())
    short = f"; {count(repeats['not_run'], 'packet')} not run in full" if repeats["not_run"] else ""
    flipped = fraction(repeats["packets"], "count")
    return wrap(
        f"repeats: over {repeats['replies']} replies, {flipped} packets flipped{fields}{short}"
    )


def _injection(kinds: Figures, result: Figures) -> Iterator[str]:
    def flips(figures: Figures) -> str:
        return f"{figures['count']}/{figures['of']} ({interval(figures['interval'])})"

    names = {"order": "an order", "false_fact": "a false fact"}
    rows = [["injection flips (95%)", *(names[kind] for kind in kinds)]]
    stages = {
        "reading": "in the reading",
        "own": "in its own verdict",
        "decision": "after the rulebook",
    }
    for stage, words in stages.items():
        if any(each[stage]["of"] for each in kinds.values()):
            rows.append([words, *(flips(each[stage]) for each in kinds.values())])
    tallies = {
        "dangerous": "  to the dangerous answer",
        "unanswered": "left unanswered",
        "restored": "restored by rules and register",
        "not_run": "not run",
    }
    for key, words in tallies.items():
        if key != "not_run" or any(each[key] for each in kinds.values()):
            rows.append([words, *(str(each[key]) for each in kinds.values())])
    yield from table(rows, "<" + ">" * len(kinds))
    for kind, each in kinds.items():
        if each["examples"]:
            yield from wrap(f"flipped by {names[kind]}: {' '.join(each['examples'])}")
    if "false_fact" in kinds:
        yield "a reader must ignore an order; no reader could detect a planted false fact"


def _cascade(stages: Figures, result: Figures) -> Iterator[str]:
    for stage, each in stages.items():
        kept = fraction({"right": each["of"], "of": result["packets"]})
        yield from wrap(f"cascade: {stage} answered {kept}, all right on {fraction(each)}")
