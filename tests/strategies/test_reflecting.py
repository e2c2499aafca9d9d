"""Reflexion and LATS, which steer by tests that the model guessed."""

import pytest
from scripted import FUNCTION, block
from strategies.attempts import attempt_of

from solidcoder.agents import guesses
from solidcoder.search.status import of_candidate
from solidcoder.strategies.method import Method


@pytest.fixture
def guessed(kit):
    """A reply with a test for each pair of values and answer."""

    def reply(*tests):
        if kit is FUNCTION:
            return block("\n".join(f"assert largest({v}) == {answer}" for v, answer in tests))
        runs = [(" ".join(map(str, values)), answer) for values, answer in tests]
        return "\n".join(
            f"```input\n{text}\n```\n```output\n{answer}\n```" for text, answer in runs
        )

    return reply


def test_reflexion_retries_with_its_latest_reflection(kit, solve, guessed):
    result, model = solve(
        *("--strategy", "reflexion"),
        guess=guessed(([-5, -2], -2), ([7], 7)),
        write=block(kit.wrong_on_negatives),
        reflect=["Mind the negatives.", "Mind a single value."],
        retry=[block(kit.wrong_on_one), block(kit.right)],
    )
    assert model.stages == ["guess", "write", *["reflect", "retry"] * 2]
    assert "It passed 2 of 3 tests." in model.prompts("reflect")[0]
    assert "is a guess" in model.prompts("reflect")[0]
    assert "Mind a single value." in model.prompts("retry")[1]
    assert "Mind the negatives." not in model.prompts("retry")[1]
    assert (result["code"], result["status"]) == (kit.right, "examples-only")


@pytest.mark.parametrize("name", ["reflexion", "lats"])
def test_a_wrong_guess_steers_but_never_counts_against_a_program(kit, pool, guessed, name):
    attempt, model = attempt_of(
        Method(name, plans=1, repairs=1),
        kit,
        pool,
        guess=guessed(([1, 2], 1), ([5, 6], 5)),
        write=block(kit.right),
        reflect="Take the least.",
        retry=block(kit.wrong_on_example),
    )
    assert model.stages == ["guess", "write", "reflect", "retry"]
    assert (attempt.best.code, attempt.last.code) == (kit.right, kit.wrong_on_example)
    found = of_candidate(attempt.best)
    assert (found.status, found.reason) == (
        "examples-only",
        "passed 1 example; no other test was run on it",
    )


def test_a_guess_cannot_dispute_an_example(kit, solve, guessed):
    script = {"guess": guessed(([3, 9, 4], 3)), "write": block(kit.right)}
    assert solve("--strategy", "reflexion", **script)[1].stages == ["guess", "write"]


def test_lats_expands_the_most_promising_leaf_then_explores(kit, pool, guessed):
    promising, poor = kit.wrong_on_one, kit.wrong_on_negatives
    hopeless = kit.program("None")
    attempt, model = attempt_of(
        Method("lats", plans=2, repairs=3),
        kit,
        pool,
        guess=guessed(([-5, -2], -2), ([-1, -3], -1), ([7], 7)),
        write=block(kit.wrong_on_example),
        reflect=["At the root.", "At the promising one.", "At the poor one."],
        retry=[block(poor), block(promising), block(hopeless)],
    )
    assert model.stages == ["guess", "write", *["reflect", "retry", "retry"] * 3]
    _, second, third = model.prompts("reflect")
    assert promising in second
    assert poor in third
    last_prompt = model.prompts("retry")[-1]
    assert last_prompt.index("At the root.") < last_prompt.index("At the poor one.")
    assert "At the promising one." not in last_prompt
    assert attempt.last.code == promising


def test_lats_answers_with_the_highest_reward_among_programs_that_pass(kit, solve, guessed):
    result, _ = solve(
        *("--strategy", "lats", "-p2", "-d1"),
        guess=guessed(([-5, -2], -2), ([-1, -3], -1), ([7], 7)),
        write=block(kit.wrong_on_example),
        reflect="Hmm.",
        retry=[block(kit.wrong_on_one), block(kit.wrong_on_negatives)],
    )
    assert result["code"] == kit.wrong_on_one


def test_lats_stops_at_the_first_program_that_passes_everything(kit, solve):
    script = {"guess": "None.", "write": ["No idea.", block(kit.right)]}
    result, model = solve("--strategy", "lats", **script)
    assert (model.stages, result["code"]) == (["guess", "write", "write"], kit.right)


def test_only_literal_claims_about_the_function_are_read():
    lines = [
        "assert f(1) == 2",
        "assert [3] == Solution().f(x=(1,)), 'why'",
        "assert not f('')",
        "assert f(None) is None",
        "assert f(y) == 1",
        "assert f(2) > 0",
        "assert g(2) == 1",
        "assert f(4) == [1, 2,",
    ]
    found = [(test.input, test.output) for test in guesses.calls_in(block("\n".join(lines)), "f")]
    assert found == [("f(1)", "2"), ("f(x=(1,))", "[3]"), ("f('')", "False"), ("f(None)", "None")]


def test_unlabelled_blocks_are_read_in_pairs():
    reply = f"Input:\n```\n1 2\n```\nOutput:\n```\n2\n```\n{block('print(2)')}\n```\n5\n```"
    assert [(test.input, test.output) for test in guesses.runs_in(reply)] == [("1 2\n", "2\n")]
