"""`verify --save-tests`: what is chosen, what is never saved, and whose files are left alone."""

import pytest
from scripted import FUNCTION, STDIN, ScriptedModel, block

import solidcoder
from solidcoder.search.fuzzing import waves
from solidcoder.search.suites import telling

only_stdin = pytest.mark.parametrize("kit", [STDIN], ids=["stdin"])
only_function = pytest.mark.parametrize("kit", [FUNCTION], ids=["function"])


@pytest.fixture(autouse=True)
def _few_cases(_short_searches, monkeypatch):
    monkeypatch.setattr(waves, "RUNS_A_WAVE", 10)
    monkeypatch.setattr(waves, "CALLS_A_WAVE", 10)
    monkeypatch.setattr(telling, "MOST_SLIPS", 0)


@pytest.fixture
def save(files, command, tmp_path):
    def run(harness, *programs, number=6, flags=()):
        (tmp_path / "own.py").write_text(harness)
        own = ("--harness", tmp_path / "own.py", "--save-tests", number, "-o", tmp_path / "out")
        return command("verify", *files(*programs), *own, "--json", *flags)

    return run


def pairs(folder):
    outputs = (path for path in (folder / "test").glob("c*.out"))
    return {p.stem: (p.with_suffix(".in").read_text(), p.read_text()) for p in outputs}


@only_stdin
def test_a_suite_made_with_no_program_tells_right_from_wrong(kit, save, files, command, tmp_path):
    finished, out = save(kit.harness(), number=10), tmp_path / "out"
    assert (finished.code, finished.json["programs"], finished.json["best"]) == (0, [], None)
    assert sorted(finished.json["saved_tests"]) == sorted(pairs(out))
    assert len(pairs(out)) == 10
    assert all(f"{max(kit.values_in(given))}\n" == wanted for given, wanted in pairs(out).values())
    (out / "harness.py").unlink()
    programs = files(kit.right, kit.wrong_on_negatives)[1:]
    assert [command("test", out, program).code for program in programs] == [0, 1]


@only_function
def test_a_rare_branch_of_the_reference_gets_a_test(kit, save, tmp_path, monkeypatch):
    monkeypatch.setattr(waves, "CALLS_A_WAVE", 50)
    monkeypatch.setattr(telling, "MOST_SLIPS", 20)
    answer = "max(values) if sum(values) % 101 != 57 else min(values)"
    save(kit.harness(answer=answer), number=4)
    values = [kit.values_in(given) for given, _ in pairs(tmp_path / "out").values()]
    assert any(sum(each) % 101 == 57 for each in values)


@only_function
def test_edges_and_counterexamples_are_kept_with_the_references_output(kit, save, tmp_path):
    harness = kit.harness() + "EDGE_CASES = [([5, 6, 4, 7, 2],)]\n"
    found = save(harness, kit.wrong_on_negatives, number=2)
    broke = found.json["programs"][0]["counterexample"]
    wanted = {
        (f"{broke['input']}\n", f"{broke['expected']}\n"),
        ("largest([5, 6, 4, 7, 2])\n", "7\n"),
    }
    assert (found.code, {*pairs(tmp_path / "out").values()}) == (1, wanted)
    assert save(harness, number=2, flags=("--seed", 1)).code == 0  # the program is gone
    assert {*pairs(tmp_path / "out").values()} == wanted


@only_function
def test_only_valid_cases_are_saved_and_a_shortfall_is_said(kit, save, tmp_path):
    valid = "values == [3, 9, 4] or values in [[n] for n in range(7)]"
    found = save(kit.harness("[rng.randint(-3, 9)]", valid=valid), number=20).json
    assert sorted(out for _, out in pairs(tmp_path / "out").values()) == [
        f"{n}\n" for n in range(7)
    ]
    assert "Only 7 of the 20 tests could be made." in found["notes"]


@only_function
@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ({"answer": "min(values)"}, "no usable reference"),
        (
            {"answer": "values[len(values) // 2]", "check": "output == max(values)"},
            "`check` refuses",
        ),
        ({"answer": "9 if len(values) == 3 else __import__('time').time_ns()"}, "two different"),
        ({"valid": "len(values) != 3"}, "no usable `valid`"),
    ],
)
def test_outputs_that_cannot_be_trusted_are_not_saved(kit, save, tmp_path, parts, why):
    finished = save(kit.harness(**parts))
    assert (finished.code, finished.json["saved_tests"], pairs(tmp_path / "out")) == (2, [], {})
    assert why in finished.json["notes"][-1]


