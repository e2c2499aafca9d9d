import json
import signal
import subprocess
import sys
import time
from itertools import count

import benchmark_rows as rows
import pytest

from solidcoder.bench import grading
from solidcoder.bench.benchmark import load_benchmark
from solidcoder.bench.samples import Sample
from solidcoder.core.errors import SandboxError
from solidcoder.execution.sandbox.pool import Pool

pytestmark = pytest.mark.all_cores


def sample(number, completion, **more):
    return {"task_id": f"Toy/{number}", "completion": completion, **more}


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def benchmark(save):
    return save("toy.jsonl", *map(rows.humaneval, range(3)))


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results.jsonl"


def test_scores_and_rows(command, save, benchmark, results):
    given = [
        sample(1, "    while True: pass\n", model="é"),
        sample(0, rows.RIGHT),
        sample(0, rows.WRONG, passed=True),
        sample(1, "    return {}['key']\n"),
    ]
    options = "-o", results, "-k", "1,2,3", "--time-limit", "0.2", "--json"
    done = command("grade", benchmark, save("s.jsonl", *given), *options)

    assert done.code == 0
    assert {k: v for k, v in done.json.items() if "@" in k} == {"pass@1": 0.25, "pass@2": 0.5}
    assert (done.json["too_few_samples_for"], done.json["tasks"]) == ([3], 2)
    assert "No pass@3" in done.err
    assert "left out of the score, for 1 of 3 tasks: Toy/2" in done.err
    written = read(results)
    assert [(row["passed"], row["result"]) for row in written] == [
        (False, "timed out"),
        (True, "passed"),
        (False, "failed: assert f([70707]) == [twice(70707)]"),
        (False, "failed: KeyError: 'key'"),
    ]
    assert written[0].items() >= given[0].items()
    assert written[0]["verdict"] == "time limit"


def test_a_shared_process_is_told(command, save, results):
    uses_folder = rows.humaneval(
        1, test="import os\ndef check(f):\n    assert f(os.listdir()) == []\n"
    )
    samples = save("s.jsonl", sample(0, rows.RIGHT), sample(1, rows.RIGHT))
    done = command("grade", save("b.jsonl", rows.humaneval(), uses_folder), samples, "-o", results)
    assert [(r["passed"], r["shared_process"]) for r in read(results)] == [
        (True, False),
        (True, True),
    ]
    assert "For 1 sample, the tests ran in the sample's own process." in done.out


def test_evalplus_shows_base_apart(command, save, results):
    samples = save("s.jsonl", sample(0, "    return [2 * abs(v) for v in values]\n"))
    done = command("grade", save("b.jsonl", rows.evalplus()), samples, "-o", results)
    assert done.out.startswith("pass@1: 0.0000  (base tests alone: 1.0000)\n")
    (row,) = read(results)
    assert (row["passed"], row["base_status"], row["plus_status"]) == (False, "pass", "fail")


def test_what_is_not_scored_is_named_and_keeps_its_row(command, save, benchmark, results):
    given = sample(9, ""), sample(0, "", language="C++"), sample(0, rows.RIGHT, language="Python3")
    done = command("grade", benchmark, save("s.jsonl", *given), "-o", results, "--json")
    assert (done.code, done.json["pass@1"], done.json["samples"]) == (0, 1.0, 1)
    assert "no such task: 1 sample of Toy/9" in done.err
    assert "the language is cpp: 1 sample of Toy/0" in done.err
    assert [row["passed"] for row in read(results)] == [None, None, True]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ([sample(0, ""), {"task_id": "Toy/0"}], [], "line 2: a sample needs a `completion`"),
        ([{"completion": ""}], [], "line 1: `task_id` is missing"),
        ([sample(0, ["a"])], [], "line 1: `completion` must be a valid string"),
        ([], [], "holds no sample"),
        ([sample(9, "")], [], "Its ids look like 'Toy/0'"),
        ([sample(0, "")], ["-k", "0"], "-k takes numbers from 1 up"),
        ([sample(0, "")], ["-k", "one"], "-k takes numbers from 1 up"),
        ([sample(0, "")], ["--jobs", "0"], "--jobs takes"),
        ([sample(0, "")], ["--time-limit", "nan"], "the time limit must be"),
    ],
)
def test_bad_input_stops_it_at_once(command, save, benchmark, results, given, options, message):
    done = command("grade", benchmark, save("s.jsonl", *given), "-o", results, *options)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert not results.exists()


