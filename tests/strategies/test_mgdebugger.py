import pytest
from scripted import FUNCTION, ScriptedModel, block
from strategies.attempts import attempt_of

from solidcoder.agents import hierarchy
from solidcoder.core.problem import Function
from solidcoder.strategies.method import Method

FOLD = "def fold(values):\n    return functools.reduce(larger, values)\n"
WRONG_LARGER = "def larger(a, b):\n    return min(a, b)\n"
RIGHT_LARGER = "def larger(a, b):\n    return max(a, b)\n"
DERIVED = [block("assert larger(3, 9) == 9"), block("assert fold([3, 9, 4]) == 9")]


@pytest.fixture
def strategy():
    return "mgdebugger"


def tree(kit, larger, answer="fold(values)"):
    return f"import functools\n\n\n{FOLD}\n\n{larger}\n\n{kit.program(answer)}"


def test_a_leaf_is_mended_before_its_caller_is_tested(kit, solve):
    result, model = solve(
        write=block(kit.wrong_on_example),
        decompose=block(tree(kit, WRONG_LARGER)),
        derive=DERIVED,
        mend=block(f"{RIGHT_LARGER}\nprint(larger(1, 2))"),
    )
    assert model.stages == ["write", "decompose", "derive", "mend", "derive"]
    assert "derive tests for `larger`" in model.prompts("derive")[0]
    assert "larger(3, 9)" in model.prompts("mend")[0]
    assert RIGHT_LARGER in model.prompts("derive")[1]
    assert (result["code"], result["status"]) == (tree(kit, RIGHT_LARGER), "examples-only")


def test_the_root_is_debugged_last_on_the_examples_and_keeps_its_helpers(kit, solve):
    result, model = solve(
        write=block(kit.wrong_on_example),
        decompose=block(tree(kit, RIGHT_LARGER, "-fold(values)")),
        derive=DERIVED,
        mend=block(kit.program("fold(values)")),
    )
    assert model.stages == ["write", "decompose", "derive", "derive", "mend"]
    assert "mend the program" in model.prompts("mend")[0]
    assert result["status"] == "examples-only"


def test_each_round_starts_again_from_the_seed(kit, solve):
    _, model = solve(
        *("-p2", "-d2"),
        write=block(kit.wrong_on_example),
        decompose="I would rather not.",
        mend=block(kit.program("0")),
    )
    assert model.stages == ["write", *["decompose", "mend", "mend"] * 2]
    assert len(set(model.prompts("decompose"))) == 1


def test_a_reply_without_the_helper_leaves_the_program_whole(kit, pool):
    attempt, _ = attempt_of(
        Method("mgdebugger", plans=1, repairs=1),
        kit,
        pool,
        write=block(kit.wrong_on_example),
        decompose=block(tree(kit, WRONG_LARGER)),
        derive=[DERIVED[0], "No tests."],
        mend=[block("def larger(a, b:\n    return"), "No idea."],
    )
    assert attempt.last.code == tree(kit, WRONG_LARGER)


def test_a_helper_of_a_method_has_leetcodes_names_in_scope(command, tmp_path):
    path = tmp_path / "largest.py"
    path.write_text(
        "class Solution:\n    def largest(self, values: List[int]) -> int:\n"
        '        """\n        >>> Solution().largest([3, 9, 4])\n        9\n        """\n'
    )
    method = "class Solution:\n    def largest(self, values):\n        return -top(values)\n"
    helper = "def top(values: List[int]) -> int:\n    return nlargest(1, values)[0]\n"
    program = block(f"{helper}\n{method}")
    derived = block("assert top([1, 2]) == 2")
    with ScriptedModel(write=program, decompose=program, derive=derived, mend="") as model:
        command("solve", path, "--strategy=mgdebugger", "-p1", "-d1", *model.flags)
    assert model.stages == ["write", "decompose", "derive", "mend"]
    assert "mend the program" in model.prompts("mend")[0]


def test_functions_that_a_call_cannot_test_are_left_to_the_root():
    code = """\
import sys
def parse(input): return int(input)
def read(): return parse(sys.stdin.readline())
n = read()
def scaled(x): return x * n
def odd(x): return x > 0 and even(x - 1)
def even(x): return x == 0 or odd(x - 1)
def unused(): return 0
print(odd(scaled(2)))
"""
    assert hierarchy.helpers_bottom_up(code, None) == ["parse", "even", "odd"]


def test_helpers_that_the_stub_gives_are_trusted():
    given = Function("largest", f"{RIGHT_LARGER}\ndef largest(values): ...")
    assert hierarchy.helpers_bottom_up(tree(FUNCTION, RIGHT_LARGER), given) == ["fold"]


def test_a_mended_helper_brings_what_it_needs_and_changes_nothing_else():
    larger = "def larger(a, b):\n    return heapq.nlargest(1, [a, b])[0]\n"
    revision = f"import heapq\n{larger}def fold(values):\n    return 0\n"
    mended = hierarchy.with_helper_of(revision, "larger", tree(FUNCTION, WRONG_LARGER))
    assert mended == f"import heapq\n\n\n{tree(FUNCTION, larger)}"
