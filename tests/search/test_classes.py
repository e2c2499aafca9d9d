import pytest
from scripted import ScriptedModel, block
from shelves import HARNESS, NEVER_FULL, RIGHT, STARTER, STATEMENT

DOCTESTS = '''\
class Shelf:
    """A few books.

    >>> shelf = Shelf(2)
    >>> shelf.put(7)
    >>> shelf.put(8)
    >>> shelf.take()
    8
    """

    def __init__(self, room): ...
    def put(self, book): ...
    def take(self): ...
'''
IMPORT = "from collections import deque\n"


@pytest.fixture
def write(tmp_path):
    def run(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return run


def test_a_class_is_verified_and_its_folder_reads_back(write, command, tmp_path):
    right, wrong, out = write("a.py", RIGHT), write("b.py", NEVER_FULL), tmp_path / "out"
    flags = ("--harness", write("h.py", HARNESS), "-o", out, "--json")
    first, second = command("verify", write("p.md", STATEMENT), right, wrong, *flags).json[
        "programs"
    ]
    assert (first["status"], second["status"]) == ("checked", "failed")
    assert second["counterexample"]["input"].startswith("run([('Shelf', 1), ('put', 0), ('put', 0)")
    assert [command("test", out, program).code for program in (right, wrong)] == [0, 1]


@pytest.mark.parametrize("problem", [STATEMENT + STARTER, DOCTESTS])
def test_the_examples_audit_the_reference(problem, write, command):
    harness = write("h.py", HARNESS.replace("pop()", "pop(0)"))
    paths = write("p.md", problem), write("a.py", IMPORT + RIGHT)
    found = command("verify", *paths, "--harness", harness, "--json").json
    assert found["programs"][0]["status"] == "examples-only"
    assert "`reference` contradicts sample-1" in found["notes"][0]


def test_calls_that_return_nothing_check_nothing(write, command):
    harness = write("h.py", HARNESS.replace(', ("take",)]', "]"))
    paths = write("p.md", STATEMENT), write("a.py", NEVER_FULL)
    found = command("verify", *paths, "--harness", harness, "--json").json
    assert found["programs"][0]["status"] == "examples-only"


def test_only_leetcode_imports_for_a_program(write, command):
    assert "NameError" in command("test", write("p.py", DOCTESTS), write("a.py", RIGHT)).out


def test_a_result_is_taken_before_a_later_call_changes_it(write, command):
    problem = 'Input\n["Log", "all", "add"]\n[[], [], [1]]\nOutput\n[null, [], null]'
    code = "class Log(list):\n    def all(self): return self\n    def add(self, n): self += [n]"
    assert command("test", write("p.md", problem), write("a.py", code)).code == 0


def test_async_methods_are_awaited(write, command):
    problem = DOCTESTS.replace("def take", "async def take").replace(
        "shelf.take", "await shelf.take"
    )
    paths = write("p.py", problem), write("a.py", IMPORT + RIGHT.replace("def t", "async def t"))
    found = command("verify", *paths, "--harness", write("h.py", HARNESS), "--json").json
    assert (found["programs"][0]["status"], found["notes"]) == ("checked", [])


def test_a_class_is_repaired_with_the_values_of_its_run(write, command):
    script = {"write": block(NEVER_FULL), "repair": block(RIGHT), "harness": block(HARNESS)}
    with ScriptedModel(**script) as model:
        result = command("solve", write("p.md", STATEMENT), "--json", *model.flags).json
    assert (result["status"], result["code"]) == ("checked", RIGHT)
    assert "def run(case)" in model.prompts("settle")[0]
    assert "def run(case)" in model.prompts("repair")[0]
    assert "# found = 0" in model.prompts("repair")[0]


def test_the_writer_of_a_harness_sees_no_method_body(write, command):
    path = write("a.py", IMPORT + RIGHT)
    with ScriptedModel(harness=block(HARNESS)) as model:
        found = command("verify", path, path, "--json", *model.flags).json
    assert found["programs"][0]["status"] == "checked"
    assert "def take" in model.prompts("harness")[0]
    assert "books" not in model.prompts("harness")[0]


@pytest.mark.parametrize(
    ("attack", "status"),
    [
        ("assert run([('Shelf', 1), ('put', 3), ('take',)]) == [None, None, 3]", "checked"),
        ("assert run([['Shelf', 2], ['put', 7], ['put', 8], ['take']]) == [None] * 3 + [8]", ""),
        ("run([('Shelf', 1), ('drop',)])", ""),
        ("assert Shelf(1).take() == 5", ""),
    ],
)
def test_an_attack_goes_through_run(attack, status, write, command):
    flags = ("--strategy", "solidcoder", "--json")
    with ScriptedModel(write=block(RIGHT), attack=block(attack)) as model:
        result = command("solve", write("p.md", STATEMENT), *flags, *model.flags).json
    assert result["status"] == (status or "examples-only")
