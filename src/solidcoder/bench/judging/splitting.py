"""A task's scripts as tests to count: each is one, or one for each assert that it ends in."""

import ast
from dataclasses import replace
from itertools import takewhile

from solidcoder.bench.grade import FailedTest, Grade
from solidcoder.bench.judging.counting import as_one_test, summed
from solidcoder.bench.judging.scripts import grade_by_script
from solidcoder.bench.suites import ScriptSuite
from solidcoder.bench.task import Unscored
from solidcoder.core import syntax
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.sandbox.box import Sandbox


def grade_by_scripts(
    sandbox: Sandbox, suite: ScriptSuite, code: str, all_tests: bool
) -> Grade | Unscored:
    grades = []
    for script in _scripts(suite):
        if isinstance(grade := grade_by_script(sandbox, script, code), Unscored):
            return grade
        grades.append(_counted(sandbox, script, code, grade) if all_tests else grade)
        if not (all_tests or grade.passed):
            break
    return summed(grades)


def tests_in(suite: ScriptSuite) -> int:
    return sum(len(_asserts(script)) or 1 for script in _scripts(suite))


def _scripts(suite: ScriptSuite) -> list[ScriptSuite]:
    return [replace(suite, script=script, others=()) for script in (suite.script, *suite.others)]


def _counted(sandbox: Sandbox, suite: ScriptSuite, code: str, whole: Grade) -> Grade:
    """The whole script's verdict stands, whatever its asserts do on their own."""
    asserts = _asserts(suite)
    total = len(asserts) or 1
    if whole.passed:
        return replace(whole, tests_passed=total, tests_total=total)
    grades = [
        as_one_test(grade, FailedTest(1, excerpt(text)))
        for text, alone in (asserts if total > 1 else ())
        if isinstance(grade := grade_by_script(sandbox, alone, code), Grade)
    ]
    if len(grades) < total or all(grade.passed for grade in grades):
        return replace(as_one_test(whole, FailedTest(1, excerpt(suite.script))), tests_total=total)
    return replace(summed(grades), verdict=whole.verdict, reason=whole.reason)


def _asserts(suite: ScriptSuite) -> list[tuple[str, ScriptSuite]]:
    """Each last assert's text, and a suite of it alone. None where the script asserts earlier."""
    body = syntax.statements(suite.script)
    last = list(takewhile(lambda statement: isinstance(statement, ast.Assert), body[::-1]))[::-1]
    setup = body[: len(body) - len(last)]
    if not last or any(isinstance(node, ast.Assert) for s in setup for node in ast.walk(s)):
        return []
    head = "".join(syntax.text_of(statement, suite.script) for statement in setup)
    texts = [syntax.text_of(statement, suite.script) for statement in last]
    quoted = [ast.unparse(statement) for statement in syntax.statements(suite.quoted)]
    quoted = quoted if len(quoted) == len(last) else [""] * len(last)
    return [
        (text.strip(), replace(suite, script=head + text, quoted=as_text))
        for text, as_text in zip(texts, quoted, strict=True)
    ]
