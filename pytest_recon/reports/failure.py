"""What one field's failure says."""

import re
from collections.abc import Iterator

from ..grading.row import Blame, Row
from ..suite.citation import Citation
from ..suite.suite import Suite
from .text import clip, safe, shown

IN_HEADLINE = 120
"""Characters of a value. A longer one is shown again below."""
LINES_SHOWN = 12

Facts = Iterator[tuple[str, str]]


def headline(row: Row, field: str) -> str:
    miss = row["misses"].get(field)
    if miss is None:
        return "right now, but the baseline lists it as a miss; run with --snapshot-update"
    expected = shown(row["expected"][field], IN_HEADLINE)
    if miss["status"] == "wrong":
        return f"expected {expected}, got {shown(row['got'][field], IN_HEADLINE)}"
    reason, detail = miss["reason"].replace("_", " "), safe(miss["detail"].partition("\n")[0])
    if miss["status"] == "not_run":
        return f"not run ({reason}): {detail}"
    return (
        f"expected {expected}, got no answer ({reason}){': ' if detail else ''}{clip(detail, 300)}"
    )


def failure_message(suite: Suite, row: Row, field: str) -> str:
    miss = row["misses"].get(field)
    lines = [headline(row, field)]
    if miss is None or miss["status"] == "not_run":
        frames = miss["detail"].split("\n")[1:] if miss else []
        return "\n".join([*lines, *map(safe, frames)])
    facts = [*_difference(row, field), ("direction", ", ".join(miss.get("directions", [])))]
    if miss["status"] == "wrong" and (field in suite.decided or "source" in row):
        facts += _ruling(row, field)
    if "blame" in miss:
        facts += _blame(row, field)
    for name, grader in suite.answer.graders.items():
        if isinstance(grader, Citation) and name != field and row["got"].get(name):
            facts.append(("quoted", shown(row["got"][name])))
    if type(row["expected"][field]) in (int, float) or "source" in row:
        facts += [("working", clip(line, 400)) for line in _first(row.get("workings", []), field)]
    facts.append(("reason", clip(row.get("reason", ""), 400)))
    facts.append(("baseline", clip(miss.get("accepted", ""), 400)))
    facts += [("source", row.get("source", "")), ("case", f"{row['id']} in {row['file']}")]
    return "\n".join([*lines, *(f"  {name:<10} {safe(text)}" for name, text in facts if text)])


def blame_sentence(blame: Blame, field: str, fault: str = "misread") -> str:
    names = blame["fields"]
    if blame["kind"] == "rulebook":
        return "wrong on the true reading too, so the rulebook or the key is at fault"
    quoted = " and ".join(f"`{name}`" for name in names)
    if blame["kind"] == "unlabelled":
        return f"cannot tell: the case does not label {quoted}"
    true = (" or " if blame.get("either") else " and ").join(names)
    verb = "was" if len(names) == 1 else "were"
    return f"{quoted} {verb} {fault}; with the true {true} the {field} is right"


def _difference(row: Row, field: str) -> Facts:
    miss = row["misses"][field]
    if miss["status"] == "wrong":
        pair = {"expected": row["expected"][field], "got": row["got"][field]}
        if any(len(shown(value)) > IN_HEADLINE for value in pair.values()):
            yield from ((side, shown(value, 2000)) for side, value in pair.items())
    for kind, found in miss.get("parts", {}).items():
        yield "differs in" if kind == "differs" else kind, shown(found, 2000)[1:-1]


def _ruling(row: Row, field: str) -> Facts:
    yield "rule", ": ".join(filter(None, [row.get("rule"), row.get("because")]))
    yield from (("finding", line) for line in _first(row.get("findings", []), field))


def _first(lines: list[str], field: str) -> list[str]:
    """The lines that open with the field's name, or else the first few."""
    own = [line for line in lines if re.split("[:=]", line)[0].strip().lower() in _spellings(field)]
    rest = len(lines) - LINES_SHOWN
    return own or lines[:LINES_SHOWN] + [f"... and {rest} more in the run record"] * (rest > 0)


def _spellings(field: str) -> tuple[str, str]:
    return field.lower(), field.lower().replace("_", " ")


def _blame(row: Row, field: str) -> Facts:
    miss = row["misses"][field]
    blame, misread = miss["blame"], row.get("misread", {})
    names, fault = blame["fields"], "misread"
    if set(names) <= set(row.get("withheld", ())) - set(row.get("asked", ())):
        fault = "not asked for"
    elif all(name in misread and "got" not in misread[name] for name in names):
        fault = "not read"
    lead = "".join(f"{direction}: " for direction in miss.get("directions", [])[:1])
    yield "blame", lead + blame_sentence(blame, field, fault)
    for name in names:
        if name in misread:
            was = f"read as {shown(misread[name]['got'])}" if "got" in misread[name] else "not read"
            yield "misread", f"{name} is {shown(misread[name]['expected'])}, {was}"
