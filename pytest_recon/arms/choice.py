"""Arms that give a probability for each option of a field, and not just the model's word for it."""

import json
import math
import re
from collections.abc import Callable
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel, create_model

from ..errors import ReconError, Unanswered
from ..suite.packet import NO_PROBABILITIES, OUTSIDE_TOP, Declined, Packet
from ..suite.suite import Prompt, Reader, Suite
from ..suite.values import canonical, plain
from .config import place_of
from .model import Model, user_message

if TYPE_CHECKING:
    from .seller import Seller

TOP_TOKENS = 20
"""The most that OpenAI and Ollama return."""
ROUNDING_IN_A_SUM = 0.05
"""How the notes in a reading's workings begin. The summary counts them."""
_SHAPE = 'Reply with JSON only: {"answer": "<the letter of your choice>"}'
_LETTER = re.compile(r'"answer"\s*:\s*"([A-Z])"|\A\s*([A-Z])[.)]?\s*\Z')


class Choice(NamedTuple):
    """A finite field as a question. `options` holds each value by its spelling."""

    words: str
    options: dict[str, Any]


class Pick(NamedTuple):
    option: str
    shares: dict[str, float] | None
    note: str = ""


def chooser(suite: Suite, prompt: Prompt | Reader, seller: "Seller") -> tuple[Reader, str]:
    """The arm's function, and the kind of its confidence."""
    place = f"{place_of(seller.name)}: in suite {suite.name!r},"
    cure = "Leave the suite out with `suites`, or use an ordinary model arm."
    if not isinstance(prompt, Prompt):
        raise ReconError(f"{place} the prompt is a function, but choices need text. {cure}")
    if not (choices := _choices(suite, prompt)):
        raise ReconError(f"{place} no field that is read has a fixed list of options. {cure}")
    if seller.endpoint.protocol == "typesafe":
        return _typesafe_reader(suite, prompt, choices), "calibrated"
    if seller.endpoint.protocol != "openai":
        raise ReconError(f"{place} this provider gives no log-probabilities. Remove `choice`.")
    for name, choice in choices.items():
        if len(choice.options) > len(ascii_uppercase):
            many = f"`{name}` has {len(choice.options)} options, and there are 26 letters"
            raise ReconError(f"{place} {many}. Split the field in two, or remove `choice`.")
    top = seller.endpoint.settings.get("top_logprobs", TOP_TOKENS)
    return _lettered_reader(suite, prompt, choices, top), "softmax"


def _choices(suite: Suite, prompt: Prompt) -> dict[str, Choice]:
    described = suite.reading.infos | (prompt.reply.model_fields if prompt.reply else {})
    return {
        name: Choice(
            f"{prompt.text}\n\nAnswer one question only: what is `{name}`? "
            f"{described[name].description or ''}".strip(),
            {_spelling(plain(option)): option for option in options},
        )
        for name, options in suite.reading.options.items()
    }


def _spelling(value: Any) -> str:
    return value if isinstance(value, str) else canonical(value)


def _reading(choices: dict[str, Choice], pick: Callable[[str], Pick]) -> dict[str, Any]:
    """A pick without probabilities has a confidence of None, which a cascade takes as doubt."""
    values: dict[str, Any] = {}
    confidence, probabilities, notes = {}, {}, []
    for name, choice in choices.items():
        try:
            option, shares, note = pick(name)
        except Unanswered as miss:
            values[name] = Declined(miss.detail)
            continue
        values[name] = choice.options[option]
        confidence[name] = shares[option] if shares else None
        if shares:
            probabilities[name] = shares
        if note:
            notes.append(f"{name}: {note}")
    remarks = {"confidence": confidence, "probabilities": probabilities, "workings": notes}
    return {key: remark for key, remark in remarks.items() if remark} | values


def _lettered_reader(suite: Suite, prompt: Prompt, choices: dict[str, Choice], top: int) -> Reader:
    """One call for each finite field, and one ordinary call for any others."""
    others = _other_fields(suite, prompt, choices)

    def read(packet: Packet, model: Model) -> dict[str, Any]:
        text = user_message(prompt, packet)
        reading = _reading(choices, lambda name: _ask_lettered(model, choices[name], text, top))
        if others is None:
            return reading
        try:
            found = model.ask(prompt.text, text, others)
        except Unanswered as miss:
            found = dict.fromkeys(others.model_fields, Declined(miss.detail))
        return reading | {name: found[name] for name in others.model_fields if name in found}

    return read


def _other_fields(
    suite: Suite, prompt: Prompt, chosen: dict[str, Choice]
) -> type[BaseModel] | None:
    asked = prompt.reply.model_fields if prompt.reply else suite.reading.infos
    fields: dict[str, Any] = {
        name: (info.annotation, info)
        for name, info in asked.items()
        if name in suite.reading.infos and name not in chosen
    }
    return create_model("Reply", **fields) if fields else None


