"""Two confined programs that talk. All that they say passes through here, and so is on record."""

import contextlib
import fcntl
import os
import select
import struct
import sys
import termios
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from solidcoder.execution.sandbox import streams
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.limits import OUTPUT_BYTES, Limits, Overrun
from solidcoder.execution.sandbox.meter import TICK
from solidcoder.execution.sandbox.scripts import Launch, Run, Started

_PATIENCE = 0.3  # seconds in which both sleep, before they are thought to wait for each other
_GLANCE = 0.002
_CHUNK = 1 << 16


@dataclass(frozen=True)
class Stall:
    """What each said only once its input was closed, after both had waited."""

    program: str
    judge: str


@dataclass(frozen=True)
class Dialogue:
    program: Run
    judge: Run
    turns: list[tuple[bool, str]]  # True: the judge's
    ended_first: bool  # the program did, while the judge waited for more
    stall: Stall | None
    was_heard: bool = True  # the judge read something of the program's, or waited for it


@dataclass
class _Side:
    started: Started
    stdin: int | None  # our ends of its pipes, until they are closed
    stdout: int | None
    unsent: bytearray = field(default_factory=bytearray)
    said: bytearray = field(default_factory=bytearray)
    run: Run | None = None
    sent: int = 0

    @property
    def has_read(self) -> bool:
        if self.stdin is None or sys.platform != "linux":  # only Linux tells the writer
            return bool(self.sent)
        (unread,) = struct.unpack("i", fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4)))
        return bool(unread < self.sent)

    @property
    def is_waiting(self) -> bool:
        return not self.run and self.started.child.meter.is_asleep()

    def close_input(self) -> None:
        if self.stdin is not None:
            os.close(self.stdin)
        self.stdin = None

    def send(self) -> None:
        if self.unsent and self.stdin is not None:
            try:
                written = os.write(self.stdin, self.unsent[:_CHUNK])
            except BlockingIOError:
                return
            except BrokenPipeError:
                self.unsent.clear()
                return
            del self.unsent[:written]
            self.sent += written

    def hear(self) -> bytes:
        with contextlib.suppress(BlockingIOError):
            if self.stdout is not None and (chunk := os.read(self.stdout, _CHUNK)):
                self.said += chunk
                return chunk
            self.stdout = None
        return b""

    def stop(self, overrun: Overrun | None = None) -> Run:
        self.started.child.end(overrun)
        self.run = self.run or self.started.finish()
        return self.run


@contextlib.contextmanager
def _joined(launch: Launch) -> Iterator[_Side]:
    with streams.opened("") as files, contextlib.ExitStack() as life:
        (theirs_in, stdin), (stdout, theirs_out) = os.pipe(), os.pipe()
        life.callback(os.close, stdout)
        try:
            started = life.enter_context(launch((theirs_in, theirs_out, files[2])))
        except BaseException:
            os.close(stdin)
            raise
        finally:
            os.close(theirs_in)
            os.close(theirs_out)
        side = _Side(started, stdin, stdout)
        life.callback(side.close_input)
        os.set_blocking(stdin, False)
        os.set_blocking(stdout, False)
        started.child.await_confinement()
        yield side


def converse(
    sandbox: Sandbox, program: Launch, judge: Launch, limits: Limits, accepts: Callable[[Run], bool]
) -> Dialogue:
    """`limits` are the program's. It is stopped as soon as the judge ends without accepting."""
    for patience in (_PATIENCE, limits.cpu_seconds + 1):
        with _joined(program) as one, _joined(judge) as other:
            dialogue = _Relay(sandbox, one, other, limits).follow(patience, accepts)
        overruns = dialogue.program.ending.overrun, dialogue.judge.ending.overrun
        if not (dialogue.stall and Overrun.IDLE in overruns):  # else one was only pausing
            break
    return dialogue


