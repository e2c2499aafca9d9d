"""Many calls to one function, in one process for as long as that lasts."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from solidcoder.bench.grade import FailedTest, Grade
from solidcoder.bench.judging.runs import graded, wrong_on
from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge import batches
from solidcoder.execution.judge.excerpts import excerpt, show
from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.judge.functions import Answer, Target, load_function
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.limits import Limits


@dataclass(frozen=True)
class Series:
    target: Target
    limits: Limits
    request: bytes
    seconds: Sequence[float]  # the limit of each call
    accepts: Callable[[int, Answer], bool]  # by index; it may raise ProgramFailed
    expected: Callable[[int], Any]
    brief: bool = False  # the request asks for fingerprints of long results

    def grade(self, sandbox: Sandbox, code: str, all_tests: bool) -> Grade:
        if all_tests:
            return self._counted(sandbox, code)

        def run(cost: Cost) -> None:
            with load_function(sandbox, self.target, code, self.limits, cost) as program:
                for index, answer in enumerate(
                    batches.answers(program, self.request, self.seconds)
                ):
                    if not self.accepts(index, answer):
                        raise wrong_on(index + 1)

        return graded(run)

    def _counted(self, sandbox: Sandbox, code: str) -> Grade:
        """A call that ends the process fails alone: the next ones get another."""
        failures: dict[int, ProgramFailed] = {}
        calls, cost, index = batches.calls_in(self.request), Cost(), 0
        while index < len(calls):
            loaded = False
            try:
                with load_function(sandbox, self.target, code, self.limits, cost) as program:
                    loaded, rest = True, batches.request(calls[index:], brief=self.brief)
                    for answer in batches.answers(program, rest, self.seconds[index:]):
                        if failure := self._failure(index, answer, is_shown=not failures):
                            failures[index] = failure
                        index += 1
            except ProgramFailed as ending:
                index = min(index, len(calls) - 1)  # an overrun may show only after the last
                end = index + 1 if loaded else len(calls)
                failures, index = dict.fromkeys(range(index, end), ending) | failures, end

        grade = Grade(Verdict.PASSED, **vars(cost))
        if failures:
            failure = failures[first := min(failures)]
            call = f"{self.target.name}({', '.join(map(show, calls[first]))})"
            expected = ""
            with contextlib.suppress(ProgramFailed):  # one too long to be had
                expected = show(self.expected(first))
            test = FailedTest(first + 1, *map(excerpt, (call, expected, failure.actual)))
            grade = Grade(failure.verdict, failure.summary, **vars(cost), first_failure=test)
        return replace(grade, tests_passed=len(calls) - len(failures), tests_total=len(calls))

    def _failure(self, index: int, answer: Answer, is_shown: bool) -> ProgramFailed | None:
        try:
            if self.accepts(index, answer):
                return None
            has_value = is_shown and not batches.is_fingerprint(answer)
            return wrong_on(index + 1, show(answer.value()) if has_value else "")
        except ProgramFailed as failure:
            return failure
