"""One run of an attack against a program."""

import contextlib
import functools
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Problem
from solidcoder.execution.judge import attack_source, corruption, driving
from solidcoder.execution.judge.cases import (
    AttackInput,
    AttackInputs,
    Misuse,
    as_attacks_see,
    is_malformed,
)
from solidcoder.execution.judge.examples import judge_example
from solidcoder.execution.judge.excerpts import excerpt, show
from solidcoder.execution.judge.failures import Cost, ProgramFailed, limits_of
from solidcoder.execution.judge.functions import Answer, Target, load_function
from solidcoder.execution.judge.stdin import StdinProgram
from solidcoder.execution.judge.testscripts import End, ScriptEnd, run_test_script
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.execution.sandbox.guest.loading import PROGRAM_FILE
from solidcoder.execution.sandbox.limits import Limits

# An attack that loops is stopped here, and counts as survived. Counts repeat; time is a backstop.
_MOST_CALLS = 20_000
_MOST_RUNS = 500
MOST_SECONDS = 30.0
_ATTACK_LIMITS = Limits(cpu_seconds=10)
_TRIPPED = ("AttributeError", "IndexError", "KeyError", "TypeError", "ValueError")


class _Enough(Exception):
    pass


@dataclass
class Trial:
    """With a `change`, the attack is shown corrupted outputs for all but the examples."""

    sandbox: Sandbox
    problem: Problem
    cases: AttackInputs
    code: str
    script: str
    change: corruption.Change | None = None
    most_seconds: float = MOST_SECONDS
    cost: Cost = field(default_factory=Cost)
    calls: int = 0
    case: AttackInput | None = None  # the last
    answer: Answer | None = None  # to that case
    recent: deque[AttackInput] = field(default_factory=lambda: deque(maxlen=10))
    answers: deque[Answer] = field(default_factory=lambda: deque(maxlen=10))  # to those
    keys: set[int] = field(default_factory=set)  # of all its cases
    objected_to: set[int] = field(default_factory=set)  # likewise

    def run(self) -> tuple[Verdict, str, str]:
        """The verdict, the assertion that failed, and the detail."""
        try:
            return self._interpret(self._drive())
        except ProgramFailed as failure:
            return failure.verdict, "", failure.detail
        except Misuse as misuse:
            return Verdict.BROKEN_TEST, "", str(misuse)

    def _drive(self) -> ScriptEnd:
        function = self.problem.function
        target = Target.of(function) if function else Target("run")
        most_calls = _MOST_CALLS if function else _MOST_RUNS
        deadline = time.monotonic() + self.most_seconds

        def relay(payload: bytes, request: wire.Message) -> bytes:
            if self.calls >= most_calls or time.monotonic() > deadline:
                raise _Enough
            self.calls, self.answer = self.calls + 1, None
            self.case = self.cases.of(request)
            self.recent.append(self.case)
            self.keys.add(self.case.key)
            self.answer = ask(payload, self.case)
            self.answers.append(self.answer)
            if self.change is None or self.case.key in self.cases.example_keys:
                return self.answer.payload
            return _corrupted(self.answer, self.change)

        def objected() -> None:
            if self.case:
                self.objected_to.add(self.case.key)

        own = as_attacks_see(function) if function else target
        if "unittest" in self.script:
            own = replace(own, prelude=f"{own.prelude}\n{attack_source.UNITTEST_PRELUDE}")
        with self._program(target) as ask, contextlib.suppress(_Enough):
            return run_test_script(
                self.sandbox, self.script, own, _ATTACK_LIMITS, relay, objected=objected
            )
        return ScriptEnd(End.FINISHED)

    @contextlib.contextmanager
    def _program(self, target: Target) -> Iterator[Callable[[bytes, AttackInput], Answer]]:
        limits = limits_of(self.problem.rules)

        def run(payload: bytes, case: AttackInput) -> Answer:
            output = StdinProgram.of(self.sandbox, self.problem, self.code, self.cost).run(
                case.text
            )
            return Answer(wire.dump({"value": output}))

        def call(payload: bytes, case: AttackInput) -> Answer:
            program.allow(limits.cpu_seconds)
            answer = program.ask(payload)
            if b'{"opaque":' in answer.payload:  # inside a string, the quotes would be escaped
                raise Misuse("the result is not plain data, so an attack cannot examine it")
            return answer

        if not self.problem.function:
            yield run
            return
        with load_function(self.sandbox, target, self.code, limits, self.cost) as program:
            yield call

    def _interpret(self, script: ScriptEnd) -> tuple[Verdict, str, str]:
        if not self.case or not self.answer:
            raise Misuse(f"it never ran the program\n{script.traceback}".strip())
        if script.end is End.FINISHED:
            return Verdict.PASSED, "", ""
        if script.end is End.PROGRAM_RAISED and (raised := self.answer.raised):
            is_refused = "TypeError" in raised.kinds and PROGRAM_FILE not in raised.traceback
            if is_refused or self.answer.by_run:
                raise Misuse(f"it calls the function wrongly: {raised.traceback}")
            raise ProgramFailed.by_raising(raised)

        statement = attack_source.statement_at(self.script, script.line)
        on_purpose = statement.startswith("raise ") or script.kind == "SystemExit"
        if script.end is End.ASSERTION_FAILED or on_purpose:
            detail = script.traceback.rpartition(script.kind)[2].removeprefix(": ")
        elif self._tripped_over_the_output(script):
            detail = "the output is not in the form of the examples"
        else:
            raise Misuse(script.traceback)
        if self.case.key in self.cases.example_keys and self._disputes_examples(statement):
            raise Misuse("it disputes an example, and the examples outrank it")
        return Verdict.WRONG_ANSWER, statement, detail

    def _disputes_examples(self, statement: str) -> bool:
        """Is the failed assertion about examples alone, on which the program is right?"""
        keys = {case.key for case in [*self.recent][-self._calls_behind(statement) :]}
        if not keys <= self.cases.example_keys:
            return False
        judged = functools.partial(judge_example, self.sandbox, self.problem, self.code)
        wrong = tuple(example for example in self.problem.examples if judged(example).failed)
        failed = AttackInputs(self.sandbox, replace(self.problem, examples=wrong))
        return keys.isdisjoint(failed.example_keys)

    def _calls_behind(self, statement: str) -> int:
        name = driving.entry(self.problem.function) if self.problem.function else "run"
        return max(1, attack_source.calls_behind(self.script, statement, name))

    def calls_for(self, statement: str) -> str:
        """Where a failed assertion rests on several: each, with what the program gave."""
        made = [*zip(self.recent, self.answers, strict=False)][-self._calls_behind(statement) :]
        shown = str if self.problem.function else repr
        lines = (
            f"{excerpt(shown(case.text))} gave {excerpt(shown(self._output(answer)))}"
            for case, answer in made
        )
        return excerpt("\n".join(lines)) if len(made) > 1 else ""

    def _tripped_over_the_output(self, script: ScriptEnd) -> bool:
        """`int(run(case))` raises on an output of "-inf", which is the program's doing."""
        if script.kind not in _TRIPPED or not self.answer or self.answer.raised:
            return False
        return self.change is None and is_malformed(self.problem, self.answer.value())

    def last_output(self) -> str:
        return self._output(self.answer) if self.answer else ""

    def _output(self, answer: Answer) -> str:
        with contextlib.suppress(ProgramFailed):
            return (show if self.problem.function else str)(answer.value())
        return ""


def _corrupted(answer: Answer, change: corruption.Change) -> bytes:
    if answer.raised:
        return wire.dump({"value": 0})
    value = answer.value()
    if value is None and (changed := answer.message.get("changed")):
        with contextlib.suppress(TypeError, ValueError):
            arguments = [corruption.corrupt(item, change) for item in values.decode(changed)]
            return wire.dump({"value": None, "changed": values.encode(arguments)})
    return wire.dump(answer.message | {"value": values.encode(corruption.corrupt(value, change))})
