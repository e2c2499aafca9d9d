import pytest

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Checker, Example, Problem, Rules
from solidcoder.core.program import Program

DOUBLE = Example("double", "21\r\n", "42\r\n")
TIGHT = Problem("", rules=Rules(time_limit=0.3, memory_limit=100))
DEEP = """
import functools, sys, threading
sys.setrecursionlimit(10**6)
@functools.cache
def depth(n):
    return n and 1 + depth(n - 1)
def main():
    print(depth(int(input()) * 2000) // 1000)
"""


@pytest.mark.parametrize(
    "code",
    [
        "print(int(input()) * 2)",
        "import sys; sys.stdout.buffer.write(b'%d' % (2 * int(sys.stdin.buffer.readline())))",
        "print(2 * int(open(0).read()))",
        "import os; os.write(1, b'%d' % (2 * int(os.read(0, os.fstat(0).st_size))))",
        "import mmap; print(2 * int(mmap.mmap(0, 0, access=mmap.ACCESS_READ).readline()))",
        "print(42 if input() == '21' else 'a carriage return came through')",
        "if __name__ == '__main__':\n    print(42)\n    exit()\nprint(0)",
        "import atexit; atexit.register(print, 42)",
        "out = open(1, 'w'); out.write('42')",
        "import sys; print(42); sys.stdout.close()",
        "import sys; print('noise ' * 10**6, file=sys.stderr); print(42)",
        "import threading, time; threading.Timer(0.05, print, [42]).start()",
        DEEP + "threading.stack_size(1 << 28); threading.Thread(target=main).start()",
        "import asyncio\nasync def main(): print(42)\nasyncio.run(main())",
        "import numpy; print(int(numpy.ones(42) @ numpy.ones(42)))",
        "open('notes', 'w').write('42'); print(open('notes').read())",
    ],
)
def test_what_contest_programs_do_works(judge, code):
    outcome = judge(Problem(""), code, DOUBLE)
    assert outcome.verdict is Verdict.PASSED, outcome


@pytest.mark.parametrize(
    ("code", "verdict", "detail"),
    [
        ("print(41)", Verdict.WRONG_ANSWER, ""),
        ("", Verdict.WRONG_ANSWER, ""),
        ("import sys; print('why', file=sys.stderr)", Verdict.WRONG_ANSWER, "stderr: why"),
        ("print(42); raise SystemExit(3)", Verdict.RUNTIME_ERROR, "exited with status 3"),
        ("print(42); exit('bad input')", Verdict.RUNTIME_ERROR, "bad input"),
        ("print(42", Verdict.RUNTIME_ERROR, "SyntaxError"),
        ("import ctypes; ctypes.string_at(0)", Verdict.RUNTIME_ERROR, "signal 11"),
        ("print(42, flush=True)\nwhile True: pass", Verdict.TIME_LIMIT, "limit: 0.3 s"),
        ("import time; time.sleep(99)", Verdict.TIME_LIMIT, "without computing"),
        ("data = b'x' * (1 << 40)", Verdict.MEMORY_LIMIT, "MemoryError"),
    ],
)
def test_verdicts(judge, code, verdict, detail):
    outcome = judge(TIGHT, code, DOUBLE)
    assert outcome.verdict is verdict
    assert detail in outcome.detail


def test_memory_and_output_limits(judge):
    problem = Problem("", rules=Rules(memory_limit=100))
    outcome = judge(problem, "data = b'x' * (110 << 20); print(42)", DOUBLE)
    assert (outcome.verdict, outcome.memory_mb > 100) == (Verdict.MEMORY_LIMIT, True)
    outcome = judge(problem, "while True: print('x' * 99999)", DOUBLE)
    assert outcome.verdict is Verdict.OUTPUT_LIMIT


def test_cpu_time_is_reported(judge):
    code = "import time\nwhile time.process_time() < 0.2: pass\nprint(42)"
    assert judge(Problem(""), code, DOUBLE).cpu_seconds >= 0.19


def test_a_traceback_has_only_the_programs_own_lines(judge):
    detail = judge(TIGHT, "import json\ndef read():\n    json.loads('x')\nread()", DOUBLE).detail
    assert detail.splitlines()[:4] == [
        '  File "solution.py", line 4, in <module>',
        "    read()",
        '  File "solution.py", line 3, in read',
        "    json.loads('x')",
    ]
    assert detail.count("File") == 2


def test_runs_repeat_and_share_nothing(judge):
    code = (
        "import math, os, random\n"
        "print(random.random(), hash('a'), os.listdir(), hasattr(math, 'mark'))\n"
        "math.mark = open('left', 'w')"
    )
    outputs = {judge(Problem(""), code, DOUBLE).actual for _ in range(4)}
    assert len(outputs) == 1
    assert outputs.pop().endswith("[] False\n")


def test_a_checker_decides_in_place_of_the_comparison(judge):
    checker = (
        "import sys\n"
        "given, output, answer = (open(name).read() for name in sys.argv[1:])\n"
        "sys.exit(0 if int(output) % int(given) == 0 else 'not a multiple')"
    )
    problem = Problem("", rules=Rules(checker=Checker(Program(checker))))
    assert judge(problem, "print(63)", DOUBLE).passed
    assert judge(problem, "print(64)", DOUBLE).detail == "the checker says: not a multiple"
    assert judge(problem, "print('many')", DOUBLE).verdict is Verdict.WRONG_ANSWER


@pytest.mark.parametrize("checker", ["raise SystemExit(3)", "import no_such_module"])
def test_a_broken_checker_is_not_a_wrong_answer(judge, checker):
    with pytest.raises(InputError, match="the checker failed on double"):
        judge(Problem("", rules=Rules(checker=Checker(Program(checker)))), "print(42)", DOUBLE)
