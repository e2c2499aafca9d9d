"""The HTTP client under every SDK. It evens out how servers bend their protocols.

The SDKs write each request and sort its HTTP errors. A reply is read here instead: they would
lose a good answer over one odd field, or over a whole body where a stream was asked for, and a
reply that fails would lose its token counts.
"""

import codecs
import json
import socket
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2

from solidcoder.core.download import network_settings
from solidcoder.models.bodies import Json, Reading
from solidcoder.models.endpoint import Endpoint

# A reasoning model may think for many minutes between two bytes.
TIMEOUT = httpx2.Timeout(30 * 60, connect=5)
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)  # the throttle limits
_KEEP_ALIVE_SECONDS = 60
_LONGEST_ERROR = 8192  # bytes
_STREAM_OPENINGS = (b"d", b"e", b"i", b"r", b":")  # data, event, id, retry, a comment


@dataclass(eq=False, repr=False)
class Replied(Exception):
    """Carries a reply with status 200 out through the SDK that sent the request."""

    sent: Json
    reading: Reading
    retry_after: float | None
    interruption: httpx2.HTTPError | None = None  # what kept the rest from being read


class TolerantClient(httpx2.AsyncClient):
    def __init__(self, endpoint: Endpoint) -> None:
        with network_settings():
            # A proxy cannot reach this machine's loopback, and should not see its traffic.
            super().__init__(timeout=TIMEOUT, limits=_LIMITS, trust_env=not endpoint.local)
        self._api = endpoint.api
        self._url_parts = urlsplit(endpoint.url)

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # The SDKs append paths to their base URL, so they get one with no query or user.
        parts = self._url_parts
        if parts.query:
            request.url = request.url.copy_merge_params(parts.query)
        if parts.username or parts.password:
            options["auth"] = (unquote(parts.username or ""), unquote(parts.password or ""))
        request.extensions["trace"] = _keep_alive
        options["stream"] = True
        response = await super().send(request, **options)
        async with aclosing(response):
            if not response.is_success:
                await response.aread()
                return response
            wait = response.headers.get("retry-after", "")
            replied = Replied(
                sent=json.loads(request.content),
                reading=Reading(self._api),
                retry_after=float(wait) if wait.isdecimal() else None,
            )
            try:
                await _read(response, replied.reading)
            except httpx2.HTTPError as error:
                replied.interruption = error
        raise replied


async def _keep_alive(step: str, details: dict[str, Any]) -> None:
    """Routers forget an idle connection. A transport with socket options would ignore proxies."""
    if step.endswith("connect_tcp.complete"):
        connection = details["return_value"].get_extra_info("socket")
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
            for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):
                if option := getattr(socket, name, None):
                    connection.setsockopt(socket.IPPROTO_TCP, option, _KEEP_ALIVE_SECONDS)


async def _read(response: httpx2.Response, reading: Reading) -> None:
    """Servers mislabel what they send, so its first byte tells a stream from a whole body."""
    chunks, head = response.aiter_bytes(), b""
    async for chunk in chunks:
        if head := chunk.removeprefix(codecs.BOM_UTF8).lstrip():
            break
    if head.startswith(_STREAM_OPENINGS):
        await _read_stream(_joined(head, chunks), response.request, reading)
        return
    text = b"".join([chunk async for chunk in _joined(head, chunks)]).decode(errors="replace")
    for event in _parsed(text):
        reading.take(event)
    reading.is_whole = reading.is_answer or reading.stopped
    if not (reading.is_whole or reading.error):
        raise _no_answer(text)


async def _read_stream(
    chunks: AsyncIterator[bytes], request: httpx2.Request, reading: Reading
) -> None:
    tail = b""

    async def watched() -> AsyncIterator[bytes]:
        nonlocal tail
        async for chunk in chunks:
            tail = (tail + chunk)[-_LONGEST_ERROR:]
            yield chunk

    headers = {"content-type": "text/event-stream"}
    stream = httpx2.Response(200, headers=headers, content=watched(), request=request)
    async for event in httpx2.EventSource(stream, max_event_size=None):
        data = event.data.strip()
        if data.startswith("{"):
            reading.take(*_parsed(data))
        elif data == "[DONE]":
            reading.is_whole |= reading.is_answer and reading.api == "chat"
            break
    # Gemini ends a stream that failed with a bare error, in no event, even after a "STOP".
    _, brace, rest = tail.partition(b"\n{")
    if brace:
        reading.take(*_parsed((brace + rest).decode(errors="replace")))
    if not (reading.is_whole or reading.error):
        raise httpx2.RemoteProtocolError("the stream ended before the reply did")


async def _joined(head: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield head
    async for chunk in rest:
        yield chunk
    yield b"\n\n"  # ends a last event that the server left open


def _parsed(text: str) -> list[Json]:
    """One object, or the list of them that Gemini sends where a gateway drops `alt=sse`."""
    with suppress(ValueError, RecursionError):
        body = json.loads(text, strict=False)
        events = body if isinstance(body, list) else [body]
        if all(isinstance(event, dict) for event in events):
            return events
    raise _no_answer(text)


def _no_answer(text: str) -> httpx2.DecodingError:
    return httpx2.DecodingError(f"the body holds no answer: {text.strip()!r}")
