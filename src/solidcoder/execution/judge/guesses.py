"""Judge a program, or one function of it, on a test whose output a model guessed."""

from dataclasses import replace

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Example, Function, Problem, Rules
from solidcoder.execution.judge.examples import judge_example
from solidcoder.execution.judge.functions import Target
from solidcoder.execution.sandbox.box import Sandbox


def judge_guess(sandbox: Sandbox, problem: Problem, code: str, guess: Example) -> Outcome:
    try:
        return judge_example(sandbox, problem, code, guess)
    except InputError as error:  # the user's checker need not cope with a malformed test
        return Outcome(guess, Verdict.BROKEN_TEST, detail=str(error))


def judge_helper(
    sandbox: Sandbox, problem: Problem, helper: Function, code: str, guess: Example
) -> Outcome:
    """The helper has the answer's names in scope and its limits, but not its way of comparing."""
    in_scope = Target.of(problem.function).prelude if problem.function else ""
    function = replace(helper, stub=f"{in_scope}\n{helper.stub}")
    rules = Rules(problem.rules.time_limit, problem.rules.memory_limit)
    return judge_example(sandbox, Problem("", function, rules=rules), code, guess)
