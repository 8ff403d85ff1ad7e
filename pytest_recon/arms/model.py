"""The metered model client: every call is capped, saved, and replayed when it can be."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from pydantic import BaseModel

from ..errors import NotRun, Unanswered
from ..files import digest
from ..suite.packet import Packet
from ..suite.suite import Prompt
from ..suite.values import canonical, plain
from .attempt import Attempt

if TYPE_CHECKING:
    from ..replies.buyer import Buyer, Order
    from ..replies.prices import Price
    from ..replies.reply import Reply
    from .seller import Seller


@dataclass(frozen=True)
class Meter:
    """Obtains replies for one arm of one suite, and notes each on the attempt."""

    buyer: "Buyer"
    suite: str
    arm: str
    forecast_misses: bool
    payer: str
    """The arm whose spend this is: the cascade, when `arm` is one of its stages."""

    def obtain(self, order: "Order", attempt: Attempt, private: "Price | None" = None) -> "Reply":
        """A `private` price is in no reply's file, so it is applied again at each replay."""
        from ..replies.store import reply_name

        used = {call["reply"].partition(".")[0] for call in attempt.calls}
        about = (self.suite, self.arm, attempt.case, attempt.repeat)
        try:
            reply = self.buyer.obtain(order, *about, payer=self.payer, used=used)
        except NotRun as stop:
            attempt.missed.append(key := digest(order.request))
            if stop.reason == "cap" or (stop.reason == "no_snapshot" and self.forecast_misses):
                name = reply_name(key, attempt.repeat)
                attempt.wanted.append({"reply": name, "because": stop.detail, **order.forecast()})
            attempt.stopped = stop
            raise
        if private and reply.price is None and reply.usage is not None:
            usd = private.cost(reply.usage)
            priced = {"usd": usd, "price": private, "cost_unknown": None}
            reply = reply if usd is None else reply.model_copy(update=priced)
        price = reply.price
        call = {
            "reply": reply_name(reply.key, attempt.repeat),
            "model": reply.model,
            "finish": reply.finish,
            "usage": reply.usage,
            "usd": reply.usd,
            "cost_unknown": reply.cost_unknown,
            "price_source": price and price.source,
            "price_as_of": price and price.as_of and price.as_of.isoformat(),
            "private": True if private else None,
            "seconds": reply.seconds,
            "bought_because": reply.bought_because,
        }
        attempt.calls.append({key: value for key, value in call.items() if value is not None})
        return reply


def user_message(prompt: Prompt, packet: Packet) -> str:
    if not prompt.context:
        return packet.text
    return f"Context from our own records: {canonical(plain(packet.context))}\n\n{packet.text}"


class Model:
    """Given to a function that has a `model` parameter. Let its exceptions pass."""

    def __init__(self, seller: "Seller", meter: Meter, attempt: Attempt) -> None:
        self._seller, self._meter, self._attempt = seller, meter, attempt

    @overload
    def ask(self, instructions: str, text: str) -> str: ...
    @overload
    def ask(self, instructions: str, text: str, reply: type[BaseModel]) -> dict[str, Any]: ...
    def ask(self, instructions: str, text: str, reply: type[BaseModel] | None = None) -> Any:
        """The model's text or, given a reply model, its JSON object, parsed but not validated."""
        from .parse import find_answer
        from .schema import reply_form

        shape, schema = reply_form(reply) if reply else ("", None)
        answer = self.complete(instructions, text, shape=shape, schema=schema)
        if answer.finish == "cut_off":
            limit = self._seller.endpoint.max_tokens
            raise Unanswered("cut_off", f"the reply was cut off (max_tokens is {limit:,})")
        if answer.finish == "refused":
            raise Unanswered("refused", answer.text[:200])
        return find_answer(answer.text, reply.model_fields) if reply else answer.text

    async def ask_async(
        self, instructions: str, text: str, reply: type[BaseModel] | None = None
    ) -> Any:
        import asyncio

        arguments: Any = (instructions, text, reply)
        return await asyncio.to_thread(self.ask, *arguments)

    def complete(
        self,
        instructions: str,
        text: str,
        *,
        shape: str = "",
        schema: dict[str, Any] | None = None,
        settings: dict[str, Any] | None = None,
    ) -> "Reply":
        """The saved reply itself, however it finished. `settings` add to the arm's own."""
        from ..providers.wire import Question
        from .seller import ModelOrder

        question = Question(instructions, text, shape, schema, settings or {})
        price = self._seller.own_price
        private = price if price and price.private else None
        return self._meter.obtain(ModelOrder(self._seller, question), self._attempt, private)
