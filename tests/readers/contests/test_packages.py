"""Kattis and ICPC packages."""

from dataclasses import replace

import pytest
from scripted import ScriptedModel, block

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Checker, Example
from solidcoder.core.program import Program
from solidcoder.execution.judge.compare import outputs_match
from solidcoder.readers import read_problem
from solidcoder.workflows import request

NEW = "problem_format_version: 2025-09\n"
TESTS = {"data/sample/1.in": "4\n", "data/sample/1.ans": "2\n"}
TESTS |= {"data/secret/g/1.in": "777\n", "data/secret/g/1.ans": "388.5\n"}
STATEMENT = {"problem_statement/problem.en.tex": "\\problemname{Half}\nHalve $n$.\n"}
HALVE = "print(f'{int(input()) / 2:g}')"
ACCEPT = "raise SystemExit(42)\n"


@pytest.fixture
def package(write):
    return lambda yaml="", files=(): write({"problem.yaml": yaml} | TESTS | STATEMENT | dict(files))


def test_a_legacy_package(package):
    files = {"data/secret/g/h/2.IN": "1\r\n", "data/secret/g/h/2.ans": "0.5", "README.md": "Hi."}
    files |= {"data/sample/1.out": "two", "data/secret/lone.in": "", ".timelimit": "2.5\r\n"}
    files |= {"data/invalid_input/1.in": "", "problem_statement/problem.de.tex": "Halbiere."}
    problem = read_problem(package("\ufeffname: Half\r\nlimits:\r\n  memory: 300\r\n", files))
    assert problem.statement == "\\problemname{Half}\nHalve $n$.\n"
    assert problem.examples == (Example("sample-1", "4\n", "2\n"),)
    assert problem.secret == (
        Example("secret/g-1", "777\n", "388.5\n"),
        Example("secret/g-h-2", "1\n", "0.5"),
    )
    assert (problem.rules.time_limit, problem.rules.memory_limit) == (2.5, 300)
    assert problem.notes == ("Left out data/secret/lone.in: it has no .ans beside it.",)


def test_a_package_of_2025(package):
    files = {"statement/problem.en.md": "n is at most {{most}}.", "output_validator/v.py": ACCEPT}
    files |= {"data/test_group.yaml": "output_validator_args: [upto, '{{most}}']"}
    files |= {"data/secret/g/1.yaml": "output_validator_args: [0.5]"}
    files |= {"data/secret/2.in": "", "data/secret/2.ans": "", "data/secret/2.yaml": "args: [a]"}
    problem = read_problem(package(NEW + "limits: {time_limit: 3}\nconstants: {most: 9}", files))
    assert (problem.statement, problem.rules.time_limit) == ("n is at most 9.", 3)
    assert problem.rules.checker == Checker(Program(ACCEPT), "kattis", ("0.5",))
    assert [test.flags for test in problem.examples + problem.secret] == [("upto", "9"), None]
    assert "arguments or files" in problem.notes[0]


def test_domjudge_needs_no_yaml_and_a_pdf_is_no_statement(write):
    files = {"domjudge-problem.ini": "name='Half'\ntimelimit='1.5'\n", "problem.pdf": "%PDF"}
    problem = read_problem(write(TESTS | files))
    assert (problem.statement, problem.rules.time_limit, len(problem.secret)) == ("", 1.5, 1)


def test_the_users_own_files_in_a_package_count(package):
    files = {"problem.toml": "time_limit = 9", "statement.md": "Mine."}
    problem = read_problem(package("", files | {"test/a.in": "2", "test/a.out": "1"}))
    assert (problem.statement, problem.rules.time_limit) == ("Mine.", 9)
    assert [example.name for example in problem.examples] == ["a", "sample-1"]


