"""Become another program. `server.c` does the same."""

import ctypes
import os
import signal
import sys

_ADDR_NO_RANDOMIZE = 0x40000


def fix_addresses() -> None:
    """So that a stray read gives the same value on replay. Children inherit it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).personality(_ADDR_NO_RANDOMIZE)  # a container may refuse


def pack(arguments: list[str], environment: dict[str, str]) -> bytes:
    """The variables, an empty word, and the arguments, each ended by a zero byte."""
    words = [*map("=".join, environment.items()), "", *arguments]
    return os.fsencode("\0".join(words) + "\0")


def run(packed: bytes) -> int:
    words = packed.split(b"\0")[:-1]
    variables, arguments = words[: words.index(b"")], words[words.index(b"") + 1 :]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execve(arguments[0], arguments, dict(word.split(b"=", 1) for word in variables))
    except OSError as error:
        os.write(2, f"{error}\n".encode())
    return 127
