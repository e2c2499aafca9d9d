"""The messages between a worker, its fork server and the children."""

import json
import os
import struct
from typing import Any

Message = dict[str, Any]

# Worker and fork server exchange numbers and descriptors only, so the server's memory, which
# every child inherits, never holds a program, an input or an expected output.
START, REAP = 0, 1
REQUEST = struct.Struct("=5q")  # START, slot, CPU seconds, data bytes, file bytes; or REAP, pid
REPLY = struct.Struct("=qdq")  # a pid; or an exit code, CPU seconds and peak bytes

# Worker and child exchange JSON, each message after its length.
CHANNEL = 3
LENGTH = struct.Struct("=I")
CONFINED = b"{}"  # a child's first message, sent before any untrusted code runs


def frame(payload: bytes) -> bytes:
    return LENGTH.pack(len(payload)) + payload


def dump(message: Message) -> bytes:
    return json.dumps(message).encode()


def send(payload: bytes) -> None:
    """Write to the worker, from a child."""
    unsent = memoryview(frame(payload))
    while unsent:
        unsent = unsent[os.write(CHANNEL, unsent) :]


def receive() -> Message:
    message: Message = json.loads(receive_bytes().decode())
    return message


def receive_bytes() -> bytes:
    """Read from the worker, in a child. The worker sends one message and awaits the answer."""
    data = bytearray()
    while len(data) < LENGTH.size or len(data) < LENGTH.size + LENGTH.unpack_from(data)[0]:
        chunk = os.read(CHANNEL, 1 << 16)
        if not chunk:
            os._exit(0)
        data += chunk
    return bytes(data[LENGTH.size :])
