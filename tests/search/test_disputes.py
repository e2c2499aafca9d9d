"""A model writes the harness, repairs it and settles its disputes."""

import pytest
from model_server import error
from scripted import FUNCTION, RANDOM_VALUES, ScriptedModel, block, umpire

WRONG_ON_NEGATIVES = "max(0, *values)"


def test_a_right_program_costs_one_call_and_the_model_never_sees_it(kit, ask):
    finding, _, model = ask(kit.right + "# a telltale\n", harness=block(kit.harness()))
    assert (finding["status"], model.stages) == ("checked", ["harness"])
    assert "telltale" not in model.requests[0].prompt


def test_the_body_is_kept_from_the_model_where_the_program_is_its_own_statement(command, tmp_path):
    path = tmp_path / "largest.py"
    path.write_text(FUNCTION.statement + "    telltale = max(0, *values)\n    return telltale\n")
    with ScriptedModel(harness=block(FUNCTION.harness()), settle=umpire) as model:
        assert command("verify", path, path, *model.flags).code == 1
    assert all("telltale" not in request.prompt for request in model.requests)
    assert all("largest([3, 9, 4])" in request.prompt for request in model.requests)


def test_no_call_is_made_for_a_program_that_fails_an_example(kit, ask):
    finding, _, model = ask(kit.wrong_on_example)
    assert (finding["status"], model.stages) == ("failed", [])


def test_a_harness_that_contradicts_an_example_goes_back_with_the_evidence(kit, ask):
    script = {"harness": block(kit.harness(answer="min(values)")), "rework": block(kit.harness())}
    finding, result, model = ask(kit.right, **script)
    assert (finding["status"], result["notes"]) == ("checked", [])
    assert "`reference` gives:\n3" in model.prompts("rework")[0]


def test_what_still_disagrees_after_repairs_is_dropped(kit, ask):
    wrong = [block(kit.harness(answer=f"min(values) + {n}")) for n in range(3)]
    finding, result, model = ask(kit.right, harness=wrong[0], rework=wrong[1:])
    assert (finding["status"], model.stages) == ("examples-only", ["harness", "rework", "rework"])
    assert "dropped" in result["notes"][0]


def test_a_program_that_loses_in_both_orders_has_failed(kit, ask):
    finding, _, model = ask(kit.wrong_on_negatives, harness=block(kit.harness()), settle=umpire)
    assert (finding["status"], "lost the dispute" in finding["reason"]) == ("failed", True)
    assert sorted(umpire(request) for request in model.requests[1:]) == [
        "VERDICT: FIRST",
        "VERDICT: SECOND",
    ]


@pytest.mark.parametrize("reply", ["VERDICT: FIRST", "VERDICT: SECOND", "Hard to say."])
def test_a_verdict_that_follows_the_order_settles_nothing(reply, kit, ask):
    finding, _, _ = ask(kit.wrong_on_negatives, harness=block(kit.harness()), settle=reply)
    assert (finding["status"], finding["counterexample"]["kind"]) == ("suspect", "reference")


def test_a_reference_that_loses_is_repaired(kit, ask):
    harness = block(kit.harness(answer=WRONG_ON_NEGATIVES))
    finding, result, model = ask(
        kit.right, harness=harness, settle=umpire, rework=block(kit.harness())
    )
    assert (finding["status"], result["harness"]["source"]) == ("checked", kit.harness())
    assert model.stages == ["harness", "settle", "settle", "rework"]


@pytest.mark.parametrize("settle", [umpire, "VERDICT: BOTH", "VERDICT: INVALID"])
def test_a_harness_that_loses_and_is_not_mended_is_dropped(settle, kit, ask):
    harness = block(kit.harness(answer=WRONG_ON_NEGATIVES))
    finding, result, _ = ask(kit.right, harness=harness, settle=settle)
    assert (finding["status"], finding["counterexample"]) == ("examples-only", None)
    assert "lost a dispute" in finding["reason"] + "".join(result["notes"])


def test_a_harness_that_stays_wrong_through_every_repair_comes_to_an_end(kit, ask):
    wrong = [block(kit.harness(answer=f"max({n}, *values)")) for n in range(8)]
    finding, _, model = ask(kit.right, harness=wrong[0], rework=wrong[1:], settle=umpire)
    assert (finding["status"], model.stages.count("rework")) == ("examples-only", 4)


def test_a_program_that_is_wrong_along_with_the_reference_is_not_cleared(kit, ask):
    harness = block(kit.harness(answer="max(5, *values)"))
    finding, _, _ = ask(kit.wrong_on_negatives, harness=harness, settle="VERDICT: NEITHER")
    assert finding["status"] == "suspect"


@pytest.mark.parametrize(("verdict", "status"), [("FAIR", "failed"), ("UNFAIR", "examples-only")])
def test_a_failed_check_is_weighed(verdict, status, kit, ask):
    harness = block(kit.harness(answer=None, check="output == max(values)"))
    assert (
        ask(kit.wrong_on_negatives, harness=harness, weigh=f"VERDICT: {verdict}")[0]["status"]
        == status
    )


def test_a_crash_on_an_input_that_is_ruled_invalid_is_the_generators_fault(kit, ask):
    empty = kit.harness(values=f"{RANDOM_VALUES}[1:]", answer="max(values or [0])", valid="True")
    script = {"harness": block(empty), "weigh": "VERDICT: INVALID", "rework": block(kit.harness())}
    assert ask(kit.right, **script)[0]["status"] == "checked"


def test_a_provider_that_fails_in_a_dispute_leaves_the_counterexample(kit, ask):
    script = {"harness": block(kit.harness()), "settle": error(401, "Revoked.")}
    finding, result, _ = ask(kit.wrong_on_negatives, **script)
    assert (finding["status"], bool(result["error"])) == ("suspect", True)
    assert max(kit.values_in(finding["counterexample"]["input"])) < 0


def test_a_budget_too_small_for_a_harness_is_named(kit, ask):
    finding, result, model = ask(kit.right, "--max-tokens", 100)
    assert (finding["status"], model.stages) == ("examples-only", [])
    assert "--max-tokens" in result["stopped"]
