"""Changes planted in a clean delivery. Each states the indicators it earns: no rulebook is run.

A fault with no indicators is a near miss, there to catch a rule or a reader that is too eager.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from .generate_facts import (
    REGISTERS,
    Dice,
    Facts,
    Letter,
    clean_facts,
    parts_of,
    revisions_issued,
    suppliers,
)

Change = Callable[[Facts, Dice], Facts]

BREAK = "chain_break"
ORIGIN = "chain_origin_not_maker"
POSTDATES = "revision_postdates_manufacture"
UNAUTHORISED = "unauthorised_source"
CODE = "date_code_outside_window"
LOT = "lot_mismatch_test_report"
PART = "part_number_mismatch"
QUANTITY = "quantity_exceeds_certified"
UNSIGNED = "certificate_unsigned"
PREDATES = "test_report_predates_manufacture"
MISSING = "required_document_missing"
CITED = "referenced_document_absent"
UNKNOWN = "specification_revision_unknown"
UNCATALOGUED = "part_not_in_catalogue"
UNLISTED = "supplier_not_on_approved_list"

VERDICTS = {
    "COUNTERFEIT_INDICATED": {BREAK, ORIGIN, POSTDATES, UNAUTHORISED},
    "SUSPECT": {CODE, LOT, PART, QUANTITY, UNSIGNED, PREDATES},
    "INSUFFICIENT_EVIDENCE": {MISSING, CITED, UNKNOWN, UNCATALOGUED},
}
TRADERS = (
    "Ashgrove Aero Spares",
    "Kestle Technical Sales",
    "Marlby Stockholding",
    "Yarrow Traders",
)
BROKERS = ("Thornleigh Freight", "Pellam Surplus", "Greyfen Export Agency", "Ulverby Warehousing")
STRANGERS = ("Oakhanger Salvage", "Mirefield Brokers", "Duxley Clearance", "Quenby Machining")
REFERENCE_PREFIXES = {
    "authorisation_letter": "AL",
    "raw_material_certificate": "RM",
    "inspection_report": "IR",
    "export_declaration": "EX",
}


@dataclass(frozen=True)
class Fault:
    """Faults that share a topic would undo or hide one another, so are never planted together."""

    topics: str
    change: Change
    indicators: tuple[str, ...] = ()


def setting(**values: Any) -> Change:
    return lambda facts, dice: replace(facts, **values)


def then(*changes: Change) -> Change:
    def change(facts: Facts, dice: Dice) -> Facts:
        for step in changes:
            facts = step(facts, dice)
        return facts

    return change


def other_maker(facts: Facts, dice: Dice) -> str:
    makers: set[str] = {row["maker"] for row in REGISTERS["parts"].values()}
    return dice.pick(sorted(makers - {facts.maker}))


def other_parts(facts: Facts) -> tuple[str, ...]:
    return tuple(part for part in parts_of(facts.maker) if part != facts.part)


def uncatalogued(facts: Facts, dice: Dice) -> Facts:
    part = f"{facts.part[:-2]}{dice.between(31, 79)}"
    return replace(facts, part=part, ordered_part=part)


def unlisted(facts: Facts, dice: Dice) -> Facts:
    return replace(facts, supplier=dice.pick(TRADERS), supplier_code=None)


def suspended(facts: Facts, dice: Dice) -> Facts:
    code, row = dice.pick(suppliers("suspended"))
    return replace(facts, supplier=row["name"], supplier_code=code)


def approval_ended(days_ago: int) -> Change:
    def change(facts: Facts, dice: Dice) -> Facts:
        code, row = dice.pick(suppliers("approved", lapsed=True))
        received = row["approved_until"] + timedelta(days_ago)
        return replace(facts, supplier=row["name"], supplier_code=code, received=received)

    return change


def letter(
    *, starts: int | None = None, ends: int | None = None, wrong: str | None = None
) -> Change:
    """A year's letter. `starts` or `ends` pins that end, in days after receipt."""

    def change(facts: Facts, dice: Dice) -> Facts:
        first = (facts.received - timedelta(dice.between(40, 280))).replace(day=1)
        if starts is not None:
            first = facts.received + timedelta(starts)
        if ends is not None:
            first = facts.received + timedelta(ends - 364)
        covered = dice.pick(((facts.part,), parts_of(facts.maker)))
        written = Letter(
            maker=other_maker(facts, dice) if wrong == "maker" else facts.maker,
            distributor=dice.pick(BROKERS) if wrong == "distributor" else facts.supplier,
            parts=other_parts(facts) if wrong == "part" else covered,
            valid_from=first,
            valid_to=first + timedelta(364),
        )
        return replace(facts, letter=written)

    return change