def test_a_wrong_name_and_swapped_arguments_are_explained(command, save, benchmark):
    samples = save("s.jsonl", sample(0, ""))
    assert "did you mean humaneval+?" in command("grade", "HumanEvl+", samples).err
    assert "the names are humaneval, " in command("grade", "xyz", samples).err
    assert "the benchmark comes first" in command("grade", samples, benchmark).err


def test_only_results_are_overwritten(command, save, benchmark, tmp_path):
    samples = save("s.jsonl", sample(0, rows.RIGHT, passed=False, result="failed: "))
    (link := tmp_path / "link.jsonl").symlink_to(samples)
    (notes := tmp_path / "notes.txt").write_text("mine")
    for path in (samples, link, benchmark, notes, save("other.jsonl", sample(0, ""))):
        before = path.read_bytes()
        assert command("grade", benchmark, samples, "-o", path).code == 2
        assert path.read_bytes() == before

    earlier = save("earlier.jsonl", *read(samples) * 2)
    assert command("grade", benchmark, samples, "-o", earlier).code == 0
    assert [row["passed"] for row in read(earlier)] == [True]


def test_a_sandbox_failure_is_no_verdict(command, save, benchmark, results, monkeypatch):
    def break_down(*_):
        raise SandboxError("it broke")

    monkeypatch.setattr(Pool, "_run", break_down)
    done = command("grade", benchmark, save("s.jsonl", sample(0, rows.RIGHT)), "-o", results)
    assert (done.code, done.out, read(results)) == (3, "", [])


def test_ctrl_c_keeps_the_rows_so_far(save, benchmark, results):
    samples = save("s.jsonl", sample(0, rows.RIGHT), sample(1, "    while True: pass\n"))
    arguments = "grade", benchmark, samples, "-o", results, "--time-limit", "60"
    start = "import signal; signal.signal(2, signal.default_int_handler);"  # a runner may ignore it
    start += "from solidcoder.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", start, *arguments], stderr=subprocess.PIPE) as run:
        while run.poll() is None and not (results.exists() and results.stat().st_size):
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        _, err = run.communicate()
    assert run.returncode == 130
    assert b"Traceback" not in err
    assert [row["result"] for row in read(results)] == ["passed"]


def test_samples_are_read_only_so_far_ahead(pool, benchmark, monkeypatch):
    monkeypatch.setattr(grading, "_WAITING_PER_WORKER", 2)
    numbers = count()
    endless = (Sample("Toy/0", rows.RIGHT, False, {}) for _ in numbers)
    assert next(grading.grade_samples(pool, load_benchmark(benchmark), endless)).grade.passed
    assert next(numbers) <= 2 * pool.size + 11  # and those that go together


def test_a_task_serves_as_a_problem_with_its_examples_only(command, benchmark, tmp_path):
    (program := tmp_path / "program.py").write_text("def doubled(values): return [2]\n")
    done = command("test", f"{benchmark}#Toy/1", program, "--json")
    assert (done.code, [test["input"] for test in done.json["tests"]]) == (0, ["doubled([1])"])
    assert "no task 'Toy/7'" in command("test", f"{benchmark}#Toy/7", program).err


def test_samples_that_wait_behind_a_slow_one_keep_their_own_grades(pool, benchmark):
    slow = "    __import__('time').sleep(0.25)\n" + rows.RIGHT
    codes = [rows.WRONG, "\ufeff" + slow, rows.WRONG, rows.RIGHT] * 3
    samples = (Sample("Toy/0", code, False, {}) for code in codes)
    graded = grading.grade_samples(pool, load_benchmark(benchmark), samples)
    assert [each.grade.passed for each in graded] == [False, True] * 6
