"""What a run of a program costs, and the verdict when it does not end well."""

import re
from dataclasses import dataclass

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Rules
from solidcoder.core.wording import last_line
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.sandbox.compiling import first_error
from solidcoder.execution.sandbox.limits import Ending, Limits, Overrun
from solidcoder.execution.sandbox.scripts import Raised

_LEAST_MEMORY_MB = 32  # Python itself takes more than some contests allow
# As the runtimes of C, Rust, Java, Node and PyPy word what the system refused.
_REFUSAL = re.compile(r'(?i)[:("\]] ?(operation not permitted|permission denied)|AccessDeniedExc')
_VERDICTS = {
    Overrun.CPU: Verdict.TIME_LIMIT,
    Overrun.IDLE: Verdict.TIME_LIMIT,
    Overrun.MEMORY: Verdict.MEMORY_LIMIT,
    Overrun.THREADS: Verdict.RUNTIME_ERROR,
    Overrun.OUTPUT: Verdict.OUTPUT_LIMIT,
    Overrun.FILES: Verdict.OUTPUT_LIMIT,
}


class ProgramFailed(Exception):
    """Ends a test with a verdict against the program."""

    def __init__(self, verdict: Verdict, detail: str = "", actual: str = "") -> None:
        self.verdict, self.detail, self.actual = verdict, excerpt(detail), excerpt(actual)

    @property
    def summary(self) -> str:
        """The line that says most."""
        if self.verdict is Verdict.COMPILE_ERROR:
            return first_error(self.detail)
        return last_line(self.detail)

    @staticmethod
    def by_raising(raised: Raised, actual: str = "") -> "ProgramFailed":
        verdict = Verdict.MEMORY_LIMIT if "MemoryError" in raised.kinds else Verdict.RUNTIME_ERROR
        verdict = Verdict.DENIED if raised.is_denial else verdict
        return ProgramFailed(verdict, raised.traceback, actual)

    @staticmethod
    def by_ending(ending: Ending, limits: Limits, stderr: str = "") -> "ProgramFailed":
        verdict = _VERDICTS[ending.overrun] if ending.overrun else Verdict.RUNTIME_ERROR
        if not ending.overrun and _REFUSAL.search(stderr):
            verdict = Verdict.DENIED
        limit = {
            Verdict.TIME_LIMIT: f" (limit: {limits.cpu_seconds:g} s)",
            Verdict.MEMORY_LIMIT: f" (limit: {limits.memory_mb} MB)",
        }.get(verdict, "")
        return ProgramFailed(verdict, f"{stderr}\nthe program {ending.describe()}{limit}".strip())


def denial(where: str, detail: str) -> str:
    """The reason why a program has no verdict."""
    said = _REFUSAL.search(detail)
    line = detail[detail.rfind("\n", 0, said.start()) + 1 :].partition("\n")[0] if said else ""
    return f"the sandbox denied it something on {where} ({(line or last_line(detail))[:200]})"


@dataclass
class Cost:
    """What a program has used, over all its runs in one test."""

    cpu_seconds: float = 0.0
    memory_mb: float = 0.0

    def add(self, ending: Ending) -> None:
        self.cpu_seconds += ending.cpu_seconds
        self.memory_mb = max(self.memory_mb, ending.memory_mb)


def limits_of(rules: Rules) -> Limits:
    memory_mb = max(rules.memory_limit or Limits.memory_mb, _LEAST_MEMORY_MB)
    return Limits(rules.time_limit or Limits.cpu_seconds, memory_mb)


def check_limits(ending: Ending, limits: Limits, *, timed: bool = True) -> None:
    if timed and not ending.overrun and ending.cpu_seconds > limits.cpu_seconds:
        ending = Ending(ending.exit_code, ending.cpu_seconds, ending.memory_mb, Overrun.CPU)
    if ending.overrun:
        raise ProgramFailed.by_ending(ending, limits)
