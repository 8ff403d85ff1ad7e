"""Getting the reply to a request: replay it, or claim it, buy it and save it."""

import random
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

from pydantic import ValidationError

from ..errors import NotRun
from ..files import digest
from ..providers.wire import CallFailed
from .reply import Reply
from .store import reply_name
from .till import Till

LONGEST_WAIT = 900
"""Seconds. A provider that asks for more has run out of quota, whatever it calls it."""


@dataclass(frozen=True)
class Purchase:
    fields: dict[str, Any]
    """The reply's own fields, as they are saved."""
    usd: float | None
    unusable: str | None = None
    stops_run: str | None = None


class Order(Protocol):
    """One request to one seller: a model, or a function whose results are saved."""

    request: dict[str, Any]
    retries: int
    width: int | None

    def prepare(self) -> float | None:
        """Refuse with NotRun if it cannot be bought; else its worst case in dollars, if known."""

    def forecast(self) -> dict[str, Any]: ...

    def send(self) -> Purchase: ...


class Buyer:
    def __init__(self, till: Till, *, replay_only: bool, refresh: bool) -> None:
        self.till = till
        self.replay_only = replay_only
        self.refresh = refresh
        self.stopped: tuple[str, str] | None = None
        """Why this process starts no more calls. It holds even if the ledger is unwritable."""
        self._sending = 0
        self._idle = threading.Condition()

    def obtain(self, order: Order, suite: str, arm: str, case: str | None, repeat: int) -> Reply:
        key = digest(order.request)
        name = reply_name(key, repeat)
        if not self.refresh and (saved := self._load(suite, name)):
            return saved
        changed = self._what_changed(order.request, suite, arm, case)
        if self.replay_only:
            raise NotRun("no_snapshot", changed or "no reply has been saved for this request")
        about = {"format": 1, "key": key, "arm": arm, "case": case, "request": order.request}
        try:
            return self._buy(order, suite, name, about | {"bought_because": changed})
        except _storage_errors() as error:
            cure = "Check that the disk has room and the project's folder is writable."
            self.stopped = ("halted", f"replies or spending cannot be saved ({error}). {cure}")
            raise NotRun(*self.stopped) from None

    def stop(self) -> int:
        """Start no more calls, and say how many are still in flight."""
        with self._idle:
            self.stopped = self.stopped or ("interrupted", "the run ended first")
            return self._sending

    def drain(self) -> None:
        with self._idle:
            self._idle.wait_for(lambda: not self._sending)

    def _buy(self, order: Order, suite: str, name: str, about: dict[str, Any]) -> Reply:
        from .ledger import Claim

        waits = 0
        while True:
            worst = order.prepare()
            with self._idle:
                if self.stopped:
                    raise NotRun(*self.stopped)
                self._sending += 1
            try:
                arm = about["arm"]
                claim = Claim(*self.till.claim(suite, arm, name, worst, order.width, self.refresh))
                if claim.verdict == "go" and (
                    reply := self._attempt(order, claim.call, claim.attempt, suite, name, about)
                ):
                    return reply
            finally:
                with self._idle:
                    self._sending -= 1
                    self._idle.notify_all()
            if claim.verdict == "stop":
                raise NotRun(claim.reason, claim.detail)
            if claim.verdict == "saved":
                if saved := self._load(suite, name):
                    return saved
                raise NotRun("no_snapshot", "the reply was removed during the run")
            waits += 1
            time.sleep(claim.seconds * (1 if claim.seconds > 0.1 else min(1 + waits / 20, 10)))

    def _attempt(
        self, order: Order, call: int, attempt: int, suite: str, name: str, about: dict[str, Any]
    ) -> Reply | None:
        """One call. Unless it brings a usable reply, the next claim says what happens now."""
        bought_at, started = datetime.now(UTC), time.monotonic()
        try:
            purchase = order.send()
            seconds = round(time.monotonic() - started, 3)
            timing = {"seconds": seconds, "bought_at": bought_at.isoformat(timespec="seconds")}
            reply = Reply.model_validate(about | timing | purchase.fields)
            data = reply.as_file()
        except CallFailed as failed:
            kind, message = failed.kind, f"arm {about['arm']!r}: {failed.message}"
            wait = failed.retry_after
            if wait is None:
                first = 1.0 if kind == "throttled" else 0.5
                wait = min(60, first * 2 ** (attempt - 1)) * random.uniform(0.75, 1)
            elif wait > LONGEST_WAIT:
                kind, message = "fatal", f"{message}. It asks for a wait of {wait:,.0f} s"
            again = kind in ("throttled", "transient") and attempt <= order.retries
            self.till.fail(call, kind, message, failed.may_be_billed, wait if again else None)
            return None
        except BaseException as error:
            self.till.fail(call, "crashed", type(error).__name__, True, None)
            raise
        if purchase.stops_run:
            self.till.halt("halted", purchase.stops_run)
        unusable = purchase.unusable and f"prompt_cut:{purchase.unusable}"
        cut_off = reply.finish == "cut_off"
        kept = self.till.keep(call, suite, name, data, purchase.usd, cut_off, unusable)
        return reply if kept else None

    def _load(self, suite: str, name: str) -> Reply | None:
        try:
            data = self.till.read(suite, name)
            reply = None if data is None else Reply.model_validate_json(data)
            if reply is None or name.startswith(reply.key):
                return reply
            fault = "it answers another request"
        except ValidationError as error:
            first = error.errors()[0]
            fault = " ".join([*map(str, first["loc"]), first["msg"]])
        except OSError as error:
            fault = str(error)
        cure = "Restore it from version control, or delete it to buy the reply again."
        raise NotRun("corrupt", f"{suite}/replies/{name}.json is corrupt ({fault}). {cure}")

    def _what_changed(
        self, request: dict[str, Any], suite: str, arm: str, case: str | None
    ) -> str | None:
        earlier = self.till.earlier_requests(suite, arm, case) if case else []
        changes = [_differences(old, request) for old in earlier]
        nearest = min(changes, key=len, default=[])
        return f"the request's {' and '.join(nearest)} changed" if nearest else None


def _differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    found = []
    for part in {**old, **new}:
        before, after = old.get(part), new.get(part)
        if isinstance(before, dict) and isinstance(after, dict):
            found += [f"{part}.{name}" for name in _differences(before, after)]
        elif before != after:
            found.append(part)
    return found


def _storage_errors() -> tuple[type[Exception], ...]:
    import sqlite3

    return (OSError, sqlite3.Error)
