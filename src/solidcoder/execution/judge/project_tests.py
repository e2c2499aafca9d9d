"""Judge a module by its project's own pytest tests."""

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Example
from solidcoder.core.project import ProjectFunction
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.judge.functions import address
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.policy import Policy
from solidcoder.execution.sandbox.scripts import parse_message

_LIMITS = Limits(cpu_seconds=120, memory_mb=4096)
ALL = Example("the project's tests", "", "")


def run_project_tests(sandbox: Sandbox, project: ProjectFunction, code: str) -> list[Outcome]:
    """One for each test that calls the function. Or a failure of `ALL`, which says why not."""
    task = {"mode": "pytest", "source": code, "project": address(project)}
    with sandbox.start(task, _LIMITS, Policy.at(project)) as child:
        if (payload := child.receive()) is None:
            failure = ProgramFailed.by_ending(child.end(), _LIMITS)
            return [Outcome(ALL, failure.verdict, detail=failure.detail)]
    report = parse_message(payload)
    tests = report.get("tests")
    if report.get("trouble") or not tests or not isinstance(tests, dict):
        reason = str(report.get("trouble") or f"none of them calls {project.qualified}")
        return [Outcome(ALL, Verdict.RUNTIME_ERROR, detail=excerpt(reason))]
    return [_outcome(name, said) for name, said in tests.items()]


def _outcome(name: str, said: object) -> Outcome:
    test = Example(name, "", "")
    match said:
        case {"failure": ""}:
            return Outcome(test, Verdict.PASSED)
        case {"failure": str(failure), "source": str(source), "is_claim": is_claim}:
            verdict = Verdict.WRONG_ANSWER if is_claim else Verdict.RUNTIME_ERROR
            return Outcome(test, verdict, excerpt(source), detail=excerpt(failure))
    return Outcome(test, Verdict.RUNTIME_ERROR, detail="the program wrote to the judge's channel")
