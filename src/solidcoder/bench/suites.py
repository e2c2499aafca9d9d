"""A task's hidden tests, in the shapes that benchmarks give them. They travel to workers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from solidcoder.core.problem import Example, Problem
from solidcoder.core.program import PYTHON
from solidcoder.execution.sandbox.limits import Limits

MEMORY_MB = 4096  # where a problem states no limit: that of EvalPlus and LiveCodeBench

Match = Callable[[Any, Any], bool]  # (expected, actual)
Oracle = Callable[[list[Any], Any, Any], bool]  # (arguments, expected, actual)


class AnyOf(tuple[Any, ...]):
    """The results that will do for a call. The first is the one to show."""


class HiddenTest(NamedTuple):
    input: Any  # the text on stdin, or a list of arguments
    expected: Any  # whatever the suite's `match` takes


@dataclass(frozen=True)
class ScriptSuite:
    """Python code that calls the function and asserts. The time limit is for all of it."""

    function: str
    script: str
    limits: Limits
    helpers: str = ""  # code that the script relies on
    imports: tuple[str, ...] = ()  # statements that the benchmark puts before every program
    canonical: str = ""  # the benchmark's own program, which shows where the script can run
    values_only: bool = False  # the script is known to look at nothing but returned values
    # The script passes each call as source text, for arguments that only the program can make.
    calls_as_text: bool = False
    quoted: str = ""  # the script in that form, if it has one
    others: tuple[str, ...] = ()  # further scripts, each run on its own
    owner: str | None = None  # a class whose method will do for the function, if it runs apart
    makes_objects: bool = False  # the "function" is a class


@dataclass(frozen=True)
class StdinSuite:
    """Inputs and outputs as text. The time limit is for each."""

    cases: Iterable[HiddenTest]
    match: Match
    limits: Limits
    imports: Sequence[str] = ()
    language: str = PYTHON  # of the program
    other_limits: Mapping[str, Limits] = field(default_factory=dict)  # by language


@dataclass(frozen=True)
class CallSuite:
    """Arguments and results of a function, or of a method of `Solution`. The limit is for each."""

    function: str
    cases: Iterable[HiddenTest]
    match: Match
    limits: Limits
    imports: Sequence[str] = ()
    # The same tests as text, where a program may read them from stdin instead.
    as_stdin: StdinSuite | None = None
    shapes: dict[str, str | None] = field(default_factory=dict)  # of linked lists and trees


@dataclass(frozen=True)
class InputSet:
    name: str
    size: int
    request: bytes  # the calls, encoded once for all samples
    # From the reference, once it has run. A long result is there as its fingerprint.
    replies: Sequence[bytes] = ()
    seconds: Sequence[float] = ()


@dataclass(frozen=True)
class ReferenceSuite:
    """Inputs whose outputs come from a reference solution. The limit is the least for a call."""

    function: str
    reference: str
    sets: tuple[InputSet, ...]
    atol: float
    limits: Limits
    oracle: Oracle | None = None  # decides in place of EvalPlus's comparison


@dataclass(frozen=True)
class ProblemSuite:
    """Tests that are judged by a problem's own rules and checker, as `solidcoder test` does."""

    problem: Problem  # for its rules, its function and the program's language
    cases: tuple[Example, ...]


Suite = ScriptSuite | StdinSuite | CallSuite | ReferenceSuite | ProblemSuite


def reads_stdin(suite: object) -> bool:
    """Then the program may be in any language."""
    is_for_stdin = isinstance(suite, ProblemSuite) and not suite.problem.function
    return is_for_stdin or isinstance(suite, StdinSuite)
