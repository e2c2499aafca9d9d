"""What `verify` prints and saves, and how it refuses bad input."""

import subprocess
import sys

import pytest
from scripted import FUNCTION, ScriptedModel, block, umpire

import solidcoder


def pytest_passes(folder):
    run = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", folder]
    code = subprocess.run(run, cwd=folder.parent, capture_output=True, check=False).returncode
    assert code in (0, 1)
    return code == 0


def test_saved_counterexamples_replay_with_no_model(kit, files, command, tmp_path):
    problem, program = files(kit.wrong_on_negatives)
    out = tmp_path / "out"
    with ScriptedModel(harness=block(kit.harness()), settle=umpire) as model:
        assert command("verify", problem, program, "-o", out, *model.flags).code == 1
    sample, kept = command("test", out, program, "--json").json["tests"]
    assert (sample["passed"], kept["kind"], kept["verdict"]) == (
        True,
        "counterexample",
        "wrong answer",
    )
    assert not pytest_passes(out)
    # The harness is still known to be a model's, so alone it only casts doubt.
    assert command("verify", out, program, "--json").json["programs"][0]["status"] == "suspect"

    program.write_text(kit.right)
    assert command("test", out, program).code == 0
    assert pytest_passes(out)


def test_a_counterexample_outlives_the_fix(kit, verify, tmp_path):
    flags = ("-o", tmp_path / "out")
    verify(kit.harness(), kit.wrong_on_negatives, flags=flags)
    kept = list((tmp_path / "out/test").glob("counterexample-*.in"))
    verify(kit.harness(), kit.right, flags=flags)
    assert [path.exists() for path in kept] == [True]


def test_a_saved_counterexample_is_run_though_the_search_would_miss_it(
    kit, verify, command, tmp_path
):
    out = tmp_path / "out"
    verify(kit.harness(), kit.program("max(values) * (777 not in values)"), flags=("-o", out))
    (out / "test/counterexample-mine.in").write_text(
        "largest([777])" if kit is FUNCTION else "777\n"
    )
    found = command("verify", out, tmp_path / "a.py", "--json").json["programs"][0]
    assert (found["status"], kit.values_in(found["counterexample"]["input"])) == ("failed", [777])


def test_verifying_a_solution_into_its_folder_keeps_it(kit, files, command, tmp_path):
    (problem,), out = files(), tmp_path / "out"
    with ScriptedModel(write=block(kit.right), harness=block(kit.harness())) as model:
        command("solve", problem, "-o", out, *model.flags)
        assert command("verify", problem, out / "solution.py", "-o", out, *model.flags).code == 0
    assert (out / "solution.py").read_text() == kit.right


def test_the_users_own_harness_in_the_folder_is_never_overwritten(kit, files, command, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/harness.py").write_text("# mine\n")
    with ScriptedModel() as model:
        finished = command("verify", *files(kit.right), "-o", tmp_path / "out", *model.flags)
    assert (finished.code, model.requests) == (2, [])
    assert (tmp_path / "out/harness.py").read_text() == "# mine\n"


def test_a_harness_saved_on_windows_works_and_is_left_as_it_is(kit, files, command, tmp_path):
    (tmp_path / "out").mkdir()
    harness, saved = (
        tmp_path / "out/harness.py",
        kit.harness().replace("\n", "\r\n").encode("utf-8-sig"),
    )
    harness.write_bytes(saved)
    finished = command("verify", *files(kit.right), "--harness", harness, "-o", tmp_path / "out")
    assert (finished.code, "checked" in finished.out, harness.read_bytes()) == (0, True, saved)


def test_the_report_shows_the_input_and_keeps_a_programs_text_inert(kit, files, command, tmp_path):
    (tmp_path / "own.py").write_text(kit.harness())
    program = kit.program("max(values) if max(values) > 0 else '\\x1b[2J[red]'")
    finished = command("verify", *files(program, kit.right), "--harness", tmp_path / "own.py")
    for text in ("a.py  failed:", "  input", "  expected", "[2J[red]", "Best: ", "seed 0"):
        assert text in finished.out
    assert "\x1b" not in finished.out + finished.err


def test_seconds_keeps_the_search_going(verify, kit):
    harness = kit.harness(values="rng.choices(range(10**6), k=2)")
    finding = verify(harness, kit.right, flags=("--seconds", 0.01))["programs"][0]
    usual = verify(harness, kit.right)["programs"][0]
    assert finding["search"]["cases"] < usual["search"]["cases"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("missing.py",), "does not exist"),
        (("--harness", "missing.py"), "does not exist"),
        (("--harness", "broken.py"), "not valid Python"),
        (("--seconds", "0"), "--seconds must be a positive number"),
        (("--seconds", "nan"), "--seconds must be a positive number"),
        (("--seed", "x"), "--seed"),
    ],
)
def test_bad_input_gets_one_line(flags, message, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.py").write_text("def generate(:\n")
    (tmp_path / "a.py").write_text(FUNCTION.right)
    finished = command("verify", FUNCTION.write(tmp_path), "a.py", *flags)
    assert (finished.code, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err


def test_from_python_it_prints_nothing_and_takes_text_or_paths(tmp_path, capfd):
    (path := tmp_path / "a.py").write_text(FUNCTION.right)
    found = solidcoder.verify(
        FUNCTION.statement, FUNCTION.wrong_on_one, path, harness=FUNCTION.harness()
    )
    assert [(p.path, p.status) for p in found.programs] == [
        ("program 1", "failed"),
        (str(path), "checked"),
    ]
    assert (found.best, capfd.readouterr()) == (str(path), ("", ""))
    with pytest.raises(solidcoder.InputError, match=r"pass Path\('a.py'\)"):
        solidcoder.verify(FUNCTION.statement, "a.py")


def test_a_stop_keeps_what_was_found_so_far(kit, verify, tmp_path):
    flags = ("--seconds", 600, "--max-time", 6, "-o", tmp_path / "out")
    result = verify(kit.harness(), kit.wrong_on_negatives, kit.right, flags=flags)
    assert [program["status"] for program in result["programs"]] == ["failed", "checked"]
    assert len(list((tmp_path / "out/test").glob("counterexample-*.in"))) == 1


def test_a_later_run_into_the_folder_uses_its_counterexamples_and_cannot_disarm_them(
    kit, verify, command, tmp_path
):
    flags = ("-o", tmp_path / "out")
    verify(kit.harness(), kit.wrong_on_negatives, flags=flags)
    timid = kit.harness(values="rng.choices(range(99), k=size)")
    assert verify(timid, kit.wrong_on_negatives, flags=flags)["programs"][0]["status"] == "failed"
    verify(kit.harness(answer="min(values)"), kit.wrong_on_negatives, flags=flags)
    replayed = command("test", tmp_path / "out", tmp_path / "a.py", "--json").json
    assert replayed["tests"][-1]["verdict"] == "wrong answer"
