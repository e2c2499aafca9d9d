"""However a run ends, what was paid for is kept."""

import os
import signal
import subprocess
import sys

import pytest
from disks import files_of_at_most
from scripted import STDIN, ScriptedModel, block

import solidcoder
from solidcoder.core import stopping
from solidcoder.core.locks import alone
from solidcoder.strategies.attempt import Attempt
from solidcoder.workflows.output.folder import OutputFolder


@pytest.fixture
def model():
    with ScriptedModel(write=block(STDIN.right)) as scripted:
        yield scripted


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def solve(tmp_path, model, out):
    return ["solve", STDIN.write(tmp_path), "--strategy=direct", "-o", out, *model.flags]


def test_a_closed_pipe_ends_nothing(solve, out):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [sys.executable, "-m", "solidcoder", *solve], stdout=writer, stderr=writer
    )
    os.close(writer)
    assert (done.returncode, (out / "solution.py").read_text()) == (0, STDIN.right)


def test_a_program_that_stdout_cannot_take_goes_to_stderr(solve):
    with open("/dev/full", "w") as full:
        arguments = [sys.executable, "-m", "solidcoder", *solve]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, STDIN.right in done.stderr) == (3, True)
    assert done.stderr.endswith("solidcoder: No space left on device\n")


def test_ctrl_c_waits_for_the_saving(command, solve, out, monkeypatch):
    def interrupted(*arguments, replace=OutputFolder._replace):
        signal.raise_signal(signal.SIGINT)
        replace(*arguments)

    monkeypatch.setattr(OutputFolder, "_replace", interrupted)
    finished = command(*solve)
    assert (finished.code, finished.out) == (130, STDIN.right)
    assert command("test", out, out / "solution.py").code == 0
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_much_later_ctrl_c_is_obeyed():
    with stopping.held() as stop:
        signal.raise_signal(signal.SIGINT)
        stop.asked_at -= 60
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_an_unexpected_error_keeps_the_program(model, out, monkeypatch):
    async def faulty(self, code, test=Attempt.test):
        await test(self, code)
        raise KeyError("sk-canary")

    monkeypatch.setattr(Attempt, "test", faulty)
    options = {"model": "openai:scripted", "base_url": model.url, "strategy": "direct"}
    with pytest.raises(solidcoder.SolidcoderError, match="KeyError") as raised:
        solidcoder.solve(STDIN.statement, output=out, **options)
    assert raised.value.result.code == (out / "solution.py").read_text() == STDIN.right
    assert "sk-canary" not in (out / "transcript.md").read_text()


def test_a_folder_in_use_is_refused_before_any_call(command, solve, model, out):
    out.mkdir()
    with alone(out):
        finished = command(*solve)
    assert (finished.code, model.requests, "Another solidcoder" in finished.err) == (2, [], True)


def test_a_full_disk_keeps_the_program_and_leaves_no_half_problem(
    command, solve, out, tmp_path, monkeypatch
):
    (tests := tmp_path / "problem/test").mkdir(parents=True)
    (tests.parent / "statement.md").write_text("Print the largest.")
    for name, length in (("1", 1), ("2", 9000)):
        (tests / f"{name}.in").write_text("7 " * length)
        (tests / f"{name}.out").write_text("7\n")
    solve[1] = tests.parent

    def cramped(*arguments, write=OutputFolder.write):
        with files_of_at_most(9000):
            return write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(OutputFolder, "write", cramped)
        assert command(*solve).code == 2
    assert (out / "solution.py").read_text() == STDIN.right
    assert "only partly saved" in command("test", out, out / "solution.py").err
    assert command(*solve).code == 0
    assert command("test", out, out / "solution.py").out.endswith("2 of 2 tests passed\n")
    assert [path.name for path in out.glob(".*")] == [".solidcoder.json"]
