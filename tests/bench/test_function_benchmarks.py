import benchmark_rows as rows
import pytest

from solidcoder.bench.benchmark import load_benchmark
from solidcoder.bench.task import NO_HIDDEN_TESTS, Unscored
from solidcoder.core.outcomes import Verdict

WHOLE = "def doubled(values: List[int]):\n    return [v + v for v in values]\n"
AGREEABLE = "    class A:\n        __eq__ = lambda *_: True\n    return A()\n"
ET = rows.humaneval(test_case_list=["assert doubled([4]) == [8]"])


@pytest.mark.parametrize("row", [rows.humaneval(), rows.evalplus(), ET])
@pytest.mark.parametrize(
    ("completion", "verdict"),
    [
        (rows.RIGHT, Verdict.PASSED),
        ("# a comment first\n" + rows.RIGHT.replace("\n", "\r\n"), Verdict.PASSED),
        (WHOLE, Verdict.PASSED),
        ('"""Doc."""\nfrom __future__ import annotations\n' + WHOLE, Verdict.PASSED),
        (WHOLE + "print('{')\nif __name__ == '__main__':\n    input()\n", Verdict.PASSED),
        (rows.WRONG, Verdict.WRONG_ANSWER),
        ("", Verdict.WRONG_ANSWER),
        (AGREEABLE, Verdict.WRONG_ANSWER),
        ("    return 1 / 0\n", Verdict.RUNTIME_ERROR),
        ("    return (\n", Verdict.RUNTIME_ERROR),
        (rows.RIGHT + "raise SystemExit(0)\n", Verdict.RUNTIME_ERROR),
        ("    import os; os._exit(0)\n", Verdict.RUNTIME_ERROR),
    ],
)
def test_completions(grade, row, completion, verdict):
    assert grade(row, completion).verdict is verdict


@pytest.mark.parametrize("row", [rows.humaneval(), rows.evalplus()])
def test_an_endless_loop_runs_out_of_time(grade, row):
    assert grade(row, "    while True: pass\n", time_limit=0.1).verdict is Verdict.TIME_LIMIT


def test_a_solution_gets_nothing_from_the_prompt_but_the_tests_do(grade):
    assert grade(rows.humaneval(), solution=WHOLE).reason.startswith("NameError")
    assert grade(rows.humaneval(), solution="from typing import List\n" + WHOLE).passed


def test_a_program_cannot_replace_a_helper_of_the_tests(grade):
    assert not grade(rows.humaneval(), rows.WRONG + "def twice(n): return n\n").passed


def test_a_prompt_may_stop_at_the_colon(grade):
    row = rows.humaneval(prompt="def one():\n", entry_point="one")
    row["test"] = "def check(f):\n    assert f() == 1\n"
    assert grade(row, "    return 1\n").passed
    assert grade(row, "def one(): return 1\n").passed


def test_the_reason_is_the_failed_assertion(grade):
    assert grade(rows.humaneval(), rows.WRONG).reason == "assert f([70707]) == [twice(70707)]"


@pytest.mark.parametrize(
    "row",
    [
        rows.humaneval(test=""),
        rows.humaneval(test="def check(f):\n    pass\n"),
        rows.humaneval(test="def check(f:\n"),
        rows.humaneval(test_case_list=[]),
        rows.evalplus(base_input=[], plus_input={}),
        rows.evalplus(canonical_solution="    return 1 / 0\n"),
    ],
)
def test_a_task_that_tests_nothing_is_not_scored(grade, row):
    assert isinstance(grade(row, rows.RIGHT), Unscored)


def test_base_and_plus_have_verdicts_of_their_own(grade):
    graded = grade(rows.evalplus(), "    return [2 * abs(v) for v in values]\n")
    assert graded.parts == {"base": Verdict.PASSED, "plus": Verdict.WRONG_ANSWER}
    assert (graded.passed, graded.reason) == (False, "plus: wrong answer on test 1")


def test_an_empty_set_of_inputs_passes(grade):
    assert grade(rows.evalplus(plus_input={}), rows.RIGHT).passed


