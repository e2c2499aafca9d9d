"""One task of a benchmark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from solidcoder.bench.suites import ProblemSuite, StdinSuite, Suite, reads_stdin
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Function, Problem
from solidcoder.core.program import PYTHON
from solidcoder.execution.sandbox import toolchains

_FUTURE_IMPORT = re.compile(r"^from __future__ import (?:\([^)]*\)|.*)", re.MULTILINE)
_FIRST_CODE = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)


@dataclass(frozen=True)
class Unscored:
    """Stands for tests, or for a grade, where there can be none."""

    reason: str


NO_HIDDEN_TESTS = Unscored("the task has no hidden tests")


@dataclass(frozen=True)
class Task:
    id: str
    problem: Callable[[], Problem]  # all that a model may see, read only when it is wanted
    suite: Suite | Unscored
    aliases: tuple[str, ...] = ()  # other spellings of the id
    solutions: tuple[str, ...] = ()  # the benchmark's own, as whole programs
    before_body: str = ""  # the code that an indented completion continues
    before_program: str = ""  # the code that any other completion may rely on
    function: Function | None = None  # where it is known without reading the problem

    def suite_for(self, language: str | Unscored) -> Suite | Unscored:
        """The tests as a program in the language faces them, or why it cannot."""
        if isinstance(language, Unscored):
            return language
        if language == PYTHON or isinstance(self.suite, Unscored):
            return self.suite
        if not reads_stdin(self.suite):
            return Unscored(f"the task asks for a Python function, and the language is {language}")
        if missing := toolchains.missing(language):
            return Unscored(missing)
        if isinstance(self.suite, ProblemSuite):
            return replace(self.suite, problem=replace(self.suite.problem, language=language))
        assert isinstance(self.suite, StdinSuite)
        limits = self.suite.other_limits.get(language, self.suite.limits)
        return replace(self.suite, language=language, limits=limits, imports=())

    def complete(self, completion: str, language: str = PYTHON) -> str:
        """The whole program that a completion of this task's prompt makes."""
        if language != PYTHON:
            return completion
        return _completed(completion, self.before_body, self.before_program)

    def reply(self, text: str, language: str) -> "Reply":
        asked = Problem("", self._function_wanted(), language=language)
        return Reply(re.sub("(?m)^\ufeff", "", text), asked, self.before_body, self.before_program)

    def _function_wanted(self) -> Function | None:
        if self.function or isinstance(self.suite, StdinSuite | ProblemSuite | Unscored):
            return self.function
        return _posed_function(self.problem) or bare_function(self.suite.function)


@dataclass(frozen=True)
class Reply:
    """A model's whole reply, with as much of its task as it takes to find the program."""

    text: str
    problem: Problem
    before_body: str
    before_program: str

    def program(self) -> str | None:
        from solidcoder.agents import extraction, replies  # most workers never need them

        code = extraction.answer_in(replies.without_thinking(self.text), self.problem)
        if code is None or self.problem.language != PYTHON:
            return code
        return _completed(code, self.before_body, self.before_program)


def bare_function(name: str) -> Function:
    return Function(name, f"def {name}(*args):\n    ...\n")


@lru_cache(maxsize=4096)
def _posed_function(problem: Callable[[], Problem]) -> Function | None:
    try:
        return problem().function
    except InputError:  # a task that cannot be posed can still be graded
        return None


def _completed(completion: str, before_body: str, before_program: str) -> str:
    first = _FIRST_CODE.search(completion)
    if head := before_body if first and first[1] else before_program:
        futures = "".join(f"{line}\n" for line in _FUTURE_IMPORT.findall(completion))
        return futures + head + _FUTURE_IMPORT.sub("", completion)
    return completion
