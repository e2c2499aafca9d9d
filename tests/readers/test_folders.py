import os

import pytest

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Attack, Checker, Example, Function, Problem, Rules
from solidcoder.core.program import Program
from solidcoder.readers import read_problem

STATEMENT = "Add.\nTime limit: 3 seconds\nInput: 1 2\nOutput: 3\nInput: 2 2\nOutput: 4\n"
STUB = "def add(a, b):\n    ...\n"


@pytest.fixture
def folder(tmp_path):
    def write(files):
        root = tmp_path / "problem"
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        return root

    return write


def test_pairs_come_in_natural_order_from_any_usual_place(folder):
    files = {"Task.TXT": "Add.", "b.in": "", "b.out": "", "Tests/lone.in": "1"}
    files |= {"Tests/a10.IN": "\ufeff1\r\n", "Tests/A10.Ans": "2\r\n"}
    files |= {"Tests/a9.in": "3", "Tests/a9.out": "4"}
    problem = read_problem(folder(files))
    assert problem.examples == (
        Example("a9", "3", "4"),
        Example("a10", "1\n", "2\n"),
        Example("b", "", ""),
    )
    assert problem.notes == ("Left out Tests/lone.in: it has no .out file beside it.",)


def test_the_statements_examples_count_too(folder):
    files = {"statement.md": STATEMENT, "test/sample-1.in": "2 2", "test/sample-1.out": "4"}
    problem = read_problem(folder(files | {"problem.toml": "memory_limit = 64"}))
    assert problem.examples == (
        Example("sample-1", "2 2", "4"),
        Example("sample-2", "1 2\n", "3\n"),
    )
    assert problem.rules == Rules(time_limit=3, memory_limit=64)


def test_a_saved_folder_is_taken_as_it_is(folder):
    root = folder(
        {
            "statement.md": STATEMENT,
            "stub.py": STUB,
            "problem.toml": 'format = 1\nfunction = "add"\nchecker = "checker.py"\nexact = true',
            "checker.py": "pass\n",
            "test/sample-2.in": "add(2, 2)\n",
            "test/sample-2.out": "raises ValueError\n",
            "test/attack-1.py": "assert add(0, 0) == 0\n",
            "solution.py": "?",
            "transcript.md": "?",
            ".marker": "?",
        }
    )
    assert read_problem(root) == Problem(
        STATEMENT,
        Function("add", STUB),
        (Example("sample-2", "add(2, 2)", "raises ValueError"),),
        (Attack("attack-1", "assert add(0, 0) == 0\n"),),
        Rules(exact=True, checker=Checker(Program("pass\n"))),
    )


def test_the_function_key_chooses_among_several(folder):
    files = {"stub.py": STUB + "def sub(a, b):\n    ...\n", "problem.toml": 'function = "add"'}
    assert read_problem(folder(files)).function.name == "add"


def test_a_stub_gives_the_statements_examples_their_function(folder):
    files = {"statement.md": "Input: a = 1, b = 2\nOutput: 3", "stub.py": STUB}
    assert read_problem(folder(files)).examples == (Example("sample-1", "add(1, 2)", "3"),)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"problem.toml": "new = 1\nformat = 2"}, "upgrade solidcoder"),
        ({"problem.toml": "time-limit = 1"}, "time-limit: unknown key; did you mean time_limit"),
        ({"problem.toml": "time_limit = '2'"}, "time_limit: .* not '2'"),
        ({"problem.toml": "exact = 1"}, "exact: .*true or false"),
        ({"problem.toml": "function = 'a b'"}, "function: must be"),
        ({"problem.toml": "format ="}, "not valid TOML"),
        ({"problem.toml": "checker = 'c.py'"}, "not a file inside"),
        ({"problem.toml": "checker = 'c.py'", "c.py": "int main() {"}, "c.py: .*not valid Python"),
        ({"problem.toml": "checker = 'c.py'", "c.py": "(" * 1000}, "c.py: .*not valid Python"),
        ({"problem.toml": "checker = 'c.py'", "c.py": ""}, "c.py.* is empty"),
        ({"problem.toml": "checker_convention = 'icpc'"}, "one of testlib, kattis, oj"),
        ({"problem.toml": "checker_convention = 'oj'"}, "needs a checker"),
        ({"problem.toml": "checker_flags = ['a']"}, 'needs checker_convention = "kattis"'),
        ({"problem.toml": "checker_flags = 'a'"}, "a list of words"),
        ({"problem.toml": "compare = ['exact']"}, "one of exact-match"),
        ({"problem.toml": "spacing = true"}, "one of any, lines, exact"),
        ({"problem.toml": "relative_tolerance = nan"}, "from 0 up"),
        ({"problem.toml": "stdin = true\nfunction = 'f'"}, "not both"),
        ({"problem.toml": "input_file = '../in.txt'"}, "input_file: .*plain name"),
        ({"problem.toml": "input_file = 'Program'"}, "input_file: .*plain name"),
        ({"problem.toml": "output_file = 'solution.txt'"}, "output_file: .*plain name"),
        ({"problem.toml": "output_file = 'Main.class'"}, "output_file: .*plain name"),
        ({"problem.toml": "input_file = 'a'\noutput_file = 'A'"}, "cannot both be"),
        ({"1.in": "", "1.out": "", "1.flags": "'"}, "1.flags: no closing quotation"),
        ({"problem.toml": "function = 'sub'", "stub.py": STUB}, "no function sub"),
        ({"stub.py": STUB, "1.in": "add(1, 2)", "1.out": "three"}, "1.out.* Python literal"),
        ({"stub.py": STUB, "1.in": "1 2", "1.out": "3"}, "1.in"),
        ({"test/attack-1.py": "assert"}, "attack-1.py"),
    ],
)
def test_bad_files_are_named(folder, files, message):
    with pytest.raises(InputError, match=message):
        read_problem(folder({"statement.md": "Add."} | files))


@pytest.mark.parametrize("files", [{"x.in": ""}, {"a.md": "A", "b.md": "B"}])
def test_the_statement_must_be_obvious(folder, files):
    with pytest.raises(InputError, match=r"statement\.md"):
        read_problem(folder(files))


@pytest.mark.parametrize("name", ["statement.md", "stub.py", "problem.toml", "1.in", "tests"])
def test_links_out_of_the_folder_are_refused(folder, tmp_path, name):
    (tmp_path / "canary").write_text("pass")
    root = folder({"readme.md": "Add.", "1.out": ""})
    (root / name).symlink_to(tmp_path / "canary")
    with pytest.raises(InputError, match="leads out"):
        read_problem(root)


@pytest.mark.parametrize("name", ["../canary.py", "{}/canary.py"])
def test_a_checker_outside_the_folder_is_refused(folder, tmp_path, name):
    (tmp_path / "canary.py").write_text("pass")
    root = folder({"statement.md": "Add.", "problem.toml": f"checker = '{name.format(tmp_path)}'"})
    with pytest.raises(InputError, match="not a file inside"):
        read_problem(root)


def test_a_pipe_in_the_folder_is_not_waited_for(folder):
    root = folder({"statement.md": "Add.", "1.out": ""})
    os.mkfifo(root / "1.in")
    with pytest.raises(InputError, match="not a regular file"):
        read_problem(root)
