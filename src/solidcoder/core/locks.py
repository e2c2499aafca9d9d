"""One writer at a time. The lock is on the file or folder itself, so it needs no room on disk."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from solidcoder.core.errors import InputError


@contextmanager
def alone(path: Path) -> Iterator[None]:
    """Raises InputError while another run, in whatever process, holds `path`."""
    with ExitStack() as stack:
        try:
            descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # a forked child may share it
        except BlockingIOError:
            message = f"Another solidcoder is writing to {path}; wait for it to end."
            raise InputError(message) from None
        except OSError:  # it is not there yet, or its file system has no locks
            pass
        yield
