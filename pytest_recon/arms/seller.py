"""A configured model: its endpoint, key and price, and one question to it as an order."""

import json
import math
import tomllib
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import parse_qs, urlsplit

from ..errors import NotRun, ReconError, choices
from ..files import digest
from ..providers.presets import PRESETS
from ..providers.wire import INPUT_CLASSES, Completion, Endpoint, Question
from ..replies import prices
from ..replies.buyer import Purchase
from ..replies.prices import Price
from .config import ModelTable, parse_table, place_of
from .secrets import key_for

# Each would let a call cost more than was reserved, or replace what the harness sends.
_RESERVED = ("n", "best_of", "max_tokens", "max_completion_tokens", "model", "messages", "stream")
_CHANGES_THE_BILL = (
    *("service_tier", "speed", "inference_geo", "prediction"),
    *("models", "provider", "tools", "plugins", "web_search_options"),
)
_STREAM_ABOVE = 21_333
_HIDDEN_TOKENS = 512
"""Chat templates and structured-output preambles that a provider adds and bills."""


class Seller:
    def __init__(
        self,
        name: str,
        table: ModelTable,
        variables: Mapping[str, str],
        *,
        needs_price: bool,
        overridden: bool = False,
    ) -> None:
        self.name, self.table, self.needs_price = name, table, needs_price
        self._variables, self.overridden = variables, overridden
        if table.provider not in PRESETS:
            raise self._fault(f"no provider {table.provider!r}. {choices(table.provider, PRESETS)}")
        self.preset = preset = PRESETS[table.provider]
        self.check_settings(table.settings)
        long_reply = preset.protocol == "anthropic" and table.max_tokens > _STREAM_ABOVE
        self.endpoint = Endpoint(
            protocol=preset.protocol,
            base_url=self._checked_url(table.base_url or preset.base_url or ""),
            model=table.model,
            max_tokens=table.max_tokens,
            limit_name=preset.limit_name,
            structured=table.structured or preset.structured,
            settings=_in_key_order(table.settings),
            stream=long_reply if table.stream is None else table.stream,
            cache=table.cache,
            timeout=table.timeout,
            key_header=preset.key_header,
        )
        self.own_price = self._own_price()

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        for setting in _RESERVED:
            if setting in settings:
                raise self._fault(f"settings.{setting} would get past the caps. Remove it.")

    @cached_property
    def key(self) -> str | None:
        named, url = self.table.api_key_env, self.endpoint.base_url
        return key_for(self.name, named, self.preset, url, self._variables)

    def price(self, when: datetime, input_tokens: int) -> Price | None:
        listed_applies = self.table.settings.keys().isdisjoint(_CHANGES_THE_BILL)
        if self.own_price or not (self.preset.catalogue and listed_applies):
            return self.own_price
        return prices.catalogue_price(self.preset.catalogue, self.table.model, when, input_tokens)

    def _own_price(self) -> Price | None:
        table, price = self.table, self.table.price
        if table.price_env and (written := self._variables.get(table.price_env)):
            try:
                terms = tomllib.loads(f"price = {{{written.strip().strip('{}')}}}")["price"]
            except tomllib.TOMLDecodeError:
                raise self._fault(
                    f"write {table.price_env} as: input = 1.0, output = 4.0"
                ) from None
            price = parse_table(
                Price, {"source": table.price_env, **terms, "private": True}, table.price_env
            )
        if price is None:
            here = urlsplit(self.endpoint.base_url).hostname in ("127.0.0.1", "localhost", "::1")
            return prices.free() if table.free or (self.preset.self_hosted and here) else None
        if self.preset.protocol != "anthropic":
            return price
        # Anthropic prices cache writes as fixed multiples of input.
        multiples = {"cache_write": 1.25 * price.input, "cache_write_1h": 2 * price.input}
        return price.model_copy(update=multiples | price.model_dump(exclude_none=True))

    def _checked_url(self, url: str) -> str:
        try:
            address = urlsplit(url.strip())
            valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise self._fault('it needs a base_url such as "http://127.0.0.1:8080/v1".')
        if "@" in address.netloc or parse_qs(address.query).keys() - {"api-version"}:
            raise self._fault("base_url is saved with replies. Move its secret to api_key_env.")
        return url.strip().rstrip("/")

    def _fault(self, message: str) -> ReconError:
        return ReconError(f"{place_of(self.name)}: {message}")


def _in_key_order(settings: dict[str, Any]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(settings, sort_keys=True, default=str))) if settings else {}


_digest_of_text = lru_cache(maxsize=64)(digest)


