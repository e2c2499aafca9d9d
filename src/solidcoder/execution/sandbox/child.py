"""A confined process, as its worker sees it. Nothing that it sends is trusted."""

import select
import signal
import socket
from collections.abc import Callable, Sequence

from solidcoder.core.errors import SandboxError
from solidcoder.execution.sandbox.forkserver import ForkServer
from solidcoder.execution.sandbox.guest import scratch, wire
from solidcoder.execution.sandbox.limits import (
    MB,
    OUTPUT_BYTES,
    SCRATCH_ENTRIES,
    Ending,
    Limits,
    Overrun,
)
from solidcoder.execution.sandbox.meter import TICK, Meter

_OVERRUN_BY_SIGNAL = {-signal.SIGXCPU: Overrun.CPU, -signal.SIGXFSZ: Overrun.OUTPUT}


class Child:
    def __init__(
        self,
        server: ForkServer,
        slot: int,
        folder: str,
        limits: Limits,
        streams: tuple[int, int, int],
        patrol: Callable[["Child"], None],
    ) -> None:
        self._server, self.folder, self._limits, self._patrol = server, folder, limits, patrol
        self.before_clearing: Callable[[], None] | None = None  # not called after an overrun
        self.lent: Sequence[str] = ()  # read-only files of ours in its folder
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._pid = server.start(slot, limits, [*streams, theirs.fileno()])
        self._channel.setblocking(False)
        self._received = bytearray()
        self._confined = self._has_work = False
        self.meter = Meter(self._pid, limits, folder, has_family=server.policy.spawns)
        self.ending: Ending | None = None

    def send(self, payload: bytes) -> None:
        """A child that has ended is sent nothing; the next `receive` says so."""
        unsent = memoryview(wire.frame(payload))
        while unsent and not self.ending:
            try:
                unsent = unsent[self._channel.send(unsent) :]
            except BlockingIOError:
                self._wait(select.POLLOUT)
            except ConnectionError:
                return
        self._has_work |= not unsent

    def receive(self) -> bytes | None:
        """The next message, or None once the child has ended or been stopped."""
        self.await_confinement()
        return self._next_message()

    def await_confinement(self) -> None:
        if not self._confined:
            if (first := self._next_message()) != wire.CONFINED:
                reason = first.decode(errors="replace") if first else self.end().describe()
                raise SandboxError(f"a child could not confine itself: {reason}")
            self._confined = True

    def fileno(self) -> int:
        """Once the child is confined, it is readable when the child has a message or has ended."""
        return self._channel.fileno()

    def _next_message(self) -> bytes | None:
        data, header = self._received, wire.LENGTH.size
        while not self.ending:
            if len(data) >= header:
                end = header + wire.LENGTH.unpack_from(data)[0]
                if end > OUTPUT_BYTES:
                    self.end(Overrun.OUTPUT)
                    break
                if len(data) >= end:
                    payload = bytes(data[header:end])
                    del data[:end]
                    return payload
            if self._wait(select.POLLIN):
                try:
                    chunk = self._channel.recv(1 << 16)
                except ConnectionError:
                    chunk = b""
                if not chunk:
                    self.end()
                data += chunk
        return None

    def _wait(self, event: int) -> bool:
        poll = select.poll()
        poll.register(self._channel, event)
        ready = poll.poll(TICK * 1000)
        self._patrol(self)
        return bool(ready) and not self.ending

    def end(self, overrun: Overrun | None = None) -> Ending:
        """Stop the child if it still runs, and clear up after it."""
        if not self.ending:
            if not self._has_work:  # until then, it may be holding its server up
                self._channel.close()
            exit_code, cpu_seconds, peak_bytes = self._server.reap(self._pid)
            self._channel.close()
            overrun = overrun or _OVERRUN_BY_SIGNAL.get(exit_code)
            # A quick child ends between two readings, and its verdict must not depend on that.
            if not overrun and peak_bytes > self._limits.memory_mb * MB:
                overrun = Overrun.MEMORY
            is_clear = not self.before_clearing and scratch.empty_of(self.folder, self.lent)
            if not (overrun or is_clear) and scratch.is_overfull(
                self.folder, SCRATCH_ENTRIES, OUTPUT_BYTES
            ):
                overrun = Overrun.FILES
            if self.before_clearing and not overrun:
                self.before_clearing()
            if not is_clear:
                scratch.empty(self.folder)
            self.ending = Ending(exit_code, cpu_seconds, peak_bytes / MB, overrun)
        return self.ending
