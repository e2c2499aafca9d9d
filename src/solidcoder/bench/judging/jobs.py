"""The jobs that a `Pool` is given."""

import time
from collections.abc import Sequence
from dataclasses import replace

from solidcoder.bench.grade import NO_PROGRAM, Grade
from solidcoder.bench.judging.calls import grade_by_calls
from solidcoder.bench.judging.examples import grade_by_examples
from solidcoder.bench.judging.reference import grade_by_reference
from solidcoder.bench.judging.splitting import grade_by_scripts, tests_in
from solidcoder.bench.judging.stdin import grade_by_stdin
from solidcoder.bench.suites import (
    CallSuite,
    ProblemSuite,
    ReferenceSuite,
    ScriptSuite,
    StdinSuite,
    Suite,
)
from solidcoder.bench.task import Reply, Unscored
from solidcoder.execution.sandbox.box import Sandbox

_SECONDS_TOGETHER = 0.2


def grade_some(
    sandbox: Sandbox, suite: Suite, programs: Sequence[str | Reply], all_tests: bool
) -> list[Grade | Unscored]:
    """The first, and as many more as are quick."""
    grades, deadline = [], time.monotonic() + _SECONDS_TOGETHER
    for program in programs:
        if isinstance(program, Reply):
            grades.append(_grade_reply(sandbox, suite, program, all_tests))
        else:
            grades.append(grade_program(sandbox, suite, program, all_tests))
        if time.monotonic() > deadline:
            break
    return grades


def grade_program(
    sandbox: Sandbox, suite: Suite, code: str, all_tests: bool = False
) -> Grade | Unscored:
    """A `ReferenceSuite` must have been through `run_reference`."""
    match suite:
        case ScriptSuite():
            return grade_by_scripts(sandbox, suite, code, all_tests)
        case StdinSuite():
            return grade_by_stdin(sandbox, suite, code, all_tests)
        case CallSuite():
            return grade_by_calls(sandbox, suite, code, all_tests)
        case ReferenceSuite():
            return grade_by_reference(sandbox, suite, code, all_tests)
        case ProblemSuite():
            return grade_by_examples(sandbox, suite, code, all_tests)


def _grade_reply(sandbox: Sandbox, suite: Suite, reply: Reply, all_tests: bool) -> Grade | Unscored:
    """Finding the program takes milliseconds, which one process could not spare for every core."""
    if (code := reply.program()) is not None:
        return grade_program(sandbox, suite, code, all_tests)
    sets = suite.sets if isinstance(suite, ReferenceSuite) else ()
    grade = replace(NO_PROGRAM, parts={inputs.name: NO_PROGRAM.verdict for inputs in sets})
    return replace(grade, tests_passed=0, tests_total=_size(suite)) if all_tests else grade


def _size(suite: Suite) -> int:
    match suite:
        case ScriptSuite():
            return tests_in(suite)
        case ReferenceSuite():
            return sum(inputs.size for inputs in suite.sets)
    return sum(1 for _ in suite.cases)
