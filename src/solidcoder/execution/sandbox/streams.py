"""A child's stdin, stdout and stderr."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

Streams = tuple[int, int, int]


@contextmanager
def opened(stdin: str) -> Iterator[Streams]:
    """Real, seekable descriptors, so that `open(0)`, `os.read` and `fstat` work."""
    descriptors: list[int] = []
    try:
        for _ in range(3):
            descriptors.append(_memory_file())
        if stdin:
            os.pwrite(descriptors[0], stdin.encode(errors="replace"), 0)
        yield descriptors[0], descriptors[1], descriptors[2]
    finally:
        for descriptor in descriptors:
            os.close(descriptor)


def _memory_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("stream")
    descriptor, path = tempfile.mkstemp()
    os.unlink(path)
    return descriptor


def size(descriptor: int) -> int:
    return os.lseek(descriptor, 0, os.SEEK_END)  # its child has ended, and needs no position


def read(descriptor: int, kept: slice = slice(None)) -> str:
    start, stop, _ = kept.indices(size(descriptor))
    return os.pread(descriptor, stop - start, start).decode(errors="replace") if stop else ""
