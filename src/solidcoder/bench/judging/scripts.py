"""Grade against a test script: apart from the program, unless the task's tests need its process.

The task alone decides where they run, by its script and its canonical solution. Nothing that a
sample does can move them to where it could tamper with them.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.imports import prelude
from solidcoder.bench.judging.reach import Reach, reach_of
from solidcoder.bench.judging.runs import graded_twice_if_close
from solidcoder.bench.suites import ScriptSuite
from solidcoder.bench.task import Unscored
from solidcoder.core.errors import SandboxError
from solidcoder.core.outcomes import Verdict
from solidcoder.core.wording import last_line
from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.judge.functions import Answer, Target, load_function
from solidcoder.execution.judge.testscripts import (
    End,
    ScriptEnd,
    run_beside_program,
    run_test_script,
)
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.limits import Limits

_SCRIPT_SECONDS = 30  # generous, so that the script's own work never counts against the program
_LEAST_TRIAL_SECONDS = 3  # so that a low --time-limit does not move the tests
_TRIAL_MB = 1024  # which a canonical solution's endless generator fills, apart from its tests
_ENVIRONMENT_FAULT = re.compile(r"\b(?:ModuleNotFoundError|PermissionError): .*")

_Way = Callable[[Sandbox, ScriptSuite, str], Grade | Unscored]


class _Plan(NamedTuple):
    """A sample must pass each way: apart stops a cheat, and together shows what copies hide."""

    ways: tuple[_Way, ...]
    fault: str = ""  # of this machine, which the canonical solution met


# What this worker has found out, by the hash of the suite: a script may be megabytes long.
_reaches: dict[int, Reach] = {}
_plans: dict[int, _Plan | Unscored] = {}


class _NeverCalled(Exception):
    pass


class _ScriptDied(ProgramFailed):
    pass


def grade_by_script(sandbox: Sandbox, suite: ScriptSuite, code: str) -> Grade | Unscored:
    if (key := hash(suite)) not in _reaches:
        _reaches[key] = reach_of(suite)
    grades: dict[_Way, Grade | Unscored] = {}
    if _reaches[key] is Reach.VALUES:
        grades[_apart] = grade = _apart(sandbox, suite, code)
        if _passed(grade) or not suite.canonical:
            return grade
    if key not in _plans:
        _plans[key] = _plan(sandbox, suite, _reaches[key])
    if isinstance(plan := _plans[key], Unscored):
        return plan
    for way in plan.ways:
        grade = grades.get(way) or way(sandbox, suite, code)
        if not _passed(grade):
            break
    if plan.fault and isinstance(grade, Grade) and plan.fault in grade.reason:
        return _cannot_run(plan.fault)
    return grade


def _plan(sandbox: Sandbox, suite: ScriptSuite, reach: Reach) -> _Plan | Unscored:
    """Try the canonical solution, or else an empty function, from the safest way on."""
    seconds = max(suite.limits.cpu_seconds, _LEAST_TRIAL_SECONDS)
    trial = replace(suite, limits=Limits(seconds, _TRIAL_MB))
    code = suite.canonical or f"{suite.helpers}\ndef {suite.function}(*_, **__): ...\n"
    apart = _apart(sandbox, trial, code)
    if reach is Reach.VALUES and _passed(apart):
        return _Plan((_apart,))
    if apart == _never_calls(suite):
        return _never_calls(suite)
    can_quote = suite.quoted and reach is Reach.PROCESS and reach_of(_quoted(suite)) is Reach.VALUES
    if can_quote and (not suite.canonical or _passed(_apart_as_text(sandbox, trial, code))):
        return _Plan((_apart_as_text,))
    together = _together(sandbox, trial, code)
    if suite.canonical and (_passed(apart) or together.passed):
        return _Plan((_apart,) * _passed(apart) + (_together,) * together.passed)
    fault = found[0] if (found := _ENVIRONMENT_FAULT.search(together.reason)) else ""
    if fault and together.verdict is Verdict.WRONG_ANSWER:  # the tests met it, so none can pass
        return _cannot_run(fault)
    ways = {Reach.VALUES: (_apart,), Reach.ALIASES: (_apart, _together)}
    return _Plan(ways.get(reach, (_together,)), fault)


def _cannot_run(fault: str) -> Unscored:
    return Unscored(f"the task cannot run here: {fault}")


def _passed(grade: Grade | Unscored) -> bool:
    return isinstance(grade, Grade) and grade.passed


def _never_calls(suite: ScriptSuite, cause: str = "") -> Unscored:
    return Unscored(f"the task's tests never call {suite.function}. {cause}".strip(". "))


def _helpers(suite: ScriptSuite) -> str:
    return f"{prelude(suite.imports, suite.helpers + suite.script)}\n{suite.helpers}".lstrip()


def _together(sandbox: Sandbox, suite: ScriptSuite, code: str) -> Grade:
    target = Target(suite.function, prelude(suite.imports, code))

    def run(cost: Cost) -> None:
        script, limits = suite.script, suite.limits
        end = run_beside_program(sandbox, script, _helpers(suite), target, code, limits, cost)
        if end.end is not End.FINISHED:
            raise _wrong(end, script)

    return replace(graded_twice_if_close(run, suite.limits), shared_process=True)


def _quoted(suite: ScriptSuite) -> ScriptSuite:
    return replace(suite, script=suite.quoted, calls_as_text=True)


def _apart_as_text(sandbox: Sandbox, suite: ScriptSuite, code: str) -> Grade | Unscored:
    return _apart(sandbox, _quoted(suite), code)


def _apart(sandbox: Sandbox, suite: ScriptSuite, code: str) -> Grade | Unscored:
    once = partial(_run_apart, sandbox, suite, code)

    def run(cost: Cost) -> None:
        try:
            once(cost)
        except _ScriptDied:  # once may be the machine's doing; twice, it is the program's result
            once(cost)

    try:
        return graded_twice_if_close(run, suite.limits)
    except _NeverCalled as error:
        return _never_calls(suite, str(error))


def _run_apart(sandbox: Sandbox, suite: ScriptSuite, code: str, cost: Cost) -> None:
    target = Target(suite.function, prelude(suite.imports, code), suite.owner)
    last: Answer | None = None
    with load_function(sandbox, target, code, suite.limits, cost) as program:

        def relay(request: bytes, message: wire.Message) -> bytes:
            nonlocal last
            if suite.calls_as_text:
                request = wire.dump({"evaluate": message["call"][0]})
            last = program.ask(request)
            return last.payload

        seconds = max(_SCRIPT_SECONDS, suite.limits.cpu_seconds)
        end = run_test_script(
            sandbox,
            suite.script,
            Target(suite.function, _helpers(suite)),
            Limits(seconds, suite.limits.memory_mb),
            relay,
            from_benchmark=True,
        )
        if last is None and end.end is End.TEST_DIED:
            raise SandboxError(f"{end.traceback} before it called {suite.function}")
        if last is None:
            raise _NeverCalled(last_line(end.traceback))
        if end.end is End.TEST_DIED:
            raise _ScriptDied(Verdict.RUNTIME_ERROR, end.traceback)
        if end.end is End.PROGRAM_RAISED and last.raised:
            raise ProgramFailed.by_raising(last.raised)
        if end.end is not End.FINISHED:
            raise _wrong(end, suite.script)


def _wrong(end: ScriptEnd, script: str) -> ProgramFailed:
    if end.end is End.ASSERTION_FAILED and end.line:
        line = "".join(script.split("\n")[end.line - 1 : end.line])
        return ProgramFailed(Verdict.WRONG_ANSWER, line.strip())
    return ProgramFailed(Verdict.WRONG_ANSWER, end.traceback)  # a result that the script chokes on
