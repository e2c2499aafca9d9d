"""The pool outlives its workers, and leaves nothing behind."""

import asyncio
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from solidcoder.core.errors import SandboxError
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.execution.sandbox.scripts import run_script

pytestmark = pytest.mark.all_cores

MARKS_AND_WAITS = "open('started', 'w').close(); import time; time.sleep({}); print('done')"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path


def started_by(parent, scratch):
    """The worker, the fork server and the program, once the program is running."""
    wait_until(lambda: list(scratch.glob("*/*/started")))
    (worker,) = [p for p in parent.children() if p.environ().get("TMPDIR") == str(scratch)]
    return [worker, *worker.children(recursive=True)]


@pytest.mark.parametrize("victim", [0, -2], ids=["worker", "fork server"])
def test_a_job_survives_the_death_of_its(victim, scratch):
    with Pool(1) as pool:
        job = pool.submit(run_script, MARKS_AND_WAITS.format(1), "", Limits())
        family = started_by(psutil.Process(), scratch)
        family[victim].kill()
        assert job.result().stdout == "done\n"
    wait_until(lambda: all(map(is_gone, family)))
    assert list(scratch.iterdir()) == []


def test_closing_abandons_a_running_job(scratch):
    with Pool(1) as pool:
        job = pool.submit(run_script, MARKS_AND_WAITS.format(999), "", Limits(999))
        family = started_by(psutil.Process(), scratch)
    assert isinstance(job.exception(), SandboxError)
    assert all(map(is_gone, family))
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(("sent", "exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_nothing_outlives_the_command(sent, exit_code, scratch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("problem")
    (folder / "problem.md").write_text("Wait.\n\nSample Input\n1\nSample Output\n1\n")
    (folder / "waits.py").write_text(MARKS_AND_WAITS.format(999))
    command = [sys.executable, "-m", "solidcoder", "test", "problem.md", "waits.py"]
    with subprocess.Popen([*command, "--time-limit=999"], cwd=folder, process_group=0) as process:
        family = started_by(psutil.Process(process.pid), scratch)
        os.killpg(process.pid, sent)
        assert process.wait() == exit_code
    wait_until(lambda: all(map(is_gone, family)) and not list(scratch.iterdir()))


def test_an_unknown_back_end_is_refused(monkeypatch):
    monkeypatch.setenv("SOLIDCODER_SANDBOX", "none")
    with Pool(1) as pool, pytest.raises(SandboxError, match="SOLIDCODER_SANDBOX is 'none'"):
        asyncio.run(pool.backend())


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_a_back_end_that_does_not_confine_is_refused(tmp_path, monkeypatch):
    impostor = tmp_path / "bwrap"
    impostor.write_text('#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n')
    impostor.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with (
        Pool(1, backend="bubblewrap") as pool,
        pytest.raises(SandboxError, match="could read a file, write a file"),
    ):
        asyncio.run(pool.backend())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins processes")
def test_a_pinned_pool_puts_one_worker_on_each_core():
    code = "import os, time; time.sleep(1); print(*os.sched_getaffinity(0))"
    with Pool(pinned=True) as pool:
        jobs = [pool.submit(run_script, code, "", Limits()) for _ in range(pool.size)]
        assert {int(job.result().stdout) for job in jobs} == os.sched_getaffinity(0)
