"""`run`: a program on one input, with nothing to judge it by."""

from dataclasses import dataclass
from pathlib import Path

from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Rules
from solidcoder.core.program import PYTHON, Source
from solidcoder.execution.judge.failures import Cost, ProgramFailed, limits_of
from solidcoder.execution.judge.stdin import StdinProgram
from solidcoder.execution.sandbox import toolchains
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.execution.sandbox.scripts import Run
from solidcoder.project import running
from solidcoder.project.process import Work
from solidcoder.readers.programs import check_alone, read_program


@dataclass(frozen=True)
class Execution:
    ended: str  # "normally", or a verdict
    detail: str
    exit_code: int | None = None  # None: it did not compile
    stdout: str = ""
    stderr: str = ""
    cpu_seconds: float = 0.0
    memory_mb: float = 0.0


def read_source(path: Path, language: str | None) -> Source:
    named = language and languages.named(language).name
    read = read_program(path, "program", preferred=named)
    if named and named != read.language and languages.of_suffix(path.suffix):
        raise InputError(f"{path} is {read.language}, not {named}; drop --language.")
    check_alone(source := Source(read.code, str(path), named or read.language))
    return source


async def execute(program: Source, stdin: str, rules: Rules) -> Execution:
    toolchains.require(program.language)
    with Pool(1) as pool:
        return await pool.run(_execute, program, stdin, rules)


async def execute_in(folder: Path, program: Source, stdin: str, rules: Rules) -> Execution:
    """With the environment and the imports of the project there."""
    if program.language != PYTHON:
        raise InputError(f"Only Python runs in a project, and this is {program.language}.")
    work = running.work_in(folder, limits_of(rules))
    with Pool(1) as pool:
        return await pool.run(_execute_in, work, program.code, stdin)


def _execute_in(sandbox: Sandbox, work: Work, source: str, stdin: str) -> Execution:
    ran, failure, cost = running.run_script(sandbox, work, source, stdin)
    ending = (failure.verdict.value, failure.detail) if failure else ("normally", "")
    if not ran:
        return Execution(*ending)
    used = round(cost.cpu_seconds, 3), round(cost.memory_mb, 1)
    return Execution(*ending, ran.exit_code, ran.stdout, ran.stderr, *used)


class _Recorded(StdinProgram):
    """Keeps what a run printed, which a verdict against it leaves out."""

    last: Run | None = None

    def execute(self, stdin: str, *, sanitized: bool = False) -> Run:
        self.last = super().execute(stdin, sanitized=sanitized)
        return self.last


def _execute(sandbox: Sandbox, program: Source, stdin: str, rules: Rules) -> Execution:
    recorded = _Recorded(sandbox, program.code, limits_of(rules), Cost(), language=program.language)
    try:
        recorded.run(stdin)
        ended, detail = "normally", ""
    except ProgramFailed as failure:
        ended, detail = failure.verdict.value, failure.detail
    if not (run := recorded.last):
        return Execution(ended, detail)
    cost = round(run.ending.cpu_seconds, 3), round(run.ending.memory_mb, 1)
    return Execution(ended, detail, run.ending.exit_code, run.stdout, run.stderr, *cost)
