"""Standard streams that cannot end a run: what nobody can take any more is dropped."""

import errno
import io
import os
import sys
from typing import Any, TextIO

_READER_GONE = (errno.EPIPE, errno.ECONNRESET)


class _Outlet(io.FileIO):
    error: OSError | None = None

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.was_terminal = self.isatty()

    def write(self, data: Any) -> int:
        try:
            if not self.error:
                return super().write(data)
        except OSError as error:
            self.error = error
        return len(data)


def install() -> None:
    # After `>&-`, the next file to be opened would otherwise become stdout.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    sys.stdout, sys.stderr = _reopened(1, sys.stdout), _reopened(2, sys.stderr)


def _reopened(descriptor: int, old: TextIO | None) -> TextIO:
    return io.TextIOWrapper(
        io.BufferedWriter(_Outlet(descriptor)),
        old.encoding if old else None,
        "backslashreplace",  # a locale may lack a compiler's quotation marks
        line_buffering=bool(old and (old.line_buffering or getattr(old, "write_through", False))),
    )


def stdout_error(*, even_if_unread: bool = False) -> OSError | None:
    """Why stdout lost something. A reader that has left is no failure of the command."""
    sys.stdout.flush()
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if not (isinstance(outlet, _Outlet) and outlet.error):
        return None
    is_unread = outlet.was_terminal or outlet.error.errno in _READER_GONE
    return outlet.error if even_if_unread or not is_unread else None
