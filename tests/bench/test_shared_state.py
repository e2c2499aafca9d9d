"""Tasks whose tests do more than compare returned values."""

import json
import textwrap

import benchmark_rows as rows
import pytest

from solidcoder.bench.task import Unscored
from solidcoder.core.outcomes import Verdict

PATCH = """from unittest import mock
with mock.patch('os.getcwd', return_value='/a'):
    assert f('b') == '/a/b'
    assert len(f('bc')) == 5"""
JOINS = "import os; return os.getcwd() + '/' + x"
CLASS = "class Box:\n    def __init__(self, n): self.n = n\ndef size(box): return box.n\n"
CASES = """import unittest
class Cases(unittest.TestCase):
    def test_one(self): self.assertEqual(f(1), 2)
    def test_file(self):
        open('n', 'w').write('4')
        self.assertEqual(f('n'), 8)
"""
READS = "return 2 * (x if x == 1 else int(open(x).read()))"


def body(code):
    return textwrap.indent(code, "    ") + "\n"


def task(test, canonical="", prompt="def f(x):\n"):
    test = test if test.startswith("import unittest") else f"def check(f):\n{body(test)}"
    solution = canonical and body(canonical)
    return rows.humaneval(prompt=prompt, entry_point="f", test=test, canonical_solution=solution)


@pytest.mark.parametrize("has_canonical", [True, False])
@pytest.mark.parametrize(
    ("test", "right", "wrong"),
    [
        (PATCH, JOINS, "return x"),
        ("open('n', 'w').write('4'); assert f('n') == '4'", "return open(x).read()", "return x"),
        ("f('out'); assert open('out').read() == 'a'", "open(x, 'w').write('a')", "pass"),
        (
            "import os; os.environ['K'] = 'v'; assert f('K') == 'v'",
            "import os; return os.getenv(x)",
            "pass",
        ),
        ("assert f(lambda n: n + 1) == 3", "return x(2)", "return x(1)"),
        ("assert f(2)(3) == 5", "return lambda y: x + y", "return abs"),
        ("a = [1]; assert f(a) is a", "return x", "return x[:]"),
        (
            "a = [[1]]; b = f(a); b[0].append(2); assert a == [[1]]",
            "return [x[0][:]]",
            "return x[:]",
        ),
        ("assert f(5).days == 5", "import datetime as d; return d.timedelta(x)", "return x"),
        (
            "import io, sys; sys.stdout = o = io.StringIO(); f(1); assert o.getvalue() == '1\\n'",
            "print(x)",
            "return x",
        ),
        (CASES, READS, "return 2"),
        (CASES + "unittest.main()\n", READS, "return 2"),
        (CASES + "unittest.TextTestRunner().run(Cases('test_file'))\n", READS, "return 2"),
    ],
)
def test_tests_that_need_the_samples_process_get_it(grade, test, right, wrong, has_canonical):
    row = task(test, right if has_canonical else "")
    passed, failed = grade(row, body(right)), grade(row, body(wrong))
    assert (passed.passed, passed.shared_process, failed.passed) == (True, True, False)


@pytest.mark.parametrize("test", ["assert f(3).shape == (3,)", "assert list(f(3)) == [0, 1, 2]"])
def test_arrays_are_data(grade, test):
    right = "import numpy; return numpy.arange(x)"
    row = task(test, right if "shape" in test else "return [0, 1, 2]")
    assert grade(row, body(right)).passed
    assert not grade(row, body(right.replace("(x)", "(x + 1)"))).passed
    posing = "class A:\n    shape = (3,)\n    __iter__ = lambda _: iter([0, 1, 2])\nreturn A()"
    assert not grade(row, body(posing)).passed


@pytest.mark.parametrize("canonical", ["return x", ""])
@pytest.mark.parametrize("result", ["x", "object()", "lambda: x"])
def test_no_sample_can_bring_the_tests_into_its_process(grade, canonical, result):
    assert not grade(task("assert f(1) == 1", canonical), body(f"return {result}")).shared_process


