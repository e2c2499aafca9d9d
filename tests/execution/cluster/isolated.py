"""Two real Ray nodes. `test_cluster.py` runs this file in a network namespace, in this order."""

import json
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import benchmark_rows as rows
import pytest
from cluster_jobs import Traveller, fail, whose
from polyglot import PERL, configure
from ray_nodes import ADDRESS, Nodes
from scripted import FUNCTION, ScriptedModel, block

import solidcoder
from solidcoder.core.program import Program
from solidcoder.execution.pools import open_pool
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.programs import run_program

TESTS = {"PYTHONPATH": str(Path(__file__).parents[2])}
SLOW = "    import time; time.sleep(0.01)\n"


@pytest.fixture(scope="module")
def nodes():
    with Nodes() as started:
        started.head, started.second = started.start(**TESTS), started.start(**TESTS)
        yield started


@pytest.fixture(scope="module")
def pool(nodes):
    """It also keeps the connection open for the commands that run in this process."""
    with open_pool(ADDRESS, lambda event: None) as opened:
        yield opened


@pytest.fixture
def files(tmp_path):
    def write(samples):
        (tmp_path / "tasks.jsonl").write_text(json.dumps(rows.evalplus()))
        bodies = [SLOW + (rows.WRONG if n % 3 else rows.RIGHT) for n in range(samples)]
        lines = [{"task_id": "Toy/0", "completion": body, "n": n} for n, body in enumerate(bodies)]
        (tmp_path / "samples.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return tmp_path / "tasks.jsonl", tmp_path / "samples.jsonl", "-o", tmp_path / "out.jsonl"

    return write


def start(*arguments):
    command = [sys.executable, "-m", "solidcoder", *map(str, arguments), f"--cluster={ADDRESS}"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for_rows(process, path, number):
    while not path.exists() or path.read_text().count("\n") < number:
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)


def test_what_jobs_share_travels_once_to_each_node(pool, tmp_path):
    running = [pool.submit(whose, Traveller(tmp_path / "log")) for _ in range(100)]
    actors = {str(run.result()) for run in running}
    arrivals = Counter((tmp_path / "log").read_text().split())
    assert [arrivals[actor] for actor in actors] == [1, 1]


def test_a_jobs_error_comes_back_as_itself(pool):
    with pytest.raises(solidcoder.InputError, match="as it was"):
        pool.submit(fail, solidcoder.InputError("as it was")).result()


def test_verify_finds_what_it_finds_here(pool):
    given = (FUNCTION.statement, FUNCTION.wrong_on_negatives)
    here = solidcoder.verify(*given, harness=FUNCTION.harness())
    there = solidcoder.verify(*given, harness=FUNCTION.harness(), cluster=ADDRESS)
    assert (there.programs, there.programs[0].status) == (here.programs, "failed")


def test_bench_runs_there(pool, command, files, tmp_path):
    with ScriptedModel(write=block(rows.PROMPT + rows.RIGHT)) as model:
        flags = ("--run", tmp_path / "run.db", "--strategy=direct", "--cluster", ADDRESS)
        finished = command("bench", files(1)[0], *flags, *model.flags)
    assert (finished.code, "Cluster: 2 nodes" in finished.err) == (0, True)
    assert "100" in finished.out


def test_a_node_is_sent_the_users_languages(pool, monkeypatch, tmp_path):
    configure(monkeypatch, tmp_path, PERL)
    with open_pool(ADDRESS, lambda event: None, 1) as own:
        assert (
            own.submit(run_program, Program("print 42", "perl"), "", Limits()).result().stdout
            == "42"
        )


def test_a_node_that_fails_its_self_test_takes_no_work(nodes, pool):
    unfit, notices = nodes.start(SOLIDCODER_SANDBOX="none"), []
    with open_pool(ADDRESS, notices.append) as second:
        assert second.size == 2
    assert "SOLIDCODER_SANDBOX is 'none'" in notices[0].text
    nodes.kill(unfit)
    pool.close()


def test_a_killed_node_loses_and_repeats_no_result(nodes, files):
    arguments = files(300)
    process = start("grade", *arguments, "--json")
    wait_for_rows(process, arguments[-1], 40)
    nodes.kill(nodes.second)
    out, err = process.communicate(timeout=120)
    results = [json.loads(line) for line in arguments[-1].read_text().splitlines()]
    assert [(row["n"], row["passed"]) for row in results] == [(n, n % 3 == 0) for n in range(300)]
    assert (process.returncode, out[:1], "Lost node" in err) == (0, "{", True), out + err
    assert json.loads(out)["passed"] == 100


def test_with_the_head_gone_the_rows_so_far_are_kept(nodes, files):
    arguments = files(3000)
    process = start("grade", *arguments)
    wait_for_rows(process, arguments[-1], 10)
    nodes.kill(nodes.head)
    err = process.communicate(timeout=120)[1]
    assert process.returncode == 3, err
    assert "Every node of the cluster is lost" in err.splitlines()[-1]
    with socket.socket() as closed, pytest.raises(ConnectionRefusedError):
        closed.connect(("127.0.0.1", 6379))
    process = start("grade", *arguments)
    assert (process.communicate()[1].count("\n"), process.returncode) == (1, 3)