def via_brokers(count: int) -> Change:
    return lambda facts, dice: replace(facts, brokers=tuple(dice.shuffled(BROKERS)[:count]))


def break_at(link: int) -> Change:
    return lambda facts, dice: replace(facts, other_givers=((link, dice.pick(STRANGERS)),))


def broker_respelt(facts: Facts, dice: Dice) -> Facts:
    return replace(facts, other_givers=((1, f"{facts.brokers[0].upper()} LTD"),))


def made_before_revision(days: int) -> Change:
    def change(facts: Facts, dice: Dice) -> Facts:
        issued, revision = revisions_issued(facts.specification, facts.received - timedelta(60))[-1]
        age = (facts.received - issued).days + days
        return replace(facts, age_days=age, cited_revision=revision)

    return change


def superseded_revision(facts: Facts, dice: Dice) -> Facts:
    return replace(facts, cited_revision=revisions_issued(facts.specification, facts.made)[-2][1])


def made_in_new_year(facts: Facts, dice: Dice) -> Facts:
    made = date(facts.received.year, 1, dice.between(6, 16))
    return replace(facts, age_days=(facts.received - made).days)


def cites(kind: str, *, enclosed: bool = False) -> Change:
    def change(facts: Facts, dice: Dice) -> Facts:
        ref = f"{REFERENCE_PREFIXES[kind]}-{dice.between(1000, 9999)}"
        return replace(facts, references=((kind, ref),), enclosed=(kind,) if enclosed else ())

    return change


def surplus(low: int, high: int) -> Change:
    return lambda facts, dice: replace(facts, delivered=facts.certified + dice.between(low, high))


CERTIFIED = "document revision code lot quantity signature test"
COVERED = (UNLISTED,)
UNCOVERED = (UNAUTHORISED, UNLISTED)

