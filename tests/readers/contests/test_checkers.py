import asyncio

import pytest
from polyglot import needs

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Checker, Example, Problem, Rules
from solidcoder.core.program import Program
from solidcoder.execution.judge.service import Judge
from solidcoder.readers import read_problem
from solidcoder.workflows.output.problem_files import problem_files

EXAMPLE = Example("six", "6\n", "2\n")
PAIR = {"test/six.in": "6\n", "test/six.out": "2\n"}
# Any divisor will do.
TESTLIB = """#include "numbers.h"
int main(int count, char **files) {
    if (number(files[3]) != 2) return 3;
    return number(files[1]) % number(files[2]) ? fputs("no divisor", stderr), 1 : 0;
}
"""
HEADER = """#include <stdio.h>
int number(char *file) { int n; fscanf(fopen(file, "r"), "%d", &n); return n; }
"""
KATTIS = """import sys
given, answer, feedback, flag = sys.argv[1:]
assert (open(answer).read(), flag) == ("2\\n", "a flag")
if int(open(given).read()) % int(input()):
    with open(feedback + "judgemessage.txt", "w") as message:
        message.write("no divisor")
    sys.exit(43)
sys.exit(42)
"""


@pytest.fixture
def detail(pool):
    """What the judge says against a program that prints this."""

    def run(checker, printed=3):
        judge = Judge(pool, Problem("", rules=Rules(checker=checker)))
        return asyncio.run(judge.test(f"print({printed})", [EXAMPLE]))[0].detail

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"problem.toml": "checker = 'c.c'", "c.c": TESTLIB, "numbers.h": HEADER},
        {
            "problem.toml": "checker = 'v.py'\nchecker_convention = 'kattis'\n"
            "checker_flags = ['a flag']",
            "v.py": KATTIS,
        },
    ],
    ids=["testlib", "kattis"],
)
def test_a_checker_decides_and_is_saved_whole(write, detail, files):
    needs("c")
    problem = read_problem(write(PAIR | files))
    assert detail(problem.rules.checker, 3) == ""
    assert detail(problem.rules.checker, 4) == "the checker says: no divisor"
    assert read_problem(write(problem_files(problem, {"format": 1}), "saved")) == problem


@pytest.mark.parametrize(("convention", "status"), [("testlib", 2), ("oj", 3), ("oj", 42)])
def test_statuses_that_reject(detail, convention, status):
    checker = Checker(Program(f"raise SystemExit({status})"), convention)
    assert detail(checker) == "the checker says: rejected"


@pytest.mark.parametrize(
    ("convention", "code", "message"),
    [
        ("testlib", "print('FAIL no answer'); raise SystemExit(3)", "status 3: FAIL no answer"),
        ("testlib", "raise SystemExit(7)", "points are not supported"),
        ("testlib", "raise SystemExit(42)", 'checker_convention = "kattis"'),
        ("kattis", "pass", "status 0, not 42 or 43"),
        ("kattis", "1 / 0", "ZeroDivisionError"),
        ("oj", "import no_such_module", "no_such_module"),
    ],
)
def test_a_fault_is_no_verdict(detail, convention, code, message):
    with pytest.raises(InputError, match=f"the checker failed on six: .*{message}"):
        detail(Checker(Program(code), convention))


def test_a_checker_that_does_not_compile_is_one_line(write, command):
    needs("c")
    root = write(PAIR | {"c.c": TESTLIB, "a.py": "print(3)"})
    finished = command("test", root, root / "a.py", "--checker", root / "c.c")
    assert (finished.code, finished.err.count("\n")) == (2, 1)
    assert "the checker does not compile: checker.c:1" in finished.err
    assert "put the header beside the checker" in finished.err
