"""`recon check` and `recon hunt` as processes, and with a model on loopback."""

import shutil
import tomllib

from projects import claim

PROBES = """probes=Probes(strategy=lambda: strategy(), harmless_changes={
    "a greeting": lambda text: "Hello. " + text, "a long dash": lambda text: text + " \\u2014"})"""
STRATEGY = """
def strategy():
    from hypothesis import strategies as st
    return st.integers(0, 10**6).map(lambda cents: {
        "text": f"{cents:,} cents, pay", "expected": {"amount_cents": cents, "decision": "pay"}})
"""


def flat(result):
    return " ".join(result.stdout.split())


def test_check_exits_1_on_a_fault_and_keeps_a_packets_text_inert(project):
    project.claims()
    assert project.recon("check").returncode == 0
    project.cases("claims", [claim(1, id="again", known_differences={"\x1b[2J": "x"})], "b.jsonl")
    result = project.recon("check", "claims")
    assert result.returncode == 1
    assert "FAULT cases/claims/b.jsonl:1: again.text: the same packet as C-1" in result.stdout
    assert "\x1b" not in result.stdout and "2 faults in 1 suite" in result.stdout
    assert "Did you mean 'claims'?" in project.recon("check", "claim").stderr


def test_a_label_that_every_arm_disputes_is_listed_with_no_call(project, provider):
    project.claims()
    project.paid(provider)
    doubtful = claim(2, expected={"amount_cents": 200, "decision": "pay"})
    project.cases("claims", [claim(1), doubtful, claim(3)])
    listed = 'C-2.decision: labelled "pay"; floor "hold", paid "hold"'
    project.recon("score", "--arm=floor")
    assert "fewer than two arms" in flat(project.recon("check"))
    project.recon("score", "--arm=paid")
    bought = len(provider.requests)
    result = project.recon("check")
    assert result.returncode == 0 and listed in flat(result) and "1 label disputed" in flat(result)

    # A fresh checkout has no kept runs: only a baseline and saved replies.
    project.recon("score", "--arm=floor", "--snapshot-update")
    shutil.rmtree(project.path / ".recon")
    assert listed in flat(project.recon("check"))
    project.cases("claims", [claim(1), claim(2), claim(3, text="Never bought. 300 cents, pay")])
    assert "0 labels disputed" in flat(project.recon("check"))
    assert len(provider.requests) == bought == 3


def test_hunt_shrinks_a_miss_and_saves_a_case_that_then_fails(project):
    project.claims(options=PROBES, extra=STRATEGY)
    result = project.recon("hunt", "claims")
    [saved] = (project.path / "cases/claims/hunted").iterdir()
    assert result.returncode == 1 and f"saved cases/claims/hunted/{saved.name}" in result.stdout
    first = saved.read_bytes()
    case = tomllib.loads(first.decode())
    assert (case["text"], case["tags"]) == ("1,000 cents, pay", ["hunted"])
    assert f"FAILED claims floor {case['id']}.amount_cents" in project.recon("score").stdout
    assert not (project.path / ".hypothesis").exists()

    assert project.recon("hunt", "claims").returncode == 1
    assert saved.read_bytes() == first and len(list(saved.parent.iterdir())) == 2
    assert project.recon("check").returncode == 0


def test_a_live_hunt_stops_at_its_cap(project, provider):
    easy = STRATEGY.replace("{cents:,}", "{cents}")
    project.claims(options=PROBES, extra=easy)
    project.paid(provider)
    result = project.recon("hunt", "claims", "--arm=paid", "--max-calls=5")
    assert result.returncode == 2, result.stdout + result.stderr
    assert "5 calls" in result.stdout and "stopped early" in result.stdout
    assert len(provider.requests) == len(project.replies()) == 5
    again = project.recon("hunt", "claims", "--arm=paid", "--rescore")
    assert "5 packets tried" in again.stdout and len(provider.requests) == 5


def test_hunt_says_what_it_needs(project):
    project.claims()
    result = project.recon("hunt", "claims")
    assert result.returncode == 2 and "offers nothing to hunt with" in result.stderr
