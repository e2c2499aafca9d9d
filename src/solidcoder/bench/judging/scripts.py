"""Grade against a test script, which runs in a confined process of its own."""

from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.imports import prelude
from solidcoder.bench.judging.runs import graded_twice_if_close
from solidcoder.bench.suites import ScriptSuite
from solidcoder.bench.task import Unscored
from solidcoder.errors import SandboxError
from solidcoder.judge.excerpts import last_line
from solidcoder.judge.failures import Cost, ProgramFailed
from solidcoder.judge.functions import Answer, Target, load_function
from solidcoder.judge.testscripts import End, ScriptEnd, run_test_script
from solidcoder.program import Verdict
from solidcoder.sandbox.box import Sandbox
from solidcoder.sandbox.guest import wire
from solidcoder.sandbox.limits import Limits

_SCRIPT_SECONDS = 30  # generous, so that the script's own work never counts against the program


class _NeverCalled(Exception):
    pass


class _ScriptDied(ProgramFailed):
    pass


def grade_by_script(sandbox: Sandbox, suite: ScriptSuite, code: str) -> Grade | Unscored:
    def run(cost: Cost) -> None:
        try:
            _run(sandbox, suite, code, cost)
        except _ScriptDied:  # once may be the machine's doing; twice, it is the program's result
            _run(sandbox, suite, code, cost)

    try:
        return graded_twice_if_close(run, suite.limits)
    except _NeverCalled as error:
        return Unscored(str(error))


def _run(sandbox: Sandbox, suite: ScriptSuite, code: str, cost: Cost) -> None:
    target = Target(suite.function, prelude(suite.imports, code))
    helpers = f"{prelude(suite.imports, suite.helpers + suite.script)}\n{suite.helpers}".lstrip()
    last: Answer | None = None
    with load_function(sandbox, target, code, suite.limits, cost) as program:

        def relay(request: bytes, message: wire.Message) -> bytes:
            nonlocal last
            if suite.calls_as_text:
                request = wire.dump({"evaluate": message["call"][0]})
            last = program.ask(request)
            return last.payload

        limits = Limits(_SCRIPT_SECONDS, suite.limits.memory_mb)
        end = run_test_script(
            sandbox,
            suite.script,
            Target(suite.function, helpers),
            limits,
            relay,
            from_benchmark=True,
        )
        if last is None and end.end is End.TEST_DIED:
            raise SandboxError(f"{end.traceback} before it called {suite.function}")
        if last is None:
            cause = last_line(end.traceback)
            raise _NeverCalled(f"the task's tests never call {suite.function}. {cause}".strip(". "))
        if end.end is not End.FINISHED:
            raise _failure(end, last, suite.script)


def _failure(end: ScriptEnd, last: Answer, script: str) -> ProgramFailed:
    if end.end is End.TEST_DIED:
        return _ScriptDied(Verdict.RUNTIME_ERROR, end.traceback)
    if end.end is End.PROGRAM_RAISED and last.raised:
        return ProgramFailed.by_raising(last.raised)
    if end.end is End.ASSERTION_FAILED and end.line:
        line = "".join(script.split("\n")[end.line - 1 : end.line])
        return ProgramFailed(Verdict.WRONG_ANSWER, line.strip())
    return ProgramFailed(Verdict.WRONG_ANSWER, end.traceback)  # a result that the script chokes on
