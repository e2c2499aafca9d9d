"""Run one case alone, in new processes: to confirm a failure, to test, or to watch the values."""

import contextlib
import json
import re
from collections.abc import Sequence
from dataclasses import replace

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Harness, KeptCase
from solidcoder.core.results import Counterexample, Kind
from solidcoder.core.wording import last_line
from solidcoder.execution.judge import driving
from solidcoder.execution.judge.denials import caught_denial
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.fuzzing.hollow import discounted, what_broke
from solidcoder.search.fuzzing.oracle import BROKEN_PARTS, Failure, Judgement, Oracle, Passed
from solidcoder.search.fuzzing.sanitizing import Sanitizer
from solidcoder.search.fuzzing.shrinking import Shrinker
from solidcoder.search.fuzzing.subject import Subject

_MOST_CONFIRMED = 4
_VERDICTS = ("yes", "no", "true", "false", "none")
CHECK_SECONDS = 10.0


def replay(
    sandbox: Sandbox, audited: AuditedHarness, code: str, case: Case
) -> tuple[Judgement, Outcome]:
    with Subject(sandbox, audited, code) as subject:
        output = subject.output(case)
    with HarnessProcess(sandbox, audited) as harness:
        oracle = Oracle(sandbox, audited, harness)
        judgement = oracle.judge(case, output, CHECK_SECONDS)
        judgement = Sanitizer(sandbox, audited, code, oracle).review(case, judgement)
    (judgement,) = discounted(sandbox, audited, code, [case], [output], [judgement])
    if isinstance(judgement, Failure) and audited.problem.function:
        problem = replace(audited.problem, harness=Harness(audited.source, by_model=True))
        call, shown = f'{{"call": {case.data}}}'.encode(), judgement.shown
        if caught := caught_denial(sandbox, problem, code, call, shown.verdict):
            judgement = Failure(case, replace(shown, verdict=Verdict.DENIED, detail=caught))
    expected, detail = excerpt(oracle.wanted(case)), ""
    if isinstance(judgement, Failure):
        shown = judgement.shown
        verdict, expected = shown.verdict, shown.expected
        actual, detail = shown.actual, shown.detail
    elif judgement in BROKEN_PARTS:
        verdict, actual = Verdict.BROKEN_TEST, ""
        detail = excerpt(f"{judgement.value}\n{what_broke(output)}")
    else:
        assert isinstance(output, Answer)
        verdict, actual = (
            Verdict.PASSED,
            expected if output.raised else audited.shown(output.value()),
        )
        if judgement is Passed.CHECK_BROKE:
            verdict, detail = Verdict.BROKEN_TEST, judgement.value
        elif judgement is Passed.UNCHECKED and audited.dropped & {"reference", "check"}:
            verdict, detail = Verdict.BROKEN_TEST, "the harness contradicts an example"
    text, cost = audited.text(case), subject.cost
    texts = (excerpt(text), expected, excerpt(actual), detail)
    checked = int(judgement in (Passed.CHECKED, Passed.PINNED))
    test = KeptCase("", text)
    outcome = Outcome(test, verdict, *texts, cost.cpu_seconds, cost.memory_mb, checked)
    sides = judgement.shown.sides if isinstance(judgement, Failure) else outcome.sides
    return judgement, replace(outcome, run=driving.shown(audited.run), sides=sides)


def corner(
    sandbox: Sandbox, audited: AuditedHarness, code: str, failures: Sequence[Failure]
) -> Failure | None:
    """The smallest of the failures that happens again, shrunk. None if none happens again."""
    by_size = sorted(failures, key=lambda failure: len(failure.case.data))
    slow = [failure for failure in by_size if failure.shown.kind is Kind.TOO_SLOW]
    others = [failure for failure in by_size if failure.shown.kind is not Kind.TOO_SLOW]
    found = []
    for is_edge in (True, False):  # an edge case cannot be shrunk, so another may end up smaller
        alike = [f for f in others if (f.case.origin is Origin.EDGE) == is_edge][:_MOST_CONFIRMED]
        confirmed = (_again(sandbox, audited, code, failure) for failure in alike)
        if failure := next(filter(None, confirmed), None):
            found.append(_shrunk(sandbox, audited, code, failure))
    # A time-out was run twice when it was found.
    return min(found or slow[:1], key=lambda failure: len(failure.case.data), default=None)


def other_kinds(first: Counterexample, failures: Sequence[Failure]) -> list[Counterexample]:
    """The smallest of each kind of failure but the first's."""
    smallest = {kind_of(first): first}
    for shown in sorted((failure.shown for failure in failures), key=lambda it: len(it.input)):
        smallest.setdefault(kind_of(shown), shown)
    return [*smallest.values()][1:]


def kind_of(failure: Counterexample | Outcome) -> tuple[object, ...]:
    """Where and how it crashed, the claim that it broke, or which way its answer is off."""
    if failure.verdict is not Verdict.WRONG_ANSWER:
        place = re.findall(r"line (\d+)", failure.detail)[-1:]
        return failure.verdict, *place, last_line(failure.detail).partition(":")[0]
    sides = failure.expected.strip(), failure.actual.strip()
    with contextlib.suppress(ValueError):
        return float(sides[0]) < float(sides[1]), *(side in ("-1", "0") for side in sides)
    if getattr(failure, "kind", None) is Kind.PROPERTY:
        return sides[:1]
    words = [word for side in sides for word in side.lower().split()[:1] if word in _VERDICTS]
    return (*words,) or (len(sides[0]) < len(sides[1]), len(sides[0]) > len(sides[1]), "long")


def _again(
    sandbox: Sandbox, audited: AuditedHarness, code: str, failure: Failure
) -> Failure | None:
    if not is_steady(sandbox, audited, failure.case):
        return None
    judgement = replay(sandbox, audited, code, failure.case)[0]
    return replace(judgement, is_cold=failure.is_cold) if isinstance(judgement, Failure) else None


def _shrunk(sandbox: Sandbox, audited: AuditedHarness, code: str, failure: Failure) -> Failure:
    if failure.case.origin is Origin.EDGE:
        return failure
    with HarnessProcess(sandbox, audited) as harness, Subject(sandbox, audited, code) as subject:
        oracle = Oracle(sandbox, audited, harness)

        def judge(case: Case, seconds: float) -> Judgement:
            subject.seconds = min(subject.seconds, seconds)
            return oracle.judge(case, (subject.alone if failure.is_cold else subject.output)(case))

        harness.warm_up()
        subject.warm_up()
        sanitize = Sanitizer(sandbox, audited, code, oracle).failure
        shrinker = Shrinker(audited, harness, sanitize if failure.by_sanitizer else judge, failure)
        smallest = shrinker.shrink()
    return _again(sandbox, audited, code, smallest) or failure


def is_steady(sandbox: Sandbox, audited: AuditedHarness, case: Case) -> bool:
    """Does the reference give the same answer when it is asked again, alone?"""
    with HarnessProcess(sandbox, audited) as harness:
        again = harness.case(harness.ask("vet", json.loads(case.data), seconds=3), case.origin)
    return again is not None and again.expected == case.expected
