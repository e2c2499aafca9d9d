"""A benchmark's script may keep its process, and each program still gets its own verdict."""

import pytest

from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.judge.functions import Target, load_function
from solidcoder.execution.judge.testscripts import End, run_test_script
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.selftest import open_sandbox

SCRIPT = """
import os, random
assert "seen" not in globals()
seen = True
assert f(os.getpid(), random.random()) == 1
"""


@pytest.fixture
def check():
    sandbox = open_sandbox()
    calls = []

    def run(body, script=SCRIPT, from_benchmark=True):
        with load_function(sandbox, Target("f"), f"def f(*_): {body}", Limits(), Cost()) as program:

            def answer(payload, message):
                calls.append(tuple(message["call"]))
                return program.ask(payload).payload

            return run_test_script(
                sandbox, script, Target("f"), Limits(), answer, from_benchmark=from_benchmark
            ).end

    run.calls = calls
    yield run
    sandbox.close()


def test_one_process_judges_program_after_program_alike(check):
    ends = [check(body) for body in ("return 1", "return 2", "1 / 0", "return 1")]
    assert ends == [End.FINISHED, End.ASSERTION_FAILED, End.PROGRAM_RAISED, End.FINISHED]
    assert len(set(check.calls)) == 1


def test_a_new_process_follows_a_death_another_script_or_a_models_script(check):
    with pytest.raises(ProgramFailed):
        check("__import__('os')._exit(0)")
    assert check("return 1") is End.FINISHED
    assert check("return 1", SCRIPT + "# another") is End.FINISHED
    assert check("return 1", SCRIPT + "# another", from_benchmark=False) is End.FINISHED
    assert len({pid for pid, _ in check.calls}) == 4
