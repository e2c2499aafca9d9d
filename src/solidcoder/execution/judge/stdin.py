"""A program that reads stdin and writes stdout, in any language."""

from dataclasses import dataclass, replace

from solidcoder.core.languages import LANGUAGES
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON, Program
from solidcoder.execution.judge.failures import Cost, ProgramFailed, check_limits, limits_of
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.compiling import CompileError
from solidcoder.execution.sandbox.limits import Limits, Overrun
from solidcoder.execution.sandbox.programs import run_program
from solidcoder.execution.sandbox.scripts import Run, Setting


@dataclass
class StdinProgram:
    sandbox: Sandbox
    code: str
    limits: Limits
    cost: Cost
    prelude: str = ""
    watch: str | None = None
    language: str = PYTHON
    arguments: tuple[str, ...] = ()
    input_file: str | None = None
    output_file: str | None = None
    stderr: str = ""  # of the last run, shortened
    seen: object = None  # what `watch` saw of the last run

    @staticmethod
    def of(
        sandbox: Sandbox, problem: Problem, code: str, cost: Cost, limits: Limits | None = None
    ) -> "StdinProgram":
        rules = problem.rules
        program = StdinProgram(sandbox, code, limits or limits_of(rules), cost)
        program.language = problem.language
        program.input_file, program.output_file = rules.input_file, rules.output_file
        return program

    def execute(self, stdin: str, *, sanitized: bool = False) -> Run:
        stdin = stdin.replace("\r\n", "\n")
        if stdin and not stdin.endswith("\n"):
            stdin += "\n"
        files = {self.input_file: stdin} if self.input_file else {}
        return run_program(
            self.sandbox,
            Program(self.code, self.language),
            stdin,
            self.limits,
            Setting(self.arguments, files, [self.output_file] if self.output_file else []),
            sanitized=sanitized,
            prelude=self.prelude,
            watch=self.watch,
        )

    def run(self, stdin: str) -> str:
        """The program's output. Anything but a normal end raises ProgramFailed."""
        try:
            run = self.execute(stdin)
        except CompileError as error:
            raise ProgramFailed(Verdict.COMPILE_ERROR, str(error)) from None
        self.cost.add(run.ending)
        self.stderr, self.seen = run.stderr.strip(), run.seen
        check_limits(run.ending, self.limits)
        if run.raised:
            raise ProgramFailed.by_raising(run.raised, run.stdout)
        if run.ending.exit_code and LANGUAGES[self.language].out_of_memory in run.stderr:
            raise ProgramFailed.by_ending(replace(run.ending, overrun=Overrun.MEMORY), self.limits)
        if run.ending.exit_code:
            failure = ProgramFailed.by_ending(run.ending, self.limits, self.stderr)
            raise ProgramFailed(failure.verdict, failure.detail, run.stdout)
        return run.files.get(self.output_file or "", run.stdout)
