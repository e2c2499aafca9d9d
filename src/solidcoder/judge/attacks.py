"""Judge a program on a model-written attack, and the attack on whether it can tell anything."""

import functools
from collections.abc import Callable

from solidcoder.judge import attack_source, corruption
from solidcoder.judge.cases import Cases
from solidcoder.judge.excerpts import excerpt
from solidcoder.judge.trial import MOST_SECONDS, Trial
from solidcoder.problem import Attack, Problem
from solidcoder.program import Outcome, Verdict
from solidcoder.sandbox.box import Sandbox


def judge_attack(
    sandbox: Sandbox, problem: Problem, code: str, attack: Attack, seconds: float = MOST_SECONDS
) -> Outcome:
    script = attack_source.with_its_tests_called(attack.code)
    new_trial = functools.partial(
        Trial, sandbox, problem, Cases(sandbox, problem), code, most_seconds=seconds
    )
    trial = new_trial(script)
    verdict, expected, detail = trial.run()
    texts = (trial.case.text if trial.case else "", expected, trial.last_output(), detail)
    given, expected, actual, detail = map(excerpt, texts)
    return Outcome(
        attack,
        verdict,
        given,
        expected,
        actual,
        detail,
        trial.cost.cpu_seconds,
        trial.cost.memory_mb,
        checked_cases=_checked_cases(new_trial, script) if verdict is Verdict.PASSED else 0,
    )


def _checked_cases(new_trial: Callable[[str, int], Trial], script: str) -> int:
    """On how many inputs, at the least, the attack would have noticed a wrong output."""
    for variant in range(corruption.VARIANTS):
        if new_trial(script, variant).run()[0] is Verdict.WRONG_ANSWER:
            counting = new_trial(attack_source.objecting(script), variant)
            counting.run()
            return max(1, len(counting.objected_to - counting.cases.example_keys))
    return 0
