"""The program under test, run on case after case."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

from solidcoder.core.problem import Example
from solidcoder.execution.judge.failures import Cost, ProgramFailed, limits_of
from solidcoder.execution.judge.functions import Answer, FunctionProgram, Target, load_function
from solidcoder.execution.judge.stdin import InteractiveProgram, StdinProgram
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.search.fuzzing.audited import AuditedHarness, Case

Output = Answer | ProgramFailed
_STATELESS = {"value": False}


def as_test(case: Case) -> Example:
    """For an interactor."""
    return Example("a case", case.value, Answer(case.expected).value() if case.expected else "")


def text_of(audited: AuditedHarness, output: Output) -> str:
    """Raises ProgramFailed where there is none."""
    if isinstance(output, ProgramFailed):
        raise output
    return audited.shown(output.value())


class Subject:
    """A function keeps its process from case to case, until one ends it."""

    def __init__(
        self,
        sandbox: Sandbox,
        audited: AuditedHarness,
        code: str,
        watch: str | None = None,
        *,
        hollow: bool = False,
    ) -> None:
        self._hollow = hollow
        self._sandbox, self._audited, self._code, self._watch = sandbox, audited, code, watch
        self._limits = limits_of(audited.problem.rules)
        self._life = contextlib.ExitStack()
        self._program: FunctionProgram | None = None
        self.seconds = self._limits.cpu_seconds  # for each case; it may change between two
        self.cost = Cost()
        self.watches_state = False
        self.seen: list[Any] = []  # by `watch`; whole only after the block

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(ProgramFailed):
            if self._program and self._watch:
                self._note(self._program.seen())
        self._end()

    def warm_up(self) -> None:
        """Load a function before a clock starts. If that fails, it does again on the first case."""
        if self._audited.problem.function:
            with contextlib.suppress(ProgramFailed):
                self.load()

    def alone(self, case: Case) -> Output:
        """In a process that has run no other case."""
        self._end()
        return self.output(case)

    def keeps_state(self) -> bool | None:
        """Did the last batch of calls leave anything behind? None: its process has ended."""
        if not self._audited.problem.function:
            return False
        try:
            if self._program:
                self._program.allow(self._limits.cpu_seconds)
                return self._program.ask(wire.dump({"keeps_state": True})).message != _STATELESS
        except ProgramFailed:
            self._end()
        return None

    def output(self, case: Case) -> Output:
        return next(self.outputs([case]))

    def outputs(self, cases: Sequence[Case]) -> Iterator[Output]:
        return self._calls(cases) if self._audited.problem.function else map(self._run, cases)

    def _run(self, case: Case) -> Output:
        limits = replace(self._limits, cpu_seconds=self.seconds)
        program = StdinProgram.of(
            self._sandbox, self._audited.problem, self._code, self.cost, limits
        )
        program.watch = self._watch
        if isinstance(program, InteractiveProgram):
            program.test = as_test(case)
        try:
            return Answer(wire.dump({"value": program.run(case.value)}))
        except ProgramFailed as failure:
            return failure
        finally:
            self._note(program.seen)

    def _calls(self, cases: Sequence[Case]) -> Iterator[Output]:
        done, program = 0, None
        try:
            while done < len(cases):
                output: Output
                try:
                    if program:
                        program.allow(self.seconds)
                        output = program.answer()
                    else:
                        program = self.load()
                        program.allow(self.seconds)
                        output = program.ask(self._request(cases[done:]))
                except ProgramFailed as failure:
                    output, program = failure, None
                    self._end()
                done += 1
                yield output
        finally:
            if done < len(cases):  # it is still at work on calls that nobody awaits
                self._end()

    def load(self) -> FunctionProgram:
        """The function's process, which is started if there is none. Raises ProgramFailed."""
        assert self._audited.problem.function
        if not self._program:
            target = Target.of(self._audited.problem.function)
            target = replace(target, watch=self._watch, run=self._audited.run, hollow=self._hollow)
            loading = load_function(self._sandbox, target, self._code, self._limits, self.cost)
            self._program = self._life.enter_context(loading)
        return self._program

    def _request(self, cases: Sequence[Case]) -> bytes:
        audited, calls = self._audited, [case.data for case in cases]
        if any(audited.defaults):
            calls = [json.dumps(values.encode(audited.arguments(case))) for case in cases]
        how = json.dumps({"in_place": audited.in_place, "watch_state": self.watches_state})
        return f'{how[:-1]}, "calls": [{",".join(calls)}]}}'.encode()

    def _end(self) -> None:
        self._program = None
        with contextlib.suppress(ProgramFailed):  # the case that it overran on has reported that
            self._life.close()

    def _note(self, seen: object) -> None:
        self.seen += seen if isinstance(seen, list) else []
