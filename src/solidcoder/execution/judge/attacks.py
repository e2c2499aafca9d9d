"""Judge a program on a model-written attack, and the attack on whether it can tell anything."""

import functools
from collections import defaultdict
from collections.abc import Callable

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Problem, Rules
from solidcoder.execution.judge import attack_source, corruption
from solidcoder.execution.judge.cases import AttackInputs
from solidcoder.execution.judge.corruption import Change
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.trial import MOST_SECONDS, Trial
from solidcoder.execution.sandbox.box import Sandbox


def judge_attack(
    sandbox: Sandbox, problem: Problem, code: str, attack: Attack, seconds: float = MOST_SECONDS
) -> Outcome:
    script = attack_source.with_its_tests_called(attack.code)
    new_trial = functools.partial(
        Trial, sandbox, problem, AttackInputs(sandbox, problem), code, most_seconds=seconds
    )
    trial = new_trial(script)
    verdict, expected, detail = trial.run()
    texts = (trial.case.text if trial.case else "", expected, trial.last_output(), detail)
    given, expected, actual, detail = map(excerpt, texts)
    checked = _checked_cases(new_trial, script, problem.rules) if verdict is Verdict.PASSED else 0
    return Outcome(
        attack,
        verdict,
        given,
        expected,
        actual,
        detail,
        trial.cost.cpu_seconds,
        trial.cost.memory_mb,
        checked,
        calls=trial.calls_for(texts[1]) if verdict is Verdict.WRONG_ANSWER else "",
    )


def _checked_cases(new_trial: Callable[[str, Change], Trial], script: str, rules: Rules) -> int:
    """On how many inputs, at the least, the attack would have noticed any near miss."""
    passes: defaultdict[int, list[bool]] = defaultdict(list)
    for change in corruption.changes(rules):
        trial = new_trial(script, change)
        if trial.run()[0] is not Verdict.PASSED:  # first as it is: it may catch its own assertions
            trial = new_trial(attack_source.objecting(script), change)
            if trial.run()[0] is not Verdict.PASSED and trial.recent:  # it ended there
                trial.objected_to.add(trial.recent[-1].key)
        for key in trial.keys - trial.cases.example_keys:
            passes[key].append(key not in trial.objected_to)
        if not trial.objected_to and not rules.several_answers:
            return 0
    return sum(corruption.is_pinned(passed, rules) for passed in passes.values())
