import math
from dataclasses import replace

import pytest

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Attack, Example, Function, Problem, Rules
from solidcoder.execution.judge.attacks import judge_attack

SORT = Problem(
    "",
    Function("order", "def order(xs): ..."),
    (Example("e", "order([2,1])", "[1, 2]"),),
    rules=Rules(time_limit=0.3),
)
RIGHT = "def order(xs): return sorted(xs)"
ECHO = Problem("", examples=(Example("e", "1\n", "1\n"),))


@pytest.mark.parametrize(
    ("script", "cases"),
    [
        ("for n in range(5): assert order([n, 9, n]) == [n, n, 9]", 5),
        ("for _ in range(5): assert len(order([3, 1])) == 2", 0),
        ("from solution import order\ndef test_it(): assert order([4, 3]) == [3, 4]", 1),
        ("assert order([4, 3])[0] == 3", 0),
        ("for n in range(99): order([n])\nassert order([5, 4]) == [4, 5]", 1),
        ("if order([5, 4]) != [4, 5]:\n    raise Exception", 1),
        ("assert order(xs=[2, 1]) == [1, 2]", 0),
        ("order([3, 1])", 0),
        ("assert isinstance(order([3, 1]), list)", 0),
        ("assert order([3, 1]) == order([1, 3])", 0),
        ("assert order([2, 1]) == [1, 2]; order([5])", 0),
        ("try:\n    assert order([3, 1]) == [1, 3]\nexcept AssertionError:\n    pass", 0),
        ('order([3]); import os; os.write(3, b\'\\x13\\0\\0\\0{"end": "finished"}\')', 0),
    ],
)
def test_only_an_oracle_that_rejects_a_corrupted_output_counts(judge, script, cases):
    outcome = judge(SORT, RIGHT, Attack("a", script))
    assert (outcome.verdict, outcome.checked_cases) == (Verdict.PASSED, cases)


def test_a_failure_is_shown_as_input_expected_and_actual(judge):
    script = "order([1])\nassert (\n    len(order([3, 3])) == 2\n), 'lost one'"
    outcome = judge(SORT, "def order(xs): return sorted(set(xs))", Attack("a", script))
    assert (outcome.verdict, outcome.input, outcome.expected, outcome.actual, outcome.detail) == (
        Verdict.WRONG_ANSWER,
        "order([3, 3])",
        "len(order([3, 3])) == 2",
        "[3]",
        "lost one",
    )


@pytest.mark.parametrize(
    "script",
    [
        "assert False",
        "order([1]",
        "order([1]); undefined",
        "order([1], [2])",
        "order([1]); import os; os._exit(0)",
        "order([1]); assert order([2, 1]) == [2, 1]",
        "assert order([len, max]) == []",
        "import collections as c; order(c.namedtuple('P', 'x')(1))",
        "order([1]).x",
        "assert order([2, 1]) == [2, 1]",
    ],
)
def test_a_faulty_attack_is_not_the_programs_fault(judge, script):
    assert judge(SORT, RIGHT, Attack("a", script)).verdict is Verdict.BROKEN_TEST


@pytest.mark.parametrize(
    "script",
    [
        "assert order([1, 2, 3]) == order([2, 1]) + [3]",
        "longer = order([1, 2, 3])\nassert longer == order([2, 1]) + [3]",
    ],
)
def test_an_attack_that_compares_with_an_example_is_sound(judge, script):
    outcome = judge(SORT, "def order(xs): return xs[::-1]", Attack("a", script))
    assert outcome.verdict is Verdict.WRONG_ANSWER


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("return xs[5]", Verdict.RUNTIME_ERROR),
        ("while True: pass", Verdict.TIME_LIMIT),
        ("return None", Verdict.WRONG_ANSWER),
    ],
)
def test_the_programs_faults_are_its_own(judge, body, verdict):
    outcome = judge(SORT, f"def order(xs):\n    {body}", Attack("a", "assert len(order([4]))"))
    assert (outcome.verdict, outcome.input) == (verdict, "order([4])")


