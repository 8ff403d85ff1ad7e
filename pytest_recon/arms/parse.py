"""Finding the answer in a reply's text. Nothing is ever repaired."""

import json
import re
from collections.abc import Collection
from typing import Any

from ..errors import Unanswered

_TAG = r"(?:think|thinking|reasoning|thought)>"
_LANDMARK = re.compile(rf'</?{_TAG}|\{{(?=\s*["}}])', re.I)
_CLOSING = re.compile(rf"</{_TAG}", re.I)
_decoder = json.JSONDecoder()
MAX_BROKEN_OBJECTS = 200


def find_answer(text: str, wanted: Collection[str]) -> dict[str, Any]:
    """The reply's JSON object: outside any reasoning, fenced if one is, and the last of those.

    Objects are stepped over whole, so a tag or a fence inside a value is never mistaken for one.
    """
    found: list[tuple[bool, bool, int, dict[str, Any]]] = []
    at, broken, thinking = 0, 0, False
    while broken < MAX_BROKEN_OBJECTS and (mark := _LANDMARK.search(text, at)):
        at = mark.end()
        if mark[0].startswith("</"):
            found, thinking = [], False
        elif mark[0].startswith("<"):
            thinking = True
        else:
            try:
                value, at = _decoder.raw_decode(text, mark.start())
            except json.JSONDecodeError as error:
                # A draft's unclosed string can swallow the tag that ends the reasoning.
                closing = _CLOSING.search(text, at, error.pos)
                at, broken = closing.start() if closing else max(at, error.pos), broken + 1
                continue
            except (RecursionError, ValueError):
                break
            lead = text[max(0, mark.start() - 40) : mark.start()].rstrip().lower()
            relevant = not value.keys().isdisjoint(wanted)
            if not thinking and (relevant or not broken):
                found.append((relevant, lead.endswith(("```", "```json")), at, value))
    if not found:
        raise Unanswered("unparseable", f"no JSON object in {text[:120]!r}")
    return max(found, key=lambda each: each[:3])[3]