class ModelOrder:
    """One question to one model."""

    def __init__(self, seller: Seller, question: Question) -> None:
        self.seller, self.question = seller, question
        self.retries, self.width = seller.table.retries, seller.table.concurrency
        seller.check_settings(question.settings)
        endpoint = seller.endpoint
        self.request: dict[str, Any] = {
            "protocol": endpoint.protocol,
            "endpoint": endpoint.base_url,
            "model": endpoint.model,
            "max_tokens": endpoint.max_tokens,
            "settings": _in_key_order(endpoint.settings | question.settings),
            "structured": endpoint.structured,
            "prompt": _digest_of_text(question.instructions),
            "schema": digest([question.shape, question.schema]),
            "packet": digest(question.text),
        }

    @cached_property
    def _most_input_tokens(self) -> int:
        """No tokeniser makes more tokens than bytes."""
        extras = json.dumps([self.question.schema, self.request["settings"]])
        words = self.question.system + self.question.text + extras
        return len(words.encode(errors="replace")) + _HIDDEN_TOKENS

    def worst_usd(self) -> float | None:
        endpoint, tokens = self.seller.endpoint, self._most_input_tokens
        tariffs = [self.seller.price(when, tokens) for when in prices.hours_until(endpoint.timeout)]
        return max(
            (each.worst(tokens, endpoint.max_tokens) for each in tariffs if each), default=None
        )

    def prepare(self) -> float | None:
        self.seller.key  # noqa: B018  (a missing key is the first thing to say)
        worst = self.worst_usd()
        if worst is None and self.seller.needs_price:
            name, model = self.seller.name, self.seller.table.model
            cure = f"In {place_of(name)} set price = {{ input = ..., output = ... }} or free = true"
            if self.seller.overridden:
                cure = (
                    "RECON_PROVIDER, RECON_MODEL and RECON_BASE_URL discard the arm's own price: "
                    f"unset them, and name the model and its price in {place_of(name)}"
                )
            fault = f"no price is known for {model!r}, so a dollar cap cannot hold"
            raise NotRun("halted", f"arm {name!r}: {fault}. {cure}, or use --max-calls alone.")
        return worst

    def forecast(self) -> dict[str, Any]:
        """What buying it would take, at about four characters to a token."""
        question = self.question
        sizes = {"prompt": question.instructions, "reply shape": question.shape}
        characters = {part: len(text) for part, text in {**sizes, "packet": question.text}.items()}
        tokens = math.ceil(sum(characters.values()) / 4)
        price = self.seller.price(datetime.now(UTC), tokens)
        return {
            "characters": characters,
            "max_tokens": self.seller.endpoint.max_tokens,
            "worst_usd": self.worst_usd(),
            "input_usd": price and price.cost({"input": tokens}),
            "output_rate": price and price.output,
        }

    def send(self) -> Purchase:
        from ..providers import faults, http

        when = datetime.now(UTC)
        completion = http.send(self.seller.endpoint, self.question, self.seller.key)
        counted = sum((completion.usage or {}).get(kind, 0) for kind in INPUT_CLASSES)
        price = self.seller.price(when, counted)
        usd, unknown = self._cost(completion, price)
        private = price is not None and price.private
        said = ("text", "finish", "reasoning", "logprobs", "model")
        fields = {
            **_encodable({part: getattr(completion, part) for part in said}),
            "overridden": self.seller.overridden,
            "usage": completion.usage and {k: n for k, n in completion.usage.items() if n},
            "usd": None if private else usd,
            "cost_unknown": "the price is private" if private else unknown,
            "price": None if private else price,
        }
        cut = stop = None
        if faults.prompt_was_cut(self.question, completion, self.seller.table.context_tokens):
            cure = "Raise its context size, and state that as the arm's context_tokens."
            cut = f"the server read only {counted:,} tokens of the prompt. {cure}"
        if self.seller.needs_price and price and price.unpriced(completion.usage or {}):
            stop = f"{place_of(self.seller.name)}: {unknown}. Add it to the arm's price."
        return Purchase(fields, usd, cut, stop)

    def _cost(self, completion: Completion, price: Price | None) -> tuple[float | None, str | None]:
        if completion.billed_usd is not None and not self.seller.own_price:
            return completion.billed_usd, None
        if price is None:
            return None, f"no price is known for {self.seller.table.model!r}"
        if completion.usage is None:
            return (None, "the provider reported no usage") if price.worst(1, 1) else (0.0, None)
        if kinds := price.unpriced(completion.usage):
            return None, f"no price is known for {' and '.join(kinds)} tokens"
        return round(price.cost(completion.usage) or 0, 9), None


def _encodable(parts: dict[str, Any]) -> dict[str, Any]:
    """A reply cut inside a surrogate pair is still saved."""
    return dict(json.loads(json.dumps(parts, ensure_ascii=False).encode(errors="replace")))
