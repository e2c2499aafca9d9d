import asyncio

import pytest

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Example, Function, Problem
from solidcoder.execution.judge.service import Judge

STUB = "from typing import List\n\ndef helper(x):\n    return x + 1\n\ndef f(x: List): ...\n"
PROBLEM = Problem("", Function("f", STUB))
AGREEABLE = "class Yes({}):\n    def __eq__(self, other): return True\ndef f(x): return Yes()"


@pytest.mark.parametrize(
    ("code", "given", "expected"),
    [
        ("def f(x: List): return helper(x)", "f(1)", "2"),
        ("def f(x): print(x); return x\nif __name__ == '__main__': input()", "f(1)", "1"),
        ("def f(x): return x", "f(({1: 2}, {3}, b'a'))", "({1: 2}, {3}, b'a')"),
        ("from collections import Counter as f", "f('aab')", "{'a': 2, 'b': 1}"),
        ("def f(x): return 0.1 + x", "f(0.2)", "0.3"),
        ("def f(x): x.sort()", "xs = [2, 1]\nf(xs)\nxs", "[1, 2]"),
        ("def f(x): return x(2)", "f(lambda n: n * n)", "4"),
        ("def f(x): return [][x]", "f(1)", "raises LookupError"),
        ("import numpy\ndef f(x): return [numpy.int64(x), numpy.bool_(x)]", "f(2)", "[2, True]"),
    ],
)
def test_passes(judge, code, given, expected):
    outcome = judge(PROBLEM, code, Example("e", given, expected))
    assert outcome.passed, outcome


@pytest.mark.parametrize(
    ("code", "expected", "verdict"),
    [
        (AGREEABLE.format("object"), "3", Verdict.WRONG_ANSWER),
        (AGREEABLE.format("int"), "3", Verdict.WRONG_ANSWER),
        (AGREEABLE.format("str"), "'a'", Verdict.WRONG_ANSWER),
        (AGREEABLE.format("list"), "[1]", Verdict.WRONG_ANSWER),
        ("def f(x): return (1,)", "[1]", Verdict.WRONG_ANSWER),
        ("def f(x): return 10**5000", "1", Verdict.WRONG_ANSWER),
        ("def f(x): return 1", "raises ValueError", Verdict.WRONG_ANSWER),
        ("def f(x): return 1 / 0", "raises ValueError", Verdict.RUNTIME_ERROR),
        ("def f(x): return 3\nraise SystemExit(0)", "3", Verdict.RUNTIME_ERROR),
        ("import os\ndef f(x): os._exit(0)", "None", Verdict.RUNTIME_ERROR),
        ("def g(x): pass", "None", Verdict.RUNTIME_ERROR),
        ("def f(x):\n    a = []\n    a.append(a)\n    return a", "[]", Verdict.RUNTIME_ERROR),
    ],
)
def test_fails(judge, code, expected, verdict):
    assert judge(PROBLEM, code, Example("e", "f(1)", expected)).verdict is verdict


def test_a_body_in_the_stub_is_not_the_programs(judge):
    problem = Problem("", Function("f", "def f(x):\n    return x\nassert f(1) == 1\n"))
    outcome = judge(problem, "pass", Example("e", "f(1)", "1"))
    assert outcome.detail == "NameError: the program does not define f"


@pytest.mark.parametrize(
    ("signature", "body", "given", "expected"),
    [
        (
            "a: Optional[ListNode]) -> Optional[ListNode]",
            "return ListNode(0, a)",
            "f([1])",
            "[0, 1]",
        ),
        ("a: Optional[ListNode]) -> Optional[ListNode]", "return a", "f(a=[])", "[]"),
        ("a: List[ListNode]) -> int", "return a[1].next.val", "f([[1], [2, 3]])", "3"),
        ("a: TreeNode) -> TreeNode", "return a.right", "f([1, None, 2, None, 3])", "[2, None, 3]"),
        ("a: TreeNode) -> None", "a.left = None", "t = [1, 2, 3]\nf(t)\nt", "[1, None, 3]"),
        ("a: List[int]) -> int", "return pow(Counter(a)[2], 3, 5)", "f([2, 2])", "3"),
    ],
)
def test_leetcode_methods(judge, signature, body, given, expected):
    head = f"class Solution:\n    def f(self, {signature}:\n        "
    problem = Problem("", Function("f", head + "...", "Solution"))
    outcome = judge(problem, head + body, Example("e", given, expected))
    assert outcome.passed, outcome


@pytest.mark.parametrize(
    ("problem", "code", "detail"),
    [
        (PROBLEM, "def f(x): pass", None),
        (PROBLEM, "def g(x): pass", "does not define f"),
        (Problem(""), "input()", None),
        (Problem(""), "input(", "SyntaxError"),
    ],
)
def test_loading(pool, problem, code, detail):
    failure = asyncio.run(Judge(pool, problem).load_failure(code))
    assert detail in failure.detail if detail else failure is None
