"""A function may catch the sandbox's refusal, and then give a wrong answer because of it."""

import contextlib
import re
from dataclasses import replace

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Problem
from solidcoder.execution.judge.failures import Cost, ProgramFailed, limits_of
from solidcoder.execution.judge.functions import Target, load_function
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.scripts import is_denial

_CATCHES = re.compile(r"\b(except|suppress)\b")


def caught_denial(
    sandbox: Sandbox, problem: Problem, code: str, request: bytes, verdict: Verdict
) -> str | None:
    """Make a call that ended in this verdict once more, and say what it was denied on the way."""
    if not problem.function or verdict not in (Verdict.WRONG_ANSWER, Verdict.RUNTIME_ERROR):
        return None
    if not _CATCHES.search(code):
        return None
    target, seen = replace(Target.of(problem.function, problem.harness), watch="denials"), None
    with (
        contextlib.suppress(ProgramFailed),
        load_function(sandbox, target, code, limits_of(problem.rules), Cost()) as program,
    ):
        program.ask(request)
        seen = program.ask(wire.dump({"seen": True})).message.get("value")
    for each in seen if isinstance(seen, list) else ():
        if isinstance(each, dict) and is_denial(each):
            return f"it caught {each.get('denied') or 'the lack of ' + str(each['missing'])}"
    return None
