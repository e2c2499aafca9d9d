"""One grade from those of a task's tests: up to the first failure, or with all of them counted."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from solidcoder.bench.grade import FailedTest, Grade
from solidcoder.core.outcomes import Verdict

T = TypeVar("T")


def as_one_test(grade: Grade, test: FailedTest) -> Grade:
    failure = None if grade.passed else test
    return replace(grade, tests_passed=int(grade.passed), tests_total=1, first_failure=failure)


def in_turn(tests: Iterable[T], run: Callable[[int, T], Grade], all_tests: bool) -> Grade:
    """`run` is given each test's number, from 1."""
    grades: list[Grade] = []
    for number, test in enumerate(tests, 1):
        if grades and grades[-1].verdict is Verdict.COMPILE_ERROR:  # it would only fail again
            grades.append(Grade(Verdict.COMPILE_ERROR, tests_passed=0, tests_total=1))
            continue
        grades.append(run(number, test))
        if not (all_tests or grades[-1].passed):
            break
    return summed(grades)


def summed(grades: list[Grade]) -> Grade:
    """The first failure's verdict, with the cost of all, and their counts if they have those."""
    failed = next((n for n, grade in enumerate(grades) if not grade.passed), 0)
    whole = replace(
        grades[failed],
        cpu_seconds=sum(grade.cpu_seconds for grade in grades),
        memory_mb=max(grade.memory_mb for grade in grades),
        shared_process=any(grade.shared_process for grade in grades),
    )
    if whole.tests_total is None:
        return whole
    totals = [grade.tests_total or 0 for grade in grades]
    first = whole.first_failure
    return replace(
        whole,
        tests_passed=sum(grade.tests_passed or 0 for grade in grades),
        tests_total=sum(totals),
        first_failure=first and replace(first, number=first.number + sum(totals[:failed])),
    )
