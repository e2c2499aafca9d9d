import asyncio
import textwrap

import pytest
from scripted import FUNCTION, block

from solidcoder.core.problem import Example, Problem
from solidcoder.execution.judge.service import Judge

KEEPS_THE_LEAST = """\
best = values[0]
for value in values[1:]:
    if value < best:
        best = value
"""


@pytest.fixture
def strategy():
    return "ldb"


@pytest.fixture
def looping(kit):
    if kit is FUNCTION:
        return f"def largest(values):\n{textwrap.indent(KEEPS_THE_LEAST, '    ')}    return best\n"
    return f"values = list(map(int, input().split()))\n{KEEPS_THE_LEAST}print(best)\n"


@pytest.fixture
def traced(pool):
    async def trace(code):
        judge = Judge(pool, Problem(""))
        (failure,) = await judge.test(code, [Example("example", "1", "never")])
        return await judge.trace_blocks(code, failure)

    return lambda code: asyncio.run(trace(code))


def test_real_values_are_judged_and_the_verdicts_guide_the_repair(kit, solve, looping):
    script = {"write": block(looping), "judge": "Block 3: WRONG", "regenerate": block(kit.right)}
    result, model = solve(**script)
    assert (model.stages, result["code"]) == (["write", "judge", "regenerate"], kit.right)
    state = "values = [3, 9, 4], best = 3, value = 9"
    third = f"# before: {state}\nif value < best:\n# after: {state}\n"
    assert third in model.prompts("judge")[0].partition("Block 3,")[2].partition("Block 4,")[0]
    assert "Block 3: WRONG" in model.prompts("regenerate")[0]


def test_a_program_that_cannot_run_is_repaired_from_its_error(kit, solve):
    _, model = solve(write=block(kit.program("max(values")), regenerate=block(kit.right))
    assert model.stages == ["write", "regenerate"]
    assert "SyntaxError" in model.prompts("regenerate")[0]


def test_straight_lines_are_one_block_and_a_branch_not_taken_is_none(traced):
    code = (
        "import math\ndef twice(n):\n    return 2 * n\n"
        "a = 1\nb = (a +\n     1)\nif b < a:\n    a = 0\nprint(twice(b))\n"
    )
    assert [(b.function, b.source, b.before, b.after) for b in traced(code).blocks] == [
        ("<module>", "a = 1\nb = (a +\n     1)\nif b < a:", "", "a = 1, b = 2"),
        ("twice", "return 2 * n", "n = 2", "n = 2, returns 4"),
        ("<module>", "print(twice(b))", "a = 1, b = 2", "a = 1, b = 2"),
    ]


@pytest.mark.parametrize("turns", [8, 500])
def test_a_long_run_shows_its_first_five_blocks_and_its_last_five(traced, turns):
    run = traced(f"n = 0\nwhile n < {turns}:\n    n += 1\nprint(n)\n")
    assert [block.follows_gap for block in run.blocks] == [False] * 5 + [True] + [False] * 4
    assert (run.blocks[-1].source, run.blocks[-1].after) == ("print(n)", f"n = {turns}")
    assert not run.cut_short


def test_an_endless_run_is_cut_short_and_says_so(kit, solve):
    endless = "n = 0\nwhile True:\n    n += 1\n"
    code = f"def largest(values):\n{textwrap.indent(endless, '    ')}" if kit is FUNCTION else None
    script = {"write": block(code or f"{endless}print(input())"), "judge": "", "regenerate": ""}
    _, model = solve("-d1", "--time-limit=0.2", **script)
    assert "was not followed further" in model.prompts("judge")[0]


def test_a_crash_ends_the_trace_at_its_block(traced):
    run = traced("a = 0\nb = 1 / a\nc = 2\n")
    assert [(block.source, block.after) for block in run.blocks] == [("a = 0\nb = 1 / a", "a = 0")]
