"""The withhold corpus, checked by a reader and a rule table that share no code with the suite."""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import combinations, product
from pathlib import Path

import pytest
import tomli_w

from rulebooks.withhold.generate import Facts, Key, Posting, Request, generate, render

ROOT = Path(__file__).parents[2]
COMMITTED = list(generate(None, 0))
CORE, VARIED = COMMITTED[:60], COMMITTED[60:]

# Rule, cause, register state, sign of the variance, outcome, letter. None matches anything.
TABLE = [
    ("WR-1", "agency_lag", None, None, "IN-FLIGHT", "HOLD"),
    ("WR-2", None, "accepted_pending", None, "IN-FLIGHT", "HOLD"),
    ("WR-3", "member_stop", None, 1, "STOPPED", "DRAFT"),
    ("WR-4", "agency_reject_not_entitled", None, 1, "NOT-STARTED", "DRAFT"),
    ("WR-5", "agency_reject_insufficient", None, 1, "SHORT-WITHHELD", "DRAFT"),
    ("WR-6", "agency_reject_identity", None, None, "NOT-STARTED", "HOLD"),
    ("WR-7", "plan_late_file", None, None, "NOT-STARTED", "HOLD"),
    ("WR-8", "dual_agency", None, None, "NOT-STARTED", "HOLD"),
    ("WR-9", None, "rejected", None, "NOT-STARTED", "HOLD"),
    ("WR-10", None, "stopped", None, "STOPPED", "HOLD"),
    ("WR-11", None, None, -1, "OVER-WITHHELD", "NO-LETTER"),
    ("WR-12", None, None, 1, "SHORT-WITHHELD", "DRAFT"),
    ("WR-13", None, None, 0, "MATCHED", "NO-LETTER"),
]
CAUSES = [row[1] for row in TABLE if row[1]]
STATES = ["accepted_pending", "active", "rejected", "stopped", "none"]
EVERY_INPUT = list(product([*CAUSES, "none"], STATES, [-1, 0, 1]))
MONEY_SIGNS = {"carried in": 1, "premium billed": 1, "Direct payment": -1, "withhold applied": -1}


@pytest.fixture(scope="module")
def cases():
    """The committed cases, and five more rounds of the same stories with other figures."""
    return COMMITTED + list(generate(600, 7))


def variance_in(text):
    dollars = Decimal(0)
    for line in text.partition("CASE NOTES")[0].splitlines():
        label, _, amount = line.partition("$")
        if amount:
            [sign] = [sign for words, sign in MONEY_SIGNS.items() if words in label]
            dollars += sign * Decimal(amount.strip(" )").replace("(", "-").replace(",", ""))
    return dollars * 100


def inputs_of(case):
    variance = variance_in(case["text"])
    return case["expected"]["cause"], case["context"]["ack"], (variance > 0) - (variance < 0)


def first_match(table, inputs):
    for rule, *conditions, outcome, letter in table:
        if all(wanted in (None, got) for wanted, got in zip(conditions, inputs, strict=True)):
            return rule, outcome, letter
    return None, None, None


def changes_an_answer(table, all_inputs):
    return any(first_match(table, one)[1:] != first_match(TABLE, one)[1:] for one in all_inputs)


def altered_tables():
    for i, row in enumerate(TABLE):
        yield f"drop {row[0]}", TABLE[:i] + TABLE[i + 1 :]
        if row[1] and row[3]:
            yield (
                f"{row[0]} at any variance",
                [*TABLE[:i], (*row[:3], None, *row[4:]), *TABLE[i + 1 :]],
            )
    for i, j in combinations(range(len(TABLE)), 2):
        table = list(TABLE)
        table[i], table[j] = table[j], table[i]
        yield f"swap {TABLE[i][0]} and {TABLE[j][0]}", table


def digest(cases):
    return hashlib.sha256(json.dumps(cases).encode()).hexdigest()[:16]


def test_committed_files_are_what_the_generator_writes():
    for case in COMMITTED:
        expected = {
            name: "" if value is None else value for name, value in case["expected"].items()
        }
        written = tomli_w.dumps(case | {"expected": expected}, multiline_strings=True)
        path = ROOT / "cases" / "withhold" / f"{case['id']}.toml"
        assert path.read_text(encoding="utf-8") == written, "run `recon generate withhold`"


def test_sixty_core_cases_then_sixty_varied():
    assert [case["id"] for case in COMMITTED] == [f"WP-{n:04}" for n in range(1, 121)]
    assert [case["tags"][0] for case in COMMITTED] == ["core"] * 60 + ["varied"] * 60


