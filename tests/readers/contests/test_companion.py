"""Folders and files that hold tests and no statement."""

import pytest

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example, Problem, Rules
from solidcoder.execution.judge.compare import outputs_match
from solidcoder.readers import parse_problem, read_problem

PAIR = {"test/sample-1.in": "4\n", "test/sample-1.out": "8\n"}


@pytest.fixture
def saved(write):
    return lambda text: write({"b.JSON": text}) / "b.JSON"


def test_a_saved_post_is_a_problem(saved, task):
    examples = Example("sample-1", "4\n", "8\n"), Example("sample-2", " 0 \n", "0\n")
    assert read_problem(saved("\ufeff" + task())) == Problem(
        "", None, examples, (), Rules(1.5, 128)
    )


def test_a_program_may_use_the_files_that_the_judge_wants(saved, task, write, command):
    streams = {key: {"type": "file", "fileName": f"{key}.txt"} for key in ("input", "output")}
    code = "print(2 * int(open('input.txt').read()), file=open('output.txt', 'w'), flush=True)"
    finished = command("test", saved(task(**streams)), write({"a.py": code}) / "a.py")
    assert finished.code == 0
    assert "read input.txt and write output.txt" in " ".join(finished.err.split())


def test_limits_that_cannot_be_used_only_get_a_note(saved, task):
    stream = {"type": "file", "fileName": "../x"}
    problem = read_problem(saved(task(timeLimit=-1, memoryLimit=None, output=stream)))
    assert problem.rules == Rules()
    assert [note.startswith("Ignored") for note in problem.notes] == [True, True]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tests": [{"input": "1"}]}, "`tests.0.output` is missing"),
        ({"tests": [{"input": "\0", "output": ""}]}, "binary"),
        ({"tests": [{"input": "", "output": ""}] * 501}, "at most 500"),
        ({"timeLimit": "soon"}, "timeLimit"),
        ({"memoryLimit": float("inf")}, "memoryLimit"),
        ({"name": "\ud800"}, "Invalid JSON"),
    ],
)
def test_a_bad_post_is_one_line(saved, task, command, changes, message):
    finished = command("test", saved(task(**changes)), "a.py")
    assert (finished.code, finished.err.count("\n")) == (2, 1)
    assert message in finished.err


@pytest.mark.parametrize("text", ["[]", "{", "[" * 100_000, '{"task_id": 1}'], ids=range(4))
def test_other_json_is_named_as_such(saved, text):
    with pytest.raises(InputError, match="not a problem from Competitive Companion"):
        read_problem(saved(text))


def test_an_oj_folder_has_no_statement_until_one_is_added(write):
    root = write(PAIR | {"main.cpp": "", "in.txt": "4", "CMakeLists.txt": "project(a)"})
    assert read_problem(root) == Problem("", None, (Example("sample-1", "4\n", "8\n"),))
    assert read_problem(write({"statement.md": "\n"})).statement == ""
    assert read_problem(write({"statement.md": "Double it."})).statement == "Double it."


@pytest.mark.parametrize(
    ("settings", "accepted"),
    [
        ('compare = "crlf-insensitive-exact-match"', 1),
        ('compare = "ignore-spaces"', 2),
        ('compare = "ignore-spaces-and-newlines"', 3),
        ('compare = "ignore-spaces-and-newlines"\ntolerance = 0.01', 4),
    ],
)
def test_each_oj_mode_accepts_more_than_the_last(write, settings, accepted):
    rules = read_problem(write(PAIR | {"problem.toml": settings})).rules
    outputs = ["Yes 1\r\n2\r\n", "Yes  1 \n2", "Yes\n1 2", "Yes 1.001\n2", "YES 1\n2\n"]
    matching = [text for text in outputs if outputs_match("Yes 1\n2\n", text, rules)]
    assert matching == outputs[:accepted]


@pytest.mark.parametrize(
    "text",
    [
        "This is an\ninteractive problem.",
        "_This problem is **interactive**._",
        "This is an \\emph{interactive} problem.",
        "\\section*{Interaction}",
    ],
)
def test_a_statement_says_that_it_is_interactive(text):
    assert parse_problem(f"Guess the number.\n{text}\n").rules.interactive


@pytest.mark.parametrize("kind", ["run-twice", "multi-pass"])
def test_a_problem_of_several_passes_is_refused(kind):
    with pytest.raises(InputError, match="multi-pass problems are not supported"):
        parse_problem(f"Guess the number.\nThis is a {kind} problem.\n")


def test_a_mention_of_interaction_is_not_enough():
    text = "This is not an interactive problem. Ann runs an interactive museum."
    assert not parse_problem(text).rules.interactive
