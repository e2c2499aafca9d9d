import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from scripted import FUNCTION, STDIN, ScriptedModel, block

from solidcoder.core.problem import Checker
from solidcoder.core.program import Program
from solidcoder.readers import read_problem

EXAMPLES = [
    path
    for path in sorted((Path(__file__).parents[2] / "examples").iterdir())
    if path.name not in ("agent", "grading", "reward", "shop")
]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def solve(command, tmp_path):
    def run(kit=STDIN, *flags, problem=None, **changes):
        script = {
            "write": block(kit.wrong_on_negatives),
            "attack": [block(kit.attack([-5, -2])), block(kit.attack([1, 2]))],
            "fix": block(kit.right),
        }
        with ScriptedModel(**script | changes) as model:
            problem = problem or kit.write(tmp_path)
            flags = ("--strategy=solidcoder", *model.flags, *flags)
            finished = command("solve", problem, "-o", tmp_path / "out", *flags)
        finished.calls = len(model.requests)
        return finished

    return run


@pytest.mark.parametrize("kit", [FUNCTION, STDIN], ids=["function", "stdin"])
def test_the_saved_tests_replay_with_no_model(kit, solve, command, tmp_path):
    out = tmp_path / "out"
    solve(kit)
    replayed = command("test", out, out / "solution.py", "--json")
    assert (replayed.code, replayed.json["passed"]) == (0, True)
    assert [test["name"] for test in replayed.json["tests"]] == ["sample-1", "attack-1", "attack-2"]

    (tmp_path / "old.py").write_text(kit.wrong_on_negatives)
    replayed = command("test", out, tmp_path / "old.py")
    assert replayed.code == 1
    assert [line.split(None, 1)[1] for line in replayed.out.splitlines()[2:5]] == [
        "largest([-5, -2])" if kit is FUNCTION else "-5 -2",
        "result in values and all((result >= v for v in values))",
        "0",
    ]
    assert replayed.out.endswith("2 of 3 tests passed\n")


def test_the_transcript_tells_the_story(solve, tmp_path):
    solve(plan="```\n<script>alert(1)</script>")
    transcript = (tmp_path / "out/transcript.md").read_text()
    assert "````text\n```\n<script>alert(1)</script>\n````" in transcript
    steps = ["**checked**", "### Plan", "wrong answer on attack-1", "### Fix", "program delivered"]
    assert sorted(steps, key=transcript.index) == steps


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_folder_is_the_same_problem(example, solve, tmp_path):
    (checker := tmp_path / "judge.py").write_text("pass\n")
    solve(STDIN, "--strategy=direct", "--tolerance=0.01", "--checker", checker, problem=example)
    given, saved = read_problem(example), read_problem(tmp_path / "out")
    assert (saved.statement.strip(), saved.function) == (given.statement.strip(), given.function)
    assert saved.rules == replace(given.rules, tolerance=0.01, checker=Checker(Program("pass\n")))
    assert len(given.examples) > 0
    for before, after in zip(given.examples, saved.examples, strict=True):
        assert (after.input.strip(), after.output.strip()) == (
            before.input.strip(),
            before.output.strip(),
        )


def test_a_second_run_replaces_only_its_own_files(solve, tmp_path):
    solve()
    (tmp_path / "out/notes.txt").write_text("mine")
    assert solve(STDIN, "--strategy=direct").code == 0
    files = contents(tmp_path / "out")
    assert (files["solution.py"], files["notes.txt"]) == (STDIN.wrong_on_negatives, "mine")
    assert "test/attack-1.py" not in files
    assert files["solution.previous.py"] == STDIN.right


@pytest.mark.parametrize("solved_before", [False, True])
@pytest.mark.parametrize(
    "name", ["solution.py", "statement.md", "test/sample-1.out", "test/attack-1.py"]
)
def test_a_users_file_stops_the_run_before_any_call(name, solved_before, solve, tmp_path):
    if solved_before:
        solve()
    (tmp_path / "out/test").mkdir(parents=True, exist_ok=True)
    (tmp_path / "out" / name).write_text("mine")
    before = contents(tmp_path / "out")
    finished = solve()
    assert (finished.code, finished.calls, contents(tmp_path / "out")) == (2, 0, before)
    assert name in finished.err


def test_a_file_made_during_the_run_is_kept_and_the_program_is_printed(solve, tmp_path):
    def meanwhile(request):
        (tmp_path / "out/solution.py").write_text("mine")
        return block(STDIN.right)

    finished = solve(fix=meanwhile)
    assert (finished.code, finished.out) == (2, STDIN.right)
    assert (tmp_path / "out/solution.py").read_text() == "mine"


def test_a_corrected_example_is_used_and_kept(solve, tmp_path):
    out = tmp_path / "out"
    solve()
    (out / "test/sample-1.out").write_text("3\n")
    finished = solve(STDIN, "--strategy=direct", problem=out, write=block(STDIN.right))
    assert (finished.code, (out / "test/sample-1.out").read_text()) == (1, "3\n")
    assert (out / "test/attack-1.py").exists()


def test_a_run_with_no_program_keeps_the_last_one(solve, tmp_path):
    solve()
    before = contents(tmp_path / "out")
    assert (solve(write="").code, contents(tmp_path / "out")) == (1, before)


def test_a_planted_manifest_or_link_reaches_nothing_outside(solve, tmp_path):
    solve()
    out, victim = tmp_path / "out", tmp_path / "victim.py"
    victim.write_text(STDIN.right)
    manifest = json.loads((out / ".solidcoder.json").read_text())
    manifest["files"]["../victim.py"] = manifest["files"]["solution.py"]
    (out / ".solidcoder.json").write_text(json.dumps(manifest))
    assert solve().code == 0
    (out / "solution.py").unlink()
    os.symlink(victim, out / "solution.py")
    assert solve(STDIN, "--strategy=direct").code == 2
    assert victim.read_text() == STDIN.right


def test_a_saved_attack_that_breaks_is_not_a_pass(solve, command, tmp_path):
    solve()
    (tmp_path / "out/test/attack-1.py").write_text("run('1'); oops")
    assert command("test", tmp_path / "out", tmp_path / "out/solution.py").code == 1


def test_with_nothing_to_run_test_does_not_pass(command, tmp_path):
    (tmp_path / "p.md").write_text("Print one.")
    (tmp_path / "p.py").write_text("print(1)")
    finished = command("test", tmp_path / "p.md", tmp_path / "p.py")
    assert (finished.code, "nothing to run" in finished.err) == (2, True)
