"""What may be claimed for a program, and the results of `solve` and `verify`."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum

from solidcoder.core.outcomes import SIDES, Outcome, Verdict
from solidcoder.core.problem import Example, Harness, KeptCase
from solidcoder.core.usage import Usage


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
    always_true: tuple[int, ...] = ()  # the lines of each `if` with no `else` that was never false


@dataclass(frozen=True)
class Slowness:
    """Where no limit is stated."""

    reason: str
    growth: tuple[str, ...] = ()  # its times on growing inputs, a line for each way of growing


class Kind(StrEnum):
    """What a counterexample offends."""

    EXAMPLE = "example"
    CRASH = "crash"
    PROPERTY = "property"
    REFERENCE = "reference"
    TOO_SLOW = "too-slow"
    OPEN = "open"  # nothing: it is a question


@dataclass(frozen=True)
class Counterexample:
    kind: Kind
    verdict: Verdict
    input: str  # whole; the other texts are shortened
    expected: str = ""  # for a property, the assertion that failed
    actual: str = ""
    detail: str = ""
    _: KW_ONLY
    run: str = ""  # the source of the `run` that the input calls, if it does
    calls: str = ""  # that a harness's `run` made of the input
    sides: tuple[str, str] = SIDES
    contradicts: str = ""  # a sentence of the docs or a caller's line, if a dispute named one
    likelihood: int | None = None  # from 0 to 10: that a maintainer would fix it, says a model

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """Higher is more worth reading. Where no model has weighed it, it is in the middle."""
        likelihood = 5 if self.likelihood is None else self.likelihood
        return likelihood, bool(self.contradicts), self.kind in (Kind.EXAMPLE, Kind.CRASH)


@dataclass(frozen=True)
class Finding:
    """What may be claimed for one program, by a search alone or by all its tests."""

    status: Status
    reason: str  # one line: why it has this status
    counterexample: Counterexample | None = None
    search: Search | None = None  # None: no harness was run on it
    notes: tuple[str, ...] = ()
    denied: bool = False  # it is `unchecked` because the sandbox refused it something
    path: str = ""  # or whatever else names it
    slow: Slowness | None = None
    is_outpaced: bool = False  # by another program or the reference
    failure_rate: float = 0.0
    outcomes: tuple[Outcome, ...] = ()  # on the kept cases, its own counterexample first
    is_check_proven: bool = False  # `check` refused the near misses that it was shown
    others: tuple[Counterexample, ...] = ()  # that seem to have other causes
    questions: tuple[Counterexample, ...] = ()  # that nothing settles
    further: tuple[Outcome, ...] = ()  # failures of other kinds, neither shrunk nor disputed

    @property
    def is_tested(self) -> bool:
        """Did a generated case run?"""
        return self.status is Status.CHECKED or bool(self.search and self.search.cases)


@dataclass(frozen=True, kw_only=True)
class Result(Finding):
    """The best program of an attempt, and what may be claimed for it."""

    code: str | None
    language: str
    tests: tuple[Outcome, ...]  # every test that this program faced
    usage: Usage
    model: str
    strategy: str
    stopped: str | None  # why the strategy did not run to its end
    harness: Harness | None
    kept_cases: tuple[KeptCase, ...]
    diff: str | None  # from the program that the run began with
    pytest_file: str | None  # the counterexamples of a function in a repository


@dataclass(frozen=True)
class Group:
    """Programs that no case told apart. `input` sets them apart from the first group."""

    paths: tuple[str, ...]
    input: str | None = None
    output: str | None = None
    first_group_output: str | None = None


@dataclass(frozen=True)
class Verification:
    programs: tuple[Finding, ...]  # in the order given
    best: str | None  # None: only tests were asked for
    groups: tuple[Group, ...]  # the best program's comes first
    harness: Harness | None
    kept_cases: tuple[KeptCase, ...]
    notes: tuple[str, ...]  # on the harness
    seed: int
    usage: Usage
    model: str | None
    stopped: str | None = None
    pytest_file: str | None = None  # the counterexamples of a function in a repository
    suite: tuple[Example, ...] = ()  # the tests to save, with the reference's outputs

    @property
    def saved_tests(self) -> tuple[str, ...]:
        return tuple(test.name for test in self.suite)