@pytest.mark.parametrize(
    ("flags", "answer", "right", "wrong"),
    [
        ("", "Ann 0.5\n", " aNN\n0.5", "Ann 0.50"),
        ("", "é", "é", "É"),
        ("case_sensitive", "Yes", "Yes ", "YES"),
        ("space_change_sensitive", "a b\n", "A b\n", "a  b\n"),
        ("space_change_sensitive", "a\n", "a\r\n", "a"),
        ("float_tolerance 1e-3", "200 0", "2.001e2 0.001", "200 0.002"),
        ("float_absolute_tolerance 2", "1000", "1002", "1003"),
        ("float_relative_tolerance 0.1", "0.01", "0.011", "0.012"),
        ("float_relative_tolerance 0.1 float_absolute_tolerance 3", "0 50", "3 55", "0 56"),
    ],
)
def test_the_default_validators_flags(package, flags, answer, right, wrong):
    rules = read_problem(package(f"validator_flags: {flags}")).rules
    assert outputs_match(answer, right, rules)
    assert not outputs_match(answer, wrong, rules)


def test_each_group_is_judged_by_its_own_flags(package, command):
    files = {"data/secret/testdata.yaml": "output_validator_flags: float_tolerance 0.1"}
    files |= {"data/secret/g/testdata.yaml": "on_reject: continue", "a.py": HALVE[:-1] + "+'1')"}
    root = package("", files | {"data/sample/1.in": "5", "data/sample/1.ans": "2.5"})
    for flags, verdicts in [((), [False, True]), (["--tolerance=0.1"], [True, True])]:
        tests = command("test", root, root / "a.py", "--json", *flags).json["tests"]
        assert [test["verdict"] == "passed" for test in tests] == verdicts


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "is missing"),
        ({"output_validators/v/v.hs": ""}, "is in a language that cannot be run"),
        (
            {"output_validators/a.py": ACCEPT, "output_validators/b.c": ""},
            "has several source files",
        ),
    ],
)
def test_without_its_validator_only_the_answer_is_judged(package, write, command, files, reason):
    yaml = "validation: custom\nvalidator_flags: own_flag float_tolerance 0.5"
    root = package(yaml, files | {".timelimit": "1", "a.py": HALVE, "b.py": "print('2.0')"})
    assert command("test", root, root / "a.py").code == 0
    other = command("test", root, root / "b.py")
    assert (other.code, f"validator {reason}; give --checker" in other.err) == (2, True)
    checker = write({"c.py": "pass"}) / "c.py"
    assert request.read_problem(root, {"checker": checker}).notes == ()


@pytest.mark.parametrize(("statement", "code"), [("Halve it.", 1), ("Print any of them.", 2)])
def test_plain_integers_need_no_validator(package, command, statement, code):
    files = {"data/secret/g/1.ans": "388\n", "statement.md": statement, "a.py": "print(2)"}
    root = package("validation: custom", files)
    assert command("test", root, root / "a.py").code == code


@pytest.mark.parametrize("strict", ["a", "z"])
def test_a_linked_group_runs_under_the_flags_where_the_link_is(package, strict):
    root = package(
        "", {f"data/secret/{strict}/testdata.yaml": "output_validator_flags: case_sensitive"}
    )
    (root / f"data/secret/{strict}/g").symlink_to("../g")
    (root / f"data/secret/{strict}/up").symlink_to("../..")
    (root / "data/secret/same").symlink_to("g")
    problem = read_problem(root)
    usual = problem.rules.checker.flags
    flags = {test.name: usual if test.flags is None else test.flags for test in problem.secret}
    assert flags == {"secret/g-1": (), f"secret/{strict}-g-1": ("case_sensitive",)}
    assert f"{strict}/up: it is a link" in problem.notes[-1]


@pytest.mark.parametrize(
    "name",
    [
        "include/c/a.c",
        "data/1.in",
        "data/secret/2.in.gz",
        "data/secret/gone",
        "test/big/1.in",
        "tests/01.a",
    ],
)
def test_no_test_is_skipped_in_silence(package, command, name):
    root = package("", {name: "", ".timelimit": "1", "a.py": HALVE})
    if name.endswith("gone"):
        (root / name).unlink()
        (root / name).symlink_to("nowhere")
    [note] = command("test", root, root / "a.py", "--json").json["problem_notes"]
    assert note.startswith(f"Left out {name.removesuffix('/big/1.in').removesuffix('/c/a.c')}")


