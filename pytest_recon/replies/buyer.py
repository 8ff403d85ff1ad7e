"""Getting the reply to a request: replay it, or claim it, buy it and save it."""

import contextlib
import os
import random
import threading
import time
from collections.abc import Collection, Iterator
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
        self.parent: int | None = None
        """A worker's parent process. Once that is killed, nobody wants further replies."""
        self._sending = 0
        self._idle = threading.Condition()

    def obtain(
        self,
        order: Order,
        suite: str,
        arm: str,
        case: str | None,
        repeat: int,
        *,
        payer: str | None = None,
        used: Collection[str] = (),
    ) -> Reply:
        """`payer` is the cascade that `arm` is a stage of. `used` are the packet's keys so far."""
        key = digest(order.request)
        name = reply_name(key, repeat)
        if not self.refresh and (saved := self._load(suite, name)):
            return saved
        changed = self._what_changed(order.request, suite, arm, case, used)
        if self.replay_only:
            raise NotRun("no_snapshot", changed or "no reply has been saved for this request")
        about = {"format": 1, "key": key, "arm": arm, "case": case, "request": order.request}
        return self._buy(order, suite, payer or arm, name, about | {"bought_because": changed})

    def stop(self) -> int:
        """Start no more calls, and say how many are still in flight."""
        with self._idle:
            self.stopped = self.stopped or ("interrupted", "the run ended first")
            return self._sending

    def drain(self) -> None:
        with self._idle:
            self._idle.wait_for(lambda: not self._sending)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[Till]:
        import sqlite3

        try:
            yield self.till
        except (OSError, sqlite3.Error) as error:
            cure = "Check that the disk has room and the project's folder is writable."
            self.stopped = ("halted", f"replies or spending cannot be saved ({error}). {cure}")
            raise NotRun(*self.stopped) from None

    def _buy(self, order: Order, suite: str, payer: str, name: str, about: dict[str, Any]) -> Reply:
        from .ledger import Claim

        waits = 0
        while True:
            worst = order.prepare()
            if self.parent not in (None, os.getppid()):
                self.stop()
            with self._idle:
                if self.stopped:
                    raise NotRun(*self.stopped)
                self._sending += 1
            try:
                with self._writing() as till:
                    claim = Claim(*till.claim(suite, payer, name, worst, order.width, self.refresh))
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
            data = Reply.model_validate(about | timing | purchase.fields).as_file()
        except CallFailed as failed:
            kind, message, wait = _next_step(failed, attempt, order.retries)
            with self._writing() as till:
                till.fail(
                    call, kind, f"arm {about['arm']!r}: {message}", failed.may_be_billed, wait
                )
            return None
        except BaseException as error:
            # Only the type goes in the ledger, because a message may hold a key.
            said = f"{type(error).__name__}. Run this case alone, without -n, to see where."
            with self._writing() as till:
                till.fail(call, "crashed", said, True, None)
            raise
        unusable = purchase.unusable and f"prompt_cut:{purchase.unusable}"
        cut_off = purchase.fields["finish"] == "cut_off"
        with self._writing() as till:
            try:
                if purchase.stops_run:
                    till.halt("halted", purchase.stops_run)
            finally:
                kept = till.keep(call, suite, name, data, purchase.usd, cut_off, unusable)
        # Read back, so that this run scores exactly what a replay will.
        return Reply.model_validate_json(data) if kept else None

    def _load(self, suite: str, name: str) -> Reply | None:
        cure = "Restore it from version control, or delete it to buy the reply again."
        try:
            data = self.till.read(suite, name)
            reply = None if data is None else Reply.model_validate_json(data)
            if reply is None or name.partition(".")[0] == reply.key:
                return reply
            fault = "it answers another request"
        except ValidationError as error:
            first = error.errors()[0]
            fault = " ".join([*map(str, first["loc"]), first["msg"]])
            if first["loc"] == ("format",) and isinstance(first["input"], int):
                cure = "If a newer pytest-recon wrote it, upgrade."
        except OSError as error:
            fault = str(error)
        raise NotRun("corrupt", f"{suite}/replies/{name}.json is corrupt ({fault}). {cure}")

    def _what_changed(
        self, request: dict[str, Any], suite: str, arm: str, case: str | None, used: Collection[str]
    ) -> str | None:
        earlier = self.till.earlier_requests(suite, arm, case) if case else []
        # A pipeline's earlier step is another request, not an older form of this one.
        changes = [_differences(old, request) for old in earlier if digest(old) not in used]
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


def _next_step(failed: CallFailed, attempt: int, retries: int) -> tuple[str, str, float | None]:
    """A failure's kind and words for the ledger, and the seconds until a retry if one is due."""
    wait, kind = failed.retry_after, str(failed.kind)
    if kind not in ("throttled", "transient"):
        return kind, failed.message, None
    if wait is None:
        kind, first = ("busy", 1.0) if kind == "throttled" else (kind, 0.5)
        wait = min(60, first * 2 ** (attempt - 1)) * random.uniform(0.75, 1)
    elif wait > LONGEST_WAIT:
        return "fatal", f"{failed.message}. It asks for a wait of {wait:,.0f} s", None
    return kind, failed.message, wait if attempt <= retries else None
