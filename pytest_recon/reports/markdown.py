"""The report for a pull request or a job summary, in GitHub's Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from ..record.fields import rate
from ..record.verdict import outcome
from .comparison import closing_sentence, regression_line
from .failure import headline
from .sections import section_lines
from .sharing import cost_figures, gate_words, listed_directions, shareable_detail, verdict
from .text import clip, count, interval, percent, safe

Data = dict[str, Any]
FAILURES_SHOWN = 15
MOST_CHARACTERS = 60_000
"""GitHub refuses a comment of more than 65,536."""

_BREAKS_OUT = re.compile(r"[`|]|<(?=[A-Za-z/!?])")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$@]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")


def markdown_report(record: Data) -> str:
    word, sentence = verdict(record)
    run = record["run"]
    shard = f", shard {run['shard']}" if run["shard"] else ""
    blocks = [
        f"## Recon: {word}",
        _prose(f"{sentence} Run {run['id']}{shard}."),
        "\n".join(f"- **{_prose(problem)}**" for problem in record["problems"]),
    ]
    for result in record["results"]:
        blocks.append(f"### {_code(result['suite'])}, arm {_code(result['arm'])}")
        blocks += _estimate(result) if run["estimate"] else _result(result, run)
    for each in record.get("comparisons", ()):
        names = f"{_code(each['suite'])}, {_code(each['after'])} against {_code(each['before'])}"
        blocks += [f"### {names}", _prose(closing_sentence(each)) + "."]
    for each in () if run["estimate"] else record["conformance"]:
        blocks.append(f"### {_code(each['suite'])}, conformance")
        blocks.append(f"{each['right']:,}/{each['of']:,} cases agree with their source.")
        blocks += _failures(each["rows"], run)
    return _within_limit(filter(None, blocks))


def _code(text: str) -> str:
    """Users' text goes in code spans, where GitHub makes no link, mention or markup."""
    return f"`{_inert(clip(safe(text), 300)).strip() or ' '}`"


def _inert(text: str) -> str:
    return _BREAKS_OUT.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def _prose(text: str) -> str:
    """Our own sentences, which can hold the name of a field or a direction."""
    return _MARKUP.sub(r"\\\g<0>", safe(text))


def _table(head: Sequence[str], align: str, rows: Iterable[Sequence[str]]) -> str:
    rule = ["--:" if side == ">" else ":--" for side in align]
    lines = [f"| {' | '.join(row)} |" for row in (head, rule, *rows)]
    return "\n".join(lines) if len(lines) > 2 else ""


def _estimate(result: Data) -> list[str]:
    calls = result["spend"].get("wanted", {}).get("calls", 0)
    return [f"{count(result['packets'], 'packet')}, {count(calls, 'call')} needed."]


def _result(result: Data, run: Data) -> Iterator[str]:
    if result["packets"]:
        yield _fields(result)
        yield _directions(result)
    yield "\n".join(
        f"- Gate on {_code(gate['measure'])}, {gate_words(gate, result)}: **{gate['status']}**"
        for gate in result["gates"]
    )
    yield "\n".join(
        f"- {kind}, {count(each['packets'], 'packet')}: {_code(reason)}, such as "
        + _code(shareable_detail(reason, each["detail"]).partition("\n")[0])
        for kind, key in (("Unanswered", "unanswered"), ("Not run", "not_run"))
        for reason, each in result[key].items()
    )
    if regression := result.get("regression"):
        yield _prose(regression_line(regression))
    yield " · ".join(f"{name}: {_prose(text)}" for name, text in cost_figures(result).items())
    yield from _failures(result["rows"], run)
    if result["packets"] and (lines := list(section_lines(result))):
        text = _inert("\n".join(lines).replace("`", ""))
        yield _folded("More figures", f"```text\n{text}\n```")


def _fields(result: Data) -> str:
    def cells(name: str, each: Data) -> list[str]:
        right, of = each["right"], each["of"]
        return [name, f"{right:,}/{of:,}", percent(right / of), interval(each["interval"])]

    def change(held: Data) -> str:
        new = held["new"] + held["changed"]
        parts = {f"**{new:,} new**": new} | {
            f"{held[kind]:,} {kind}": held[kind] for kind in ("fixed", "accepted")
        }
        return ", ".join(text for text, number in parts.items() if number)

    rows = [
        [*cells(_code(name), field), change(field["baseline"])]
        for name, field in result["fields"].items()
    ]
    rows.append([*cells("Whole packet", rate(result["all_right"], result["packets"])), ""])
    return _table(["Field", "Right", "Rate", "95% interval", "Against baseline"], "<>>><", rows)


def _directions(result: Data) -> str:
    rows = [
        [
            _code(name),
            f"{each['count']:,}/{each['of']:,}",
            percent(each["at_most"]),
            " ".join(map(_code, each["examples"][:5])),
        ]
        for name, each in listed_directions(result).items()
    ]
    return _table(["Error direction", "Count", "At most (95%)", "Examples"], "<>><", rows)


def _failures(rows: list[Any], run: Data) -> Iterator[str]:
    failing = [
        (row, field)
        for row in rows
        if row["misses"] or "fixed" in row
        for field in row["expected"]
        if outcome(row, field, run) == "failed"
    ]
    if failing:
        shown = [
            [_code(row["id"]), _code(field), _code(headline(row, field))]
            for row, field in islice(failing, FAILURES_SHOWN)
        ]
        first = f", the first {FAILURES_SHOWN}" if len(failing) > FAILURES_SHOWN else ""
        title = count(len(failing), "failing answer") + first
        yield _folded(title, _table(["Packet", "Field", "What happened"], "<<<", shown))


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _within_limit(blocks: Iterable[str]) -> str:
    """Whole blocks are left off the end, so that no table or fence is cut open."""
    text = ""
    for block in blocks:
        if len(text) + len(block) > MOST_CHARACTERS:
            return text + "The rest is too long for a comment. The board has it all.\n"
        text += block + "\n\n"
    return text[:-1]
