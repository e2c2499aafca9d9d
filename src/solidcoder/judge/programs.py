"""The two kinds of program under test: one reads stdin, the other defines a function."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from solidcoder import stubs, syntax
from solidcoder.judge.excerpts import excerpt
from solidcoder.languages import LANGUAGES, PYTHON
from solidcoder.problem import Function, Problem, Program, Rules
from solidcoder.program import Verdict
from solidcoder.project import Home
from solidcoder.sandbox.box import Sandbox
from solidcoder.sandbox.child import Child
from solidcoder.sandbox.compiling import CompileError, first_error
from solidcoder.sandbox.guest import values, wire
from solidcoder.sandbox.limits import Ending, Limits, Overrun
from solidcoder.sandbox.policy import Policy
from solidcoder.sandbox.programs import run_program
from solidcoder.sandbox.scripts import Raised, Run, Setting, parse_message

IMPORT_SECONDS = 30.0
_LEAST_MEMORY_MB = 32  # Python itself takes more than some contests allow
_VERDICTS = {
    Overrun.CPU: Verdict.TIME_LIMIT,
    Overrun.IDLE: Verdict.TIME_LIMIT,
    Overrun.MEMORY: Verdict.MEMORY_LIMIT,
    Overrun.THREADS: Verdict.RUNTIME_ERROR,
    Overrun.OUTPUT: Verdict.OUTPUT_LIMIT,
    Overrun.FILES: Verdict.OUTPUT_LIMIT,
}
# What LeetCode puts in scope. `builtins` comes last so that `pow` is not math's.
LEETCODE_PRELUDE = """\
import bisect, collections, copy, functools, heapq, itertools
import math, operator, random, re, string, sys
from bisect import *
from collections import *
from copy import *
from functools import *
from heapq import *
from itertools import *
from math import *
from operator import *
from string import *
from typing import *
from collections import Counter, OrderedDict, ChainMap
from builtins import *
sys.setrecursionlimit(200_000)
"""


class ProgramFailed(Exception):
    """Ends a test with a verdict against the program."""

    def __init__(self, verdict: Verdict, detail: str = "", actual: str = "") -> None:
        self.verdict, self.detail, self.actual = verdict, excerpt(detail), excerpt(actual)

    @property
    def gist(self) -> str:
        """The line that says most."""
        if self.verdict is Verdict.COMPILE_ERROR:
            return first_error(self.detail)
        return self.detail.strip().rpartition("\n")[2][:300]

    @staticmethod
    def by_raising(raised: Raised, actual: str = "") -> "ProgramFailed":
        verdict = Verdict.MEMORY_LIMIT if "MemoryError" in raised.kinds else Verdict.RUNTIME_ERROR
        return ProgramFailed(verdict, raised.traceback, actual)

    @staticmethod
    def by_ending(ending: Ending, limits: Limits, stderr: str = "") -> "ProgramFailed":
        verdict = _VERDICTS[ending.overrun] if ending.overrun else Verdict.RUNTIME_ERROR
        limit = {
            Verdict.TIME_LIMIT: f" (limit: {limits.cpu_seconds:g} s)",
            Verdict.MEMORY_LIMIT: f" (limit: {limits.memory_mb} MB)",
        }.get(verdict, "")
        return ProgramFailed(verdict, f"{stderr}\nthe program {ending.describe()}{limit}".strip())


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


def _check_limits(ending: Ending, limits: Limits, *, timed: bool = True) -> None:
    if timed and not ending.overrun and ending.cpu_seconds > limits.cpu_seconds:
        ending = Ending(ending.exit_code, ending.cpu_seconds, ending.memory_mb, Overrun.CPU)
    if ending.overrun:
        raise ProgramFailed.by_ending(ending, limits)


@dataclass
class StdinProgram:
    sandbox: Sandbox
    code: str
    limits: Limits
    cost: Cost
    prelude: str = ""
    watch: str | None = None
    language: str = PYTHON
    arguments: tuple[str, ...] = ()
    input_file: str | None = None
    output_file: str | None = None
    stderr: str = ""  # of the last run, shortened
    seen: object = None  # what `watch` saw of the last run

    @staticmethod
    def of(
        sandbox: Sandbox, problem: Problem, code: str, cost: Cost, limits: Limits | None = None
    ) -> "StdinProgram":
        rules = problem.rules
        program = StdinProgram(sandbox, code, limits or limits_of(rules), cost)
        program.language = problem.language
        program.input_file, program.output_file = rules.input_file, rules.output_file
        return program

    def execute(self, stdin: str, *, sanitized: bool = False) -> Run:
        stdin = stdin.replace("\r\n", "\n")
        if stdin and not stdin.endswith("\n"):
            stdin += "\n"
        files = {self.input_file: stdin} if self.input_file else {}
        return run_program(
            self.sandbox,
            Program(self.code, self.language),
            stdin,
            self.limits,
            Setting(self.arguments, files, [self.output_file] if self.output_file else []),
            sanitized=sanitized,
            prelude=self.prelude,
            watch=self.watch,
        )

    def run(self, stdin: str) -> str:
        """The program's output. Anything but a normal end raises ProgramFailed."""
        try:
            run = self.execute(stdin)
        except CompileError as error:
            raise ProgramFailed(Verdict.COMPILE_ERROR, str(error)) from None
        self.cost.add(run.ending)
        self.stderr, self.seen = run.stderr.strip(), run.seen
        _check_limits(run.ending, self.limits)
        if run.raised:
            raise ProgramFailed.by_raising(run.raised, run.stdout)
        if run.ending.exit_code and LANGUAGES[self.language].out_of_memory in run.stderr:
            raise ProgramFailed.by_ending(replace(run.ending, overrun=Overrun.MEMORY), self.limits)
        if run.ending.exit_code:
            failure = ProgramFailed.by_ending(run.ending, self.limits, self.stderr)
            raise ProgramFailed(failure.verdict, failure.detail, run.stdout)
        return run.files.get(self.output_file or "", run.stdout)


