"""The search, with the user's own harness."""

import pytest
from scripted import FUNCTION

import solidcoder

pytestmark = pytest.mark.all_cores


def only(result):
    (finding,) = result["programs"]
    return finding


@pytest.mark.whole_search
def test_a_right_program_is_checked_and_the_effort_is_stated(kit, verify):
    result = verify(kit.harness(), kit.right)
    finding = only(result)
    assert (finding["status"], finding["counterexample"]) == ("checked", None)
    assert finding["search"]["cases"] == finding["search"]["checked_cases"] > 500
    assert (finding["search"]["oracles"], finding["search"]["unreached_lines"]) == (
        ["reference"],
        [],
    )
    assert (result["usage"]["calls"], result["model"]) == (0, None)


def test_the_counterexample_is_the_smallest(kit, verify):
    program = kit.program("max(values) - (len(values) > 3 and min(values) < -10)")
    found = only(verify(kit.harness(), program))["counterexample"]
    assert found["kind"] == "reference"
    assert sorted(kit.values_in(found["input"])) == [-11, 0, 0, 0]
    assert (found["expected"].strip(), found["actual"].strip()) == ("0", "-1")


def test_a_seed_repeats_a_search_and_another_changes_it(kit, verify):
    program = kit.program("max(values) + (len(values) > 4 and sum(values) % 41 == 17)")
    first, again, other = (
        only(verify(kit.harness(), program, flags=("--seed", seed))) for seed in (5, 5, 6)
    )
    assert first == again != other


def test_a_failed_example_is_the_counterexample(kit, verify):
    found = only(verify(kit.harness(), kit.wrong_on_example))["counterexample"]
    assert (found["kind"], found["expected"].strip(), found["actual"].strip()) == (
        "example",
        "9",
        "3",
    )


def test_a_crash_shows_the_programs_own_line(kit, verify):
    finding = only(verify(kit.harness(), kit.program("max(values[1], *values)")))
    assert (finding["status"], finding["counterexample"]["kind"]) == ("failed", "crash")
    assert "max(values[1], *values)" in finding["counterexample"]["detail"]


def test_a_check_judges_where_there_is_no_reference(kit, verify):
    harness = kit.harness(answer=None, check="output in values and output >= max(values)")
    right, wrong = verify(harness, kit.right, kit.wrong_on_negatives)["programs"]
    assert (right["status"], right["search"]["oracles"]) == ("checked", ["check"])
    assert wrong["counterexample"]["kind"] == "property"
    assert "output in values" in wrong["counterexample"]["expected"]


def test_edge_cases_run_though_the_generator_never_makes_them(kit, verify):
    harness = kit.harness() + f"values = [5, 12345]\nEDGE_CASES = [{kit.to_case}]\n"
    found = only(verify(harness, kit.program("max(values) * (12345 not in values)")))
    assert kit.values_in(found["counterexample"]["input"]) == [5, 12345]


def test_mutants_run_only_where_valid_vouches_for_them(kit, verify):
    program = kit.program("max(values) * (max(values) < 100)")
    assert only(verify(kit.harness(), program))["status"] == "checked"
    assert only(verify(kit.harness(valid="max(values) < 100"), program))["status"] == "checked"
    assert only(verify(kit.harness(valid="len(values) > 0"), program))["status"] == "failed"


def test_the_largest_case_fails_a_slow_program_against_a_stated_limit(kit, verify):
    largest = f"def largest(rng):\n    values = list(range(60_000))\n    return {kit.to_case}\n"
    quadratic = kit.program("next(v for v in values if all(v >= w for w in values))")
    result = verify(kit.harness() + largest, quadratic, kit.right, flags=("--time-limit", 0.3))
    slow, quick = result["programs"]
    assert (slow["status"], slow["counterexample"]["kind"]) == ("failed", "too-slow")
    assert len(kit.values_in(slow["counterexample"]["input"])) == 60_000
    assert quick["search"]["largest_seconds"] is not None


def test_with_no_stated_limit_slowness_fails_nothing():
    harness = FUNCTION.harness() + "def largest(rng):\n    return (list(range(200_000)),)\n"
    quadratic = FUNCTION.program("next(v for v in values if all(v >= w for w in values))")
    result = solidcoder.verify(FUNCTION.statement, quadratic, FUNCTION.right, harness=harness)
    assert result.programs[0].status == "checked"
    assert "but it is slow: it takes over" in result.programs[0].reason
    assert result.best == "program 2"