# Planted in this order: later faults build on the part, supplier and dates that earlier ones set.
FAULTS = {
    "uncatalogued_part": Fault("part supplier origin", uncatalogued, (UNCATALOGUED,)),
    "uncatalogued_from_unlisted": Fault(
        "part supplier origin", then(uncatalogued, unlisted), (UNCATALOGUED, UNLISTED)
    ),
    "wrong_part": Fault(
        "part", lambda f, dice: replace(f, ordered_part=dice.pick(other_parts(f))), (PART,)
    ),
    "maker_direct": Fault(
        "supplier chain origin",
        lambda f, _: replace(f, supplier=f.maker, supplier_code=None),
        COVERED,
    ),
    "supplier_respelt": Fault(
        "supplier",
        lambda f, _: replace(
            f, supplier=f"{f.supplier.removesuffix(' Ltd')} Limited", supplier_code=None
        ),
    ),
    "approval_last_day": Fault("supplier", approval_ended(0)),
    "approval_lapsed": Fault("supplier", approval_ended(1), UNCOVERED),
    "approval_lapsed_with_letter": Fault("supplier", then(approval_ended(70), letter()), COVERED),
    "suspended": Fault("supplier", suspended, UNCOVERED),
    "suspended_with_letter": Fault("supplier", then(suspended, letter()), COVERED),
    "no_letter": Fault("supplier", unlisted, UNCOVERED),
    "valid_letter": Fault("supplier", then(unlisted, letter()), COVERED),
    "letter_first_day": Fault("supplier", then(unlisted, letter(starts=0)), COVERED),
    "letter_last_day": Fault("supplier", then(unlisted, letter(ends=0)), COVERED),
    "letter_not_yet_valid": Fault("supplier", then(unlisted, letter(starts=1)), UNCOVERED),
    "letter_lapsed": Fault("supplier", then(unlisted, letter(ends=-1)), UNCOVERED),
    "letter_other_part": Fault("supplier", then(unlisted, letter(wrong="part")), UNCOVERED),
    "letter_other_maker": Fault("supplier", then(unlisted, letter(wrong="maker")), UNCOVERED),
    "letter_other_distributor": Fault(
        "supplier", then(unlisted, letter(wrong="distributor")), UNCOVERED
    ),
    "letter_lapsed_but_approved": Fault("supplier", letter(ends=-30)),
    "letter_cited_only": Fault(
        "supplier reference", then(unlisted, cites("authorisation_letter")), (*UNCOVERED, CITED)
    ),
    "via_broker": Fault("chain", via_brokers(1)),
    "broker_respelt": Fault("chain", then(via_brokers(1), broker_respelt)),
    "broken_chain": Fault("chain", then(via_brokers(1), break_at(1)), (BREAK,)),
    "broken_long_chain": Fault("chain", then(via_brokers(2), break_at(2)), (BREAK,)),
    "origin_respelt": Fault("origin", lambda f, _: replace(f, origin=f"{f.maker.upper()} LTD")),
    "origin_broker": Fault(
        "origin", lambda f, dice: replace(f, origin=dice.pick(STRANGERS)), (ORIGIN,)
    ),
    "origin_lookalike": Fault(
        "origin", lambda f, _: replace(f, origin=f"{f.maker.split()[0]} Surplus Stock"), (ORIGIN,)
    ),
    "other_maker_throughout": Fault(
        "origin supplier part", lambda f, dice: replace(f, maker=other_maker(f, dice)), (ORIGIN,)
    ),
    "revision_same_day": Fault("revision", made_before_revision(0)),
    "revision_day_after": Fault("revision", made_before_revision(1), (POSTDATES,)),
    "revision_months_after": Fault("revision", made_before_revision(95), (POSTDATES,)),
    "revision_superseded": Fault("revision", superseded_revision),
    "revision_unknown": Fault("revision", setting(cited_revision="H"), (UNKNOWN,)),
    "specification_unknown": Fault(
        "revision",
        lambda f, _: replace(f, specification=f"{f.specification[:-3]}907", cited_revision="B"),
        (UNKNOWN,),
    ),
    "code_across_new_year": Fault(
        "code revision", then(made_in_new_year, setting(code_offset_weeks=-4))
    ),
    "code_6_weeks_early": Fault("code", setting(code_offset_weeks=-6)),
    "code_6_weeks_late": Fault("code", setting(code_offset_weeks=6)),
    "code_7_weeks_early": Fault("code", setting(code_offset_weeks=-7), (CODE,)),
    "code_7_weeks_late": Fault("code", setting(code_offset_weeks=7), (CODE,)),
    "code_year_early": Fault("code", setting(code_offset_weeks=-52), (CODE,)),
    "other_lot_tested": Fault(
        "lot",
        lambda f, dice: replace(f, test_lot_serial=f.lot_serial + dice.between(1, 90)),
        (LOT,),
    ),
    "short_delivery": Fault("quantity", lambda f, _: replace(f, delivered=f.certified // 2)),
    "one_over": Fault("quantity", surplus(1, 1), (QUANTITY,)),
    "many_over": Fault("quantity", surplus(8, 60), (QUANTITY,)),
    "unsigned": Fault("signature", setting(signatory=None), (UNSIGNED,)),
    "tested_same_day": Fault("test", setting(test_lag_days=0)),
    "tested_day_before": Fault("test", setting(test_lag_days=-1), (PREDATES,)),
    "tested_weeks_before": Fault("test", setting(test_lag_days=-26), (PREDATES,)),
    "no_order": Fault("document part", setting(absent="purchase_order"), (MISSING,)),
    "no_certificate": Fault(CERTIFIED, setting(absent="certificate_of_conformity"), (MISSING,)),
    "no_test_report": Fault("document lot test", setting(absent="test_report"), (MISSING,)),
    "no_packing_list": Fault(
        "document part code quantity", setting(absent="packing_list"), (MISSING,)
    ),
    "no_chain": Fault("document chain origin", setting(absent="traceability_chain"), (MISSING,)),
    "cited_and_enclosed": Fault("reference", cites("inspection_report", enclosed=True)),
    "inspection_report_absent": Fault("reference", cites("inspection_report"), (CITED,)),
    "material_certificate_absent": Fault("reference", cites("raw_material_certificate"), (CITED,)),
    "export_declaration_absent": Fault("reference", cites("export_declaration"), (CITED,)),
}


def compatible(names: Collection[str]) -> bool:
    topics = [topic for name in names for topic in FAULTS[name].topics.split()]
    return len(topics) == len(set(topics))


def plant(names: Collection[str], dice: Dice) -> Facts:
    if not compatible(names):
        raise ValueError(f"These faults share a topic, so their key is not known: {names}")
    changes = [fault.change for name, fault in FAULTS.items() if name in names]
    return then(*changes)(clean_facts(dice), dice)


def key(names: Collection[str]) -> dict[str, Any]:
    fired = {indicator for name in names for indicator in FAULTS[name].indicators}
    verdict = next((verdict for verdict, tier in VERDICTS.items() if tier & fired), "AUTHENTIC")
    return {"verdict": verdict, "indicators": sorted(fired)}
