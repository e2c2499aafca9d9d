"""HumanEval+ and MBPP+: two sets of inputs, and a solution that gives the outputs."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import BeforeValidator

from solidcoder.bench.exceptions import treatment
from solidcoder.bench.formats import problems
from solidcoder.bench.formats.humaneval import Prompted
from solidcoder.bench.suites import MEMORY_MB, InputSet, ReferenceSuite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task
from solidcoder.execution.judge import batches
from solidcoder.execution.sandbox.limits import Limits

_LIMITS = Limits(4, MEMORY_MB)
_Inputs = Annotated[list[list[Any]], BeforeValidator(lambda given: given or [])]  # one has {}


class _Row(Prompted):
    canonical_solution: str
    base_input: _Inputs
    plus_input: _Inputs
    atol: float = 0


def read(fields: dict[str, Any]) -> Task:
    row = _Row.model_validate(fields)
    suite = ReferenceSuite(
        row.entry_point,
        row.prompt + row.canonical_solution,
        (_input_set(row, "base", row.base_input), _input_set(row, "plus", row.plus_input)),
        row.atol,
        _LIMITS,
        treatment(row.task_id).oracle,
    )
    bare = row.model_copy(update={"base_input": [], "plus_input": []})
    task = bare.task(suite if row.base_input or row.plus_input else NO_HIDDEN_TESTS)
    if f"def {row.entry_point}" in row.prompt:
        return task
    prose = row.prompt.strip().strip('"')  # MBPP+ has only a docstring
    problem = partial(problems.from_signature, row.canonical_solution, row.entry_point, prose)
    return replace(task, problem=problem)


def _input_set(row: _Row, name: str, calls: list[list[Any]]) -> InputSet:
    try:
        request = batches.request(map(treatment(row.task_id).restore, calls), brief=True)
    except (TypeError, LookupError, AttributeError):
        raise ValueError(f"`{name}_input` is not that of EvalPlus's {row.task_id}") from None
    return InputSet(name, len(calls), request)