def test_a_legacy_validator_runs_only_if_asked_for(package):
    files = {"output_validators/v/v.py": ACCEPT}
    assert read_problem(package("", files)).rules.checker is None
    assert read_problem(package("validation: custom score")).rules.checker.program.code == ACCEPT


@pytest.mark.parametrize(
    ("yaml", "files", "message"),
    [
        (NEW + "type: [interactive, multi-pass]", {}, "multi-pass problems are not supported"),
        (NEW + "type: multi-pass", {}, "multi-pass problems are not supported"),
        ("limits: [1", {}, "problem.yaml: not valid YAML: line 1"),
        ("a: 2025-13-01", {}, "not valid YAML"),
        ("a: !!python/name:os.system", {}, "not valid YAML"),
        ("words", {}, "key: value"),
        ("[" * 60_000, {}, "at most 20 levels"),
        ("a: &a [1]\nb: [" + "*a, " * 50 + "]", {}, "12 aliases"),
        ("#" * 70_000, {}, "the limit is 64 KB"),
        ("limits: {memory: lots}", {}, "limits.memory"),
        ("limits: {time_limit: -1}", {}, "the time limit must be"),
        ("", {".timelimit": "1,5"}, ".timelimit: the time limit must be in seconds"),
        ("validator_flags: float_tolerance", {}, "float_tolerance takes a number"),
        ("validator_flags: float_tolerence 1", {}, "no flag 'float_tolerence'"),
        ("", {"data/testdata.yaml": "output_validator_flags: [[a]]"}, "must be words"),
    ],
    ids=range(15),
)
def test_a_package_that_cannot_be_used_is_one_line(package, command, yaml, files, message):
    finished = command("test", package(yaml, files), "a.py")
    assert (finished.code, finished.err.count("\n")) == (2, 1)
    assert message in finished.err


@pytest.mark.parametrize("name", [".timelimit", "data/secret/out", "output_validator"])
def test_links_may_loop_but_not_lead_out(package, write, name):
    root = package(NEW)
    (root / "data/secret/g/loop").symlink_to("..")
    assert len(read_problem(root).secret) == 1
    (root / name).symlink_to(write({"1.in": "", "1.ans": ""}, "outside"))
    with pytest.raises(InputError, match="leads out"):
        read_problem(root)


@pytest.mark.parametrize("validator", [{}, {"output_validator/v.py": ACCEPT}], ids=["none", "own"])
def test_solve_saves_the_whole_package_and_shows_no_secret(package, command, tmp_path, validator):
    flags = "output_validator_args: [space_change_sensitive, float_absolute_tolerance, 2]"
    root = package(NEW, validator | {"data/secret/test_group.yaml": flags})
    with ScriptedModel(write=block(HALVE)) as model:
        solved = command("solve", root, "-o", tmp_path / "out", "--strategy=direct", *model.flags)
    assert solved.code == 0
    assert "Halve" in str(model.requests)
    assert "388.5" not in str(model.requests)
    assert read_problem(tmp_path / "out") == replace(read_problem(root), notes=())


def test_verify_saves_a_problem_with_no_statement(write, command, tmp_path):
    harness = "def generate(rng, size):\n    return str(rng.randint(0, size))\n"
    files = {"problem.toml": "input_file = 'n.txt'", "a.py": HALVE, "harness.py": harness}
    root, out = write(TESTS | files), tmp_path / "out"
    assert command("verify", root, root / "a.py", "-o", out, "--seconds=1").code == 0
    assert not (out / "statement.md").exists()
    given = read_problem(root)
    assert read_problem(out) == replace(given, notes=given.notes[1:])

    (out / "secret").rename(tmp_path / "elsewhere")
    (out / "secret").symlink_to(tmp_path / "elsewhere")
    refused = command("verify", root, root / "a.py", "-o", out)
    assert (refused.code, "secret is your own" in refused.err) == (2, True)
