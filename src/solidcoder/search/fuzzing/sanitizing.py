"""A second opinion on a case, from a build with sanitizers."""

from dataclasses import dataclass, replace

from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge import sanitizers
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.oracle import Failure, Judgement, Oracle


@dataclass(frozen=True)
class Sanitizer:
    sandbox: Sandbox
    audited: AuditedHarness
    code: str
    oracle: Oracle

    def failure(self, case: Case, seconds: float | None = None) -> Failure | None:
        if not (report := self._report(case, seconds)):
            return None
        failure = self.oracle.judge(case, ProgramFailed(Verdict.RUNTIME_ERROR, report))
        assert isinstance(failure, Failure)
        return replace(failure, by_sanitizer=True)

    def review(self, case: Case, judgement: Judgement) -> Judgement:
        """A pass may become a failure, and a failure may gain its cause."""
        if not isinstance(judgement, Failure):
            return self.failure(case) or judgement
        shown = judgement.shown
        has_cause = shown.verdict in (Verdict.WRONG_ANSWER, Verdict.RUNTIME_ERROR)
        if has_cause and (report := self._report(case, None)):
            detail = f"{shown.detail}\n{report}".strip()
            return replace(judgement, shown=replace(shown, detail=detail))
        return judgement

    def _report(self, case: Case, seconds: float | None) -> str | None:
        problem = self.audited.problem
        if not sanitizers.applies(problem):
            return None
        report = sanitizers.report(self.sandbox, problem, self.code, case.value, seconds)
        return report and f"sanitizer: {report}"
