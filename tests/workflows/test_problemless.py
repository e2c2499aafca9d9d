"""A stress test with no problem, and the hint that `test` gives of a checker."""

from pathlib import Path

import pytest
from scripted import STDIN

import solidcoder
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Checker, Example, Problem, Rules
from solidcoder.core.program import Program
from solidcoder.search.fuzzing import waves
from solidcoder.workflows.survey import request_for
from solidcoder.workflows.views.hints import checker_hint

FILES = {
    "gen.py": "import random\nprint(*(random.randint(-9, 5) for _ in range(2)))\n",
    "brute.py": STDIN.program("sorted(values)[-1]"),
    "check.py": "import sys\ngiven, out = (open(p).read().split() for p in sys.argv[1:3])\n"
    "sys.exit(out != [max(given, key=int)])\n",
    "right.py": STDIN.right,
    "wrong.py": STDIN.wrong_on_negatives,
    "silent.py": "input()\n",
    "told.py": f'"""{STDIN.statement}"""\n{STDIN.right}',
    "statement.py": f'"""{STDIN.statement}"""\n',
    "a.cpp": "int main() {}\n",
}


@pytest.fixture(autouse=True)
def _files(_short_searches, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(waves, "RUNS_A_WAVE", 2)
    for name, text in FILES.items():
        Path(name).write_text(text)


def test_programs_are_stress_tested_and_the_folder_replays(command):
    flags = ("--generator", "gen.py", "--reference", "brute.py", "-o", "out", "--json")
    found = command("verify", "wrong.py", "right.py", *flags).json
    assert [program["status"] for program in found["programs"]] == ["failed", "checked"]
    assert command("verify", "right.py", *flags).code == 0  # and the counterexample outlives it
    assert "0 of 1 test passed" in command("test", "out", "wrong.py").out


def test_a_checker_will_do_from_python():
    found = solidcoder.verify(FILES["wrong.py"], generator=Path("gen.py"), checker="check.py")
    assert "refused by your checker" in found.programs[0].reason


@pytest.mark.parametrize(
    ("given", "programs"),
    [
        ("a.cpp", 1),
        ("a.cpp right.py", 2),
        ("silent.py right.py", 2),
        ("told.py right.py", 2),
        ("statement.py right.py", 1),
    ],
)
def test_the_first_file_is_a_program_unless_it_is_a_statement(given, programs):
    first, *rest = paths = [*map(Path, given.split())]
    request = request_for(first, rest, generator=Path("gen.py"))
    assert [source.path for source in request.programs] == [*map(str, paths[-programs:])]
    assert bool(request.problem.statement) == (programs < len(paths))


@pytest.mark.parametrize("arguments", ["", "a.cpp --reference brute.py"])
def test_without_a_generator_a_problem_is_needed(command, arguments):
    finished = command("verify", *arguments.split())
    assert (finished.code, "name one first, or give --generator" in finished.err) == (2, True)


def test_test_says_how_to_give_a_checker(command):
    Path("p/test").mkdir(parents=True)
    Path("p/test/1.in").write_text("3\n")
    Path("p/test/1.out").write_text("YES\n1 2\n")
    Path("a.py").write_text("print('YES\\n2 1')")
    assert "give --checker" in command("test", "p", "a.py").out


@pytest.mark.parametrize(
    ("problem", "expected", "actual", "is_hinted"),
    [
        (Problem(""), "2\n1 4", "2\n2 3", True),
        (Problem(""), "abab", "baba", True),
        (Problem(""), "0110", "1001", True),
        (Problem(""), "YES\n2\n1\n5", "YES\n1\n6", True),
        (Problem(""), "8", "2", False),
        (Problem(""), "100", "101", False),
        (Problem(""), "3\n14\n5", "3\n15\n5", False),
        (Problem(""), "YES\nNO", "NO\nYES", False),
        (Problem(""), "YES\n1 2", "NO", False),
        (Problem(""), "2\n1 4", "3\n1 2 2", False),
        (Problem(""), "0.5 1.5", "0.6 1.5", False),
        (Problem(""), "1 2", "", False),
        (Problem("", rules=Rules(checker=Checker(Program("")))), "1 2", "2 1", False),
        (Problem("Sort the numbers."), "1 2", "2 1", False),
        (Problem("Print any.", rules=Rules(several_answers=True)), "8", "2", True),
        (Problem("", rules=Rules(several_answers=False)), "1 2", "2 1", False),
    ],
)
def test_the_hint_needs_a_cue(problem, expected, actual, is_hinted):
    outcome = Outcome(Example("1", "", expected), Verdict.WRONG_ANSWER, "", expected, actual)
    assert bool(checker_hint(problem, [outcome])) == is_hinted
