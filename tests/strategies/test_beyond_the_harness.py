"""What `adaptive` does once its harness finds nothing: speed, aimed inputs, and questions."""

import pytest
from scripted import FUNCTION, ScriptedModel, block, umpire

import solidcoder
from solidcoder.agents.asking import render
from solidcoder.core.problem import Example, Function, Problem
from solidcoder.execution.judge import tracing
from solidcoder.search.fuzzing.mutation import constants_in

SUM = 'def total(n):\n    """1 + 2 + ... + n.\n\n    >>> total(3)\n    6\n    """\n'
SUM_HARNESS = """
def generate(rng, size): return (rng.randint(0, 50 * size),)
def valid(case): return case[0] >= 0
def reference(case): return case[0] * (case[0] + 1) // 2
"""
# It is bounded, so that no test waits for the whole time limit.
LOOP = """def total(n):
    s = i = 0
    for i in range(1, min(n, 2**23) + 1):
        s += i
    return s + (n - i) * (n + i + 1) // 2
"""
FORMULA = "def total(n):\n    return n * (n + 1) // 2\n"


@pytest.fixture
def strategy():
    return "adaptive"


def solved(statement, **script):
    with ScriptedModel(**script) as model:
        return solidcoder.solve(statement, model="openai:scripted", base_url=model.url), model


def test_a_program_that_grows_far_faster_than_the_reference_is_sped_up():
    result, model = solved(SUM, write=block(LOOP), harness=block(SUM_HARNESS), speed=block(FORMULA))
    assert (result.code, result.status, result.slow) == (FORMULA, "checked", None)
    (prompt,) = model.prompts("speed")
    assert "grows far faster than the reference" in prompt
    assert "%: s += i" in prompt or "%: for i in" in prompt


def test_a_faster_program_that_differs_is_not_kept_and_the_status_says_slow():
    wrong_when_large = FORMULA.replace("// 2", "// 2 + (n == 100_002 + len('a'))")
    harness = SUM_HARNESS.replace(
        "case[0] >= 0", "case[0] in (3, 11, 101) or case[0] % 10 in (7, 9) or case[0] % 1000 == 3"
    )
    result, _ = solved(
        SUM, write=block(LOOP), harness=block(harness), speed=block(wrong_when_large), repair="No."
    )
    assert (result.code, result.status) == (LOOP, "checked")
    assert "; but it is slow: it takes" in result.reason


def test_among_programs_the_one_that_grows_slowly_is_best():
    harness = SUM_HARNESS.replace("case[0] * (case[0] + 1) // 2", "sum(range(case[0] + 1))")
    found = solidcoder.verify(SUM, LOOP, FORMULA, harness=harness)
    assert (found.best, found.programs[1].slow) == ("program 2", None)
    assert "than another program" in found.programs[0].slow.reason


def test_a_programs_constants_are_tried(kit):
    trap = kit.program("0 if 77123 in values else max(values)")
    found = solidcoder.verify(kit.statement, trap, harness=kit.harness(valid="values"))
    assert "77123" in found.programs[0].counterexample.input


def test_constants_come_from_code_and_not_from_remarks():
    code = '"""Not 77."""\nif n % 10**9 > 2.5 and s == "#x":  # nor 88\n    n //= 33'
    assert constants_in(code) == (10, 9, 2.5, 33, 10**9, "#x")


def test_a_path_that_nothing_took_buys_one_call_for_inputs(kit, solve):
    draft = "def top(values):\n    if sum(values) == 31 * 31 * 31 * 31:\n        return 0\n"
    draft += "    return max(values)\n" + kit.program("top(values)")
    case = "largest([923521])" if kit is FUNCTION else "923521"
    script = {"harness": block(kit.harness(valid="values")), "settle": umpire}
    result, model = solve(write=block(draft), inputs=block(case), repair=block(kit.right), **script)
    assert (result["code"], model.stages[2:]) == (
        kit.right,
        ["inputs", "settle", "settle", "repair"],
    )
    assert "return 0  # NEVER REACHED" in model.prompts("inputs")[0]


