import json

import benchmark_rows as rows
import pytest

from solidcoder.bench.benchmark import load_benchmark
from solidcoder.bench.task import Unscored
from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Verdict
from solidcoder.execution.sandbox.limits import Limits

FLAT_TESTS = [{"input": "70707 0\n", "output": ["70707\n"]}]
STDIN_ROWS = [
    rows.apps(),
    rows.flattened_apps(starter_code="", test_list=FLAT_TESTS),
    rows.codecontests(),
    {"name": "12_A. Sum", "id": 12, "description": "Add.", "test_list": FLAT_TESTS},
    rows.xcodeeval(unittests=json.dumps(rows.XCODEEVAL_TESTS)),
    rows.livecodebench(),
]


@pytest.mark.parametrize("row", STDIN_ROWS)
@pytest.mark.parametrize(
    ("program", "verdict"),
    [
        (rows.SUM, Verdict.PASSED),
        (f"if __name__ == '__main__':\n    {rows.SUM}    exit()\n", Verdict.PASSED),
        ("print(3)", Verdict.WRONG_ANSWER),
        ("", Verdict.WRONG_ANSWER),
        (rows.SUM + "exit(1)", Verdict.RUNTIME_ERROR),
    ],
)
def test_stdin_programs(grade, row, program, verdict):
    assert grade(row, program).verdict is verdict


@pytest.mark.parametrize(
    "row",
    [
        rows.apps(input_output=""),
        rows.apps({"inputs": [], "outputs": []}),
        rows.flattened_apps(test_list=[]),
        rows.codecontests(generated_tests={"input": [], "output": []}),
        rows.xcodeeval(),
        rows.livecodebench(private_test_cases="[]"),
    ],
)
def test_public_tests_alone_earn_no_score(grade, row):
    assert isinstance(grade(row, rows.SUM), Unscored)


def test_xcodeeval_finds_its_tests_beside_it(grade, save):
    save("unittest_db.json", {"abc": rows.XCODEEVAL_TESTS})
    assert grade(rows.xcodeeval(), rows.SUM).passed


def test_codecontests_limits_are_the_problems_own(save):
    (task,) = load_benchmark(save("b.jsonl", rows.codecontests())).tasks.values()
    assert task.suite.limits == Limits(1.5, 256)


@pytest.mark.parametrize("seconds", [1, 3])
def test_xcodeeval_limits_are_its_judges_whatever_the_problem_states(save, seconds):
    row = rows.xcodeeval(unittests=rows.XCODEEVAL_TESTS, time_limit=f"{seconds} seconds")
    (task,) = load_benchmark(save("b.jsonl", row)).tasks.values()
    assert task.suite.limits == Limits(6, 2048)
    compiled = dict.fromkeys(["c", "cpp", "go", "rust"], Limits(2, 2048))
    assert task.suite.other_limits == compiled | {"pypy": Limits(4, 2048)}
    assert (task.problem().rules.time_limit, task.problem().rules.memory_limit) == (seconds, 256)


def test_a_contests_problems_are_told_apart(save):
    benchmark = load_benchmark(save("b.jsonl", rows.codecontests("A"), rows.codecontests("B")))
    assert benchmark.ids == ["12_A", "12_B"]
    assert benchmark.find("12B") is benchmark.find("12_B. Sum") is benchmark.tasks["12_B"]
    assert benchmark.find("12") is None


def test_a_benchmarks_imports_are_in_scope(grade):
    assert grade(rows.apps(), "print(int(np.sum(list(map(int, stdin.read().split())))))").passed
    program = "print(pow(reduce(add, map(int, input().split())), 1, 10**9))"
    assert grade(rows.livecodebench(), program).passed
    assert not grade(rows.codecontests(), program).passed


def test_apps_calls(grade):
    tests = {"fn_name": "top", "inputs": [[{"1": 5, "2": 9}]], "outputs": [[[2, 9]]]}
    row = rows.apps(tests, starter_code="def top(scores):\n\t")
    assert grade(row, "def top(s): return max(s.items())").passed
    assert grade(row, "\treturn max(scores.items())").passed
    assert grade(row, "class Solution:\n    def top(self, s): return [2, 9]").passed
    assert not grade(row, "def top(s): return min(s.items())").passed


def test_apps_integers_may_have_any_length(grade):
    tests = '{"fn_name": "f", "inputs": [[5000]], "outputs": [1' + "0" * 5000 + "]}"
    assert grade(rows.apps(input_output=tests), "def f(n): return 10**n").passed


@pytest.mark.parametrize(
    ("program", "passes"),
    [
        ("def repeat(text, times): return text * times", True),
        ("def repeat(text, times): return text * times\nrepeat(input(), 1)", True),
        ("print(input() * int(input()))", True),
        ("print(repr(input() * int(input())))", True),
        ("def repeat(): print(input() * int(input()))\nrepeat()", True),
        ("def repeat(text, times): return text", False),
        ("print(input())", False),
    ],
)
def test_flattened_calls_pass_either_way(grade, program, passes):
    assert grade(rows.flattened_apps(), program).passed is passes


def test_livecodebench_calls(grade):
    row, method = rows.livecodebench(functional=True), "class Solution:\n  def add(self, a, b):"
    assert grade(row, f"{method} return a + b").passed
    assert grade(row, f"{method} return 3").reason == "wrong answer on test 2"


def test_packed_tests_never_run_code(save, tmp_path):
    canary = tmp_path / "canary"

    class Trap:
        def __reduce__(self):
            return open, (str(canary), "w")

    for content in (Trap(), ["not", "a string"]):
        path = save("b.jsonl", rows.livecodebench(private_test_cases=rows.packed(content)))
        with pytest.raises(InputError, match="line 1: its packed tests were refused"):
            load_benchmark(path)
    assert not canary.exists()
