"""Let the user's own program decide whether an output is right."""

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Checker, Convention, Example
from solidcoder.core.program import PYTHON
from solidcoder.core.wording import last_line
from solidcoder.execution.judge.compare import first_difference, outputs_match
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.flags import rules_for
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.compiling import CompileError, first_error
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.programs import build, run_program
from solidcoder.execution.sandbox.scripts import Run, Setting

_LIMITS = Limits(cpu_seconds=30, memory_mb=2048)
MESSAGES = ("feedback/judgemessage.txt", "feedback/teammessage.txt")
_HEADER_HINT = '; put the header beside the {}, and include it as "name.h"'
ACCEPTS = {"testlib": 0, "oj": 0, "kattis": 42}
# testlib's: wrong answer, presentation error, extra output, early end of the output.
REJECTS = {"testlib": (1, 2, 4, 8), "kattis": (43,)}
_FAILS = 3
# A checker may trip over a malformed output, but these say that it could never have worked.
_OWN_FAULTS = {"ImportError", "NameError", "OSError", "SyntaxError"}


class AnswerRefused(InputError):
    """testlib's checkers say so where the answer that they are to trust is itself wrong."""


def objection(sandbox: Sandbox, checker: Checker, example: Example, actual: str) -> str | None:
    """Why the checker rejects the output, or None if it accepts it."""
    if checker.program is None:
        if outputs_match(example.output, actual, rules := rules_for(_flags(checker, example))):
            return None
        return first_difference(example.output, actual, rules) or "the output differs"
    if checker.convention == "kattis":
        stdin, setting = actual, kattis_setting(checker, example)
    else:
        files = {"input": example.input, "output": actual, "answer": example.output}
        stdin, setting = "", Setting(list(files), files)
    prepare(sandbox, checker)
    run = run_program(sandbox, checker.program, stdin, _LIMITS, setting)
    return _verdict(run, checker.convention, example.name)


def kattis_setting(validator: Checker, example: Example) -> Setting:
    files = {"input": example.input, "answer": example.output}
    return Setting([*files, "feedback/", *_flags(validator, example)], files, MESSAGES)


def _flags(checker: Checker, example: Example) -> tuple[str, ...]:
    return checker.flags if example.flags is None else example.flags


def prepare(sandbox: Sandbox, checker: Checker | None, role: str = "checker") -> None:
    """Raises InputError for one that does not compile."""
    if not (checker and checker.program) or checker.program.language == PYTHON:
        return
    try:
        build(sandbox, checker.program)
    except CompileError as error:
        # The compiler knows every program by one name.
        reason = first_error(str(error)).replace("solution.", f"{role}.")
        hint = _HEADER_HINT.format(role) if ".h: No such file" in reason else ""
        raise InputError(f"the {role} does not compile: {reason}{hint}") from None


def _verdict(run: Run, convention: Convention, test: str) -> str | None:
    status = run.ending.exit_code
    said = next(filter(None, map(str.strip, (*run.files.values(), run.stderr, run.stdout))), "")
    if run.raised:
        reason = last_line(run.raised.traceback)
        if convention != "kattis" and _OWN_FAULTS.isdisjoint(run.raised.kinds):
            return f"the checker raised {reason}"
    elif run.ending.overrun:
        reason = f"it {run.ending.describe()}"
    elif status == ACCEPTS[convention]:
        return None
    elif convention == "oj" or status in REJECTS[convention]:
        return f"the checker says: {excerpt(said) or 'rejected'}"
    else:
        reason = f"it {run.ending.describe()}{advice(convention, status)}"
        reason += f": {said.splitlines()[0][:200]}" if said else ""
    kind = AnswerRefused if status == _FAILS and convention == "testlib" else InputError
    raise kind(f"the checker failed on {test}: {reason}")


def advice(convention: Convention, status: int) -> str:
    if convention == "kattis":
        return ", not 42 or 43" if status >= 0 else ""
    if status in (42, 43):
        return ' (for a Kattis validator, set checker_convention = "kattis" in problem.toml)'
    return " (points are not supported)" if status == 7 else ""