def _ask_lettered(model: Model, choice: Choice, text: str, top: int) -> Pick:
    lettered = dict(zip(ascii_uppercase, choice.options, strict=False))
    listing = "\n".join(f"{letter}. {option}" for letter, option in lettered.items())
    schema = {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": list(lettered)}},
        "required": ["answer"],
        "additionalProperties": False,
    }
    settings = {"logprobs": True, "top_logprobs": top}
    reply = model.complete(
        f"{choice.words}\n{listing}", text, shape=_SHAPE, schema=schema, settings=settings
    )
    place = _letter_place(reply.text)
    if place is None or reply.text[place] not in lettered:
        said = f"{reply.finish.replace('_', ' ')}: {reply.text[:80]!r}"
        raise Unanswered("unparseable", f"the reply names no option ({said})")
    written = lettered[reply.text[place]]
    chances, least = _letter_chances(reply.logprobs or [])
    if not chances:
        return Pick(written, None, f"{NO_PROBABILITIES}: the reply had no log-probabilities")
    held = sum(chances.get(letter, 0.0) for letter in lettered)
    outside = [option for letter, option in lettered.items() if letter not in chances]
    note = f"{OUTSIDE_TOP}: {', '.join(outside)}" if outside else ""
    if held <= least * len(outside):
        return Pick(written, None, f"{NO_PROBABILITIES}: the likeliest options may be {note}")
    shares = {option: chances.get(letter, 0.0) / held for letter, option in lettered.items()}
    # The written letter is only a sample; the likeliest is the answer.
    return Pick(max([written, *shares], key=shares.__getitem__), shares, note)


def _letter_place(text: str) -> int | None:
    """The last answer, because a model's reasoning may rehearse others."""
    found = list(_LETTER.finditer(text))
    return found[-1].start(found[-1].lastindex or 0) if found else None


def _letter_chances(tokens: list[dict[str, Any]]) -> tuple[dict[str, float], float]:
    """Each letter's chance where the answer was written, and the most for one that is unlisted."""
    place = _letter_place("".join(entry["token"] for entry in tokens))
    if place is None:
        return {}, 0.0
    for entry in tokens:
        if place < len(entry["token"]):
            break
        place -= len(entry["token"])
    listed = {each["token"]: math.exp(each["logprob"]) for each in entry.get("top_logprobs") or ()}
    if not listed:
        return {}, 0.0
    # A token may hold the quotes around its letter, and several tokens may spell one letter.
    spells = re.compile(rf"{re.escape(entry['token'][:place].strip())}\s*([A-Z])\W*")
    chances: dict[str, float] = {}
    for token, chance in ({entry["token"]: math.exp(entry["logprob"])} | listed).items():
        if letter := spells.fullmatch(token.strip()):
            chances[letter[1]] = chances.get(letter[1], 0.0) + chance
    return chances, min(listed.values())


def _typesafe_reader(suite: Suite, prompt: Prompt, choices: dict[str, Choice]) -> Reader:
    questions = {
        name: {"type": "noul", "instructions": f"{choice.words}\nIs it true?"}
        if _is_yes_no(choice)
        else {
            "type": "choice",
            "instructions": choice.words,
            "criteria": dict.fromkeys(choice.options),
        }
        for name, choice in choices.items()
    }
    unasked = Declined("TypeSafe only chooses among fixed options")

    def read(packet: Packet, model: Model) -> dict[str, Any]:
        reply = model.complete("", user_message(prompt, packet), schema={"questions": questions})
        if reply.finish == "refused":
            raise Unanswered("refused", reply.text[:200])
        answers = json.loads(reply.text)
        reading = _reading(choices, lambda name: _typesafe_pick(choices[name], answers.get(name)))
        return dict.fromkeys(suite.reading.names, unasked) | reading

    return read


def _is_yes_no(choice: Choice) -> bool:
    return [type(value) for value in choice.options.values()] == [bool, bool]


def _typesafe_pick(choice: Choice, answer: Any) -> Pick:
    """The vendor's own `confidence` is a rescaled score, not a probability, so it is not used."""
    try:
        if _is_yes_no(choice):
            shares = {"false": 1 - answer["noul"], "true": answer["noul"]}
            option = "true" if answer["noul"] >= 0.5 else "false"
        else:
            option, shares = answer["choice"], answer["probabilities"]
        if (
            option in shares
            and shares.keys() == choice.options.keys()
            and all(0 <= share <= 1 for share in shares.values())
            and abs(sum(shares.values()) - 1) <= ROUNDING_IN_A_SUM
        ):
            return Pick(option, shares)
    except (LookupError, TypeError, AttributeError):
        pass
    raise Unanswered("unparseable", f"the answer does not fit the question: {answer!r:.120}")
