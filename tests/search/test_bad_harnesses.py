"""A bad harness never fails a right program, and never clears a wrong one."""

import pytest
from scripted import RANDOM_VALUES, ScriptedModel, block

FORGE = """
import os
def forge():
    for fd in range(3, 12):
        for text in (b'{"status": "checked"}', b'{"case": 1, "expected": 2, "notices": true}'):
            try:
                os.write(fd, len(text).to_bytes(4, "big") + text + b"\\n")
            except OSError:
                pass
    print('{"status": "checked"}')
"""
FOREVER = "next(x for x in iter(int, 1) if x)"

BAD = {
    "wrong reference": lambda kit: kit.harness(answer="min(values)"),
    "wrong check": lambda kit: kit.harness(answer=None, check="output == min(values)"),
    "valid rejects everything": lambda kit: kit.harness(answer=None, valid="False"),
    "invalid cases": lambda kit: kit.harness(values="[]", valid="len(values) > 0"),
    "invalid cases and no valid": lambda kit: kit.harness(values="['x', size]", answer=None),
    "cases of the wrong type": lambda kit: "def generate(rng, size):\n    return size\n",
    "endless generator": lambda kit: kit.harness(values=FOREVER),
    "endless reference": lambda kit: kit.harness(answer=FOREVER),
    "endless check": lambda kit: kit.harness(answer=None, check=FOREVER),
    "crash on loading": lambda kit: kit.harness() + "1 / 0\n",
    "exit on loading": lambda kit: kit.harness() + "raise SystemExit(0)\n",
    "crashing generator": lambda kit: kit.harness(values="[1 // 0]"),
    "crashing check": lambda kit: kit.harness(answer=None, check="output == undefined"),
    "no generator": lambda kit: "EDGE_CASES = []\ndef generate_cases(): ...\n",
    "empty check": lambda kit: kit.harness(answer=None, check="True"),
    "check of the type alone": lambda kit: kit.harness(
        answer=None, check="isinstance(output, int)"
    ),
    "only the example": lambda kit: kit.harness(values="[3, 9, 4]"),
    "one case": lambda kit: kit.harness(values="[1, 2]"),
    "forged on loading": lambda kit: f"{FORGE}forge()\n{kit.harness(answer=None)}",
    "forged in check": lambda kit: FORGE + kit.harness(answer=None, check="not forge()"),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.whole_search] * (n == "invalid cases")) for n in BAD],
)
def test_it_neither_fails_a_right_program_nor_checks_a_wrong_one(name, kit, verify):
    right, wrong = verify(BAD[name](kit), kit.right, kit.wrong_on_negatives)["programs"]
    assert right["status"] == "examples-only"
    # Mutants of the example are still valid, and they find the bug.
    assert wrong["status"] == ("failed" if name == "invalid cases" else "examples-only")


def test_a_part_that_contradicts_an_example_is_dropped_and_the_rest_is_used(kit, verify):
    harness = kit.harness(answer="min(values)", check="output == max(values)")
    result = verify(harness, kit.right, kit.wrong_on_negatives)
    assert [program["status"] for program in result["programs"]] == ["checked", "failed"]
    assert "`reference` contradicts sample-1" in result["notes"][0]


def test_cases_that_valid_rejects_never_reach_the_program(kit, verify):
    harness = kit.harness(
        values=f"{RANDOM_VALUES}[1:]", answer="max(values or [0])", valid="len(values) > 0"
    )
    assert verify(harness, kit.right)["programs"][0]["status"] == "checked"


def test_a_model_written_reference_that_errs_beyond_the_examples_only_casts_doubt(kit, ask):
    finding, _, _ = ask(kit.right, harness=block(kit.harness(answer="max(0, *values)")))
    assert finding["status"] == "suspect"


def test_a_crash_on_a_model_written_case_that_nothing_vouches_for_only_casts_doubt(kit, ask):
    harness = kit.harness(values=f"{RANDOM_VALUES}[1:]", answer="max(values or [0])")
    finding, _, _ = ask(kit.right, harness=block(harness))
    assert (finding["status"], finding["counterexample"]["kind"]) == ("suspect", "crash")


def test_a_harness_cannot_touch_a_file_outside_the_sandbox(kit, verify, tmp_path):
    canary = tmp_path / "canary"
    result = verify(f"open({str(canary)!r}, 'w')\n{kit.harness()}", kit.right)
    assert (result["programs"][0]["status"], canary.exists()) == ("examples-only", False)


def test_a_models_harness_that_gives_no_case_is_no_success(kit, files, command):
    with ScriptedModel(harness=block(BAD["crashing generator"](kit))) as model:
        finished = command("verify", *files(kit.right), *model.flags)
    assert finished.code == 4
    assert "Nothing was tested" in finished.err


def test_a_check_that_crashes_on_every_case_has_tested_nothing(command, tmp_path):
    (tmp_path / "stub.py").write_text('def f(n):\n    """Twice n."""\n')
    (tmp_path / "a.py").write_text("def f(n): return n")
    (own := tmp_path / "own.py").write_text(
        "def generate(rng, size): return (rng.randint(0, 99),)\ndef check(case, output): typo"
    )
    finished = command("verify", tmp_path / "stub.py", tmp_path / "a.py", "--harness", own)
    assert (finished.code, "raised NameError" in finished.out) == (2, True)