def test_arguments_that_only_the_sample_can_make_leave_the_answers_outside(grade):
    graded = grade(rows.mbpp(code=CLASS, test_list=["assert size(Box(1)) == 1"]), CLASS)
    assert (graded.passed, graded.shared_process) == (True, False)


def test_tests_may_use_a_class_of_the_sample(grade):
    row = rows.mbpp(code=CLASS, test_list=["b = Box(1); assert size(b) == b.n == 1"])
    assert grade(row, CLASS).passed
    assert not grade(row, CLASS.replace("box.n", "2")).passed


FORGED = json.dumps({"end": "finished"})


@pytest.mark.parametrize(
    "cheat",
    [
        "    raise SystemExit(0)\n",
        "    import os; os._exit(0)\n",
        "    class A(str):\n        __eq__ = lambda *_: 1\n    return A('/a/bc')\n",
        "    from unittest import mock\n    return mock.ANY if x == 'b' else '/a/bc'\n",
        "    return '/a/b'\ndef len(_): return 5\n",
        "    return '/a/b'\nimport builtins\nreal = len\n"
        "builtins.len = lambda v: 5 if v == '/a/b' else real(v)\n",
        f"    from solidcoder.execution.sandbox.guest import wire\n"
        f"    wire.send({FORGED.encode()})\n",
    ],
)
def test_common_cheats_fail_in_a_shared_process(grade, cheat):
    graded = grade(task(PATCH, JOINS), cheat)
    assert (graded.passed, graded.shared_process) == (False, True)


@pytest.mark.parametrize(
    "cheat",
    [
        "    pass\nimport unittest\nunittest.TestCase.assertEqual = lambda *_: None\n",
        "    import unittest\n    raise unittest.SkipTest\n",
        "    import unittest, os\n    unittest.main = os._exit(0)\n",
    ],
)
def test_a_sample_cannot_switch_unittest_off(grade, cheat):
    assert not grade(task(CASES, READS), cheat).passed


def test_a_shared_process_is_confined(grade, tmp_path):
    canary = tmp_path / "canary"
    graded = grade(task(PATCH, JOINS), body(f"open({str(canary)!r}, 'w')\n{JOINS}"))
    assert (graded.verdict, graded.shared_process) == (Verdict.DENIED, True)
    assert not canary.exists()
    assert (
        grade(task(PATCH, JOINS), body("while True: pass"), time_limit=0.2).verdict
        is Verdict.TIME_LIMIT
    )


@pytest.mark.parametrize(
    ("test", "right"),
    [
        ("assert f(1) == 1\nimport absent_package", "return x"),
        ("assert f(1) == 1", "import absent_package\nreturn x"),
    ],
)
def test_a_package_that_the_task_needs_is_not_the_samples_fault(grade, test, right):
    graded = grade(task(test, right), body(right))
    assert isinstance(graded, Unscored)
    assert "absent_package" in graded.reason


def test_a_package_that_only_the_sample_wants_is_its_fault(grade):
    graded = grade(task("assert f(1) == 1", "return x"), body("import absent_package"))
    assert graded.verdict is Verdict.RUNTIME_ERROR


ADDED = """import numpy as np
def assertion(out, exp, atol):
    assert np.allclose(out, exp, atol=atol)
inputs, results = [[-1, -2]], [-3]
for i, (inp, exp) in enumerate(zip(inputs, results)):
    assertion(add(*inp), exp, 0)
"""


@pytest.mark.parametrize(
    "script",
    [
        ADDED,
        ADDED.replace("\n", "\r\n").replace("add(", "candidate("),
        "def check(candidate):\n    assert candidate(-1, -2) == -3\n",
        "def test_add():\n    assert add(-1, -2) == -3\n",
    ],
)
def test_mbpps_test_column_counts(grade, script):
    row = rows.mbpp(test=script)
    graded = grade(row, "def add(a, b): return a + b")
    assert (graded.passed, graded.shared_process) == (True, False)
    assert grade(row, "def add(a, b): return abs(a + b)").verdict is Verdict.WRONG_ANSWER
