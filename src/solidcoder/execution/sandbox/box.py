"""The sandbox that a job is lent: it starts children and watches them."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from solidcoder.core.errors import CannotRun, SandboxError
from solidcoder.execution.sandbox.backends import Preparation
from solidcoder.execution.sandbox.child import Child
from solidcoder.execution.sandbox.forkserver import ForkServer
from solidcoder.execution.sandbox.guest import scratch, wire
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.meter import TICK
from solidcoder.execution.sandbox.policy import PLAIN, Policy

_SLOTS = 3  # children at once, each with a folder of its own: a program, its test, and one kept
_KEPT_SECONDS = 30  # well within the kernel's CPU limit, which counts a child's whole life


@dataclass(frozen=True)
class _Kept:
    child: Child
    task: wire.Message
    limits: Limits
    born: float

    def fits(self, task: wire.Message, limits: Limits) -> bool:
        young = time.monotonic() - self.born < _KEPT_SECONDS
        return young and not self.child.ending and (task, limits) == (self.task, self.limits)


def _slots(policy: Policy) -> range:
    return range(_SLOTS, _SLOTS + 1) if policy.secluded else range(_SLOTS)


class Sandbox:
    def __init__(
        self, name: str, prepare: Preparation, prove: Callable[["Sandbox", Policy], None]
    ) -> None:
        """`prove` is run on each policy before any other child is."""
        self.backend, self._prepare, self._prove = name, prepare, prove
        self.scratch = os.path.realpath(tempfile.mkdtemp(prefix="solidcoder-"))
        self._folders = [os.path.join(self.scratch, str(slot)) for slot in range(_SLOTS + 1)]
        self._servers: dict[Policy, ForkServer] = {}
        self._children: dict[int, Child] = {}
        self._kept: _Kept | None = None
        self._last_patrol = time.monotonic()
        self._null = os.open(os.devnull, os.O_RDWR)
        try:
            for folder in self._folders:
                os.mkdir(folder)
            self._server(PLAIN)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def fork(
        self, limits: Limits, streams: tuple[int, int, int] | None = None, policy: Policy = PLAIN
    ) -> Iterator[Child]:
        """A child that waits to be sent its work. It ends with the block."""
        child = self._fork(limits, streams, policy)
        try:
            yield child
        finally:
            child.end()

    @contextmanager
    def start(self, task: wire.Message, limits: Limits, policy: Policy = PLAIN) -> Iterator[Child]:
        """A child at work on a task for one of the `guest` modes."""
        with self.fork(limits, None, policy) as child:
            child.send(wire.dump(task))
            yield child

    @contextmanager
    def resume(self, task: wire.Message, limits: Limits) -> Iterator[Child]:
        """Like `start`, but the child stays, and is asked again if the same task comes next.

        This saves a fork. It is for a benchmark's own tests, never for a model's code.
        """
        kept, self._kept = self._kept, None
        if kept and kept.fits(task, limits):
            kept.child.meter.restart(limits.cpu_seconds)
            kept.child.send(wire.dump({}))
        else:
            if kept:
                kept.child.end()
            kept = _Kept(self._fork(limits, None, PLAIN), task, limits, time.monotonic())
            kept.child.send(wire.dump(task))
        try:
            yield kept.child
        except BaseException:  # it may be in the middle of a call
            kept.child.end()
            raise
        self._kept = kept

    def _server(self, policy: Policy) -> ForkServer:
        if policy not in self._servers:
            backend = self._prepare([self._folders[slot] for slot in _slots(policy)], policy)
            self._servers[policy] = ForkServer(backend, self.scratch, policy)
            try:
                self._prove(self, policy)
            except SandboxError as error:  # the pool then ends this worker, and so the server
                raise CannotRun(str(error)) from error
        return self._servers[policy]

    def _fork(self, limits: Limits, streams: tuple[int, int, int] | None, policy: Policy) -> Child:
        server = self._server(policy)
        self._children = {slot: child for slot, child in self._children.items() if not child.ending}
        if all(self._kept and child is self._kept.child for child in self._children.values()):
            self._last_patrol = time.monotonic()  # nothing has been running, so no reading is due
        slot = min(set(slots := _slots(policy)) - self._children.keys())
        streams = streams or (self._null,) * 3
        child = Child(server, slots.index(slot), self._folders[slot], limits, streams, self.patrol)
        self._children[slot] = child
        return child

    def patrol(self, awaited: Child | None = None) -> None:
        """Read every child's meter, since one that is not awaited can run wild too."""
        now = time.monotonic()
        if (elapsed := now - self._last_patrol) < TICK:
            return
        self._last_patrol = now
        # A longer gap is our own doing, or a suspended machine's.
        awaited_seconds = min(elapsed, 5 * TICK)
        for child in self._children.values():
            if child.ending:
                continue
            if overrun := child.meter.read(awaited_seconds if child is awaited else 0):
                child.end(overrun)

    def close(self) -> None:
        for server in list(self._servers.values()):
            server.close()
        scratch.remove(self.scratch)
