"""What is to be solved, and the tests that a program for it faces."""

import ast
from dataclasses import dataclass
from typing import ClassVar, Literal

from solidcoder.core import syntax
from solidcoder.core.program import PYTHON, Program


@dataclass(frozen=True)
class Function:
    """The function, or the whole class, that a program must define.

    `stub` is valid Python: the signature, with the imports and helpers that come with it. Where
    it annotates a parameter or the result with `ListNode` or `TreeNode`, tests use plain lists
    in LeetCode's notation and the judge converts them.
    """

    name: str
    stub: str
    owner: str | None = None  # the class of a method, such as "Solution"

    prompts: ClassVar[str] = "solidcoder.agents"  # the package whose prompts come first

    @property
    def is_class(self) -> bool:
        named = [s for s in syntax.statements(self.stub) if getattr(s, "name", "") == self.name]
        return not self.owner and bool(named) and isinstance(named[-1], ast.ClassDef)

    @property
    def title(self) -> str:
        if self.is_class:
            return f"class {self.name}"
        return f"method {self.owner}.{self.name}" if self.owner else f"function {self.name}"

    @property
    def offered(self) -> str:
        """The text from which a program may take the imports and helpers that it lacks."""
        return self.stub

    @property
    def has_own_tests(self) -> bool:
        """Besides the problem's examples."""
        return False


@dataclass(frozen=True)
class Example:
    """An input and the output that the user expects for it.

    For a stdin problem both are plain text. For a function, `input` is Python code whose last
    line is an expression, such as `gaps([1, 4, 9])`, with a method called by its bare name.
    `output` is that expression's value as a Python literal, or `raises ValueError`.
    """

    name: str
    input: str
    output: str
    flags: tuple[str, ...] | None = None  # in place of `Checker.flags`, for this test


@dataclass(frozen=True)
class Attack:
    """A Python script that tries to break a program, and fails by `assert`.

    It calls the function by its bare name, or `run(stdin_text)` for a stdin program's output.
    """

    name: str
    code: str


@dataclass(frozen=True)
class Harness:
    """A Python file that makes cases and judges their outputs."""

    source: str
    by_model: bool  # then it may be the one that is wrong


@dataclass(frozen=True)
class KeptCase:
    """An input that once broke a program, written as an example's is. The harness judges it."""

    name: str
    input: str


Test = Example | Attack | KeptCase

Convention = Literal["testlib", "kattis", "oj"]
LetterCase = Literal["yes-no", "any", "exact"]  # "yes-no": only those words may be in any case
Spacing = Literal["any", "lines", "exact"]  # "lines": any spaces, but the same tokens on each line
Numbers = Literal["decimals", "all", "text"]  # the expected tokens that get a tolerance


@dataclass(frozen=True)
class Checker:
    """Decides whether an output is right, in place of the comparison."""

    program: Program | None  # None: Kattis's default validator, for tests whose flags differ
    convention: Convention = "testlib"  # how it is called, and how it answers
    flags: tuple[str, ...] = ()  # a Kattis validator's last arguments


@dataclass(frozen=True)
class Rules:
    """The limits on a run, and how its output is compared. None: the problem states no limit."""

    time_limit: float | None = None  # CPU seconds
    memory_limit: int | None = None  # MB
    tolerance: float | None = None  # None: a contest's for stdout, and rounding for a function
    exact: bool = False  # stdout must match character for character, line endings apart
    any_order: bool = False  # the items of a returned list may come in any order
    any_inner_order: bool = False  # with `any_order`: so may the items of the lists inside it
    checker: Checker | None = None
    input_file: str | None = None  # the program also finds its input in this file
    output_file: str | None = None  # and may write its output here
    absolute_tolerance: float | None = None  # None: `tolerance`
    relative_tolerance: float | None = None  # likewise
    letter_case: LetterCase = "yes-no"
    spacing: Spacing = "any"
    numbers: Numbers | None = None  # None: "all" if there is a tolerance, and else "decimals"
    several_answers: bool | None = None  # a right output may differ from an example's
    interactive: bool = False  # a test's input is then the judge's, and the program never sees it
    interactor: Checker | None = None  # None: a harness's `interact` plays the judge

    @property
    def has_tolerance(self) -> bool:
        return {self.tolerance, self.absolute_tolerance, self.relative_tolerance} != {None}

    @property
    def wants_checker(self) -> bool:
        is_judged = self.interactive or (self.checker and self.checker.program)
        return bool(self.several_answers) and not is_judged

    def tolerances(self, relative: float, absolute: float) -> tuple[float, float]:
        """The relative and the absolute one; the arguments are for where none is stated."""

        def chosen(own: float | None, default: float) -> float:
            return next(each for each in (own, self.tolerance, default) if each is not None)

        return chosen(self.relative_tolerance, relative), chosen(self.absolute_tolerance, absolute)


@dataclass(frozen=True)
class Problem:
    statement: str  # empty where only tests were given
    function: Function | None = None  # None: the program reads stdin and writes stdout
    examples: tuple[Example, ...] = ()
    attacks: tuple[Attack, ...] = ()  # saved by an earlier run
    rules: Rules = Rules()
    notes: tuple[str, ...] = ()  # what the reader left out or assumed, for the user to see
    harness: Harness | None = None  # the user's, or saved by an earlier run
    kept_cases: tuple[KeptCase, ...] = ()  # saved by an earlier run
    secret: tuple[Example, ...] = ()  # a package's other tests, which no model is shown
    language: str = PYTHON  # of the programs that answer it
    generator: Program | None = None  # the user's, in place of the harness's `generate`
    reference: Program | None = None  # likewise