def test_lines_that_no_case_reached_are_named(kit, verify):
    helper = (
        "def top(values):\n    if len(values) > 1000:\n        return 0\n    return max(values)\n"
    )
    finding = only(verify(kit.harness(), helper + kit.program("top(values)")))
    assert finding["search"]["unreached_lines"] == [3]


def test_programs_are_grouped_by_behaviour_and_the_best_is_named(kit, verify):
    programs = (kit.wrong_on_negatives, kit.program("max(0, *values)"), kit.wrong_on_one, kit.right)
    result = verify(kit.harness(), *programs, kit.program("sorted(values)[-1]"))
    names = [[path[-4] for path in group["paths"]] for group in result["groups"]]
    assert (names[0], sorted(names[1:])) == (["d", "e"], [["a", "b"], ["c"]])
    assert result["best"].endswith("d.py")
    for group in result["groups"][1:]:
        assert int(group["first_group_output"]) == max(kit.values_in(group["input"]))
        assert int(group["output"]) == 0 != int(group["first_group_output"])


def test_with_no_oracle_the_majority_is_best_and_nothing_is_checked(kit, verify):
    programs = (kit.wrong_on_negatives, kit.right, kit.program("sorted(values)[-1]"))
    result = verify(kit.harness(answer=None), *programs)
    assert {program["status"] for program in result["programs"]} == {"examples-only"}
    assert result["best"].endswith("b.py")
    assert max(kit.values_in(result["groups"][1]["input"])) < 0


IN_PLACE = '''def order(values: list[int]) -> None:
    """Sort the list in place.

    >>> values = [2, 1]
    >>> order(values)
    >>> values
    [1, 2]
    """
'''
LISTS = "def generate(rng, size):\n    return (rng.choices(range(-20, 20), k=size),)\n"


@pytest.mark.parametrize("reference", ["case[0].sort()", "return sorted(case[0])"])
def test_a_function_that_works_in_place_is_judged_by_its_arguments(reference):
    harness = f"{LISTS}def reference(case):\n    {reference}\n"
    programs = (f"def order(values):\n    values.sort({how})\n" for how in ("", "key=abs"))
    result = solidcoder.verify(IN_PLACE, *programs, harness=harness)
    assert [program.status for program in result.programs] == ["checked", "failed"]


def test_each_side_gets_its_own_copy_of_the_arguments():
    harness = f"{LISTS}def reference(case):\n    case[0].sort()\n    return case[0].pop()\n"
    program = "def largest(values):\n    values.sort()\n    return values.pop()\n"
    assert (
        solidcoder.verify(FUNCTION.statement, program, harness=harness).programs[0].status
        == "checked"
    )


def test_an_exception_that_the_reference_raises_on_purpose_is_an_output():
    harness = (
        "def generate(rng, size):\n    return (rng.choices(range(99), k=size - 1),)\n"
        "def reference(case):\n    if not case[0]:\n        raise ValueError\n"
        "    return max(case[0])\n"
    )
    lenient = FUNCTION.program("max(values, default=0)")
    right, wrong = solidcoder.verify(
        FUNCTION.statement, FUNCTION.right, lenient, harness=harness
    ).programs
    assert right.status == "checked"
    assert (wrong.counterexample.input, wrong.counterexample.expected) == (
        "largest([])",
        "raises ValueError",
    )


def test_a_failure_that_does_not_happen_again_is_only_suspect():
    program = "seen = []\ndef largest(values):\n    seen.extend(values)\n    return max(seen)\n"
    finding = solidcoder.verify(FUNCTION.statement, program, harness=FUNCTION.harness()).programs[0]
    assert (finding.status, "keep state" in finding.reason) == ("suspect", True)


def test_a_program_cannot_pass_by_an_object_that_equals_everything():
    program = (
        "class Any(int):\n    __eq__ = lambda self, other: True\n"
        "def largest(values):\n    return 9 if values == [3, 9, 4] else Any()\n"
    )
    result = solidcoder.verify(FUNCTION.statement, program, harness=FUNCTION.harness())
    assert result.programs[0].status == "failed"
