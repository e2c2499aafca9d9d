"""The jobs that a `Pool` is given."""

from solidcoder.bench.grade import Grade
from solidcoder.bench.judging.calls import grade_by_calls
from solidcoder.bench.judging.reference import grade_by_reference
from solidcoder.bench.judging.scripts import grade_by_script
from solidcoder.bench.judging.stdin import grade_by_stdin
from solidcoder.bench.suites import CallSuite, ReferenceSuite, ScriptSuite, StdinSuite, Suite
from solidcoder.bench.task import Unscored
from solidcoder.execution.sandbox.box import Sandbox


def grade_program(sandbox: Sandbox, suite: Suite, code: str) -> Grade | Unscored:
    """A `ReferenceSuite` must have been through `run_reference`."""
    match suite:
        case ScriptSuite():
            return grade_by_script(sandbox, suite, code)
        case StdinSuite():
            return grade_by_stdin(sandbox, suite, code)
        case CallSuite():
            return grade_by_calls(sandbox, suite, code)
        case ReferenceSuite():
            return grade_by_reference(sandbox, suite, code)