@dataclass(frozen=True)
class Target:
    """Where in a program to find its function, and what to run first."""

    name: str
    prelude: str = ""
    owner: str | None = None
    owner_required: bool = False  # otherwise a plain function will do in place of the method
    shapes: dict[str, str | None] = field(default_factory=dict)
    watch: str | None = None
    home: Home | None = None

    @staticmethod
    def of(function: Function) -> "Target":
        if function.home:
            return Target(function.name, home=function.home)
        prelude = LEETCODE_PRELUDE if function.owner == "Solution" else ""
        support = stubs.support(function)
        futures = [s for s in support if syntax.is_future_import(s)]
        parts = [*map(ast.unparse, futures), prelude]
        parts += [ast.unparse(s) for s in support if s not in futures]
        shapes = stubs.node_shapes(function)
        return Target(function.name, "\n".join(parts), function.owner, bool(function.owner), shapes)


@dataclass(frozen=True)
class Answer:
    """What a function did with one request. It is parsed only if its bytes do not settle things."""

    payload: bytes

    @cached_property
    def message(self) -> wire.Message:
        return parse_message(self.payload)

    @property
    def raised(self) -> Raised | None:
        return Raised.of(self.message)

    def well_formed(self) -> "Answer":
        if "value" not in self.message and not self.raised:
            raise ProgramFailed(Verdict.RUNTIME_ERROR, "the program wrote to the judge's channel")
        return self

    def value(self) -> Any:
        if self.raised:
            raise ProgramFailed.by_raising(self.raised)
        try:
            return values.decode(self.well_formed().message["value"])
        except ValueError:
            raise ProgramFailed(Verdict.RUNTIME_ERROR, "its result could not be read") from None


class FunctionProgram:
    """A loaded program. Its time limit is for all calls together, unless `allow` renews it."""

    def __init__(self, child: Child, limits: Limits) -> None:
        self._child, self._limits = child, limits
        self.renewed = False

    def allow(self, cpu_seconds: float) -> None:
        self._child.meter.restart(cpu_seconds)
        self.renewed = True
        if cpu_seconds != self._limits.cpu_seconds:
            self._limits = Limits(cpu_seconds, self._limits.memory_mb)

    def ask(self, request: bytes) -> Answer:
        self._child.send(request)
        return self.answer().well_formed()  # a garbled one must not be passed on to a test

    def seen(self) -> object:
        """What the target's `watch` has seen so far."""
        return self.ask(wire.dump({"seen": True})).value()

    def answer(self) -> Answer:
        if (payload := self._child.receive()) is None:
            raise ProgramFailed.by_ending(self._child.end(), self._limits)
        return Answer(payload)


def address(home: Home | None) -> wire.Message | None:
    """What a child needs to know to import a project's module."""
    if not home:
        return None
    left_out = {"source", "earlier", "environment", "readable"}
    fields = {name: value for name, value in vars(home).items() if name not in left_out}
    return fields | {"packages": home.environment.packages}


@contextmanager
def load_function(
    sandbox: Sandbox, target: Target, code: str, limits: Limits, cost: Cost
) -> Iterator[FunctionProgram]:
    task = {"mode": "function", "source": code, **vars(target), "home": address(target.home)}
    with sandbox.start(task, limits, Policy.at(target.home)) as child:
        program = FunctionProgram(child, limits)
        try:
            if target.home:  # a project's imports are no part of the function's time
                program.allow(IMPORT_SECONDS)
            program.answer().value()
            if target.home:
                program.allow(limits.cpu_seconds)
            yield program
        finally:
            cost.add(child.end())
        _check_limits(child.end(), limits, timed=not program.renewed)