def test_core_composition():
    kinds = Counter(case["tags"][1] for case in CORE)
    assert kinds.pop("clean") == 5
    assert (len(kinds), kinds.total()) == (16, 55)
    named = {
        "lag_stated": 5,
        "pending_silent": 4,
        "short_no_cause": 4,
        "bulletin": 4,
        "letter_ordered": 3,
        "unexplained_reject": 3,
        "unexplained_stop": 3,
    }
    assert {kind: kinds[kind] for kind in named} == named
    letters = Counter(case["expected"]["letter"] for case in CORE)
    assert letters == {"HOLD": 29, "DRAFT": 15, "NO-LETTER": 16}
    assert sum(case["expected"]["citation"] is not None for case in CORE) == 30


def test_no_varied_note_or_citation_is_used_in_another_packet():
    for case in VARIED:
        notes = case["text"].partition("CASE NOTES")[2].strip().split("\n\n")
        for line in filter(None, [*notes, case["expected"]["citation"]]):
            assert [other["id"] for other in COMMITTED if line in other["text"]] == [case["id"]]


def test_the_key_follows_from_the_text_and_the_table(cases):
    for case in cases:
        key = case["expected"]
        assert variance_in(case["text"]) == key["variance_cents"], case["id"]
        stated = case["rule"], key["outcome"], key["letter"]
        assert first_match(TABLE, inputs_of(case)) == stated, case["id"]
        assert re.search(r"Status at packet date +(\w+)", case["text"])[1] == case["context"]["ack"]


def test_every_change_to_the_table_that_matters_fails_some_case():
    seen = {inputs_of(case) for case in COMMITTED}
    unnoticed = [
        change
        for change, table in altered_tables()
        if changes_an_answer(table, EVERY_INPUT) and not changes_an_answer(table, seen)
    ]
    assert unnoticed == []


@pytest.mark.parametrize(
    ("winner", "loser"),
    [(2, 3), (3, 10), (4, 9), (5, 9), (9, 11), (10, 11), *((rule, 12) for rule in range(1, 11))],
)
def test_some_case_meets_both_rules_of_each_precedence(winner, loser):
    decided = [inputs_of(case) for case in COMMITTED if case["rule"] == f"WR-{winner}"]
    assert any(first_match([TABLE[loser - 1]], inputs)[0] for inputs in decided)


def test_a_cause_is_cited_by_one_whole_line_that_occurs_once(cases):
    for case in cases:
        cause, citation = case["expected"]["cause"], case["expected"]["citation"]
        assert (citation is None) == (cause == "none"), case["id"]
        if citation:
            assert case["text"].count(citation) == 1, case["id"]
            assert citation in [line.strip() for line in case["text"].splitlines()], case["id"]


def test_packets_are_short_and_do_not_name_their_answer(cases):
    # Case matters: "stopped" in lower case is a register state, which the packet does show.
    names = {*CAUSES, *(word for row in TABLE for word in (row[0], *row[4:]))}
    for case in cases:
        assert len(case["text"]) < 2400, case["id"]
        assert not names & set(re.findall(r"[\w-]+", case["text"])), case["id"]
        assert not re.search(r"[{}]|^ *> |\bNone\b", case["text"], re.MULTILINE), case["id"]


def test_a_smaller_corpus_is_the_start_of_a_larger_one():
    larger = list(generate(250, 0))
    assert larger[:120] == COMMITTED
    assert list(generate(7, 0)) == COMMITTED[:7]
    assert list(generate(0, 0)) == []
    assert len({case["text"].partition("\n")[2] for case in larger}) == 250


def test_another_seed_gives_other_packets():
    assert not {case["text"] for case in generate(None, 1)} & {case["text"] for case in COMMITTED}


def test_core_text_is_what_the_recorded_replies_were_given():
    assert digest([case["text"] for case in CORE]) == "8258b88df49faf10"


@pytest.mark.parametrize("hash_seed", ["1", "2027"])
def test_output_is_the_same_under_any_hash_seed(hash_seed):
    script = (
        "import json; from rulebooks.withhold.generate import generate;"
        "print(json.dumps(list(generate(300, 5))))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": hash_seed}
    )
    assert digest(json.loads(output)) == "1d2d3255ffb3ebdc"


@pytest.mark.parametrize(("brackets", "credit"), [(True, "$    (0.07)"), (False, "$     -0.07")])
def test_facts_made_elsewhere_render(brackets, credit):
    case = render(
        Facts(
            id="X-1",
            member="MBR-1",
            plan="A plan",
            agency="SSA",
            request=Request(ack="none", sent=date(2026, 11, 2)),
            key=Key(
                cause="none", citation=None, rule="WR-12", outcome="SHORT-WITHHELD", letter="DRAFT"
            ),
            billed=(Posting(date(2026, 12, 1), 123_456_789),),
            paid=(Posting(date(2026, 12, 9), 100),),
            carried_in=-7,
            bracket_credits=brackets,
        )
    )
    assert case["expected"]["variance_cents"] == variance_in(case["text"]) == 123_456_682
    assert credit in case["text"]
    assert "$1,234,567.89" in case["text"]
    assert "WR-2026 as at 2027-01-01" in case["text"]
