"""One task of a benchmark."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from solidcoder.bench.suites import StdinSuite, Suite
from solidcoder.core.problem import Problem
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

    def suite_for(self, language: str | Unscored) -> Suite | Unscored:
        """The tests as a program in the language faces them, or why it cannot."""
        if isinstance(language, Unscored):
            return language
        if language == PYTHON or isinstance(self.suite, Unscored):
            return self.suite
        if not isinstance(self.suite, StdinSuite):
            return Unscored(f"the task asks for a Python function, and the language is {language}")
        if missing := toolchains.missing(language):
            return Unscored(missing)
        limits = self.suite.other_limits.get(language, self.suite.limits)
        return replace(self.suite, language=language, limits=limits, imports=())

    def complete(self, completion: str, language: str = PYTHON) -> str:
        """The whole program that a completion of this task's prompt makes."""
        if language != PYTHON:
            return completion
        first = _FIRST_CODE.search(completion)
        if head := self.before_body if first and first[1] else self.before_program:
            futures = "".join(f"{line}\n" for line in _FUTURE_IMPORT.findall(completion))
            return futures + head + _FUTURE_IMPORT.sub("", completion)
        return completion