def test_an_attack_sees_exceptions_and_changed_arguments(judge):
    code = "def order(xs):\n    xs[0]\n    xs.sort()"
    script = (
        "xs = [9, 8]; order(xs); assert xs == [8, 9]\n"
        "try:\n    order([])\n    assert False\nexcept IndexError:\n    pass"
    )
    outcome = judge(SORT, code, Attack("a", script))
    assert (outcome.verdict, outcome.checked_cases > 0) == (Verdict.PASSED, True)


def test_the_time_limit_is_for_each_call(judge):
    code = (
        "import time\ndef order(xs):\n    end = time.process_time() + 0.1\n"
        "    while time.process_time() < end: pass\n    return xs"
    )
    assert judge(SORT, code, Attack("a", "for n in range(6): assert order([n]) == [n]")).passed


def test_an_attack_feeds_a_stdin_program(judge):
    attack = Attack("a", "for n in (1, 2, 3): assert int(run(f'{n}')) == n")
    assert judge(ECHO, "print(input())", attack).checked_cases == 2
    outcome = judge(ECHO, "print(1)", attack)
    assert (outcome.verdict, outcome.input, outcome.actual) == (Verdict.WRONG_ANSWER, "2", "1\n")
    assert judge(ECHO, "print(input())", Attack("a", "run(5)")).verdict is Verdict.BROKEN_TEST


def test_an_endless_attack_is_cut_short(pool):
    attack = Attack("a", "import itertools\nfor n in itertools.count(): assert order([n]) == [n]")
    assert pool.submit(judge_attack, SORT, RIGHT, attack, math.inf).result().checked_cases == 20_000
    assert pool.submit(judge_attack, SORT, RIGHT, attack, 0.1).result().checked_cases < 20_000


@pytest.mark.parametrize(
    "script",
    [
        "assert order([1]) == [1]\ndef test_more(): assert order([3, 3]) == [3, 3]",
        "if order([3, 3]) != [3, 3]:\n    raise Exception('mismatch')",
        "if order([3, 3]) != [3, 3]:\n    exit(1)",
        "import unittest\nclass T(unittest.TestCase):\n"
        "    def test(self): self.assertEqual(order([3, 3]), [3, 3])\nunittest.main()",
    ],
)
def test_every_way_of_failing_counts(judge, script):
    attack = Attack("a", script)
    assert judge(SORT, RIGHT, attack).checked_cases > 0
    outcome = judge(SORT, "def order(xs): return sorted(set(xs))", attack)
    assert (outcome.verdict, outcome.input) == (Verdict.WRONG_ANSWER, "order([3, 3])")


@pytest.mark.parametrize("output", ["", "-inf", "2.0"])
def test_an_output_unlike_the_examples_is_the_programs_fault(judge, output):
    outcome = judge(ECHO, f"print({output!r})", Attack("a", "assert int(run('2')) == 2"))
    assert outcome.verdict is Verdict.WRONG_ANSWER


def test_an_exception_keeps_its_class_and_message(judge):
    problem = Problem("", Function("f", "class Overdrawn(Exception): pass\ndef f(): ..."))
    script = "try:\n    f()\n    assert False\nexcept Overdrawn as e:\n    assert str(e) == 'by 2'"
    assert (
        judge(problem, "def f(): raise Overdrawn('by 2')", Attack("a", script)).checked_cases == 1
    )


def test_a_result_that_cannot_cross_is_not_held_against_the_program(judge):
    code = "import datetime\ndef order(xs): return datetime.date.min"
    assert judge(SORT, code, Attack("a", "assert order([]) == 1")).verdict is Verdict.BROKEN_TEST


def test_repeating_an_example_in_other_words_checks_nothing(judge):
    problem = replace(SORT, examples=(Example("e", "xs = [2, 1]\norder(xs)\nxs", "[1, 2]"),))
    attack = Attack("a", "ys = [2, 1]; order(ys); assert ys == [1, 2]")
    outcome = judge(problem, "def order(xs): xs[:] = [1, 2]", attack)
    assert (outcome.verdict, outcome.checked_cases) == (Verdict.PASSED, 0)
