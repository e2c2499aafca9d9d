"""CodeContests: as its makers publish it, and as the papers flattened it."""

import re
from functools import partial
from typing import Any

from pydantic import Field

from solidcoder.bench import rules
from solidcoder.bench.fields import Fields, TaskId
from solidcoder.bench.formats import problems
from solidcoder.bench.suites import HiddenTest, StdinSuite
from solidcoder.bench.task import NO_HIDDEN_TESTS, Task
from solidcoder.core.problem import Rules
from solidcoder.execution.judge.failures import limits_of


class _Tests(Fields):
    input: list[str]
    output: list[str]


class _Duration(Fields):
    seconds: int = Field(0, ge=0)
    nanos: int = Field(0, ge=0)


class _Common(Fields):
    name: TaskId
    description: str
    cf_contest_id: int | None = None
    cf_index: str | None = None
    time_limit: _Duration | None = None
    memory_limit_bytes: int | None = Field(None, ge=0)

    def task(self, public: list[HiddenTest], hidden: list[HiddenTest]) -> Task:
        seconds = self.time_limit and self.time_limit.seconds + self.time_limit.nanos / 1e9
        megabytes = (self.memory_limit_bytes or 0) // 10**6
        stated = Rules(seconds or None, megabytes or None, tolerance=1e-5, numbers="decimals")
        suite = StdinSuite(public + hidden, rules.codecontests, limits_of(stated))
        task_id, *aliases = self._ids()
        problem = partial(problems.from_stdin, self.description, public, stated)
        return Task(task_id, problem, suite if hidden else NO_HIDDEN_TESTS, tuple(aliases))

    def _ids(self) -> list[str]:
        """A contest's number alone is no id: a contest has several problems."""
        if self.cf_contest_id and self.cf_index:
            contest, index = str(self.cf_contest_id), self.cf_index
        elif named := re.match(r"(\d+)_(\w+)\. ", self.name):
            contest, index = named.groups()
        else:
            return [self.name]
        return [f"{contest}_{index}", f"{contest}{index}", self.name]


class _Row(_Common):
    public_tests: _Tests | None
    private_tests: _Tests | None = None
    generated_tests: _Tests | None = None


class _FlatTest(Fields):
    input: str
    output: list[str] = Field(min_length=1)


class _FlatRow(_Common):
    sample_io: list[_FlatTest] = Field(default_factory=list)
    test_list: list[_FlatTest]


def read(fields: dict[str, Any]) -> Task:
    row = _Row.model_validate(fields)
    hidden = _cases(row.private_tests) + _cases(row.generated_tests)
    return row.task(_cases(row.public_tests), hidden)


def _cases(tests: _Tests | None) -> list[HiddenTest]:
    if tests and len(tests.input) != len(tests.output):
        raise ValueError("its tests have more inputs than outputs, or fewer")
    return list(map(HiddenTest, tests.input, tests.output)) if tests else []


def read_flattened(fields: dict[str, Any]) -> Task:
    row = _FlatRow.model_validate(fields)
    public = [HiddenTest(test.input, test.output[0]) for test in row.sample_io]
    return row.task(public, [HiddenTest(test.input, test.output[0]) for test in row.test_list])
