"""The values that a program really computes on one input, for a repair to start from."""

import contextlib
from dataclasses import replace

from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON
from solidcoder.execution.judge.failures import Cost, ProgramFailed, limits_of
from solidcoder.execution.judge.functions import Target, load_function
from solidcoder.execution.judge.stdin import StdinProgram
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import wire

_SECONDS = 2.0
_MOST_STEPS, _LONGEST_STEP = 50, 300


def trace(sandbox: Sandbox, problem: Problem, code: str, given: str) -> str:
    """A line for each step that changed a variable. Empty where the run could not be watched."""
    return shown(watched(sandbox, problem, code, given, "values"), code)


def shown(steps: list[object], code: str) -> str:
    lines = code.split("\n")
    return "\n".join(filter(None, (_shown(step, lines) for step in steps[:_MOST_STEPS])))


def watched(sandbox: Sandbox, problem: Problem, code: str, given: str, watch: str) -> list[object]:
    """What the watch saw of one run. The program could have forged it, so its form is unchecked."""
    if problem.language != PYTHON:
        return []
    limits, seen = replace(limits_of(problem.rules), cpu_seconds=_SECONDS), None
    if problem.function:
        target = replace(Target.of(problem.function, problem.harness), watch=watch)
        with (
            contextlib.suppress(ProgramFailed),
            load_function(sandbox, target, code, limits, Cost()) as function,
        ):
            function.ask(wire.dump({"evaluate": given}))
            seen = function.seen()
    else:
        program = replace(StdinProgram.of(sandbox, problem, code, Cost(), limits), watch=watch)
        with contextlib.suppress(ProgramFailed):
            program.run(given)
        seen = program.seen
    return seen if isinstance(seen, list) else []


def _shown(step: object, lines: list[str]) -> str:
    match step:
        case [0, str()]:
            return "..."
        case [int(number), str(facts)] if 0 < number <= len(lines):
            return f"{number}: {lines[number - 1].strip()[:80]}  # {facts[:_LONGEST_STEP]}"
    return ""
