import threading

import pytest
from model_server import error
from scripted import FUNCTION, ScriptedModel, block, umpire


@pytest.fixture
def strategy():
    return "adaptive"


@pytest.fixture
def script(kit):
    return {"harness": block(kit.harness()), "settle": umpire}


@pytest.mark.whole_search
def test_it_is_the_default_and_a_right_draft_costs_two_calls_made_side_by_side(
    kit, command, tmp_path
):
    both = threading.Barrier(2, timeout=20)

    def once_both_are_asked(reply):
        return lambda request: (both.wait(), block(reply))[1]

    replies = {
        "write": once_both_are_asked(kit.right),
        "harness": once_both_are_asked(kit.harness()),
    }
    with ScriptedModel(**replies) as model:
        result = command("solve", kit.write(tmp_path), "--json", *model.flags).json
    assert (result["strategy"], result["status"], result["usage"]["calls"]) == (
        "adaptive",
        "checked",
        2,
    )
    assert result["search"]["cases"] > 500


def test_a_hidden_bug_is_repaired_from_the_smallest_input_and_the_real_values(kit, solve, script):
    helper = (
        "def top(values):\n    best = 0\n"
        "    for v in values:\n        best = max(best, v)\n    return best\n"
    )
    draft = helper + kit.program("top(values)")
    result, model = solve(write=block(draft), repair=block(kit.right), **script)
    assert (result["status"], result["code"]) == ("checked", kit.right)
    assert model.stages[2:] == ["settle", "settle", "repair"]
    assert "3: for v in values:  # v = -1" in model.prompts("repair")[0]
    assert [(test["kind"], test["passed"]) for test in result["tests"]] == [
        ("example", True),
        ("counterexample", True),
    ]


def test_a_failed_example_is_repaired_with_no_dispute(kit, solve, script):
    result, model = solve(write=block(kit.wrong_on_example), repair=block(kit.right), **script)
    assert (result["status"], model.stages[2:]) == ("checked", ["repair"])


def test_a_fix_that_brings_an_old_bug_back_is_undone(kit, solve, script):
    wrong_on_two = kit.program("max(values) + (len(values) == 2)")
    relapse = kit.program("max(0, *values)")
    repairs = [block(code) for code in (wrong_on_two, relapse, kit.right)]
    result, model = solve(write=block(kit.wrong_on_negatives), repair=repairs, **script)
    assert result["code"] == kit.right
    code, _, undone = model.prompts("repair")[2].partition("# A fix that was undone")
    assert wrong_on_two in code
    assert "max(0, *values)" in undone


def test_it_plans_only_after_repairs_fail_and_the_plan_knows_why(kit, solve, script):
    drafts = [block(kit.wrong_on_negatives), block(kit.right)]
    result, model = solve(write=drafts, repair=drafts[0], **script)
    assert (result["status"], model.stages[4:]) == (
        "checked",
        ["repair", "plan", "simulate", "write"],
    )
    assert "# Where earlier programs failed" in model.prompts("plan")[0]


def test_a_mere_doubt_buys_no_new_plan(kit, solve):
    harness = block(kit.harness(answer="max(0, *values)"))
    result, model = solve(write=block(kit.right), repair=block(kit.right), harness=harness)
    assert (result["status"], result["code"]) == ("suspect", kit.right)
    assert "plan" not in model.stages


def test_a_wrong_reference_does_not_bend_a_right_program(kit, solve):
    harness = block(kit.harness(answer="max(0, *values)"))
    result, model = solve(write=block(kit.right), harness=harness, settle=umpire)
    assert (result["status"], result["code"]) == ("examples-only", kit.right)
    assert "repair" not in model.stages


def test_a_model_that_cannot_write_a_harness_gets_examples_only_in_two_calls(kit, solve):
    result, model = solve(write=block(kit.right))
    assert (result["status"], len(model.requests)) == ("examples-only", 2)
    assert "no usable harness" in result["reason"]


def test_the_draft_is_delivered_when_the_harness_call_fails(kit, command, tmp_path):
    with ScriptedModel(write=block(kit.right), harness=error(401, "Revoked.")) as model:
        finished = command("solve", kit.write(tmp_path), *model.flags)
    assert (finished.code, finished.out) == (3, kit.right)


def test_the_harness_model_writes_the_harness_from_the_same_budget(kit, solve, script):
    result, model = solve("--harness-model", "openai:tester", write=block(kit.right), **script)
    asked = dict(
        zip(model.stages, (request.body["model"] for request in model.requests), strict=True)
    )
    assert (asked, result["usage"]["calls"]) == ({"write": "scripted", "harness": "tester"}, 2)


def test_from_repairs_the_users_program_and_shows_the_diff(kit, solve, script, tmp_path):
    (mine := tmp_path / "mine.py").write_text(kit.wrong_on_negatives)
    result, model = solve("--from", mine, repair=block(kit.right), **script)
    changed = [line.split()[-1] for line in result["diff"].splitlines()[2:] if line[0] in "+-"]
    assert [text.strip("+)").removeprefix("print(") for text in changed] == [
        "*values]",
        "max(values",
    ]
    assert ("write" in model.stages, mine.read_text()) == (False, kit.wrong_on_negatives)


def test_from_leaves_a_program_that_survives_as_it_is(kit, solve, script, tmp_path):
    (mine := tmp_path / "mine.py").write_text(kit.right)
    result, model = solve("--from", mine, **script)
    assert (result["code"], result["diff"], model.stages) == (kit.right, "", ["harness"])


@pytest.mark.parametrize("whole", [True, False])
def test_from_loses_nothing_else_in_the_file(whole, command, tmp_path):
    around = (
        "# Mine.\ndef other():\n    return 1\n\n\n{}\n\n"
        "if __name__ == '__main__':\n    print(largest([1]))\n"
    )
    (mine := tmp_path / "mine.py").write_text(around.format(FUNCTION.wrong_on_negatives))
    reply = block(around.format(FUNCTION.right) if whole else FUNCTION.right)
    with ScriptedModel(harness=block(FUNCTION.harness()), settle=umpire, repair=reply) as model:
        finished = command("solve", FUNCTION.write(tmp_path), "--from", mine, *model.flags)
    assert finished.out == around.format(FUNCTION.right)
    assert "+    return max(values)" in finished.err


def test_from_is_refused_with_another_strategy(command, tmp_path):
    (mine := tmp_path / "mine.py").write_text(FUNCTION.right)
    finished = command("solve", FUNCTION.write(tmp_path), "--from", mine, "--strategy", "direct")
    assert (finished.code, "--from needs the adaptive strategy" in finished.err) == (2, True)


def test_a_change_that_rests_on_an_unsettled_dispute_is_pointed_out(kit, solve):
    harness = block(kit.harness(answer="max(0, *values)"))
    result, _ = solve(write=block(kit.right), repair=block(kit.wrong_on_negatives), harness=harness)
    assert "Nothing settled which is right" in result["notes"][0]