class _Relay:
    def __init__(self, sandbox: Sandbox, program: _Side, judge: _Side, limits: Limits) -> None:
        self._sandbox, self._program, self._judge = sandbox, program, judge
        self._deadline = time.monotonic() + 20 * limits.cpu_seconds + 30
        self._turns: list[tuple[bool, bytearray]] = []
        self._is_relaying = True

    def follow(self, patience: float, accepts: Callable[[Run], bool]) -> Dialogue:
        program, judge, stall = self._program, self._judge, None
        ended_first = is_pausing = False
        if not self._until(lambda: bool(judge.run or program.stdout is None), patience):
            before, unflushed = len(judge.said), self._held_back(program)
            is_pausing = bool(judge.run) or len(judge.said) > before  # it went on by itself
            stall = Stall(unflushed, self._held_back(judge))
        elif not judge.run:
            # Held back until it is needed, to tell a verdict on the output from one on its end.
            self._until(lambda: bool(judge.run), _GLANCE)
            ended_first = not judge.run
            self._let_end(judge, patience)
        judged = judge.stop()
        if ended_first or accepts(judged):
            self._let_end(program, patience)
        runs = [replace(side.stop(), stdout=_text(side.said)) for side in (program, judge)]
        turns = [(is_judge, _text(said)) for is_judge, said in self._turns]
        if is_pausing:
            runs[1].ending = replace(judged.ending, overrun=Overrun.IDLE)
        return Dialogue(runs[0], runs[1], turns, ended_first, stall, ended_first or judge.has_read)

    def _held_back(self, side: _Side) -> str:
        """End it, by closing its input. That wakes a reader at once, and no sleeper."""
        self._is_relaying, before = False, len(side.said)
        deadline = time.monotonic() + _PATIENCE + 1
        side.close_input()

        def has_reacted() -> bool:
            return bool(side.run) or len(side.said) > before or time.monotonic() > deadline

        side.stop(None if self._until(has_reacted, 5 * _GLANCE) else Overrun.IDLE)
        return _text(side.said[before:])

    def _let_end(self, side: _Side, patience: float) -> None:
        self._until(lambda: bool(side.run or not side.unsent or side.stdin is None), _GLANCE)
        side.close_input()
        if not self._until(lambda: bool(side.run), max(patience, 5)):
            side.stop(Overrun.IDLE)

    def _until(self, is_done: Callable[[], bool], patience: float) -> bool:
        """False if all who are left have slept for `patience`, with nothing to pass on."""
        sides, slept = (self._program, self._judge), 0.0
        while not is_done():
            tick = min(TICK, patience)
            if self._step(tick) or not all(s.run or s.is_waiting for s in sides) or self._step(0):
                slept = 0.0
            elif (slept := slept + tick) >= patience:
                return False
            if time.monotonic() > self._deadline:  # one that only pauses, again and again
                (self._judge if self._program.run else self._program).stop(Overrun.IDLE)
                self._deadline += 1
        return True

    def _step(self, seconds: float) -> bool:
        """Pass on what there is. False if nothing happened."""
        sides = (self._program, self._judge)
        living = [side for side in sides if not side.started.child.ending]
        sources = [side.stdout for side in sides if side.stdout is not None]
        channels = [side.started.child.fileno() for side in living]
        sinks = [side.stdin for side in living if side.unsent and side.stdin is not None]
        readable, writable, _ = select.select(sources + channels, sinks, [], seconds)
        ending = [side for side, end in zip(living, channels, strict=True) if end in readable]
        self._sandbox.patrol()
        for side, other in (sides, sides[::-1]):
            if not side.run and (side in ending or side.started.child.ending):
                side.run = side.started.finish()
            while side.stdout is not None and (side.run or side.stdout in readable):
                self._pass_on(side, other)
                if not side.run:
                    break
            side.send()
        return bool(readable or writable)

    def _pass_on(self, side: _Side, other: _Side) -> None:
        chunk, is_judge = side.hear(), side is self._judge
        if not chunk and side.run:
            side.stdout = None
        if chunk and self._is_relaying:
            if not self._turns or self._turns[-1][0] != is_judge:
                self._turns.append((is_judge, bytearray()))
            self._turns[-1][1].extend(chunk)
            other.unsent += chunk
            other.send()
        if len(side.said) > OUTPUT_BYTES and not side.run:
            side.stop(Overrun.OUTPUT)


def _text(said: bytearray) -> str:
    return said.decode(errors="replace")
