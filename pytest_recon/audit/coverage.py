"""Which rules the cases exercise, and which edits of the rulebook none of them would notice."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..cases.case import context_for
from ..reports.text import count
from ..rulebook.apply import apply_rules
from ..rulebook.decision import Rulebook
from ..suite.suite import Suite
from .findings import Findings
from .inputs import Input
from .rules import Explored
from .trials import Trial, notices


def check_coverage(
    suite: Suite, trials: Sequence[Trial], explored: Explored, *, strict: bool
) -> Findings:
    found = Findings("coverage")
    rulebook = suite.rulebook
    cases_of = Counter(dict.fromkeys(rulebook.rule_ids if rulebook else (), 0))
    for trial in trials:
        cases_of.update(dict.fromkeys(trial.rules, len(trial.cases)))
    if cases_of:
        counts = ", ".join(f"{rule}={cases:,}" for rule, cases in cases_of.items())
        found.notes.append(f"cases per rule: {counts}")
    if unused := [rule for rule, cases in cases_of.items() if not cases]:
        found.notes.append(f"no case meets {', '.join(unused)}")

    witnesses = _varied_first([trial for trial in trials if trial.right])
    # A table offers only mutants that it has proved to differ, which a search may fail to confirm.
    all_differ = hasattr(rulebook, "faults") and not explored.is_every
    noticed, idle, survivors = 0, 0, []
    for change, mutant in rulebook.mutations() if rulebook else ():
        if any(notices(suite, trial, mutant) for trial in witnesses):
            noticed += 1
        elif all_differ or not explored.inputs or _differs(suite, mutant, explored.inputs):
            survivors.append(f"no case would notice: {change}")
        else:
            idle += 1
    (found.faults if strict else found.notes).extend(survivors)

    found.summary = "the rulebook offers no mutations"
    if total := noticed + len(survivors):
        found.summary = f"cases notice {noticed:,} of {count(total, 'mutation')}"
    if idle:
        inputs = count(len(explored.inputs), "input")
        where = f"any of the {inputs}" if explored.is_every else f"a search of {inputs}"
        found.summary += f"; {idle:,} more changed no answer in {where}"
    return found


def _varied_first(trials: list[Trial]) -> list[Trial]:
    """One trial of each set of rules, then a second of each: most mutants meet a witness early."""
    seen: Counter[tuple[str, ...]] = Counter()

    def turn(trial: Trial) -> int:
        seen[trial.rules] += 1
        return seen[trial.rules]

    return sorted(trials, key=turn)


def _differs(suite: Suite, mutant: Rulebook, inputs: Sequence[Input]) -> bool:
    return any(_answer(suite, each, mutant) != _answer(suite, each, None) for each in inputs)


def _answer(suite: Suite, given: Input, rulebook: Rulebook | None) -> dict[str, Any] | None:
    try:
        return apply_rules(suite, given.facts, context_for(suite, given.context), rulebook).values
    except Exception:
        return None
