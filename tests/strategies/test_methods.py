"""Names, defaults and second passes."""

import pytest
from scripted import block
from strategies.attempts import attempt_of

from solidcoder.core.errors import InputError
from solidcoder.search.status import of_candidate
from solidcoder.strategies.method import Method

PROSE = (
    *("reason", "outline", "analogy", "recall", "adapt", "rate", "amend", "guess", "reflect"),
    *("retry", "judge", "regenerate", "decompose", "derive", "mend", "write", "debug"),
)
MOST_SMALL_CALLS = {
    "cot": 1,
    "self-planning": 2,
    "analogical": 1,
    "mapcoder": 9,
    "reflexion": 6,
    "ldb": 5,
    "mgdebugger": 7,
    "lats": 8,
    "sample": 4,
    "codesim+ldb": 6,
}


@pytest.mark.parametrize(
    ("method", "usual", "small"),
    [
        (Method(), "adaptive, p=5, d=5", "adaptive, p=2, d=2"),
        (Method("cot", plans=3), "cot", "cot"),
        (Method("lats", plans=3), "lats, p=3, d=8", "lats, p=3, d=2"),
        (Method("direct+ldb"), "direct+ldb, d=10", "direct+ldb, d=1"),
        (
            Method("solidcoder+mgdebugger", ("L",), repairs=4),
            "solidcoder+mgdebugger, p=5, d=4, a=3, without L then p=10, d=4",
            "solidcoder+mgdebugger, p=1, d=4, a=1, without L then p=1, d=4",
        ),
    ],
)
def test_each_pass_has_its_own_defaults(method, usual, small):
    assert (method.describe(small=False), method.describe(small=True)) == (usual, small)


@pytest.mark.parametrize("name", ["ldb+ldb", "direct+cot", "direct+", "direct+ldb+mgdebugger"])
def test_only_another_debugger_can_be_a_second_pass(name):
    with pytest.raises(InputError, match=r"for two passes use .*\+mgdebugger"):
        Method(name).check()


@pytest.mark.parametrize(("second", "stage"), [("ldb", "judge"), ("mgdebugger", "decompose")])
def test_a_second_pass_debugs_what_the_first_returns(kit, solve, second, stage):
    returned, right = kit.program("values[-1]"), block(kit.right)
    result, model = solve(
        *("--strategy", f"codesim+{second}", "-p1", "-d1"),
        write=block(kit.wrong_on_example),
        debug=block(returned),
        judge="Block 1: WRONG",
        decompose="No.",
        regenerate=right,
        mend=right,
    )
    assert model.stages[:5] == ["plan", "simulate", "write", "debug", stage]
    assert returned in model.prompts(stage)[0]
    assert (result["code"], result["strategy"]) == (kit.right, f"codesim+{second}")


@pytest.mark.parametrize("name", ["direct+ldb", "direct+mgdebugger"])
def test_a_second_pass_is_free_when_the_examples_pass(kit, solve, name):
    assert solve("--strategy", name, write=block(kit.right))[1].stages == ["write"]


def test_after_adaptive_the_second_pass_faces_the_harness(kit, solve):
    wrong = block(kit.wrong_on_example)
    script = {"write": wrong, "repair": wrong, "judge": "", "regenerate": block(kit.right)}
    flags = ("--strategy", "adaptive+ldb", "-p1", "-d1")
    assert solve(*flags, harness=block(kit.harness()), **script)[0]["status"] == "checked"


@pytest.mark.parametrize("name", MOST_SMALL_CALLS)
def test_a_small_model_that_never_succeeds_is_asked_a_few_times(kit, pool, name):
    helpers = "".join(f"def {f}(x):\n    return x\n\n\n" for f in "fgh")
    wrong = block(helpers + kit.program("f(g(h(min(values))))"))
    script = dict.fromkeys(PROSE, wrong) | {
        "recall": "<exemplar>One</exemplar>" * 5,
        "derive": block("assert f(1) == 2\nassert g(1) == 2"),
    }
    attempt, model = attempt_of(Method(name), kit, pool, small=True, **script)
    assert (len(model.stages), of_candidate(attempt.best).status) == (
        MOST_SMALL_CALLS[name],
        "failed",
    )
    opening = model.requests[0].prompt.partition("\n# ")[0]
    assert all(request.prompt.startswith(opening) for request in model.requests)


@pytest.mark.parametrize("name", MOST_SMALL_CALLS)
def test_replies_that_ignore_the_format_leave_no_program(kit, pool, name):
    attempt, _ = attempt_of(
        Method(name), kit, pool, small=True, **dict.fromkeys(PROSE, "I like this problem.")
    )
    assert (attempt.best, attempt.last) == (None, None)
