"""A Python program that defines a function, and the calls made to it."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from solidcoder.core import stubs, syntax
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Function, Harness
from solidcoder.execution.judge.driving import run_source
from solidcoder.execution.judge.failures import Cost, ProgramFailed, check_limits
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.child import Child
from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.scripts import Raised, is_denial, parse_message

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


@dataclass(frozen=True)
class Target:
    """Where in a program to find its function, and what to run first."""

    name: str
    prelude: str = ""
    owner: str | None = None
    owner_required: bool = False  # otherwise a plain function will do in place of the method
    shapes: dict[str, str | None] = field(default_factory=dict)
    watch: str | None = None
    guessed_inputs: list[str] = field(default_factory=list)  # then a program may use any name
    awaits: bool = False  # a coroutine that the function returns
    must_be_async: bool = False
    run: str = ""  # the source of a `run`, which then gets the calls
    hollow: bool = False  # `run` is given a program that does nothing, and loses its asserts

    @staticmethod
    def of(function: Function, harness: Harness | None = None) -> "Target":
        prelude = LEETCODE_PRELUDE if stubs.is_on_leetcode(function) else ""
        support = stubs.support(function)
        futures = [s for s in support if syntax.is_future_import(s)]
        parts = [*map(ast.unparse, futures), prelude]
        parts += [ast.unparse(s) for s in support if s not in futures]
        return Target(
            function.name,
            "\n".join(parts),
            function.owner,
            bool(function.owner),
            stubs.node_shapes(function),
            guessed_inputs=stubs.guessed_inputs(function),
            awaits=True,
            must_be_async=stubs.is_async(function),
            run=run_source(function, harness.source if harness else ""),
        )

    def task(self, code: str) -> wire.Message:
        task = {"mode": "function", "source": code, **vars(self)}
        inputs = self.guessed_inputs
        if inputs and (own := stubs.entry_point(inputs, syntax.statements(code))):
            task |= {"defined_as": own[0].name, "owner": own[1], "owner_required": bool(own[1])}
        return task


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

    @property
    def by_run(self) -> bool:
        """Was the exception raised by a harness's `run`, and not by the program?"""
        return bool(self.raised and self.message.get("by_run"))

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
        answer = Answer(payload)
        # Here, so that no test takes the sandbox's exception for the one that it expects.
        is_doubtful = payload.startswith((b'{"denied"', b'{"missing"'))
        if is_doubtful and answer.raised and is_denial(answer.message):
            raise ProgramFailed(Verdict.DENIED, answer.raised.traceback)
        return answer


@contextmanager
def load_function(
    sandbox: Sandbox, target: Target, code: str, limits: Limits, cost: Cost
) -> Iterator[FunctionProgram]:
    with sandbox.start(target.task(code), limits) as child:
        program = FunctionProgram(child, limits)
        try:
            program.answer().value()
            yield program
        finally:
            cost.add(child.end())
        check_limits(child.end(), limits, timed=not program.renewed)
