"""The public `Grader`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import benchmark_rows as rows
import psutil
import pytest

import solidcoder


def sample(completion, **fields):
    return {"task_id": "Toy/0", "completion": completion} | fields


def test_batches_share_warm_workers_which_end_with_it(save, capfd):
    before = set(psutil.Process().children())
    with solidcoder.Grader(save("tasks.jsonl", rows.evalplus()), jobs=1, time_limit=0.2) as grader:
        assert grader.task_ids == ["Toy/0"]
        assert "Double each value" in grader.statement("Toy/0")
        assert rows.HIDDEN not in grader.statement("toy/0")
        grades = grader.grade(map(sample, [rows.RIGHT, rows.WRONG, "    while True: pass"]))
        assert [grade.verdict for grade in grades] == ["passed", "wrong answer", "time limit"]
        workers = set(psutil.Process().children()) - before
        with ThreadPoolExecutor() as threads:
            batches = threads.map(grader.grade, [[sample(rows.RIGHT)], [], [sample("")]] * 3)
        assert [[g.passed for g in batch] for batch in batches] == [[True], [], [False]] * 3
        assert (set(psutil.Process().children()) - before, len(workers)) == (workers, 1)
    assert set(psutil.Process().children()) <= before
    assert capfd.readouterr() == ("", "")
    with pytest.raises(solidcoder.SandboxError, match="closed"):
        grader.grade([sample(rows.RIGHT)])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (sample("", task_id="Toy/9"), "has no task 'Toy/9'"),
        (sample("", language="cobol"), "the language is cobol"),
        (sample(None), "sample 1: a sample needs"),
        (("Toy/0", ""), "sample 1: give a dict"),
    ],
)
def test_what_cannot_be_graded_is_an_error_and_no_failing_grade(save, row, words):
    grader = solidcoder.Grader(save("tasks.jsonl", rows.humaneval()))
    with grader, pytest.raises(solidcoder.InputError, match=words):
        grader.grade([sample(rows.RIGHT), row])


def test_a_forked_process_neither_uses_it_nor_holds_it_open(save):
    script = f"""
import os, solidcoder
grader = solidcoder.Grader({str(save("tasks.jsonl", rows.humaneval()))!r})
grader.grade([{sample(rows.RIGHT)!r}])
waiting, holding = os.pipe()
if os.fork() == 0:
    os.close(holding)
    try:
        grader.grade([])
    except solidcoder.InputError:
        os.read(waiting, 1)
        os._exit(7)
grader.close()
os.close(holding)
raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 7
