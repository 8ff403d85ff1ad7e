import re

import audit_suites
import pytest
from audit_suites import faults, visit
from hypothesis import strategies as st

from pytest_recon import ReconError
from pytest_recon.audit.hunt import Hunt
from pytest_recon.run.run import Run

bench = audit_suites.bench

CHANGES = {
    "a greeting": lambda text: f"Hello.\n{text}",
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "a farewell": lambda text: f"{text}\nBye.",
}


def read(packet):
    badge, hour = re.search(r"A (\w+) came by (\w+)", packet.text).groups()
    return {"badge": badge, "hour": hour, "number": "", "citation": f"A {badge} came"}


def hunter(bench, arm=read, *, examples=60, shrinks=60, **probes):
    suite = bench.suite(probes=probes)
    suite.arm("floor")(arm)
    run = Run(bench.project(suite), {})
    return Hunt(run, run.pairings["door"][0], examples=examples, shrinks=shrinks)


def crashes_on_windows(packet):
    assert "\r" not in packet.text
    return read(packet)


def test_the_change_that_moves_an_answer_is_found_alone_and_saved_exactly(bench):
    hunt = hunter(bench, crashes_on_windows, harmless_changes=CHANGES)
    find = hunt.find(seed=3)
    assert find.changes == ["Windows line ends"]
    assert find.row["misses"]["door"]["reason"] == "crashed"
    path = hunt.save(find, 3)
    suite = bench.suite()
    [saved] = bench.project(suite).load(suite, path)
    assert (saved.text, saved.expected) == (find.case.text, find.case.expected)
    assert faults(bench.check()) == []

    path.write_text("edited", encoding="utf-8")
    with pytest.raises(ReconError, match="exists and was kept"):
        hunt.save(find, 3)
    assert path.read_text(encoding="utf-8") == "edited"


def test_a_miss_that_a_case_already_shows_is_no_find_and_held_out_cases_are_left_alone(bench):
    seen = []

    def blind_at_night(packet):
        seen.append(packet.text)
        return read(packet) | {"hour": "day"}

    bench.cases.append(visit(7, "staff", "day", "OPEN", held_out=True))
    assert hunter(bench, blind_at_night, harmless_changes=CHANGES).find(seed=0) is None
    assert len(seen) > 10 and not any("P-70" in text for text in seen)


def visits():
    return st.integers(10, 10**9).map(lambda number: visit(number, "guest", "day", "OPEN"))


def test_the_search_is_seeded_and_bounded(bench):
    def packets(seed, longest, **bounds):
        seen = []

        def arm(packet):
            seen.append(packet.text)
            return read(packet) if len(packet.text) <= longest else {}

        hunt = hunter(bench, arm, strategy=visits, **bounds)
        return hunt.find(seed), hunt.found_after, seen

    find, _, seen = packets(1, 99, examples=12)
    assert find is None and len(seen) == len(set(seen)) == 12
    assert packets(1, 99, examples=12)[2] == seen != packets(2, 99, examples=12)[2]
    find, found_after, seen = packets(1, 32, shrinks=3)
    assert find is not None and len(seen) == found_after + 3


def test_a_case_that_toml_cannot_hold_is_saved_as_jsonl(bench):
    bench.cases = [visit(1, "guest", "day", "OPEN", context={"gate": None})]
    hunt = hunter(bench, crashes_on_windows, harmless_changes=CHANGES)
    path = hunt.save(hunt.find(seed=0), 0)
    suite = bench.suite()
    assert bench.project(suite).load(suite, path)[0].context == {"gate": None}


@pytest.mark.parametrize(
    ("probes", "said"),
    [
        ({"strategy": lambda: [1]}, "Return a hypothesis strategy"),
        ({"strategy": lambda: st.just(1)}, "its strategy gave a bad case"),
        ({"strategy": lambda: st.just(visit(1, "thief", "day", "OPEN"))}, "reading.badge"),
        ({"strategy": lambda: st.just(0).map(lambda zero: 1 / zero)}, "ZeroDivisionError"),
        ({"harmless_changes": {"lose it": lambda text: None}}, "'lose it' gave None"),
    ],
)
def test_bad_probes_are_named(bench, probes, said):
    with pytest.raises(ReconError, match=said):
        hunter(bench, **probes).find(seed=0)
