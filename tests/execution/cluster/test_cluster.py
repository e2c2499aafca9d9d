"""`--cluster`. No test here starts Ray where it could reach a network."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import benchmark_rows as rows
import pytest
from ray_nodes import UNSHARE
from scripted import ScriptedModel

WITHOUT_RAY = "import sys; sys.modules['ray'] = None; from solidcoder.cli import main; main()"


@pytest.fixture
def grading(tmp_path):
    (tmp_path / "tasks.jsonl").write_text(json.dumps(rows.humaneval()))
    (tmp_path / "in.jsonl").write_text(json.dumps({"task_id": "Toy/0", "completion": rows.RIGHT}))
    return ["grade", str(tmp_path / "tasks.jsonl"), str(tmp_path / "in.jsonl")]


@pytest.mark.all_cores
def test_on_two_real_nodes():
    if sys.platform != "linux" or subprocess.run([*UNSHARE, "true"]).returncode:
        assert not os.environ.get("CI"), "CI must be able to make a network namespace"
        pytest.skip("it needs a network namespace")
    file = Path(__file__).with_name("isolated.py")
    command = [*UNSHARE, sys.executable, "-m", "pytest", "-n0", "-x", "--tb=short", file]
    run = subprocess.run(command, cwd=file.parents[3], capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr[-2000:]


def test_an_unreachable_cluster_gets_one_line(command, grading):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        finished = command(*grading, "--cluster", address)
    refused = f"solidcoder: No Ray cluster answers at {address}: Connection refused.\n"
    assert (finished.code, finished.err, finished.out) == (3, refused, "")


def test_another_kind_of_server_gets_one_line(command, grading):
    with ScriptedModel() as server:
        finished = command(*grading, "--cluster", urlsplit(server.url).netloc)
    assert (finished.code, "is not a Ray head" in finished.err.splitlines()[-1]) == (3, True)


@pytest.mark.parametrize("address", ["", "local", "head", "head:port", "ray://head:1", "[:1"])
def test_what_is_no_address_starts_nothing(command, grading, address):
    finished = command(*grading, "--cluster", address)
    assert (finished.code, "takes HOST:PORT or auto" in finished.err) == (2, True)


def test_without_the_extra_all_else_works_and_the_flag_says_how_to_get_it(grading):
    command = [sys.executable, "-c", WITHOUT_RAY, *grading]
    assert subprocess.run(command, capture_output=True).returncode == 0
    run = subprocess.run([*command, "--cluster=auto"], capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n"), "'.[ray]'" in run.stderr) == (2, 1, True)
