"""Problems on which a right program may differ from the examples and from the reference."""

import pytest
from scripted import ScriptedModel, block

import solidcoder

STATEMENT = """Print two positive integers whose sum is n, for n from 2 to 500.
If there are several answers, print any of them.

Sample Input
5

Sample Output
2 3
"""
RIGHT = "print(1, int(input()) - 1)\n"
HALVES = "n = int(input())\nprint(n // 2, n - n // 2)\n"
WRONG_ON_EVEN = "n = int(input())\nprint(1, n - 2 + n % 2)\n"
WRONG_ON_SAMPLE = "print(1, int(input()))\n"
GENERATE = "def generate(rng, size):\n    return f'{rng.randint(2, 25 * size)}\\n'\n"
REFERENCE = "def reference(case):\n    n = int(case)\n    return f'{n // 2} {n - n // 2}'\n"
CHECK = (
    "def check(case, output):\n    a, b = map(int, output.split())\n"
    "    assert a > 0 and b > 0 and a + b == int(case)\n"
)
LAZY = "def check(case, output):\n    assert len(output.split()) == 2\n"
CHECKER = """import sys
n, (a, b) = int(open(sys.argv[1]).read()), map(int, open(sys.argv[2]).read().split())
sys.exit(0 if a > 0 and b > 0 and a + b == n else 1)
"""
BY_THE_ANSWER = """import sys
output, answer = (sum(map(int, open(name).read().split())) for name in sys.argv[2:4])
sys.exit(int(output != answer))
"""


@pytest.fixture
def run(command, tmp_path):
    def run(program, *flags, verb="verify", **options):
        arguments = []
        for name, text in {"statement.txt": STATEMENT, "a.py": program}.items():
            (tmp_path / name).write_text(text)
            arguments.append(tmp_path / name)
        for name, text in options.items():
            (tmp_path / f"own_{name}.py").write_text(text)
            arguments += [f"--{name}", tmp_path / f"own_{name}.py"]
        finished = command(verb, *arguments, "--json", *flags)
        return finished.code, finished.json["programs"][0]

    return run


@pytest.mark.parametrize(
    ("program", "oracles", "status"),
    [
        (RIGHT, CHECK, "checked"),
        (RIGHT, REFERENCE + CHECK, "checked"),
        (WRONG_ON_EVEN, CHECK, "failed"),
        (WRONG_ON_SAMPLE, CHECK, "failed"),
        (WRONG_ON_SAMPLE, LAZY, "suspect"),
        (HALVES.replace("n // 2,", "n // 2 + (n > 9),"), REFERENCE + LAZY, "suspect"),
        (RIGHT, REFERENCE, "suspect"),
    ],
)
def test_check_judges_what_differs(run, program, oracles, status):
    code, found = run(program, harness=GENERATE + oracles)
    assert (found["status"], code) == (status, status != "checked")


def test_a_reference_that_differs_is_not_said_to_be_satisfied(run):
    _, found = run(RIGHT, harness=GENERATE + REFERENCE + CHECK)
    assert "satisfied your harness's check on" in found["reason"]


def test_a_check_that_may_not_test_for_the_best_earns_nothing():
    problem = 'def f(n):\n    """The fewest coins of 1, 3 and 4 that make n. Return any of them."""'
    greedy = "def f(n):\n    return [4] * (n // 4) + {3: [3]}.get(n % 4, [1] * (n % 4))"
    harness = (
        "def generate(rng, size): return (rng.randint(1, 9 * size),)\n"
        "def reference(case):\n    best = [[]]\n    for n in range(1, case[0] + 1):\n"
        "        best += [min((best[n - c] + [c] for c in (1, 3, 4) if c <= n), key=len)]\n"
        "    return best[-1]\n"
        "def check(case, coins): return sum(coins) == case[0] and {*coins} <= {1, 3, 4}\n"
    )
    (found,) = solidcoder.verify(problem, greedy, harness=harness).programs
    assert (found.status, "differs in size" in found.reason) == ("unchecked", True)


def test_solve_keeps_a_right_program_and_its_folder_replays(command, tmp_path):
    (tmp_path / "statement.txt").write_text(STATEMENT)
    with ScriptedModel(write=block(RIGHT), harness=block(GENERATE + CHECK)) as model:
        flags = ("--json", "-o", tmp_path / "out", *model.flags)
        result = command("solve", tmp_path / "statement.txt", *flags).json
    assert (result["status"], result["usage"]["calls"]) == ("checked", 2)
    assert command("test", tmp_path / "out", tmp_path / "out" / "solution.py").code == 0


@pytest.mark.parametrize(
    ("program", "checker", "status"),
    [
        (RIGHT, CHECKER, "checked"),
        (WRONG_ON_EVEN, CHECKER, "failed"),
        (WRONG_ON_EVEN, BY_THE_ANSWER, "examples-only"),
    ],
)
def test_a_checker_needs_no_reference(run, program, checker, status):
    generator = "import random\nprint(random.randint(2, 60))\n"
    _, found = run(program, generator=generator, checker=checker)
    assert (found["status"], found["search"]["oracles"]) == (status, ["checker"])
