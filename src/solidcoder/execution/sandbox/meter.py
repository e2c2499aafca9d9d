"""Measure a running child against its limits."""

import contextlib
import sys

import psutil

from solidcoder.execution.sandbox.guest import scratch
from solidcoder.execution.sandbox.limits import (
    MB,
    OUTPUT_BYTES,
    SCRATCH_ENTRIES,
    THREADS,
    Limits,
    Overrun,
)

TICK = 0.02  # seconds between readings; a child that ends sooner is never read
GRACE = 1.2  # a child runs this far past its CPU limit, to tell a near miss from a hopeless run
_READINGS_A_CENSUS = 10


class Meter:
    """Time counts while a child computes or sleeps, never while it waits for a busy CPU."""

    def __init__(self, pid: int, limits: Limits, folder: str, *, has_family: bool) -> None:
        self._pid, self._limits, self._folder = pid, limits, folder
        self._has_family, self._readings = has_family, 0
        self._family: list[psutil.Process] = []
        self._process: psutil.Process | None = None
        self._allowance = limits.cpu_seconds
        self._cpu_at_start: float | None = 0.0
        self._asleep = self._awaited = 0.0

    def restart(self, cpu_seconds: float) -> None:
        """Give a new allowance. It counts from the next reading, so quick calls cost nothing."""
        self._allowance, self._cpu_at_start = cpu_seconds, None
        self._asleep = self._awaited = 0.0

    def read(self, awaited_seconds: float) -> Overrun | None:
        """`awaited_seconds` is how long we have waited for this child since the last reading."""
        try:
            process = self._process = self._process or psutil.Process(self._pid)
            with process.oneshot():
                cpu = sum(process.cpu_times()[:2])
                threads, resident = process.num_threads(), process.memory_info().rss
                asleep = threads == 1 and process.status() == psutil.STATUS_SLEEPING
            for member in self._relatives(process):
                with contextlib.suppress(psutil.Error), member.oneshot():
                    cpu, asleep = cpu + sum(member.cpu_times()[:2]), False
                    threads += member.num_threads()
                    resident += member.memory_info().rss
        except psutil.NoSuchProcess:
            return None
        if self._cpu_at_start is None:
            self._cpu_at_start = cpu
        self._awaited += awaited_seconds
        self._asleep += awaited_seconds if asleep else 0

        if cpu - self._cpu_at_start > self._allowance * GRACE:
            return Overrun.CPU
        if self._asleep > self._allowance + 1 or self._awaited > 10 * self._allowance + 5:
            return Overrun.IDLE
        if resident > self._limits.memory_mb * MB:
            return Overrun.MEMORY
        if threads > THREADS:
            return Overrun.THREADS
        if scratch.is_overfull(self._folder, SCRATCH_ENTRIES, OUTPUT_BYTES):
            return Overrun.FILES
        return None

    def is_asleep(self) -> bool:
        """In every thread, where the system tells."""
        try:
            process = self._process = self._process or psutil.Process(self._pid)
            threads = process.threads() if sys.platform == "linux" else []
            parts = [process, *(psutil.Process(each.id) for each in threads[1:])]
            return all(part.status() == psutil.STATUS_SLEEPING for part in parts)
        except psutil.Error:
            return False

    def _relatives(self, process: psutil.Process) -> list[psutil.Process]:
        """Finding them reads the whole process table, so it is not done every time."""
        self._readings += 1
        if self._has_family and self._readings % _READINGS_A_CENSUS == 0:
            self._family = process.children(recursive=True)
        return self._family
