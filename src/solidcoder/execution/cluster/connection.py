"""Reach a Ray cluster, or say in one line why not. Ray is imported only once one answers."""

import importlib.util
import logging
import os
import socket
import threading
from concurrent.futures import Future
from urllib.parse import urlsplit

from solidcoder.core.errors import InputError, SandboxError, needs_extra

_ANSWER_SECONDS, _JOIN_SECONDS = 5, 20
_HTTP2_GREETING, _HTTP2_SETTINGS = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"  # as gRPC begins
_lock = threading.Lock()
_users = 0  # of a connection that we made


def connect(address: str) -> bool:
    """True if it must be paired with `disconnect`: a connection of the caller's own stays."""
    global _users
    if not importlib.util.find_spec("ray"):
        raise InputError(needs_extra("--cluster", "ray"))
    if address != "auto":
        _knock(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    with _lock:
        if ray.is_initialized() and not _users:
            return False
        if not _users:
            _join(address)
        _users += 1
    return True


def disconnect() -> None:
    global _users
    import ray

    with _lock:
        _users -= 1
        if not _users:
            ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself would try for minutes, and fill the terminal."""
    try:
        parts = urlsplit(f"//{address}")
        place = parts.hostname, parts.port
    except ValueError:
        place = None, None
    if not all(place) or "/" in address:
        raise InputError(f"--cluster takes HOST:PORT or auto, not {address!r}.")
    try:
        with socket.create_connection((str(place[0]), int(place[1] or 0)), _ANSWER_SECONDS) as line:
            line.sendall(_HTTP2_GREETING)
            is_ray = "RAY_USE_TLS" in os.environ or line.recv(9)[3:4] == _HTTP2_SETTINGS
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SandboxError(f"No Ray cluster answers at {address}: {reason}.") from None
    if not is_ray:
        raise SandboxError(
            f"What answers at {address} is not a Ray head, whose port is often 6379."
        )


def _join(address: str) -> None:
    """In a thread, where Ray can neither take over the signals nor keep us waiting."""
    import ray
    from ray._private import ray_constants

    # Under `uv run`, Ray would upload the working folder, keys and all. It read the variable of
    # this name when it was imported, which the caller may have done already.
    ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    joined: Future[object] = Future()

    def join() -> None:
        try:
            joined.set_result(ray.init(address, log_to_driver=False, logging_level=logging.FATAL))
        except Exception as error:
            joined.set_exception(error)

    threading.Thread(target=join, daemon=True).start()
    try:
        joined.result(_JOIN_SECONDS)
    except Exception as error:
        reason = " ".join(str(error).split())[:300] or f"no reply in {_JOIN_SECONDS} s"
        raise SandboxError(f"Cannot join the Ray cluster at {address}: {reason}") from None
