import json
import shutil

import pytest
from bench.runs.toys import answer, scores
from model_server import error
from scripted import ScriptedModel, block

from solidcoder.bench.runs.database import FORMAT, for_writing


@pytest.fixture
def run(bench, model):
    bench(model, "--strategy", "direct", "--strategy", "cot")
    return bench.run


def test_the_table_has_scores_intervals_and_the_paired_test(run, command):
    lines = [" ".join(line.split()) for line in command("report", run).out.splitlines()]
    assert "direct 4 50.0% 15.0% to 85.0% 50.0% -" in lines
    assert "direct 1.0 60 unknown 0 of 4" in lines
    assert "cot - direct 4 +50.0 -16.6 to +83.2 2 0 0.5 0.5" in lines


def test_runs_on_one_benchmark_are_compared_and_each_counts_once(run, command):
    other = shutil.copy(run, run.with_name("other.db"))
    report = command("report", run, other, run, "--json").json
    assert [row["label"] for row in report["strategies"]] == [
        *("direct (toys.db)", "cot (toys.db)", "direct (other.db)", "cot (other.db)")
    ]
    assert len(report["pairs"]) == 6


def test_an_export_is_graded_as_the_run_was(bench, run, command, tmp_path):
    for name, score in scores(command("report", run, "--json")).items():
        assert command("export", run, "--strategy", name, "-o", tmp_path / "s.jsonl").code == 0
        assert command("grade", bench.tasks, tmp_path / "s.jsonl", "--json").json["pass@1"] == score


def test_a_completion_runs_after_its_prompt_as_human_eval_runs_it(bench, command, tmp_path):
    code = "from __future__ import annotations\ndef add_0(x: Unknown):\n    return x"
    with ScriptedModel(write=block(code)) as model:
        bench(model, "--strategy", "direct", "--limit", 1)
    task, sample = json.loads(bench.tasks.read_text().split("\n")[0]), command("export", bench.run)
    joined = {"task_id": "Toy/0", "solution": task["prompt"] + sample.json["completion"]}
    (tmp_path / "s.jsonl").write_text(json.dumps(joined))
    assert command("grade", bench.tasks, tmp_path / "s.jsonl", "--json").json["pass@1"] == 1


def test_format_1_is_read_unchanged_and_resumes(bench, model, command, tmp_path):
    with ScriptedModel(write=[answer, error(400, "No.")]) as failing:
        bench(failing, "--strategy", "direct", "--jobs", 1)
    exported = command("export", bench.run).out
    bench.back_to_format_1()
    before = bench.run.read_bytes()
    assert command("report", bench.run, "--html", tmp_path / "page.html").code == 0
    assert (command("export", bench.run).out, bench.run.read_bytes()) == (exported, before)

    assert scores(bench(model, "--strategy", "direct", "--json")) == {"direct": 0.5}
    assert (len(model.requests), bench.query("PRAGMA user_version")) == (3, [(FORMAT,)])
    assert bench.query("SELECT count(*) FROM statements") == [(3,)]


def test_export_asks_which_strategy(run, command):
    finished = command("export", run)
    assert (finished.code, finished.out) == (2, "")
    assert "give --strategy one of direct, cot" in finished.err


@pytest.mark.parametrize("flags", [("report", "--html"), ("export", "--strategy", "cot", "-o")])
def test_only_the_commands_own_output_is_written_over(bench, run, command, tmp_path, flags):
    name, *flags = flags
    for theirs in (run, bench.tasks):
        before = theirs.read_bytes()
        assert (command(name, run, *flags, theirs).code, theirs.read_bytes()) == (2, before)
    assert [command(name, run, *flags, tmp_path / "ours").code for _ in range(2)] == [0, 0]
    assert command(name, run, *flags, tmp_path / "no" / "folder").code == 2


def test_a_missing_run_is_named_and_not_created(command, tmp_path):
    finished = command("report", tmp_path / "none.db")
    assert (finished.code, list(tmp_path.iterdir())) == (2, [])
    assert "does not exist" in finished.err


def test_a_run_killed_before_it_began_holds_no_run(command, tmp_path):
    with for_writing(tmp_path / "run.db"):
        pass
    for name in ("report", "export"):
        assert "holds no run" in command(name, tmp_path / "run.db").err


def test_impossible_paths_get_one_line(run, bench, model, command, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for path in (tmp_path / "loop", tmp_path / ("x" * 300)):
        for finished in (
            command("report", path),
            command("export", run, "--strategy", "cot", "-o", path),
            bench(model, "--run", path),
        ):
            assert (finished.code, finished.err.count("\n")) == (2, 1)


def test_each_strategys_model_is_named_where_they_differ(run, bench, model, command, tmp_path):
    bench(model, "--strategy", "sample", "--model", "openai:other", "--run", tmp_path / "b.db")
    lines = command("report", run, tmp_path / "b.db").out.splitlines()
    assert ["sample", "openai:other"] in map(str.split, lines)


def test_the_ablations_are_shown_among_many_pairs(bench, model):
    shown = bench(model, "--strategy", "direct", "--ablations", "--limit", 1).out
    assert "solidcoder-without-D - solidcoder " in shown
    assert "solidcoder-without-D - solidcoder-without-S" not in shown
