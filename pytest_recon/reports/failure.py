"""What one field's failure says."""

from ..grading.row import Blame, Row
from ..suite.citation import Citation
from ..suite.suite import Suite
from .text import clip, safe, shown


def headline(row: Row, field: str) -> str:
    miss = row["misses"].get(field)
    if miss is None:
        return "right now, but the baseline lists it as a miss; run with --snapshot-update"
    expected = shown(row["expected"][field], 120)
    if miss["status"] == "wrong":
        return f"expected {expected}, got {shown(row['got'][field], 120)}"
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
    facts: list[tuple[str, str]] = []
    expected, got = row["expected"][field], row["got"].get(field)
    if "…" in lines[0] and miss["status"] == "wrong":
        facts += [("expected", shown(expected, 2000)), ("got", shown(got, 2000))]
    if isinstance(expected, list) and isinstance(got, list):
        facts += [("missed", shown(item)) for item in expected[:50] if item not in got]
        facts += [("invented", shown(item)) for item in got[:50] if item not in expected]
    elif isinstance(expected, dict) and isinstance(got, dict):
        facts.append(("differs in", ", ".join(k for k in expected if expected[k] != got.get(k))))
    directions = miss.get("directions", [])
    facts.append(("direction", ", ".join(directions)))
    if field in suite.decided or "source" in row:
        facts.append(("rule", ": ".join(filter(None, [row.get("rule"), row.get("because")]))))
        about = [line for line in row.get("findings", ()) if line.startswith(field)]
        facts += [("finding", line) for line in about or row.get("findings", [])[:5]]
    if "blame" in miss:
        lead = f"{directions[0]}: " if directions else ""
        facts.append(("blame", lead + blame_sentence(miss["blame"], field)))
        for name in miss["blame"]["fields"]:
            if read := row.get("misread", {}).get(name):
                was = shown(read["got"]) if "got" in read else "nothing"
                facts.append(("misread", f"{name} is {shown(read['expected'])}, read as {was}"))
    for name, grader in suite.answer.graders.items():
        if isinstance(grader, Citation) and name != field and row["got"].get(name):
            facts.append(("quoted", shown(row["got"][name])))
    facts.append(("reason", clip(str(row.get("reason", "")), 400)))
    facts.append(("baseline", clip(miss.get("accepted", ""), 400)))
    facts += [("source", row.get("source", "")), ("case", f"{row['id']} in {row['file']}")]
    return "\n".join([*lines, *(f"  {name:<10} {safe(text)}" for name, text in facts if text)])


def blame_sentence(blame: Blame, field: str) -> str:
    names = blame["fields"]
    if blame["kind"] == "rulebook":
        return "wrong on the true reading too, so the rulebook or the key is at fault"
    quoted = " and ".join(f"`{name}`" for name in names)
    if blame["kind"] == "unlabelled":
        return f"cannot tell: the case does not label {quoted}"
    true = (" or " if blame.get("either") else " and ").join(names)
    verb = "was" if len(names) == 1 else "were"
    return f"{quoted} {verb} misread; with the true {true} the {field} is right"