def test_an_input_that_valid_refuses_blames_nobody_and_a_covered_draft_costs_two_calls(kit, solve):
    harness = block(kit.harness(valid="values and max(map(abs, values)) < 500"))
    draft = "def top(values):\n    if max(values) < 600:\n        return max(values)\n"
    case = "largest([700])" if kit is FUNCTION else "700"
    result, model = solve(
        write=block(draft + kit.program("top(values)")), harness=harness, inputs=block(case)
    )
    assert (result["status"], result["search"]["always_true"]) == ("checked", [2])
    assert model.stages[2:] == ["inputs"]
    assert len(solve(write=block(kit.right), harness=harness)[1].stages) == 2


def test_what_valid_refuses_is_a_question_unless_the_statement_settles_it():
    (question,) = solidcoder.verify(SUM, FORMULA, harness=SUM_HARNESS).programs[0].questions
    assert (question.kind, question.input, question.actual) == ("open", "total(-3)", "3")
    settled = SUM.replace("... + n.", "... + n, for a non-negative n.")
    assert solidcoder.verify(settled, FORMULA, harness=SUM_HARNESS).programs[0].questions == ()


def test_programs_that_differ_with_no_oracle_raise_a_question():
    programs = FUNCTION.right, FUNCTION.wrong_on_negatives
    found = solidcoder.verify(FUNCTION.statement, *programs, harness=FUNCTION.harness(answer=None))
    (question,) = found.programs[1].questions
    assert (question.actual, int(question.expected) < 0) == ("0", True)


def test_a_repair_sees_each_kind_of_failure(kit, solve):
    draft = kit.program("max(0, *values) + 0 // (len(values) != 2)")
    script = {"harness": block(kit.harness(valid="values")), "settle": umpire}
    _, model = solve(write=block(draft), repair=block(kit.right), **script)
    prompt = model.prompts("repair")[0]
    assert "Result: wrong answer" in prompt
    assert "ZeroDivisionError" in prompt


def test_a_trace_leaves_out_the_reading_of_input():
    code = "data = sys.stdin.read().split()\nfor i in range(2):\n    a = int(data[i])\nb = a * 2"
    steps = [[1, "data = ['1', '2']"], [2, "i = 0"], [3, "a = 1"], [4, "b = 4"]]
    assert tracing.shown(steps, code) == "4: b = a * 2  # b = 4"


def test_an_example_that_the_statement_has_in_other_words_is_not_repeated():
    examples = (Example("1", "f([1, 2], 3)", "-4"), Example("2", "f([1, 2], 3)", "4"))
    problem = Problem(
        "Input: xs = [1,2], k = 3\nOutput: -4", Function("f", "def f(xs, k): ..."), examples
    )
    prompt = render("write_code", problem, small=False, plan="")
    assert ("gives `-4`" in prompt, "gives `4`" in prompt) == (False, True)


def test_the_papers_attacker_hears_why_it_was_rejected_and_a_fix_sees_every_call():
    attack = block("assert largest([-5]) - largest([-7]) == 2")
    script = {"attack": attack, "review": ["Too vague.\nVERDICT: UNFAIR", "VERDICT: FAIR"]}
    with ScriptedModel(
        write=block(FUNCTION.wrong_on_negatives), fix=block(FUNCTION.right), **script
    ) as model:
        solidcoder.solve(
            FUNCTION.statement, strategy="solidcoder", model="openai:scripted", base_url=model.url
        )
    first, second = model.prompts("attack")[:2]
    assert ("Too vague" in first, "Too vague" in second, "is unfair if" in first) == (
        False,
        True,
        True,
    )
    assert "largest([-5]) gave 0\nlargest([-7]) gave 0" in model.prompts("fix")[0]


def test_the_trace_step_takes_the_example_that_runs_most_of_the_code():
    statement = SUM.replace("    >>> total(3)", "    >>> total(0000)\n    0\n    >>> total(3)")
    with ScriptedModel(write=block(LOOP)) as model:
        solidcoder.solve(
            statement, strategy="solidcoder", attacks=0, model="openai:scripted", base_url=model.url
        )
    assert "`total(3)` must give" in model.prompts("trace")[0]


def test_slowness_on_a_case_that_the_reference_answered_is_mended_and_not_disputed():
    harness = block(f"{SUM_HARNESS}EDGE_CASES = [(10**12,)]")
    with ScriptedModel(
        write=block(LOOP.replace("2**23", "n")), harness=harness, repair=block(FORMULA)
    ) as model:
        result = solidcoder.solve(SUM, time_limit=0.3, model="openai:scripted", base_url=model.url)
    assert (result.code, model.stages[2:]) == (FORMULA, ["repair"])