@only_function
def test_a_models_reference_is_named_and_needs_an_example(kit, files, command, tmp_path):
    (problem,), flags = files(), ("--save-tests", 3, "--json", "-o")
    with ScriptedModel(harness=block(kit.harness(valid="bool(values)"))) as model:
        found = command("verify", problem, *flags, tmp_path / "one", *model.flags).json
        problem.write_text('def largest(values):\n    """Return the largest."""\n')
        unaudited = command("verify", problem, *flags, tmp_path / "two", *model.flags)
    assert len(found["saved_tests"]) == 3
    assert "model-written reference" in found["notes"][-1]
    assert (unaudited.code, pairs(tmp_path / "two")) == (4, {})


@only_function
def test_a_new_suite_replaces_the_old_but_not_the_users_edits(kit, save, verify, command, tmp_path):
    out = tmp_path / "out"
    edited, *others = save(kit.harness(), number=4).json["saved_tests"]
    (out / f"test/{edited}.in").write_text("largest([1])\n")
    (out / f"test/{edited}.out").write_text("1  # mine\n")
    (out / f"test/{others[0]}.out").write_text(pairs(out)[others[0]][1] + "\n")
    before = pairs(out)
    verify(kit.harness(), kit.right, flags=("-o", out))
    assert pairs(out) == before
    theirs = {name: before[name] for name in (edited, others[0])}
    again = command("verify", out, "--save-tests", 2, "--seed", 5, "-o", out, "--json").json
    assert {*pairs(out)} == {*theirs, *again["saved_tests"]}
    assert len(pairs(out)) == 4
    assert theirs.items() <= pairs(out).items()


def test_a_function_that_works_in_place_or_raises_reads_back(command, tmp_path):
    stub = 'def order(xs, k) -> None:\n    """Sort xs in place. A negative k is a ValueError."""\n'
    harness = (
        "def generate(rng, size): return rng.sample(range(30), size), rng.randint(-1, 3)\n"
        "def reference(case):\n    if case[1] < 0: raise ValueError\n    case[0].sort()\n"
    )
    solidcoder.verify(stub, harness=harness, save_tests=5, output=tmp_path / "out")
    assert "raises ValueError\n" in [output for _, output in pairs(tmp_path / "out").values()]
    (tmp_path / "a.py").write_text("def order(xs, k):\n if k < 0: raise ValueError\n xs.sort()\n")
    assert "5 of 5 tests passed" in command("test", tmp_path / "out", tmp_path / "a.py").out


@only_stdin
def test_several_answers_need_a_checker_which_is_saved_too(kit, files, command, tmp_path):
    problem, program = files("print(input().split()[-1])")
    problem.write_text(kit.statement.replace("the largest", "any one"))
    (own := tmp_path / "own.py").write_text(kit.harness(answer="values[0]"))
    (checker := tmp_path / "check.py").write_text(
        "import sys\ngiven, out = (open(p).read().split() for p in sys.argv[1:3])\n"
        "sys.exit(out[0] not in given)\n"
    )
    flags = ("--harness", own, "--save-tests", 3, "-o", tmp_path / "out")
    refusal = command("verify", problem, *flags)
    assert (refusal.code, "give --checker" in refusal.err) == (2, True)
    assert command("verify", problem, *flags, "--checker", checker).code == 0
    assert "4 of 4 tests passed" in command("test", tmp_path / "out", program).out


def test_a_generator_and_a_reference_are_enough(tmp_path, monkeypatch):
    monkeypatch.setattr(waves, "RUNS_A_WAVE", 2)
    monkeypatch.setattr(telling, "MOST_SLIPS", 2)
    generator, reference = "import random\nprint(random.randint(1, 999))", "print(int(input()) % 7)"
    out = tmp_path / "out"
    found = solidcoder.verify(generator=generator, reference=reference, save_tests=4, output=out)
    assert sorted(found.saved_tests) == sorted(pairs(out))
    assert [int(given) % 7 - int(output) for given, output in pairs(out).values()] == [0] * 4


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--reference r.py --save-tests 3", "add -o DIR"),
        ("--reference r.py --save-tests 0 -o out", "from 1 to 1,000"),
        ("--save-tests 3 -o out", "give --reference"),
        ("r.py --reference r.py --save-tests 3 -o out", "its own outputs"),
        ("r.py::f --save-tests 3 -o out", "not for code in a project"),
    ],
)
def test_bad_requests_get_one_line(command, tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.py").write_text('def f(x):\n    """One."""\n    return 1\nprint(1)\n')
    (tmp_path / "g.py").write_text("print(2)\n")
    finished = command("verify", *arguments.split(), "--generator", "g.py")
    assert (finished.code, finished.err.count("\n"), said in finished.err) == (2, 1, True)
    assert not (tmp_path / "out").exists()
