"""A harness's own `run`, and functions that are `async`."""

import pytest
from scripted import FUNCTION, RANDOM_VALUES

from solidcoder.core.problem import Function
from solidcoder.execution.judge.driving import own_run

CASES = f"""\
def generate(rng, size):
    return {{"values": {RANDOM_VALUES}}}

def best(case):
    return sorted(case["values"])[-1]

def reference(case):
    return best(case)
"""
ASYNC_STUB = "async " + FUNCTION.statement


@pytest.fixture
def kit():
    return FUNCTION


def harness(*lines, keyword="def"):
    return f"{CASES}\n{keyword} run(case):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("keyword", ["def", "async def"])
def test_what_run_returns_is_judged_shrunk_and_kept(keyword, verify, command, tmp_path):
    source, out = harness("return largest(**case)", keyword=keyword), tmp_path / "out"
    found = verify(source, FUNCTION.right, FUNCTION.wrong_on_negatives, flags=("-o", out))
    right, wrong = found["programs"]
    assert (right["status"], wrong["status"]) == ("checked", "failed")
    assert wrong["counterexample"]["input"] == "run({'values': [-1]})"
    assert [command("test", out, tmp_path / name).code for name in ("a.py", "b.py")] == [0, 1]

    (kept,) = out.glob("test/counterexample-*.in")
    kept.with_suffix(".out").write_text("0")
    assert [command("test", out, tmp_path / name).code for name in ("a.py", "b.py")] == [1, 0]


def test_an_assert_in_run_is_a_property(verify):
    source = harness("top = largest(**case)", "assert top in case['values']", "return top")
    (found,) = verify(source, FUNCTION.wrong_on_negatives)["programs"]
    assert "fails an assertion in your harness's run" in found["reason"]
    shown = found["counterexample"]
    assert (shown["kind"], shown["expected"]) == ("property", "top in case['values']")


def test_an_assert_in_the_program_is_a_crash(verify):
    program = "def largest(values):\n    assert len(values) > 1\n    return max(values)\n"
    (found,) = verify(harness("return largest(**case)"), program)["programs"]
    assert (found["status"], found["counterexample"]["kind"]) == ("failed", "crash")


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        (["return best(case)"], "never calls"),
        (["largest(**case)", "return reference(case)"], "uses `reference`"),
        (["largest(**case)", "return best(case)"], "does nothing"),
        (["assert isinstance(largest(**case), int)", "return best(case)"], "does nothing"),
        (["return best(case) if case else largest(**case)"], "does nothing"),
        (["return 100 if case else largest(**case)"], "did not call the program"),
        (["case['values'][1]", "return largest(**case)"], "IndexError"),
        (["return largest(numbers=case['values'])"], "TypeError"),
        (
            ["import os", "len(case['values']) > 1 or os._exit(3)", "return largest(**case)"],
            "`run`",
        ),
    ],
)
def test_a_faulty_run_neither_blames_nor_clears(lines, why, verify):
    (found,) = verify(harness(*lines), FUNCTION.right)["programs"]
    assert found["status"] == "examples-only"
    assert why in " ".join([found["reason"], *found["notes"]])


def test_mutants_are_cases_of_run(verify):
    source = """\
def generate(rng, size): return [rng.randint(0, 9) for _ in range(size)]
def valid(case): return len(case) > 0
def run(case): return largest(case)
def reference(case): return max(case)
"""
    (found,) = verify(source, FUNCTION.wrong_on_negatives)["programs"]
    assert found["counterexample"]["input"].startswith("run([-")


def test_the_program_gets_only_what_run_needs():
    source = f"import os; STEP = 1; check = print\n{harness('return largest(case) + STEP')}"
    sent = own_run(Function("largest", FUNCTION.statement), source)
    assert " ".join(sent.split()) == "STEP = 1; def run(case): return largest(case) + STEP"
    assert sent.count("\n") == source.count("\n")


def test_a_helper_of_the_reference_may_be_named_run(verify):
    source = FUNCTION.harness(answer="run(values)") + "\ndef run(xs):\n    return max(xs)\n"
    assert verify(source, FUNCTION.right)["programs"][0]["status"] == "checked"


@pytest.mark.parametrize(
    "source", [FUNCTION.harness(), harness("return await largest(**case)", keyword="async def")]
)
def test_an_async_function_is_awaited(source, command, tmp_path):
    sleeps = "import asyncio\nasync " + FUNCTION.program("await asyncio.sleep(0, max(values))")
    programs = {"a": sleeps, "b": "async " + FUNCTION.wrong_on_one, "c": FUNCTION.right}
    for name, text in {"stub": ASYNC_STUB, "own": source, **programs}.items():
        (tmp_path / f"{name}.py").write_text(text)
    paths = [tmp_path / f"{name}.py" for name in ("stub", *programs)]
    found = command("verify", *paths, "--harness", tmp_path / "own.py", "--json").json
    assert [each["status"] for each in found["programs"]] == ["checked", "failed", "failed"]


def test_awaiting_that_the_stub_does_not_ask_for_is_noted(verify):
    (found,) = verify(FUNCTION.harness(), "async " + FUNCTION.right)["programs"]
    assert "`async def`, unlike the stub's" in found["notes"][0]
