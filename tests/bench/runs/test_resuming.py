import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing

import pytest
from bench.runs.toys import answer, harness, number_in, program, scores, states, task
from model_server import error
from scripted import ScriptedModel, block

from solidcoder.bench.runs.database import FORMAT, for_writing

DIRECT = ("--strategy", "direct", "--json")
RESULTS = "SELECT task, strategy, repeat, state, status, passed, code FROM attempts ORDER BY id"


def start(arguments, **options):
    command = [sys.executable, "-m", "solidcoder", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, **pipes, **options)


def wait_for_requests(model, number, process):
    while len(model.requests) < number and process.poll() is None:
        time.sleep(0.002)


def unsteady(request):
    """Its failure reads differently on each run, and the next prompt quotes it."""
    return block(f"import os\ndef add_{number_in(request)}(x):\n    return os.urandom(8).hex()")


def test_a_finished_run_is_not_paid_for_again(bench, model):
    first, second = bench(model, *DIRECT), bench(model, *DIRECT, "--jobs", 1)
    assert (first.json, len(model.requests)) == (second.json, 4)
    assert "4 of 4 attempts already done" in second.err


def test_each_paid_reply_is_synced_to_the_disk(bench, model, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(file.name))
    bench(model, *DIRECT)
    assert synced == [f"{bench.run.resolve()}-wal"] * 4


def test_twenty_kills_change_no_result_and_repeat_only_calls_in_flight(bench):
    kills, jobs, rng = 20, 2, random.Random(0)
    bench.write(*map(task, range(20)))
    flags = ("--strategy", "solidcoder,codesim", "-p1", "-d1", "-a1", "--jobs", jobs)
    script = {"write": unsteady, "debug": answer}
    with ScriptedModel(**script) as calm:
        assert bench(calm, *flags).code == 0
    expected = bench.query(RESULTS)
    bench.run.unlink()

    with ScriptedModel(**script) as model:
        for _ in range(kills):
            stored, asked = _calls_stored(bench), len(model.requests)
            process = start(bench.arguments(model, *flags))
            wait_for_requests(model, asked + rng.randint(1, 6), process)
            time.sleep(rng.random() / 50)
            process.kill()
            process.communicate()
            assert process.returncode == -signal.SIGKILL
            assert len(model.requests) - asked <= _calls_stored(bench) - stored + jobs
        assert bench(model, *flags).code == 0
    assert bench.query(RESULTS) == expected
    assert _calls_stored(bench) == len(calm.requests)
    assert bench.query("PRAGMA integrity_check") == [("ok",)]


def _calls_stored(bench):
    return bench.query("SELECT count(*) FROM calls")[0][0] if bench.run.exists() else 0


def test_a_search_is_replayed_with_its_counterexample(bench):
    script = {"write": program(0, "x % 7"), "harness": harness, "settle": _umpire}
    flags = ("--limit", 1, "-p1", "-d1", "--json")
    with ScriptedModel(**script, repair=error(400, "No.")) as broken:
        assert states(bench(broken, *flags)) == {"error": 1}
    with ScriptedModel(**script, repair=answer) as model:
        assert scores(bench(model, *flags)) == {"adaptive": 1}
    assert Counter(model.stages) == {"repair": 1}
    assert model.prompts("repair") == broken.prompts("repair")


def _umpire(request):
    first = request.prompt.partition("# Two outputs")[2].split("```")[3]
    return "VERDICT: FIRST" if int(first) >= 7 else "VERDICT: SECOND"


def test_ctrl_c_keeps_the_run(bench, model):
    released = threading.Event()

    def stall_on_one(request):
        if number_in(request) == 3:
            released.wait(60)
        return answer(request)

    with ScriptedModel(write=stall_on_one) as slow:
        process = start(bench.arguments(slow, *DIRECT, "--jobs", 1))
        wait_for_requests(slow, 4, process)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate()
        released.set()
    assert process.returncode == 130
    assert err.endswith("The same command resumes the run.\n")
    assert (states(bench(model, *DIRECT)), len(model.requests)) == ({"finished": 4}, 1)


