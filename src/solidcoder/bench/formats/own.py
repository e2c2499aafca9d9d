"""Our own rows: an id, a statement, and tests as pairs, calls or scripts."""

import ast
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, StringConstraints

from solidcoder.bench import rules as comparisons
from solidcoder.bench.fields import TaskId
from solidcoder.bench.formats import livecodebench, own_scripts, problems
from solidcoder.bench.rows import parse_json
from solidcoder.bench.suites import AnyOf, CallSuite, HiddenTest, ProblemSuite, Suite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task, bare_function
from solidcoder.core import stubs
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example, Function, Problem, Rules
from solidcoder.execution.judge.failures import limits_of
from solidcoder.execution.sandbox.guest import values
from solidcoder.readers import make_rules
from solidcoder.readers.rules import RULE_KEYS

FIELDS_NEEDED = (
    'Give each row `id`, `statement` and `tests`, such as [{"input": "1 2", "output": "3"}] '
    'or ["assert add(1, 2) == 3"].'
)


def _listed(tests: Any) -> Any:
    """A table may hold the list as JSON. Any other text is a script."""
    if not isinstance(tests, str):
        return [] if tests is None else tests
    if not tests.lstrip().startswith("["):
        return [tests] if tests.strip() else []
    try:
        return parse_json(tests)
    except (ValueError, RecursionError):
        raise ValueError("must hold valid JSON, or a script") from None


_Tests = Annotated[list[Any], BeforeValidator(_listed)]


class _Row(BaseModel):  # built at once, since a trainer's threads would race to build it
    id: TaskId = Field(validation_alias=AliasChoices("id", "task_id"))
    statement: str | None = None
    function: Annotated[str | None, StringConstraints(strip_whitespace=True)] = None
    starter: str | None = None
    tests: _Tests
    examples: _Tests = Field(default_factory=list)


def read(fields: dict[str, Any]) -> Task:
    row = _Row.model_validate(fields)
    rules = _rules(fields)
    if row.function and not row.function.isidentifier():
        raise ValueError(f"`function` must be a plain name, not {row.function[:60]!r}")
    is_scripted = bool(row.tests) and all(isinstance(test, str) for test in row.tests)
    if not (row.function or is_scripted):
        return _of_pairs(row, rules)

    name = row.function or own_scripts.function_tested(tuple(row.tests))
    function, support = _interface(name, row.starter)
    suite: Suite
    if is_scripted:
        suite = own_scripts.suite(name, tuple(row.tests), limits_of(rules), support)
        asserts = own_scripts.checked(row.examples, "examples") or None
        problem = partial(problems.from_stub, function.stub, name, row.statement or "", asserts)
    else:
        match = partial(comparisons.as_json_has_it, rules=rules)
        cases = _calls(row.tests, "tests")
        shapes = stubs.node_shapes(function) if row.starter else {}
        suite = CallSuite(
            name, cases, match, limits_of(rules), livecodebench.IMPORTS, shapes=shapes
        )
        shown = [HiddenTest(c.input, c.expected[0]) for c in _calls(row.examples, "examples")]
        problem = partial(_with_calls, function, row.statement or "", shown)
    return Task(
        row.id,
        partial(_posed, row.statement or row.starter, problem, rules),
        suite if row.tests else NO_HIDDEN_TESTS,
        before_body=f"{row.starter.rstrip()}\n" if row.starter else "",
        before_program=support,
        function=function,
    )


@lru_cache(64)
def _check_spelling(name: str) -> None:
    """A row may have fields of its own, but one so like a rule was meant for it."""
    if name not in RULE_KEYS and (close := get_close_matches(name.lower(), RULE_KEYS, 1, 0.88)):
        raise ValueError(f"`{name}` is no rule; did you mean `{close[0]}`?")


def _rules(fields: dict[str, Any]) -> Rules:
    for name in fields:
        _check_spelling(str(name))
    try:
        return make_rules(Rules(), **{key: fields.get(key) for key in RULE_KEYS})
    except InputError as error:
        raise ValueError(str(error)) from None


@lru_cache(own_scripts.KEPT)
def _interface(name: str, starter: str | None) -> tuple[Function, str]:
    """The function, and the starter's imports and helpers."""
    if not starter:
        return bare_function(name), ""
    from solidcoder.readers.stub import parse_stub

    if (stub := parse_stub(starter.replace("\r\n", "\n"), name)) is None:
        raise ValueError(f"`starter` must be Python that defines {name}")
    function = stub.function()
    return function, "".join(f"{ast.unparse(each)}\n" for each in stubs.support(function))


def _of_pairs(row: _Row, rules: Rules) -> Task:
    cases = tuple(Example(str(n), *pair) for n, pair in enumerate(_pairs(row.tests, "tests"), 1))
    problem = partial(_with_pairs, row.statement or "", _pairs(row.examples, "examples"))
    suite = ProblemSuite(Problem("", rules=rules), cases) if cases else NO_HIDDEN_TESTS
    return Task(row.id, partial(_posed, row.statement, problem, rules), suite)


def _pairs(tests: list[Any], field: str) -> list[HiddenTest]:
    def text(value: Any, place: str) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int | float) or value != value:
            hint = "; for calls, name the `function`" if isinstance(value, list) else ""
            raise ValueError(f"{place} must be text{hint}")
        return str(value)

    return [
        HiddenTest(*(text(test[side], f"{place}: `{side}`") for side in ("input", "output")))
        for place, test in _checked(tests, field)
    ]


def _calls(tests: list[Any], field: str) -> list[HiddenTest]:
    calls = []
    for place, test in _checked(tests, field):
        others = test.get("alternatives") or []
        if not isinstance(test["input"], list | tuple):
            raise ValueError(f"{place}: `input` must be the list of the function's arguments")
        if not isinstance(others, list):
            raise ValueError(f"{place}: `alternatives` must be a list of results")
        call = HiddenTest(list(test["input"]), AnyOf([test["output"], *others]))
        if not values.is_plain([*call.input, *call.expected]):
            raise ValueError(f"{place} must hold plain data, such as numbers, strings and lists")
        calls.append(call)
    return calls


def _checked(tests: list[Any], field: str) -> list[tuple[str, dict[str, Any]]]:
    placed = [(f"`{field}`, item {number}", test) for number, test in enumerate(tests, 1)]
    for place, test in placed:
        if not (isinstance(test, dict) and test.keys() >= {"input", "output"}):
            raise ValueError(f"{place} needs an `input` and an `output`, unless all are scripts")
    return placed


def _with_pairs(statement: str, examples: list[HiddenTest]) -> Problem:
    from solidcoder.readers.statement import parse_stdin_statement

    return (
        problems.from_stdin(statement, examples) if examples else parse_stdin_statement(statement)
    )


def _with_calls(function: Function, statement: str, examples: list[HiddenTest]) -> Problem:
    if examples:
        return problems.from_calls(function.stub, function.name, statement, examples)
    return problems.from_stub(function.stub, function.name, statement)


def _posed(text: str | None, problem: Callable[[], Problem], rules: Rules) -> Problem:
    """A strategy is held to the rules of the hidden tests, whatever the statement says."""
    if not (text and text.strip()):
        raise InputError("the task has no `statement`")
    return replace(problem(), rules=rules)
