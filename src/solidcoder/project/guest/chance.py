"""Give two revisions the same clock and the same dice."""

import ctypes
import datetime
import gc
import os
import random
import sys
import time
from collections.abc import Callable
from typing import Any

from solidcoder.project.guest.judging import DICE

_STOPWATCHES = ("monotonic", "perf_counter")
_A_WEEK = 604_800


class Chance:
    """Make it before the project is imported, which may keep its own name for `time.time`."""

    def __init__(self, start: float, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._start = self._now = start
        self._bytes = random.Random(0)
        self.needs: set[str] = set()
        now, kind = self._time, datetime.datetime
        utc = datetime.timezone.utc  # noqa: UP017
        vars(time).update(time=now, time_ns=lambda: int(now() * 1e9), sleep=self._sleep)
        vars(time).update({name: self._stopped(vars(time)[name]) for name in _STOPWATCHES})
        vars(os)["urandom"] = vars(random)["_urandom"] = self._urandom
        # A subclass in its place would fail every `isinstance`.
        _change(
            kind,
            now=classmethod(lambda cls, tz=None: cls.fromtimestamp(now(), tz)),
            utcnow=classmethod(lambda cls: cls.fromtimestamp(now(), utc).replace(tzinfo=None)),
        )
        _change(datetime.date, today=classmethod(lambda cls: cls.fromtimestamp(now())))

    def reset(self) -> None:
        self._now, self.needs = self._start, set()
        self._bytes.seed(0)
        random.setstate(DICE)
        if arrays := sys.modules.get("numpy.random"):
            arrays.seed(0)

    def used(self) -> list[str]:
        return sorted(self.needs | ({"dice"} if random.getstate() != DICE else set()))

    def _time(self) -> float:
        self.needs.add("clock")
        return self._now

    def _stopped(self, real: Callable[[], float]) -> Callable[[], float]:
        """Only for the project: an event loop or a lock would wait for ever."""

        def read() -> float:
            if not self._is_own(sys._getframe(1).f_code.co_filename):
                return real()
            return self._time() % _A_WEEK

        return read

    def _sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        self._now += seconds

    def _urandom(self, size: int) -> bytes:
        self.needs.add("clock")  # no test can repeat it either
        return self._bytes.randbytes(size)


def _change(kind: type, **members: Any) -> None:
    gc.get_referents(vars(kind))[0].update(members)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
