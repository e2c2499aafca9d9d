"""A program, and what running it showed."""

from dataclasses import dataclass
from enum import StrEnum

from solidcoder.core.languages import PYTHON
from solidcoder.core.problem import Attack, Example, Harness, KeptCase, Test
from solidcoder.core.usage import Usage

_KINDS = {Example: "example", Attack: "attack", KeptCase: "counterexample"}


@dataclass(frozen=True)
class Source:
    """A program that the user gave."""

    code: str
    path: str | None = None  # None: it came as text
    language: str = PYTHON


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_ANSWER = "wrong answer"
    COMPILE_ERROR = "compile error"
    RUNTIME_ERROR = "runtime error"
    TIME_LIMIT = "time limit"
    MEMORY_LIMIT = "memory limit"
    OUTPUT_LIMIT = "output limit"
    DENIED = "denied"  # the sandbox refused it something, so it is neither right nor wrong
    BROKEN_TEST = "broken test"  # the test is at fault, so it says nothing about the program


@dataclass(frozen=True)
class Outcome:
    """One test of one program. Long texts are shortened."""

    test: Test
    verdict: Verdict
    input: str = ""  # for an attack, the last input that it gave the program
    expected: str = ""  # for an attack, the assertion that failed
    actual: str = ""
    detail: str = ""  # the program's traceback, or the limit that it overran
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0
    checked_cases: int = 0  # inputs beyond the examples on which a proven oracle judged it

    @property
    def name(self) -> str:
        return self.test.name

    @property
    def kind(self) -> str:
        return _KINDS[type(self.test)]

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def failed(self) -> bool:
        """A denial too calls for another program, though it makes no status `failed`."""
        return self.verdict not in (Verdict.PASSED, Verdict.BROKEN_TEST)


class Status(StrEnum):
    """How far a program was checked."""

    CHECKED = "checked"
    EXAMPLES_ONLY = "examples-only"
    UNCHECKED = "unchecked"
    SUSPECT = "suspect"
    FAILED = "failed"


@dataclass(frozen=True)
class Search:
    """How hard a harness looked at a program."""

    cases: int = 0  # distinct ones that it ran on, beyond the examples
    checked_cases: int = 0  # those on which an oracle would have noticed a wrong output
    oracles: tuple[str, ...] = ()  # "reference", "check", "checker"
    unreached_lines: tuple[int, ...] | None = None  # None: not measured
    largest_seconds: float | None = None  # its CPU time on the largest case, if it finished
    sanitized_cases: int = 0  # those that a C or C++ program also ran with sanitizers


@dataclass(frozen=True)
class Result:
    """The best program of an attempt, and what may be claimed for it."""

    status: Status
    code: str | None
    reason: str  # one line: why it has this status
    tests: tuple[Outcome, ...]  # every test that this program faced
    usage: Usage
    model: str
    strategy: str
    stopped: str | None = None  # why the strategy did not run to its end
    search: Search | None = None
    harness: Harness | None = None
    kept_cases: tuple[KeptCase, ...] = ()
    notes: tuple[str, ...] = ()  # what a reader of the status should know besides
    diff: str | None = None  # from the program that the run began with
    pytest_file: str | None = None  # the counterexamples of a function in a repository
    language: str = PYTHON
    denied: bool = False  # it is `unchecked` because the sandbox refused it something


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
