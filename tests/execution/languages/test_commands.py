"""`solve`, `grade` and `bench` in another language. The model is scripted."""

import json

import pytest
from polyglot import SUM, SUM_HARNESS, needs, summing
from scripted import FUNCTION, ScriptedModel, block


def in_c(code):
    return f"Here it is.\n```c\n{code}```\nBuild it with:\n```\ngcc a.c\n```"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    needs("c")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sum.md").write_text(SUM)
    tests = [{"input": "2\n1 1\n", "output": ["2"]}]
    tests += [{"input": "3\n" + "1000000000 " * 3, "output": ["3000000000"]}]
    task = {"src_uid": "sum", "description": "Print the sum.", "hidden_unit_tests": tests}
    task |= {"sample_inputs": ["2\n3 4"], "sample_outputs": ["7"], "input_spec": "", "notes": ""}
    (tmp_path / "tasks.jsonl").write_text(json.dumps(task | {"output_spec": ""}))


def test_a_compile_error_and_an_overflow_each_feed_a_repair(command, tmp_path):
    script = {"write": [in_c(summing("wide"))], "harness": [block(SUM_HARNESS)]}
    with ScriptedModel(**script, repair=[in_c(summing("int")), in_c(summing())]) as model:
        result = command("solve", "sum.md", "--language=C", "-o", "out", "--json", *model.flags)
    assert (result.json["status"], result.json["language"]) == ("checked", "c")
    assert (tmp_path / "out/solution.c").read_text() == result.json["code"] == summing()
    transcript = (tmp_path / "out/transcript.md").read_text()
    repairs = transcript.split("### Repair code")[1:]
    assert "unknown type name" in repairs[0].partition("Reply")[0]
    assert "signed integer overflow" in repairs[1].partition("Reply")[0]
    assert "The answer is a C17 program" in transcript

    with ScriptedModel(write=[block("input(); print(7)")]) as model:
        flags = ("--language=python", "--strategy=direct", *model.flags)
        assert command("solve", "sum.md", "-o", "out", *flags).code == 0
    assert (tmp_path / "out/solution.c").read_text() == summing()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--language=cobol"], "choose from python, cpp"),
        (["--language=c", "--strategy=ldb"], "ldb looks inside Python code"),
        (["--language=rust", "--from=a.c"], "a.c is c, and --language is rust"),
    ],
)
def test_what_cannot_be_written_is_refused(command, tmp_path, flags, words):
    (tmp_path / "a.c").write_text(summing())
    finished = command("solve", "sum.md", *flags)
    assert (finished.code, words in finished.err) == (2, True)


def test_a_function_is_python(command, tmp_path):
    finished = command("solve", FUNCTION.write(tmp_path), "--language=c")
    assert (finished.code, "asks for a Python function" in finished.err) == (2, True)


def test_grade_takes_each_samples_language(command, tmp_path):
    rows = [
        {"completion": summing()},
        {"completion": summing("int"), "language": "GNU C11"},
        {"completion": "input(); print(sum(map(int, input().split())))", "lang": "Python 3"},
        {"completion": summing("wide")},
        {"completion": "main = return ()", "language": "Haskell"},
    ]
    lines = [json.dumps({"task_id": "sum"} | row) + "\n" for row in rows]
    (tmp_path / "samples.jsonl").write_text("".join(lines))
    finished = command("grade", "tasks.jsonl", "samples.jsonl", "--language=c", "-o", "r.jsonl")
    results = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]
    verdicts = ["passed", "wrong answer", "passed", "compile error", None]
    assert ([row["verdict"] for row in results], finished.code) == (verdicts, 0)
    assert "unknown type name" in results[3]["result"]


def test_bench_scores_and_exports_in_its_language(command):
    with ScriptedModel(write=[in_c(summing())]) as model:
        run = ("bench", "tasks.jsonl", "--run=run.db", "--strategy=direct", *model.flags)
        assert command(*run, "--language=c").code == 0
        assert "--language was c and is now python" in command(*run).err
    assert command("export", "run.db", "-o", "samples.jsonl").code == 0
    assert command("grade", "tasks.jsonl", "samples.jsonl", "--json").json["pass@1"] == 1
