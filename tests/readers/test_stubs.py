import textwrap

import pytest

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Function
from solidcoder.readers import parse_problem, read_problem


def stub(docstring, signature="f(x)"):
    body = textwrap.indent(docstring, "    ")
    return parse_problem(f'def {signature}:\n    """Do it.\n\n{body}\n    """\n')


def pairs(problem):
    return [(example.input, example.output) for example in problem.examples]


@pytest.mark.parametrize(
    "text",
    [
        ">>> f([1])\n2",
        ">>> f([1]) == 2",
        ">>> f([1]) == 2\nTrue",
        "assert f([1]) == 2, 'why'",
        "assert 2 == f([1])",
        "f([1]) ==> 2",
        "* f([1]) \u279e 2 # why",
        "- `f([1])` returns `2`.",
        "f([1]) should return 2, because it is so",
        "f([1])  # 2",
        "print(f([1]))  # => 2",
        "f([\n  1\n]) == 2",
        "f([1]) -> 5 - 3 = 2",
        "Input: [1]\nOutput: 2",
        "Input:\n    values : [1]\nOutput: 2 # why",
        "For x = [1], the result should be 2.",
        "| Input | Output |\n|--|--|\n| `[1]` | `2` |",
    ],
)
def test_forms_of_one_example(text):
    problem = stub(text)
    assert pairs(problem) == [("f([1])", "2")]
    assert problem.notes == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (">>> round(f(1), 2)\n0.5", [("round(f(1), 2)", "0.5")]),
        (">>> f(lambda v: v)\n[1,\n 2]\nSome words.", [("f(lambda v: v)", "[1, 2]")]),
        (">>> f(0)\n>>> f(1)\n1", [("f(0)", "None"), ("f(1)", "1")]),
        (">>> print(f(1))\na b", [("str(f(1))", "'a b'")]),
        (">>> xs = [2, 1]\n>>> f(xs)\n>>> xs\n[1, 2]", [("xs = [2, 1]\nf(xs)\nxs", "[1, 2]")]),
        (">>> from mine import f\n>>> f(1)\n2", [("f(1)", "2")]),
        (
            ">>> f(-1)\nTraceback (most recent call last):\n  ...\nValueError: no",
            [("f(-1)", "raises ValueError")],
        ),
        ("f(-1) should raise a KeyError", [("f(-1)", "raises KeyError")]),
        ("f('a\\nb') => 'it\u2019s true'", [("f('a\\nb')", "'it\u2019s true'")]),
        ("f(1) => true, f(2) => null", [("f(1)", "True"), ("f(2)", "None")]),
        ("assert not f(1)", [("bool(f(1))", "False")]),
        ("assert abs(f(1) - 2) < 0.1", [("abs(f(1) - 2) < 0.1", "True")]),
        ("f(x) = f(x - 1) + 1\nf(0) = 5\nExamples:\nf(1) = [5, 6]", [("f(1)", "[5, 6]")]),
        ("Examples:\nold_name(1) ==> 2", [("f(1)", "2")]),
    ],
)
def test_examples_keep_their_meaning(text, expected):
    assert pairs(stub(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "f(1) => 2 or 3",
        "f(1) => 1, 2",
        "f(1) => 1/3",
        "f(1) => 0.333...",
        "f(1) => 1.41 (approximately)",
        "f(1) => [1, 2, ...]",
        "f(1) => ('a')",
        "f(1) => 'a\\*b'",
        "f(1) returns 2 if the moon is full",
        "f(abc) => 2",
        "f(1, 2) => 3",
        ">>> f(1)\n<Thing at 0x1>",
        ">>> g(1)\n2",
        ">>> xs = load()\n>>> f(xs)\n2",
    ],
)
def test_doubtful_examples_are_left_out_with_a_note(text):
    problem = stub(text)
    assert problem.examples == ()
    assert problem.notes[0].startswith("Left out")


@pytest.mark.parametrize(
    "text",
    [
        "f(x) returns 2",
        "1 + f(1) == 3",
        "len(f(1)) == 3",
        "Input: a list\nOutput: its size",
        "It sums fib(k).\nExamples:\nfib(5) => 5",
    ],
)
def test_no_example_is_invented(text):
    assert stub(text).examples == ()


def test_the_target_is_the_function_with_no_body():
    source = 'def f(x):\n    """f(1) => 2"""\n\n\ndef g(x):\n    """g(1) => 3"""\n    return 3\n'
    problem = parse_problem(source)
    assert problem.statement == source
    assert problem.function == Function("f", source)
    assert pairs(problem) == [("f(1)", "2")]


