"""Watch a program from inside: which of its probes it reaches, or the values that it computes."""

import builtins
import itertools
import os
import reprlib
import signal
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from solidcoder.execution.sandbox.guest import denials
from solidcoder.execution.sandbox.guest.loading import PROGRAM_FILE

PROBE = "__reached__"
GAP, CUT = "gap", "cut"  # among "states": steps are left out here; the run was stopped here
LONGEST_STATE, _LONGEST_CHANGES = 1000, 300
_TICK, _MOST_SAMPLES = 0.004, 100
_DATA = (int, float, str, bytes, list, tuple, dict, set, frozenset, deque, type(None))


def start(what: str, file: str = PROGRAM_FILE) -> Callable[[], list[Any]]:
    """Begin to watch "lines", "values", "states", "time" or "denials"; returns the way to ask."""
    if what == "time":
        return _samples(file)
    if what == "denials":
        return _denials()
    if what == "lines":
        reached: set[int] = set()
        setattr(builtins, PROBE, reached.add)
        return lambda: list(reached)
    steps = _States() if what == "states" else _Changes()
    steps.file = file
    sys.settrace(steps.enter)
    return steps.seen


def _samples(file: str) -> Callable[[], list[Any]]:
    """The line that it is at, every few milliseconds. It is stopped once there are enough."""
    lines: list[int] = []

    def sample(_: int, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_filename != file:
            frame = frame.f_back
        lines.extend([frame.f_lineno] if frame else [])
        if len(lines) >= _MOST_SAMPLES:
            signal.setitimer(signal.ITIMER_PROF, 0)
            raise SystemExit

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
    return lambda: lines


def _denials() -> Callable[[], list[Any]]:
    """Those that reach the program's or its project's code. A library's own are often harmless."""
    met: list[dict[str, str]] = []
    libraries = (os.path.dirname(os.__file__), "<")

    def step(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and len(met) < 100:
            met.extend(filter(None, [denials.evidence(argument[1].with_traceback(argument[2]))]))
        frame.f_trace_lines = False
        file = frame.f_code.co_filename
        return None if file.startswith(libraries) or "-packages/" in file else step

    sys.settrace(step)
    return lambda: met


class _Step(NamedTuple):
    """One line that has run, with the variables of its frame as text."""

    call: int
    function: str
    line: int
    before: dict[str, str]
    after: dict[str, str]
    result: str  # what it returned, if anything


class _Steps(ABC):
    """The first and the last steps of a run."""

    file = PROGRAM_FILE

    def __init__(self, first: int, last: int, most_events: int) -> None:
        self._first: list[object] = []
        self._last: deque[object] = deque(maxlen=last)
        self._most_first, self._events_left, self._steps = first, most_events, 0
        self._calls = itertools.count()
        self._repr = reprlib.Repr()
        self._repr.maxlist = self._repr.maxtuple = self._repr.maxset = self._repr.maxdict = 12
        self._repr.maxstring, self._repr.maxlevel = 60, 2

    @abstractmethod
    def seen(self) -> list[Any]: ...

    @abstractmethod
    def _note(self, step: _Step) -> None: ...

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        name = frame.f_code.co_name
        if frame.f_code.co_filename != self.file or (name[0] == "<" and name != "<module>"):
            return None
        call, line = next(self._calls), frame.f_lineno
        known: dict[str, str] = {}

        def step(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal line, known
            now = {
                key: self._repr.repr(value)
                for key, value in frame.f_locals.items()
                if isinstance(value, _DATA) and not key.startswith("__")
            }
            returns = event == "return" and argument is not None
            result = f"returns {self._repr.repr(argument)}" if returns else ""
            if line:
                self._note(_Step(call, name, line, known, now, result))
            line, known = frame.f_lineno, now
            self._events_left -= 1
            if self._events_left < 0:  # its steps so far show why it does not end
                raise SystemExit
            return step

        return step

    def _add(self, entry: object) -> None:
        self._steps += 1
        (self._first if len(self._first) < self._most_first else self._last).append(entry)

    def _kept(self, gap: object) -> list[Any]:
        left_out = self._steps - len(self._first) - len(self._last)
        return [*self._first, *([gap] if left_out else []), *self._last]


class _Changes(_Steps):
    """Each line that changed a variable, and the new values."""

    def __init__(self) -> None:
        super().__init__(first=100, last=100, most_events=20_000)

    def seen(self) -> list[Any]:
        return self._kept(gap=(0, "..."))

    def _note(self, step: _Step) -> None:
        changed = {key: text for key, text in step.after.items() if step.before.get(key) != text}
        if facts := _facts(changed, step.result):
            self._add((step.line, facts[:_LONGEST_CHANGES]))


class _States(_Steps):
    """Every line, with all the variables before and after it."""

    def __init__(self) -> None:
        super().__init__(first=100, last=100, most_events=5_000)

    def seen(self) -> list[Any]:
        return [*self._kept(gap=GAP), *([CUT] if self._events_left < 0 else [])]

    def _note(self, step: _Step) -> None:
        before, after = _facts(step.before, ""), _facts(step.after, step.result)
        self._add(
            (step.call, step.function, step.line, before[:LONGEST_STATE], after[:LONGEST_STATE])
        )


def _facts(variables: dict[str, str], result: str) -> str:
    facts = [f"{key} = {text}" for key, text in variables.items()]
    return ", ".join([*facts, result] if result else facts)
