import pytest
from shelves import STARTER, STATEMENT

from solidcoder.core.errors import InputError
from solidcoder.readers.statement import parse_statement

EXAMPLE = ("obj = Shelf(2)\n[None, obj.put(7), obj.put(8), obj.take()]", "[None, None, None, 8]")


def pairs(problem):
    return [(example.input, example.output) for example in problem.examples]


@pytest.mark.parametrize(
    "text",
    [
        STATEMENT,
        STATEMENT + STARTER,
        f"```python{STARTER}```\n{STATEMENT}",
        STATEMENT.replace("Input\n", "**Input:** ").replace("]\n[[", "], [["),
        STATEMENT.replace("Input\n", "```\nInput\n").replace('"put", ', '"put",\n') + "```",
    ],
)
def test_a_design_problem_is_read(text):
    problem = parse_statement(text)
    assert problem.function.title == "class Shelf"
    assert "def put(self, book" in problem.function.stub
    assert pairs(problem) == [EXAMPLE]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("null, 8]", "8]", "lacks"),
        ("[8], []]", "[8], [1]]", "another number"),
        ('"take"]', '"drop"]', "no method drop"),
        ("null, 8]", "null, ...]", "not a Python literal"),
    ],
)
def test_a_doubtful_example_is_left_out(old, new, reason):
    problem = parse_statement(STATEMENT.replace(old, new) + STARTER)
    assert not problem.examples
    assert reason in problem.notes[0]


@pytest.mark.parametrize("words", ["Return the books in any order.", "It returns a random book."])
def test_results_keep_the_order_of_the_calls(words):
    rules = parse_statement(f"{words}\n{STATEMENT}").rules
    assert (rules.any_order, rules.several_answers) == (False, True)


def test_nodes_are_refused():
    with pytest.raises(InputError, match="type TreeNode"):
        parse_statement(STATEMENT.replace("int room", "TreeNode root"))


def test_a_stub_with_a_class_gives_the_doctests_of_its_methods():
    problem = parse_statement(
        'class Tally:\n    def add(self, n):\n        """\n        >>> t = Tally()\n'
        '        >>> t.add(2)\n        >>> t.total()\n        2\n        """\n'
        "    def total(self): ...\n"
    )
    assert problem.function.is_class
    assert pairs(problem) == [("t = Tally()\nt.add(2)\nt.total()", "2")]


def test_a_protocol_is_not_the_class_to_write():
    text = "class Sized(Protocol):\n    def size(self): ...\ndef f(x):\n    return x.size()\n"
    assert parse_statement(text).function.name == "f"
