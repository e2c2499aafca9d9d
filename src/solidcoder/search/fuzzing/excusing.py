"""Where several answers are right, `check` may accept an output that differs from an example's."""

import ast
import json
from dataclasses import replace

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Example
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.harness import HarnessProcess, trouble
from solidcoder.search.fuzzing.oracle import BROKE, Failure, check_order
from solidcoder.search.fuzzing.replaying import CHECK_SECONDS, replay


def second_opinion(
    sandbox: Sandbox, audited: AuditedHarness, code: str, outcome: Outcome
) -> Outcome | None:
    """The outcome as `check` sees it. None if it cannot say."""
    example, function = outcome.test, audited.problem.function
    assert isinstance(example, Example)
    with HarnessProcess(sandbox, audited) as harness:
        reading = harness.read(example.input)
        is_output = reading.is_argument if audited.in_place else reading.is_result
        if not is_output or (function and example.output.startswith("raises ")):
            return outcome  # it shows what every right answer has in common
        case = Case(json.dumps(reading.calls[0]), None, Origin.KEPT)
        wanted = ast.literal_eval(example.output.strip()) if function else example.output
        if trouble(harness.ask(*check_order(case, wanted), seconds=CHECK_SECONDS)):
            return None
    judgement, again = replay(sandbox, audited, code, case)
    if judgement in BROKE:
        return None
    if isinstance(judgement, Failure):
        objection = " ".join(filter(None, [again.expected, again.detail]))
        return replace(outcome, detail=f"`check` refuses it too: {objection}")
    return replace(outcome, verdict=Verdict.PASSED, detail="it differs, and `check` accepts it")
