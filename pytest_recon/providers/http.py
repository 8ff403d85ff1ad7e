"""One attempt at one call, within a total deadline. The only module that imports httpx."""

import contextlib
import functools
import json
import socket
import ssl
import threading
import time
from importlib import import_module
from typing import Any, cast

import httpx

from . import faults
from .wire import CallFailed, Completion, Endpoint, Question, WireProtocol

_local = threading.local()
_deadlines: dict[socket.socket, float] = {}
_first_use = threading.Lock()
_SHORTEST_REAL_KEY = 12


def send(endpoint: Endpoint, question: Question, key: str | None) -> Completion:
    protocol = cast(WireProtocol, import_module(f".{endpoint.protocol}", __package__))
    response = _post(
        protocol.url(endpoint),
        protocol.headers(endpoint, key),
        protocol.body(endpoint, question),
        endpoint.timeout,
    )
    body = response.text
    # Providers echo a bad key. A placeholder such as "x" is left alone: it would match the reply.
    if key and (len(key) >= _SHORTEST_REAL_KEY or (len(key) > 3 and not response.is_success)):
        body = body.replace(key, "[key]")
    if not response.is_success:
        if refused := faults.refusal(response.status_code, body):
            return refused
        raise faults.failure(response.status_code, response.headers, body)
    try:
        streamed = "event-stream" in response.headers.get("content-type", "")
        data = protocol.gather(_events(body)) if streamed else json.loads(body)
        if data.get("error"):
            raise faults.failure_inside(data["error"])
        return protocol.read(data)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        message = f"the answer is not of the {endpoint.protocol} protocol: {body[:120]!r}"
        raise CallFailed("transient", message, may_be_billed=True) from None


def _events(body: str) -> list[dict[str, Any]]:
    from httpx_sse import EventSource

    stream = httpx.Response(200, headers={"content-type": "text/event-stream"}, text=body + "\n\n")
    events = EventSource(stream).iter_sse()
    return [event.json() for event in events if event.data not in ("", "[DONE]")]


def _post(url: str, headers: dict[str, str], body: Any, seconds: float) -> httpx.Response:
    deadline = time.monotonic() + seconds
    timeout = httpx.Timeout(seconds, connect=min(seconds, 20))
    late = CallFailed("transient", f"no whole reply within {seconds:g} s", may_be_billed=True)
    try:
        with _client().stream("POST", url, headers=headers, json=body, timeout=timeout) as response:
            connection = response.extensions["network_stream"].get_extra_info("socket")
            _deadlines[connection] = deadline
            try:
                response.read()
            finally:
                hung_up = _deadlines.pop(connection, None) is None
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise CallFailed("transient", f"cannot connect to {url} ({error})") from None
    except httpx.HTTPError as error:
        broke = CallFailed("transient", f"the connection broke ({error})", may_be_billed=True)
        raise (late if time.monotonic() >= deadline else broke) from None
    if hung_up:
        raise late
    return response


def _client() -> httpx.Client:
    """A client for each thread costs the least CPU for each request."""
    if not hasattr(_local, "client"):
        with _first_use:
            context = _start()
        _local.client = httpx.Client(verify=context)
    return cast(httpx.Client, _local.client)


@functools.cache
def _start() -> ssl.SSLContext:
    threading.Thread(target=_hang_up_when_late, name="recon-deadlines", daemon=True).start()
    return httpx.create_ssl_context()


def _hang_up_when_late() -> None:
    """Keep-alive bytes reset a read timeout, so a late call's socket is shut from outside."""
    while True:
        time.sleep(0.1)
        for connection, deadline in _deadlines.copy().items():
            if time.monotonic() > deadline and _deadlines.pop(connection, 0) > 0:
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
