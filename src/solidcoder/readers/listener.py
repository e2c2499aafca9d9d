"""A loopback server that takes Competitive Companion's posts, and no web page's."""

import codecs
import re
import socketserver
import sys
import threading
from collections.abc import Callable, Sequence
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from solidcoder.core.errors import InputError
from solidcoder.readers.companion import SIZE_LIMIT, Posted, parse_companion
from solidcoder.readers.files import MB

# Companion posts to all of these. Those of the most used editors come last, to leave them free.
PORTS = (10043, 10042, 6174, 4244, 1327, 10045, 27121)
ADDRESS = "127.0.0.1"
_OWN_HOST = re.compile(r"(?:localhost|127\.0\.0\.1)(?::[0-9]+)?", re.IGNORECASE)
_EXTENSION = re.compile(r"(?:chrome|moz|safari-web)-extension://[\w-]+")
_PATIENCE_SECONDS = 10


class Listener(socketserver.ThreadingTCPServer):
    """Each client has a thread, so a slow one holds nobody up. The callbacks run one at a time."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128  # a whole contest arrives at once

    def __init__(
        self, port: int, take: Callable[[Posted], None], warn: Callable[[str], None]
    ) -> None:
        self.take, self.warn = take, warn
        self.turn = threading.Lock()
        self.warned: set[str] = set()
        super().__init__((ADDRESS, port), _Handler)

    @property
    def port(self) -> int:
        return self.server_address[1]

    def server_close(self) -> None:
        super().server_close()
        self.turn.acquire(timeout=_PATIENCE_SECONDS)  # a save ends whole, and no other begins

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # that is a client which left or stalled
            super().handle_error(request, client_address)


def open_listener(
    ports: Sequence[int], take: Callable[[Posted], None], warn: Callable[[str], None]
) -> Listener:
    """On the first port that is free."""
    for port in ports:
        try:
            return Listener(port, take, warn)
        except OSError as error:
            reason = error.strerror
    tried = ", ".join(map(str, ports))
    raise InputError(f"Cannot listen on port {tried}: {reason}. Choose another with --port.")


class _Handler(BaseHTTPRequestHandler):
    """Any other method gets an error with no CORS header, so a page's preflight fails."""

    server: Listener
    timeout = _PATIENCE_SECONDS

    def do_POST(self) -> None:
        if refusal := _refusal(self.headers):
            self._refuse(*refusal)
            return
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.turn:
            try:
                self.server.take(parse_companion(body.removeprefix(codecs.BOM_UTF8)))
                status, text = HTTPStatus.OK, "saved"
            except InputError as error:
                status, text = HTTPStatus.BAD_REQUEST, str(error)
                self.server.warn(text)
        self._answer(status, text)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        with self.server.turn:
            if reason not in self.server.warned:  # or a page could flood the terminal
                self.server.warned.add(reason)
                self.server.warn(f"Refused a post: {reason}.")
        self._answer(status, reason)
        # Closing with the body unread would reset the connection, and lose the answer.
        unread = min(_length(self.headers) or 0, 2 * SIZE_LIMIT)
        while unread > 0 and (chunk := self.rfile.read(min(unread, MB))):
            unread -= len(chunk)

    def _answer(self, status: HTTPStatus, text: str) -> None:
        body = f"{text}\n".encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A request's line is a stranger's text."""


def _refusal(headers: Message) -> tuple[HTTPStatus, str] | None:
    if not all(_EXTENSION.fullmatch(origin) for origin in headers.get_all("Origin", [])):
        return HTTPStatus.FORBIDDEN, "it came from a web page"
    if not all(_OWN_HOST.fullmatch(host) for host in headers.get_all("Host", [""])):
        return HTTPStatus.FORBIDDEN, "its Host is not localhost"  # as with DNS rebinding
    if headers.get_content_type() != "application/json":  # which no form can send
        return HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "its Content-Type is not application/json"
    if (length := _length(headers)) is None:
        return HTTPStatus.LENGTH_REQUIRED, "it has no Content-Length"
    if length > SIZE_LIMIT:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"it is larger than {SIZE_LIMIT // MB} MB"
    return None


def _length(headers: Message) -> int | None:
    stated = re.fullmatch(r"[0-9]{1,30}", headers.get("Content-Length", "").strip())
    return int(stated[0]) if stated else None
