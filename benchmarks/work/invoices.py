"""The work that every contender is given: the same cases, reader and prompt."""

import json
import re
from pathlib import Path

FIELDS = ("vendor", "amount_cents", "currency", "terms_days", "decision")
PROMPT = "Read the vendor, amount, currency, terms and decision off this invoice. " * 280
_HEAD = re.compile(r"Vendor: (.+)\nTotal: (\d+) (\w+)\nTerms: (\d+) days\nStamp: (\w+)")


def read(text: str) -> dict[str, object]:
    vendor, amount, currency, terms, decision = _HEAD.search(text).groups()
    return dict(zip(FIELDS, (vendor, int(amount), currency, int(terms), decision), strict=True))


def make_case(number: int) -> dict[str, object]:
    values = (
        f"Vendor {number % 97}",
        1000 + number * 37,
        ("USD", "EUR", "GBP")[number % 3],
        (14, 30, 60, 90)[number % 4],
        ("pay", "hold")[number % 2],
    )
    head = "Vendor: {}\nTotal: {} {}\nTerms: {} days\nStamp: {}\n".format(*values)
    items = "".join(
        f"Line {n:02}: part {number * n % 9973:04}, delivered and checked in.\n" for n in range(31)
    )
    return {
        "id": f"I-{number:06}",
        "text": head + items,
        "expected": dict(zip(FIELDS, values, strict=True)),
    }


def load() -> list[dict]:
    with Path("cases/invoices/all.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
