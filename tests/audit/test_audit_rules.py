from dataclasses import dataclass
from typing import Literal

import audit_suites
import pytest
from audit_suites import decide, faults, visit
from pydantic import BaseModel

from pytest_recon import Decision, Figures, Suite

bench = audit_suites.bench


class Claim(BaseModel):
    cents: int
    people: int


class Ruling(BaseModel):
    pay: bool


@dataclass
class Limit:
    cents: int = 100
    rule: str = "over"
    rule_ids = ("within", "over", "never")
    fingerprint = ""

    def mutations(self):
        yield "raise the limit", Limit(5000)
        yield "lower the limit", Limit(10)
        yield "rename a rule", Limit(rule="above")
        yield "nudge the limit", Limit(100.5)
        yield "lose the limit", Limit(None)


def within_limit(reading, context, rulebook):
    pay = reading.cents <= rulebook.cents
    return Decision({"pay": pay}, "within" if pay else rulebook.rule)


def claims(bench, decide=within_limit, reading=Claim, **options):
    facts = {"cents": 50, "people": 1}
    bench.cases = [{"id": "C", "text": "50", "reading": facts, "expected": {"pay": True}}]
    options = {"rulebook": Limit()} | options
    return Suite("claims", answer=Ruling, reading=reading, decide=decide, **options)


def probes(**invariants):
    return audit_suites.Probes(invariants={k.replace("_", " "): v for k, v in invariants.items()})


def test_a_tables_dead_rule_and_gap_are_faults(bench):
    bench.table = bench.table.replace('when = { badge = "staff" }', 'when = { badge = "guest" }')
    found = "\n".join(bench.check()["rulebook"].faults)
    assert "no rule decides some inputs: for example badge = staff" in found
    assert "D-3 is dead" in found


def test_a_crash_is_searched_for_and_shrunk(bench):
    def per_head(reading, context):
        return {"pay": reading.cents / reading.people < 100}

    rules = bench.check(claims(bench, per_head, rulebook=None), examples=200)["rulebook"]
    [fault] = rules.faults
    assert fault.startswith("decide raised ZeroDivisionError") and '"people": 0' in fault
    assert "a search of" in rules.summary and "no proof" in rules.summary


def test_each_broken_invariant_gets_a_counter_example_and_the_same_one_each_time(bench):
    declared = probes(
        pays_a_negative_claim=lambda reading, _, got: not got["pay"] or reading.cents >= 0,
        pays_a_crowd=lambda reading, _, got: not got["pay"] or reading.people < 9,
        pays_a_fortune=lambda reading, _, got: not got["pay"] or reading.cents < 1000,
    )
    suite = claims(bench, probes=declared)
    found = bench.check(suite, examples=200)["rulebook"].faults
    crowd, negative = sorted(found)
    assert crowd.startswith("within pays a crowd: for example") and '"people": 9' in crowd
    assert negative.startswith("within pays a negative claim") and '"cents": -1,' in negative
    assert bench.check(suite, examples=200)["rulebook"].faults == found


def test_an_invariant_that_raises_is_a_fault(bench):
    suite = claims(bench, probes=probes(misspelt=lambda reading, _, got: reading.cnts > 0))
    [fault] = faults(bench.check(suite))
    assert "the invariant 'misspelt' raised AttributeError" in fault


def test_finite_inputs_are_all_tried(bench):
    class Few(BaseModel):
        cents: Literal[50, 500]
        people: Literal[1, 2, 3]

    rare = probes(pays_three=lambda reading, _, got: not got["pay"] or reading.people < 3)
    report = bench.check(claims(bench, reading=Few, probes=rare), examples=1)
    assert "on all 6 inputs" in report["rulebook"].summary
    dead, breach = report["rulebook"].faults
    assert dead == "never is dead, it applies to no input"
    assert breach.startswith("within pays three")
    assert "2 more changed no answer in any of the 6 inputs" in report["coverage"].summary


def test_a_mutation_is_noticed_or_survives_or_changes_nothing(bench):
    coverage = bench.check(claims(bench), examples=200)["coverage"]
    assert coverage.summary.startswith("cases notice 2 of 4 mutations; 1 more changed no answer")
    assert coverage.notes == [
        "cases per rule: within=1, over=0, never=0",
        "no case meets over, never",
        "no case would notice: raise the limit",
        "no case would notice: nudge the limit",  # the search never reached it, so cannot clear it
    ]
    assert coverage.faults == []


def test_strict_makes_a_survivor_a_fault(bench):
    del bench.cases[0]
    assert faults(bench.check(strict=True)) == [
        "no case would notice: drop D-1",
        "no case would notice: swap D-1 and D-2",
        "no case would notice: change D-1's door from SHUT to OPEN",
    ]


def test_a_label_that_the_rules_already_miss_notices_nothing(bench):
    bench.cases[0]["expected"]["door"] = "OPEN"
    assert "no case would notice: drop D-1" in bench.check()["coverage"].notes


@pytest.mark.parametrize("distinct", [True, False])
def test_a_noticed_mutant_costs_no_more_among_many_cases(bench, distinct):
    calls = []

    def counted(reading, context, rulebook):
        calls.append(1)
        return decide(reading, context, rulebook)

    many = [visit(number, "staff", "day", "OPEN") for number in range(10, 510)]
    if not distinct:
        many = [many[0] | {"id": case["id"], "text": case["text"]} for case in many]
    bench.cases[:0] = many
    assert faults(bench.check(bench.suite(decide=counted), strict=True)) == []
    assert len(calls) < 500 * distinct + 100


def test_lapsed_figures_are_listed_and_are_no_fault(bench):
    edition = 'source = "a page"\nread_on = 2020-01-01\nsecond_hand = false\ncents = 100\n'
    bench.write("figures.toml", f"[[limit]]\n{edition}period = {{ to = 2020-12-31 }}\n")
    figures = Figures.load(bench.root / "figures.toml")
    report = bench.check(claims(bench, lambda *_: {"pay": True}, rulebook=figures))
    assert faults(report) == []
    assert report["rulebook"].notes == ["lapsed: limit ended on 2020-12-31; update from a page"]
