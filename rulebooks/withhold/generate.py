"""The seeded corpus: each story in `corpus/` is given dates and amounts, then rendered.

The rulebook is never consulted. Stories state their own outcome and letter, so a changed rule
shows up as failing cases.
"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import cycle, islice
from random import Random
from typing import Any, TypeVar

from .generate_render import Facts, Key, Posting, Request, month_start, render, total
from .generate_stories import CITED, CORPUS, Story, load_stories, read

__all__ = ["Facts", "Key", "Posting", "Request", "generate", "render"]

T = TypeVar("T")

SECTIONS = ("core", "varied")
WINDOW_MONTHS = 3


class Dice:
    """Draws built on `Random.random`, the one method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed).random

    def between(self, low: int, high: int) -> int:
        return low + int(self._random() * (high - low + 1))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())


def generate(count: int | None, seed: int) -> Iterator[dict[str, Any]]:
    """Yield `count` cases, by default one for each story. Beyond that the stories repeat.

    Each section and each case has dice of its own, so editing one story changes one packet and
    leaves the replies recorded on the others valid.
    """
    common = read(CORPUS / "common.toml")
    stories = [
        story
        for section in SECTIONS
        for story in Dice(f"{seed} {section}").shuffled(load_stories(CORPUS / f"{section}.toml"))
    ]
    wanted = islice(cycle(stories), len(stories) if count is None else count)
    for number, story in enumerate(wanted, start=1):
        yield render(draw_facts(f"WP-{number:04}", story, common, Dice(f"{seed} {number}")))


def draw_facts(case_id: str, story: Story, common: dict[str, Any], dice: Dice) -> Facts:
    opens = date(2026, dice.between(3, 7), 1)
    agency = story.agency or dice.pick(common["agencies"])
    request = _draw_request(
        story.ack, common["timelines"][story.timeline or story.ack], opens, dice
    )

    billed = _draw_premiums(story, opens, dice)
    # A credit is smaller than any rate change or part payment, so it never flips a story's sign.
    carried_in = {"none": 0, "credit": -dice.between(60, 899), "month": billed[0].cents}[
        story.carried
    ]
    due = carried_in + total(billed)
    withheld = _draw_postings(story.withheld, billed, due, 3, dice)
    paid = _draw_postings(story.paid, billed, due - total(withheld), dice.between(22, 28), dice)

    other = dice.pick([name for name in common["agencies"] if name != agency])
    words = _placeholders(opens, request, common["months"]) | {"agency": agency, "other": other}
    file_lines = [line.format_map(words) for line in story.file]
    notes = [line.format_map(words) for line in story.notes]
    for note in dice.shuffled(common["routine_notes"])[: story.routine_notes]:
        notes.insert(dice.pick([0, len(notes)]), note)
    cited = [line.removeprefix(CITED) for line in file_lines + notes if line.startswith(CITED)]

    return Facts(
        id=case_id,
        member=f"MBR-{dice.between(10_000, 69_999)}",
        plan=dice.pick(common["plans"]),
        agency=agency,
        request=request,
        key=Key(
            cause=story.cause,
            citation=cited[0] if cited else None,
            rule=story.rule,
            outcome=story.outcome,
            letter=story.letter,
        ),
        billed=billed,
        withheld=withheld,
        paid=paid,
        carried_in=carried_in,
        bracket_credits=dice.pick([True, False]),
        file_lines=tuple(line.removeprefix(CITED) for line in file_lines),
        notes=tuple(line.removeprefix(CITED) for line in notes),
        tags=(story.section, story.name, *story.tags),
    )


def _draw_request(ack: str, timeline: dict[str, Any], opens: date, dice: Dice) -> Request:
    sent = month_start(opens, timeline["month"]).replace(day=dice.between(*timeline["days"]))
    if "response" not in timeline:
        return Request(ack=ack, sent=sent)
    first_cycle = timeline.get("first_cycle")
    return Request(
        ack=ack,
        sent=sent,
        response=timeline["response"],
        answered=sent + timedelta(days=dice.between(*timeline["wait"])),
        first_cycle=None if first_cycle is None else month_start(opens, first_cycle),
    )


def _draw_premiums(story: Story, opens: date, dice: Dice) -> tuple[Posting, ...]:
    opening = 5 * (dice.between(20_600, 27_000) if story.large else dice.between(900, 3_600))
    change = 5 * dice.between(200, 400) * {"level": 0, "rise": 1, "cut": -1}[story.rate]
    return tuple(
        Posting(month_start(opens, month), opening + change if month else opening)
        for month in range(WINDOW_MONTHS)
    )


def _draw_postings(
    pattern: str, billed: tuple[Posting, ...], due: int, day: int, dice: Dice
) -> tuple[Posting, ...]:
    percent, extra = dice.between(35, 65), dice.between(15, 640)
    postings: tuple[Posting, ...] = ()
    for word, (month, premium) in zip(pattern.split(), billed, strict=True):
        cents = {
            "none": 0,
            "full": premium,
            "part": premium * percent // 100,
            "extra": premium + extra,
            "double": premium * 2,
            "opening": billed[0].cents,
            "rest": due - total(postings),
        }[word]
        if cents:
            postings += (Posting(month.replace(day=day), cents),)
    return postings


def _placeholders(opens: date, request: Request, month_names: list[str]) -> dict[str, str]:
    """Dates for a story's lines. Months 1 to 3 are the window, 0 is before it, 4 and 5 after."""
    words = {"sent": str(request.sent), "answered": str(request.answered)}
    for number in range(6):
        month = month_start(opens, number - 1)
        name = month_names[month.month - 1]
        words |= {
            f"iso{number}": f"{month:%Y-%m}",
            f"cycle{number}": f"{month:%Y%m}",
            f"m{number}": str(month.month),
            f"month{number}": name,
            f"mon{number}": name[:3],
        }
    return words