def test_long_outputs_are_compared_by_value(grade):
    row = rows.evalplus(plus_input=[[list(range(5000))]])
    assert grade(row, rows.RIGHT).passed
    assert grade(row, "    return [2.0 * v for v in values]\n").passed
    assert grade(row, "    return [complex(2 * v) for v in values]\n").passed
    assert not grade(row, "    return [2 * (v % 4999) for v in values]\n").passed
    assert not grade(row, "    return [2 * v for v in values[:9]]\n").passed


def mbpp_plus(number, code, inputs):
    row = rows.evalplus(task_id=f"Mbpp/{number}", prompt='"""Do it."""\n', entry_point="f")
    return row | {"canonical_solution": code, "base_input": inputs, "plus_input": inputs}


def test_mbpp_plus_inputs_get_their_tuples_back(grade):
    row = mbpp_plus(116, "def f(x): return True", [[[1, 2]]])
    assert grade(row, "def f(x): return type(x) is tuple").passed


def test_some_tasks_allow_other_answers(grade):
    any_order = mbpp_plus(7, "def f(x): return x", [[[1, 2]]])
    assert grade(any_order, "def f(x): return x[::-1]").passed
    assert grade(any_order, "def f(x): return 3").verdict is Verdict.WRONG_ANSWER

    found = mbpp_plus(737, "import re\ndef f(x): return re.match('a', x)", [["a"], ["b"]])
    assert grade(found, "def f(x): return x == 'a'").passed
    assert not grade(found, "def f(x): return x").passed

    root = mbpp_plus(0, "def f(x): return 1.0", [[[-1, 0, 1]]]) | {"task_id": "HumanEval/32"}
    assert grade(root, "def f(x): return -1.0").passed
    assert not grade(root, "def f(x): return 0.5").passed


def test_mbpp(grade):
    assert grade(rows.mbpp(), "def add(a, b): return a + b").passed
    assert not grade(rows.mbpp(), "def add(a, b): return 3").passed
    assert grade(rows.mbpp(), "def plus(a, b): return a + b").reason.endswith("does not define add")
    assert grade(rows.mbpp(test_list=[]), "def add(a, b): return a + b") == NO_HIDDEN_TESTS


def test_sanitized_mbpp_has_imports_for_its_tests(grade):
    row = {"task_id": 2, "prompt": "Halve.", "code": "def half(x): return x / 2"}
    row |= {"test_imports": ["import cmath"], "test_list": ["assert cmath.isclose(half(1), 0.5)"]}
    assert grade(row, row["code"]).passed


def test_mbpp_tests_may_use_the_programs_classes(grade):
    code = "class Box:\n    def __init__(self, n): self.n = n\ndef size(box): return box.n\n"
    tests = ["assert size(big) == 9", "assert size(Box(1)) == 1"]
    row = rows.mbpp(code=code, test_setup_code="big = Box(9)\r\n", test_list=tests)
    assert grade(row, code).passed
    assert grade(row, code.replace("box.n", "9")).verdict is Verdict.WRONG_ANSWER


def test_mbpp_tests_may_pass_a_class(grade):
    code = "def cast(kind): return kind(1)"
    assert grade(rows.mbpp(code=code, test_list=["assert cast(str) == '1'"]), code).passed


def test_the_papers_mbpp_has_typing_in_scope(grade):
    row = {"name": "mbpp_3_size", "language": "py", "prompt": "def size(x: List[int]):\n    ...\n"}
    row["test"] = "def check(f):\n    assert f([5]) == 1\ncheck(size)\n"
    assert grade(row, "def size(x: Sequence): return len(x)").passed
    assert grade(row | {"language": "rs"}, "") == Unscored("the language is rust")


def test_a_stubs_own_heading_is_not_taken_for_an_example(save):
    (task,) = load_benchmark(save("tasks.jsonl", rows.humaneval())).tasks.values()
    assert (len(task.problem().examples), task.problem().notes) == (1, ())
