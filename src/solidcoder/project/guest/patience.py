"""End a call that takes too long, without ending its process. The worker's meter stands behind."""

import math
import signal
from collections.abc import Callable
from typing import Any

_TICK = 0.05  # CPU seconds
_left = [math.inf]


class Overtime(BaseException):
    pass


def start() -> None:
    """One timer ticks for ever, so that a quick call costs no system call."""

    def tick(*_: object) -> None:
        _left[0] -= _TICK
        if _left[0] < 0:
            raise Overtime

    signal.signal(signal.SIGPROF, tick)
    signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)


def allow(seconds: float | None) -> None:
    _left[0] = math.inf if seconds is None else seconds


def within(seconds: float, work: Callable[..., Any], *arguments: Any) -> Any:
    before, _left[0] = _left[0], seconds + _TICK
    try:
        return work(*arguments)
    finally:
        _left[0] = before
