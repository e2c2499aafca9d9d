"""What the jobs share: a run becomes a grade, and a near miss gets a second run."""

from collections.abc import Callable

from solidcoder.bench.grade import Grade
from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.execution.sandbox.meter import GRACE


def graded(run: Callable[[Cost], object]) -> Grade:
    """`run` raises ProgramFailed unless the program passes."""
    cost = Cost()
    try:
        run(cost)
    except ProgramFailed as failure:
        return Grade(failure.verdict, failure.summary, cost.cpu_seconds, cost.memory_mb)
    return Grade(Verdict.PASSED, "", cost.cpu_seconds, cost.memory_mb)


def graded_twice_if_close(run: Callable[[Cost], object], limits: Limits) -> Grade:
    """A busy machine slows caches too, so a program that just misses its time runs again."""
    grade = graded(run)
    close = 1 < grade.cpu_seconds / limits.cpu_seconds < GRACE
    return graded(run) if grade.verdict is Verdict.TIME_LIMIT and close else grade


def wrong_on(test: int | str, actual: str = "") -> ProgramFailed:
    return ProgramFailed(Verdict.WRONG_ANSWER, f"wrong answer on test {test}", actual)
