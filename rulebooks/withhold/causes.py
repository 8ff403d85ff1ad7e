"""Weigh what each line shows against the register and the ledger, and name the cause or decline."""

import re
from dataclasses import dataclass

from .clauses import Line, read_line
from .lexicon import Cause, lexicon
from .money import moves_money
from .panels import Facts
from .rules import RULES, sign_of

HINT, LIKELY, CLEAR = 1, 2, 3
_ON_TOPIC = {"agency", "other_agency", "withhold", "filing", "income", "refusal", "send"}
_EXPLAINED_AWAY = {
    "bulletin",
    "question",
    "timely",
    "ample",
    "verified",
    "other_case",
    "past",
    "unexplained",
    "demand",
    "cleared",
    "denial",
}


class Doubt(Exception):
    """The floor cannot tell the cause. The message says why."""


@dataclass(frozen=True)
class Finding:
    cause: str
    citation: str | None
    confidence: float


@dataclass(frozen=True)
class Evidence:
    cause: str
    line: Line
    weight: int
    usual: bool
    possible: bool

    @property
    def shown(self) -> bool:
        return self.weight >= LIKELY if self.usual else self.possible and self.weight == CLEAR


def find_cause(
    file: list[str], notes: list[str], facts: Facts, ack: str, variance: int | None
) -> Finding:
    """Raises Doubt rather than guess. `variance` is None when the money could not be read."""
    # Sorted, so that the order of the notes cannot matter.
    file_lines = [read_line(text, facts) for text in sorted(set(file), key=str.lower)]
    note_lines = [read_line(text, facts) for text in sorted(set(notes), key=str.lower)]
    messages = [
        line for line in file_lines if not (moves_money(line.text) or "empty" in line.mentions)
    ]
    owed = variance is None or variance > 0
    evidence = [
        _evidence(name, cause, line, ack, owed)
        for line in (*file_lines, *note_lines)
        for name, cause in lexicon().causes.items()
    ]
    evidence = _not_retracted([each for each in evidence if each.weight], note_lines)

    def drafts(cause: str) -> bool:
        sign = "positive" if variance is None else sign_of(variance)
        return bool(RULES.decide(cause=cause, ack=ack, variance=sign).values["letter"] == "DRAFT")

    if shown := [each for each in evidence if each.shown]:
        best = max(shown, key=lambda each: (each.usual, each.weight))
        for other in evidence:
            if other.cause == best.cause:
                continue
            ties = other.shown and (other.usual, other.weight) == (best.usual, best.weight)
            would_hold = drafts(best.cause) and not drafts(other.cause) and other.possible
            if ties or (would_hold and (other.shown or other.cause == "dual_agency")):
                raise Doubt(f"both {best.cause} and {other.cause} are suggested")
        if drafts(best.cause):
            _check_fit_for_a_letter(best, note_lines)
        sure = best.usual + (best.weight == CLEAR)
        return Finding(best.cause, best.line.text, (0.7, 0.85, 0.95)[sure])

    for each in evidence:
        at_risk = drafts("none") and not drafts(each.cause)
        if each.usual or (each.weight >= LIKELY and (each.possible or at_risk)):
            raise _doubt(f"a line may show {each.cause}", each.line)
        if at_risk and each.possible:
            raise _doubt(f"a letter would be drafted, and a line hints at {each.cause}", each.line)
    for lines, in_file in ((messages, True), (note_lines, False)):
        for line in lines:
            if _is_unexplained(line, in_file, ack, drafts("none")):
                raise _doubt("a line may give a cause in unknown words", line)
    return Finding("none", None, 0.95 if ack == "active" else 0.85)


def _check_fit_for_a_letter(best: Evidence, notes: list[Line]) -> None:
    mentions = best.line.mentions
    if (
        mentions & {"demand", "unexplained"}
        or ("relative" in mentions and not mentions & {"proxy", "life_event"})
        or ("question" in mentions and best.weight < CLEAR)
    ):
        raise _doubt(f"the line showing {best.cause} is too mixed to draft a letter on", best.line)
    against = lexicon().causes[best.cause].contradicted_by.split("|")
    for note in notes:
        if note is not best.line and note.asserts.intersection(against):
            raise _doubt(f"a note may contradict {best.cause}", note)


def _doubt(why: str, line: Line) -> Doubt:
    return Doubt(f"{why}: {' '.join(line.text.split())[:120]}")


def _evidence(name: str, cause: Cause, line: Line, ack: str, owed: bool) -> Evidence:
    asserts = line.asserts

    def has(terms: list[str], concepts: set[str]) -> bool:
        return all(not concepts.isdisjoint(term.split("|")) for term in terms)

    weights = [
        sign.weight
        for sign in cause.signs
        if has(sign.line, asserts)
        and any(has(sign.clause, clause) for clause in line.clauses)
        and not has([f"{sign.unless}|{cause.unless}"], asserts)
    ]
    # A running withhold that leaves nothing owing has nothing to explain.
    quiet = ack == "active" and not owed
    usual = ack in cause.usual and not quiet
    possible = usual or (ack in cause.possible and (not quiet or name == "member_stop"))
    return Evidence(name, line, max(weights, default=0), usual, possible)


def _not_retracted(evidence: list[Evidence], notes: list[Line]) -> list[Evidence]:
    """A retraction undoes its own note, and a request to stop wherever that was noted."""
    withdrawn = any(
        "retraction" in note.mentions or {"unchanged", "second_contact"} <= note.mentions
        for note in notes
    )
    return [
        each
        for each in evidence
        if "retraction" not in each.line.mentions
        and not (withdrawn and each.cause == "member_stop")
    ]


def _is_unexplained(line: Line, in_file: bool, ack: str, drafts: bool) -> bool:
    """Whether a line that shows no known cause could still be showing one."""
    if drafts and ack == "none":
        # No answer from the agency and money owing: only silence on the subject is safe.
        topics = {concept.removeprefix("not ") for concept in line.mentions} & _ON_TOPIC
        return bool(topics or in_file) and "bulletin" not in line.mentions
    if ack == "stopped" and line.asserts & {"carried_out", "switch"}:
        # A request may be put as a question, and granted.
        return {"own_means", "question"} <= line.mentions and "unchanged" not in line.mentions
    if line.mentions & _EXPLAINED_AWAY:
        return False
    if in_file:
        gives_words = len(re.findall(r"[A-Za-z]{3,}", line.text)) > 3
        return gives_words and (ack == "rejected" or (drafts and "refusal" in line.mentions))
    return ack == "rejected" and len(line.asserts & {"agency", "refusal", "income", "plan"}) > 1
