"""Ctrl-C and its kin stop the work once, and never in the middle of saving it."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from solidcoder.core.errors import Interrupted

_PATIENCE = 10.0  # seconds; a signal that comes later is meant for a clearing up that hangs


def signals() -> list[signal.Signals]:
    """Those that ask for a stop. One that is ignored, as under `nohup`, stays so."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    return [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]


class Stop:
    """A signal handler. The first signal is a KeyboardInterrupt, unless it is held."""

    def __init__(self) -> None:
        self.asked_at: float | None = None
        self.is_held = False

    def __call__(self, *_: object) -> None:
        if self.asked_at is None:
            self.asked_at = time.monotonic()
            if not self.is_held:
                raise KeyboardInterrupt
        elif time.monotonic() > self.asked_at + _PATIENCE:
            raise KeyboardInterrupt

    def raise_if_asked(self) -> None:
        if self.asked_at is not None:
            raise Interrupted("Interrupted.")


@contextmanager
def held() -> Iterator[Stop]:
    """A stop is only noted, for the block to act on. A host program's own handlers are left."""
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in signals() if is_main}
    stop = next((handler for handler in handlers.values() if isinstance(handler, Stop)), Stop())
    taken = [number for number in handlers if handlers[number] is signal.default_int_handler]
    was_held, stop.is_held = stop.is_held, True
    for number in taken:
        signal.signal(number, stop)
    try:
        yield stop
    finally:
        stop.is_held = was_held
        for number in taken:
            signal.signal(number, signal.default_int_handler)
