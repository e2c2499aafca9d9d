"""The public side of a task, as a `Problem`. The readers load only when one is wanted."""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from solidcoder.bench.suites import HiddenTest
from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example, Problem, Rules


def from_stub(
    stub: str, name: str, prose: str = "", asserts: Sequence[str] | None = None
) -> Problem:
    """The examples are the `asserts` where a benchmark gives those, or else all that is stated."""
    from solidcoder.readers import functions, statement
    from solidcoder.readers.stub import parse_stub

    if (parsed := parse_stub(stub, name)) is None:
        raise InputError(f"the task's starter code does not define {name}")
    problem = statement.with_stub(f"{prose.strip()}\n\n{parsed.source}".lstrip(), parsed)
    if asserts is None:
        return problem
    examples, notes = functions.find_examples("\n".join(asserts), parsed)
    return replace(problem, examples=examples, notes=notes)


def from_calls(stub: str, name: str, prose: str, cases: Iterable[HiddenTest]) -> Problem:
    calls = ((f"{name}({', '.join(map(repr, c.input))})", repr(c.expected)) for c in cases)
    return replace(from_stub(stub, name, prose), examples=_numbered(calls), notes=())


def from_stdin(statement: str, cases: Iterable[HiddenTest], rules: Rules | None = None) -> Problem:
    from solidcoder.readers.conditions import stated_rules

    rules = rules or Rules()
    stated, notes = stated_rules(statement, rules, function=False)
    rules = replace(rules, tolerance=stated.tolerance)
    return Problem(statement, examples=_numbered(cases), rules=rules, notes=notes)


def from_statement(statement: str) -> Problem:
    """A stdin problem whose examples are only in its text."""
    from solidcoder.readers import parse_problem

    problem = parse_problem(statement)  # the hidden tests, not a harness, say what else is right
    return replace(problem, rules=replace(problem.rules, several_answers=None))


def _numbered(pairs: Iterable[tuple[Any, Any]]) -> tuple[Example, ...]:
    return tuple(
        Example(f"sample-{number}", given.replace("\r\n", "\n"), wanted.replace("\r\n", "\n"))
        for number, (given, wanted) in enumerate(pairs, 1)
    )


def from_signature(solution: str, name: str, prose: str) -> Problem:
    """Where a benchmark has no stub, that of its solution serves, with no part of the body."""
    found = [s for s in syntax.statements(solution) if isinstance(s, ast.FunctionDef)]
    parameters = {s.name: ast.unparse(s.args) for s in found}.get(name, "*args")
    return from_stub(f"def {name}({parameters}):\n    ...\n", name, prose)
