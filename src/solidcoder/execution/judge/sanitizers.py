"""Run a C or C++ program in a build that reports overflows and stray memory accesses."""

import re

from solidcoder.core.languages import LANGUAGES
from solidcoder.core.problem import Problem
from solidcoder.core.program import Program
from solidcoder.execution.judge.failures import Cost, limits_of
from solidcoder.execution.judge.stdin import StdinProgram
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.compiling import CompileError
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.programs import run_program

_SLOWER, _LARGER = 3, 4
_UNDEFINED = re.compile(r"^(\S+?):(\d+):\d+: runtime error: (.*)", re.MULTILINE)
# Not an overflow of the stack or a lack of memory, which the sanitizer's own needs may cause.
_STRAY = re.compile(
    r"AddressSanitizer: ([\w-]*(?:buffer|container)-(?:over|under)flow|[\w-]*use-after-\w+|"
    r"attempting double-free|[\w-]+-param[\w-]*).*\n(READ|WRITE)?"
)
_LIBRARY = re.compile(r"::([\w\[\]]+)\(.*Assertion '(.*)' failed")
_FRAME = re.compile(r"#\d+ .*[ /](solution\.\w+):(\d+)")


def applies(problem: Problem) -> bool:
    return bool(LANGUAGES[problem.language].sanitized)


def obstacle(sandbox: Sandbox, problem: Problem, code: str) -> str | None:
    """Why the sanitizers cannot be used on this program, if they cannot."""
    try:
        run = run_program(sandbox, Program(code, problem.language), "", Limits(0.2), sanitized=True)
    except CompileError as error:
        return str(error).strip().partition("\n")[0][:200]
    failure = re.search(r"Shadow memory range.*|ReserveShadowMemoryRange.*", run.stderr)
    return failure[0][:200] if failure else None


def report(
    sandbox: Sandbox, problem: Problem, code: str, stdin: str, seconds: float | None = None
) -> str | None:
    """One line on the first fault. Whatever else befalls this build is no verdict."""
    stated = limits_of(problem.rules)
    limits = Limits(seconds or _SLOWER * stated.cpu_seconds, _LARGER * stated.memory_mb + 256)
    program = StdinProgram.of(sandbox, problem, code, Cost(), limits)
    try:
        run = program.execute(stdin, sanitized=True)
    except CompileError:
        return None
    if not run.ending.exit_code:
        return None
    if found := _UNDEFINED.search(run.stderr):
        file = found[1].rpartition("/")[2]
        place = f"line {found[2]}" if file.startswith("solution.") else file
        return f"{place}: {re.sub(r'0x[0-9a-f]{6,}', '...', found[3])}"
    if found := _STRAY.search(run.stderr):
        frame = _FRAME.search(run.stderr, found.end())
        place, access = f"line {frame[2]}: " if frame else "", (found[2] or "access").lower()
        return f"{place}invalid {access} ({found[1]})"
    if found := _LIBRARY.search(run.stderr):
        return f"a container's {found[1]} was used out of its bounds ({found[2]})"
    return None
