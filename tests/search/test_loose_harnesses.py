"""Harnesses as people really write them."""

import pytest
from scripted import FUNCTION, STDIN

import solidcoder

LISTS = "def generate(rng, size):\n    return (rng.choices(range(-9, 10), k=size),)\n"


def finding(problem, program, harness, **options):
    return solidcoder.verify(problem, program, harness=harness, **options).programs[0]


def stub(*examples):
    shown = "".join(f"    >>> {call}\n    {result}\n" for call, result in examples)
    return f'def f(xs):\n    """Do it.\n\n{shown}    """\n'


def test_a_check_may_object_by_raising():
    check = (
        "def check(case, output):\n    if output != max(case[0]):\n        raise ValueError('no')\n"
    )
    found = finding(FUNCTION.statement, FUNCTION.wrong_on_negatives, LISTS + check)
    assert (found.status, found.counterexample.detail) == ("failed", "no")


def test_an_output_that_trips_the_check_is_shown_and_never_checked():
    check = (
        "def check(case, output):\n    assert case[0].index(output) >= 0 == output - max(case[0])\n"
    )
    found = finding(FUNCTION.statement, FUNCTION.wrong_on_negatives, LISTS + check)
    assert found.status == "examples-only"
    assert "giving 0" in found.reason


@pytest.mark.parametrize(
    "body",
    [
        "return re.fullmatch('[a-z]+', case[0])",
        "if case[0]:\n        return True",
        "assert case[0]",
    ],
)
def test_valid_may_reject_by_returning_nothing_or_by_asserting(body):
    harness = (
        "import re\ndef generate(rng, size):\n    return (''.join(rng.choices('abc', k=size)),)\n"
        f"def reference(case):\n    return case[0][-1:]\ndef valid(case):\n    {body}\n"
    )
    program = "def f(xs):\n    return xs[-1]\n"
    assert finding(stub(("f('ab')", "'b'")), program, harness).status == "checked"


def test_an_exception_that_an_example_shows_is_no_crash():
    problem = stub(
        ("f([1, 2])", 3), ("f([-1])", "Traceback (most recent call last):\n    ValueError")
    )
    program = "def f(xs):\n    if min(xs) < 0:\n        raise ValueError\n    return sum(xs)\n"
    check = "def check(case, output):\n    assert output == sum(case[0])\n"
    assert finding(problem, program, LISTS + check).status == "checked"


@pytest.mark.parametrize(
    "how", ["return [x for x in case[0] if x > 0]", "yield from (x for x in case[0] if x > 0)"]
)
def test_a_generator_is_judged_by_what_it_yields(how):
    programs = [
        f"def f(xs):\n    yield from (x for x in xs if x {sign} 0)\n" for sign in (">", ">=")
    ]
    harness = f"{LISTS}def reference(case):\n    {how}\n"
    found = solidcoder.verify(stub(("list(f([2, -1]))", [2])), *programs, harness=harness)
    assert [program.status for program in found.programs] == ["checked", "failed"]


def test_a_reference_that_prints_is_named():
    harness = STDIN.harness(answer=None) + "def reference(case):\n    print(9)\n"
    found = solidcoder.verify(STDIN.statement, STDIN.wrong_on_negatives, harness=harness)
    assert "not print it" in found.notes[0]


def test_a_stdin_reference_may_return_a_list():
    harness = STDIN.harness(answer=None) + "def reference(case):\n    return case.split()[::-1]\n"
    program = "print(*input().split()[::-1])\n"
    assert (
        finding("Print the numbers of one line in reverse.", program, harness).status == "checked"
    )


def test_an_endless_loop_on_a_tiny_mutant_is_suspect():
    harness = LISTS + "def valid(case):\n    return len(case[0]) > 0\n"
    program = (
        "def largest(values):\n    while 10 in values:\n        pass\n    return max(values)\n"
    )
    assert finding(FUNCTION.statement, program, harness).status == "suspect"
