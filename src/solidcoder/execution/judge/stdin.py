"""A program that reads stdin and writes stdout, in any language."""

from dataclasses import dataclass, replace

from solidcoder.core.languages import LANGUAGES
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Example, Problem
from solidcoder.core.program import PYTHON, Program
from solidcoder.execution.judge import interactors
from solidcoder.execution.judge.failures import Cost, ProgramFailed, check_limits, limits_of
from solidcoder.execution.judge.interactors import Interactor
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.compiling import CompileError
from solidcoder.execution.sandbox.dialogue import Dialogue
from solidcoder.execution.sandbox.limits import Limits, Overrun
from solidcoder.execution.sandbox.programs import launcher
from solidcoder.execution.sandbox.scripts import Launch, Run, Setting, fed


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
        if rules.interactive:
            program = InteractiveProgram(**vars(program), problem=problem)
        program.language = problem.language
        program.input_file, program.output_file = rules.input_file, rules.output_file
        return program

    def execute(self, stdin: str, *, sanitized: bool = False) -> Run:
        stdin = _as_typed(stdin)
        files = {self.input_file: stdin} if self.input_file else {}
        setting = Setting(self.arguments, files, [self.output_file] if self.output_file else [])
        return fed(self._launcher(setting, sanitized), stdin)

    def run(self, stdin: str) -> str:
        """The program's output. Anything but a normal end raises ProgramFailed."""
        try:
            run = self.execute(stdin)
        except CompileError as error:
            raise ProgramFailed(Verdict.COMPILE_ERROR, str(error)) from None
        self.cost.add(run.ending)
        self.stderr, self.seen = run.stderr.strip(), run.seen
        return self._output_of(run)

    def _launcher(self, setting: Setting, sanitized: bool) -> Launch:
        return launcher(
            self.sandbox,
            Program(self.code, self.language),
            self.limits,
            setting,
            sanitized=sanitized,
            prelude=self.prelude,
            watch=self.watch,
        )

    def _output_of(self, run: Run) -> str:
        self._check_ending(run)
        return run.files.get(self.output_file or "", run.stdout)

    def _check_ending(self, run: Run) -> None:
        check_limits(run.ending, self.limits)
        if run.raised:
            raise ProgramFailed.by_raising(run.raised, run.stdout)
        if run.ending.exit_code and LANGUAGES[self.language].out_of_memory in run.stderr:
            raise ProgramFailed.by_ending(replace(run.ending, overrun=Overrun.MEMORY), self.limits)
        if run.ending.exit_code:
            failure = ProgramFailed.by_ending(run.ending, self.limits, self.stderr)
            raise ProgramFailed(failure.verdict, failure.detail, run.stdout)


@dataclass(kw_only=True)
class InteractiveProgram(StdinProgram):
    """Its input goes to the interactor, and its output is its own side of an accepted dialogue."""

    problem: Problem
    test: Example = Example("a case", "", "")  # for its answer and its flags  # noqa: RUF009
    dialogue: str = ""  # the last, as it is shown
    report: str = ""  # what the interactor wrote of it
    _last: tuple[Interactor, Dialogue] | None = None

    def execute(self, stdin: str, *, sanitized: bool = False) -> Run:
        test = replace(self.test, input=_as_typed(stdin))
        interactor = Interactor.of(self.sandbox, self.problem, test)
        dialogue = interactor.talk_to(self._launcher(Setting(), sanitized), self.limits)
        self._last = interactor, dialogue
        return dialogue.program

    def _output_of(self, run: Run) -> str:
        assert self._last
        interactor, dialogue = self._last
        self.dialogue, self.report = interactors.shown(dialogue), interactor.report(dialogue)
        interactor.judge(dialogue, self._check_ending)
        return run.stdout

    def check_interactor(self) -> None:
        """After a run that passed."""
        assert self._last
        self._last[0].check_sight(self._last[1].program.stdout, self.report)


def _as_typed(stdin: str) -> str:
    stdin = stdin.replace("\r\n", "\n")
    return stdin + "\n" if stdin and not stdin.endswith("\n") else stdin
