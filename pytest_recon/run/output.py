"""Keeping what an arm prints and logs with its packet, whichever thread it runs in."""

import logging
import sys
from contextvars import ContextVar
from typing import Any

Captured = list[tuple[str, str]]
captured: ContextVar[Captured | None] = ContextVar("captured", default=None)


class _Routed:
    def __init__(self, name: str, stream: Any) -> None:
        self._name, self.stream = name, stream

    def write(self, text: str) -> int:
        if (kept := captured.get()) is None:
            return int(self.stream.write(text))
        kept.append((self._name, text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


class _Logged(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (kept := captured.get()) is not None:
            kept.append(("log", f"{record.levelname:<8} {record.name}: {self.format(record)}\n"))


_logged = _Logged()


def route() -> None:
    """Cheap to repeat, because pytest swaps the streams between tests."""
    if type(sys.stdout) is not _Routed:
        sys.stdout, sys.stderr = _Routed("stdout", sys.stdout), _Routed("stderr", sys.stderr)
        logging.getLogger().addHandler(_logged)


def unroute() -> None:
    logging.getLogger().removeHandler(_logged)
    for name in ("stdout", "stderr"):
        while isinstance(stream := getattr(sys, name), _Routed):
            setattr(sys, name, stream.stream)


def by_stream(kept: Captured) -> dict[str, str]:
    streams = dict.fromkeys(name for name, _ in kept)
    return {name: "".join(text for each, text in kept if each == name) for name in streams}