def test_asserts_and_demonstrations_leave_the_stub():
    problem = parse_problem(
        "# f(0) -> 1\ndef f(x):\n    pass\n\nassert f(1) == 2\n\n"
        "if __name__ == '__main__':\n    xs = [2]\n    assert f(xs) == 3\n    print(f(3))  # 4\n"
    )
    assert problem.function.stub == "# f(0) -> 1\ndef f(x):\n    pass\n"
    assert set(pairs(problem)) == {
        ("f(0)", "1"),
        ("f(1)", "2"),
        ("xs = [2]\nf(xs)", "3"),
        ("f(3)", "4"),
    }


def test_markdown_that_holds_a_stub():
    problem = parse_problem(
        "# Doubling\n\nFill this in:\n\n```python\nimport math\n\ndef twice(n: int) -> int:\n"
        '    """\n    >>> twice(1)\n    2\n    """\n```\n\n'
        "```python\nn = 4\nassert twice(n) == 8\n```\n"
    )
    assert problem.function.stub.startswith("import math\n\ndef twice")
    assert pairs(problem) == [("twice(1)", "2"), ("n = 4\ntwice(n)", "8")]


@pytest.mark.parametrize(
    ("text", "signature"),
    [
        ("Clamp it.\nassert clamp(5, 3) == 3", "clamp(arg1, arg2)"),
        ("Write `clamp(x, top)`, so that clamp(5, 3) = 3.", "clamp(x, top)"),
        ("Clamp it.\n```\n>>> clamp(5, 3)\n3\n```", "clamp(arg1, arg2)"),
    ],
)
def test_markdown_that_holds_only_calls(text, signature):
    problem = parse_problem(text)
    assert problem.function == Function("clamp", f"def {signature}:\n    ...\n")
    assert pairs(problem) == [("clamp(5, 3)", "3")]
    assert signature in problem.notes[0]


def test_nothing_is_run(tmp_path):
    canary = tmp_path / "canary"
    touch = f"open({str(canary)!r}, 'w')"
    parse_problem(f'{touch}\ndef f(x={touch}):\n    """\n    >>> f({touch})\n    {touch}\n    """')
    assert not canary.exists()


@pytest.mark.parametrize(
    "text",
    [
        'def decode(s):\n    """\n    >>> decode(encode("aa"))\n    "aa"\n    """',
        'def decode(s):\n    """The t for which encode(t) is s."""',
        'def both(s):\n    return encode(s)\ndef decode(s): ...\nassert decode(both("a")) == "a"',
    ],
)
def test_a_second_unwritten_function_that_is_needed_is_refused(text):
    with pytest.raises(InputError, match="write encode first"):
        parse_problem(f"def encode(s): ...\n{text}")


def test_a_second_unwritten_function_gets_a_note():
    problem = parse_problem('def encode(s): ...\ndef decode(s): ...\nassert decode("2a") == "aa"')
    assert problem.notes == ("Only decode is written; left without a body: encode.",)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "async def f(x):\n"),
        ("a.py", "async def f(x):\n    return x\n"),
        ("a.py", "def g(x):\n    return x\nasync def f(x): ...\n"),
        ("a.md", "Write it, please.\n\nasync def f(x):\n"),
        ("a.md", "Write it, please.\n\nclass Solution:\n    async def f(self, x):\n"),
    ],
)
def test_async_functions_are_read(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    assert read_problem(tmp_path / name).function.name == "f"


@pytest.mark.parametrize("call", ["f(1)", "await f(1)", "asyncio.run(f(1))"])
def test_an_example_need_not_say_how_it_is_awaited(call):
    problem = parse_problem(f'async def f(x):\n    """\n    >>> {call}\n    2\n    """\n')
    assert pairs(problem) == [("f(1)", "2")]


@pytest.mark.parametrize(
    ("words", "shown", "kept"),
    [
        ("Print the sum.", "3", False),
        ("It prints the sum and returns nothing.", "3", False),
        ("Print each term and return the sum.", "1\n2\n3", False),
        ("Return the sum, and print a warning if there is none.", "3", True),
        ("The number of pages to print.", "3", True),
    ],
)
def test_printed_text_is_not_taken_for_a_result(words, shown, kept):
    problem = stub(f"{words}\n\n>>> f([1, 2])\n{shown}")
    assert pairs(problem) == [("f([1, 2])", "3")] * kept
    assert any("prints" in note for note in problem.notes) is not kept
