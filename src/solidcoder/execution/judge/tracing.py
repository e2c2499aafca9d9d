"""The values that a program really computes on one input, for a repair to start from."""

import ast
import contextlib
from dataclasses import replace

from solidcoder.core import syntax
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON
from solidcoder.execution.judge.failures import Cost, ProgramFailed, limits_of
from solidcoder.execution.judge.functions import Target, load_function
from solidcoder.execution.judge.interactors import interactor_of
from solidcoder.execution.judge.stdin import StdinProgram
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import wire

_SECONDS = 2.0
_MOST_SEEN, _FIRST_STEPS, _LAST_STEPS, _LONGEST_STEP = 300, 6, 30, 300
_READERS, _CONVERTERS = {"input", "stdin"}, {"int", "float", "next"}


def trace(sandbox: Sandbox, problem: Problem, code: str, given: str) -> str:
    """A line for each step that changed a variable. Empty where the run could not be watched."""
    return shown(watched(sandbox, problem, code, given, "values"), code)


def shown(steps: list[object], code: str) -> str:
    """Mostly the last steps, which are nearest the fault; none of those that only read input."""
    lines, parsing = code.split("\n"), _parsing(code)
    kept = [text for step in steps[:_MOST_SEEN] if (text := _shown(step, lines, parsing))]
    if len(kept) > _FIRST_STEPS + _LAST_STEPS:
        kept[_FIRST_STEPS:-_LAST_STEPS] = ["..."]
    return "\n".join(kept)


def _parsing(code: str) -> set[int]:
    """The lines that read stdin, convert what was read, or only loop over such lines."""
    found: set[int] = set()
    raw: set[str] = set()
    nodes = [n for s in syntax.statements(code) for n in ast.walk(s) if isinstance(n, ast.stmt)]
    for node in sorted(nodes, key=lambda node: node.lineno):
        if hasattr(node, "body"):
            continue
        words = syntax.names_read(node) | {getattr(each, "attr", "") for each in ast.walk(node)}
        if words & _READERS or (words & raw and words & {*_CONVERTERS, "iter", "split"}):
            found.add(node.lineno)
            raw |= set() if words & _CONVERTERS else syntax.names_bound(node)
    loops = (node for node in nodes if isinstance(node, ast.For))
    return found | {loop.lineno for loop in loops if all(s.lineno in found for s in loop.body)}


def lines_run(sandbox: Sandbox, problem: Problem, code: str, given: str) -> int:
    steps = watched(sandbox, problem, code, given, "states")
    return len({str(step[2:3]) for step in steps if isinstance(step, list | tuple)})


def watched(sandbox: Sandbox, problem: Problem, code: str, given: str, watch: str) -> list[object]:
    """What the watch saw of one run. The program could have forged it, so its form is unchecked."""
    if problem.language != PYTHON or (problem.rules.interactive and not interactor_of(problem)):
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


def _shown(step: object, lines: list[str], left_out: set[int]) -> str:
    match step:
        case [0, str()]:
            return "..."
        case [int(number), str(facts)] if 0 < number <= len(lines) and number not in left_out:
            return f"{number}: {lines[number - 1].strip()[:80]}  # {facts[:_LONGEST_STEP]}"
    return ""
