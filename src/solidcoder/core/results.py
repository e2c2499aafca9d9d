"""What verifying programs showed."""

from dataclasses import dataclass
from enum import StrEnum

from solidcoder.core.outcomes import Outcome, Search, Status, Verdict
from solidcoder.core.problem import Harness, KeptCase
from solidcoder.core.usage import Usage


class Kind(StrEnum):
    """What a counterexample offends."""

    EXAMPLE = "example"
    CRASH = "crash"
    PROPERTY = "property"
    REFERENCE = "reference"
    TOO_SLOW = "too-slow"


@dataclass(frozen=True)
class Counterexample:
    kind: Kind
    verdict: Verdict
    input: str  # whole; the other texts are shortened
    expected: str = ""  # for a property, the assertion that failed
    actual: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Examination:
    """What a harness showed of a program that passes the examples."""

    status: Status
    reason: str
    counterexample: Counterexample | None = None
    search: Search | None = None
    notes: tuple[str, ...] = ()
    is_slow: bool = False  # where no limit is stated
    failure_rate: float = 0.0
    outcomes: tuple[Outcome, ...] = ()  # on the kept cases, its own counterexample first
    denial: str = ""  # what the sandbox refused it on a case, which ended the search
    is_check_proven: bool = False  # `check` refused the near misses that it was shown


@dataclass(frozen=True)
class Finding:
    """What may be claimed for one program."""

    path: str  # or whatever else names it
    status: Status
    reason: str
    counterexample: Counterexample | None = None
    search: Search | None = None  # None: no harness was run on it
    notes: tuple[str, ...] = ()
    denied: bool = False  # it is `unchecked` because the sandbox refused it something

    @property
    def is_tested(self) -> bool:
        """Did a generated case run?"""
        return self.status is Status.CHECKED or bool(self.search and self.search.cases)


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
    best: str
    groups: tuple[Group, ...]  # the best program's comes first
    harness: Harness | None
    kept_cases: tuple[KeptCase, ...]
    notes: tuple[str, ...]  # on the harness
    seed: int
    usage: Usage
    model: str | None
    stopped: str | None = None
    pytest_file: str | None = None  # the counterexamples of a function in a repository