@pytest.mark.parametrize(
    ("flags", "difference"),
    [
        (["--temperature", "0.5"], "--temperature was unset and is now 0.5"),
        (["--strategy", "cot"], "--strategy was direct and is now cot, direct"),
        (["--model", "openai:other"], "--model was openai:scripted and is now openai:other"),
        (["--limit", "2"], "(--limit) was 4 and is now 2"),
        (["--repeats", "2"], "--repeats was 1 and is now 2"),
    ],
)
def test_changed_settings_are_refused_by_name(bench, model, flags, difference):
    bench(model, *DIRECT)
    before = bench.query(RESULTS)
    finished = bench(model, *DIRECT, *flags)
    assert (finished.code, bench.query(RESULTS), len(model.requests)) == (2, before, 4)
    assert difference in finished.err


def test_a_mistyped_model_is_put_right_while_nothing_is_paid_for(bench, model):
    with ScriptedModel(write=error(404, "No such model.")) as unknown:
        assert bench(unknown, *DIRECT, "--model", "openai:typo").code == 3
    assert states(bench(model, *DIRECT)) == {"finished": 4}


def test_changed_tests_are_refused(bench, model):
    bench(model, *DIRECT)
    bench.write(*map(task, range(3)), task(3) | {"test": task(2)["test"]})
    assert "the benchmark's SHA-256 was" in bench(model, *DIRECT).err


def test_a_second_writer_is_refused_and_a_reader_is_not(bench, model, command):
    bench(model, *DIRECT)
    with for_writing(bench.run):
        process = start(bench.arguments(model, *DIRECT))
        _, err = process.communicate()
        assert command("report", bench.run).code == 0
    assert (process.returncode, err.count("\n")) == (2, 1)
    assert "Another solidcoder is writing" in err


def test_a_full_disk_gets_one_line_and_loses_nothing(bench, model):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, resource.RLIM_INFINITY))

    bench.write(*map(task, range(30)))
    process = start(bench.arguments(model, *DIRECT, "--jobs", 2), preexec_fn=little_room)
    _, err = process.communicate()
    assert process.returncode == 2
    assert "make room and run the same command again" in err.splitlines()[-1]
    assert "Traceback" not in err
    assert bench.query("PRAGMA integrity_check") == [("ok",)]
    assert 0 < _calls_stored(bench) < 30
    assert scores(bench(model, *DIRECT)) == {"direct": 0.5}
    assert len(model.requests) <= 30 + 3


@pytest.mark.parametrize("kind", ["text", "database"])
def test_another_file_is_left_as_it_is(bench, model, command, kind):
    if kind == "text":
        bench.run.write_text("My notes.\n" * 20)
    else:
        bench.query("CREATE TABLE notes (text)")
    before = bench.run.read_bytes()
    for finished in (bench(model), command("report", bench.run), command("export", bench.run)):
        assert (finished.code, bench.run.read_bytes()) == (2, before)
        assert "is not a run file" in finished.err


def test_a_newer_format_is_named(bench, model, command):
    bench(model, *DIRECT)
    with closing(sqlite3.connect(bench.run)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    assert "from a newer solidcoder" in command("report", bench.run).err


def test_errors_that_last_do_not_keep_new_work_from_starting(bench):
    def refuse_the_first(request):
        return error(400, "No.") if number_in(request) < 12 else answer(request)

    bench.write(*map(task, range(14)))
    with ScriptedModel(write=refuse_the_first) as model:
        assert "Every attempt fails" in bench(model, *DIRECT, "--jobs", 1).err
        assert states(bench(model, *DIRECT, "--jobs", 1)) == {"finished": 2, "error": 12}


def test_calls_made_with_no_price_count_at_the_price_given_later(bench, model):
    bench.write(*map(task, range(30)))
    bench(model, *DIRECT, "--max-tokens", 1500)
    spent = 60 * len(model.requests)
    bench(model, *DIRECT, "--price", "1000,1000", "--max-cost", spent / 1000)
    assert 60 * len(model.requests) == spent > 0


def test_an_abandoned_call_counts_against_the_cap_after_resuming(bench):
    released = threading.Event()
    with ScriptedModel(write=lambda request: str(released.wait(60))) as silent:
        for _ in range(2):
            finished = bench(silent, *DIRECT, "--max-tokens", 10_000, "--max-time", 2)
        released.set()
    assert len(silent.requests) == 1
    assert "--max-tokens" in finished.json["stopped"]
