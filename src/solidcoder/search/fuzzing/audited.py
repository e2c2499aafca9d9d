"""A harness as the search uses it, and the cases that it makes."""

import json
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

from solidcoder.core.languages import LANGUAGES
from solidcoder.core.problem import Problem
from solidcoder.core.wording import last_line
from solidcoder.execution.judge import driving
from solidcoder.execution.judge.excerpts import excerpt, show
from solidcoder.execution.judge.results import magnitudes
from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.execution.sandbox.guest.driving import RUN

LARGEST_SIZE = 20
_NOISE, _MOST_CANCELLED = 1e-13, 1e7


@dataclass(frozen=True)
class Flaw:
    """Something wrong with a harness: a line for the user, and the evidence for a repair."""

    summary: str
    evidence: str = ""

    @staticmethod
    def of(what: str, evidence: str) -> "Flaw":
        """The evidence ends in its cause, as a traceback does."""
        cause = last_line(evidence, 160)
        return Flaw(f"{what} ({cause})" if cause else what, excerpt(evidence))


class Origin(Enum):
    KEPT = "kept"
    EDGE = "edge"
    GENERATED = "generated"
    MUTATED = "mutated"
    LARGEST = "largest"


class Case(NamedTuple):
    """Kept as JSON, because most cases only pass through to the program and never need parsing."""

    data: str  # the stdin, or the list of arguments: the function's, or the one of `run`
    expected: bytes | None  # the reply of a right program; None where there is no reference
    origin: Origin
    recipe: tuple[int, int, bool] | None = None  # seed, size and skew, if it was generated

    @property
    def value(self) -> Any:
        return values.decode(json.loads(self.data))


def with_answer(case: Case, output: Any) -> Case:
    return case._replace(expected=wire.dump({"value": values.encode(output)}))


@dataclass(frozen=True)
class AuditedHarness:
    problem: Problem
    source: str
    parts: frozenset[str] = frozenset()  # those that it has, and that are trusted
    dropped: frozenset[str] = frozenset()
    edges: int = 0
    in_place: tuple[int, ...] = ()  # the arguments that are the function's output
    examples: tuple[str, ...] = ()  # the data of the examples' cases
    solved: tuple[Case, ...] = ()  # those examples that show an output, with it
    wants_container: bool = False  # an iterator will not do for the function's result
    defaults: tuple[str, ...] = ()  # as `stubs.literal_defaults` gives them
    scale: float = 0.0  # of the floats in the reference's answers
    top_size: int = LARGEST_SIZE  # the largest that it handles in time
    blind: str | None = None  # why surviving its cases proves nothing

    @cached_property
    def run(self) -> str:
        """The source of what is done with a case. Empty where that is one call, or one input."""
        function = self.problem.function
        return driving.run_source(function, self.source) if function else ""

    @cached_property
    def has_own_run(self) -> bool:
        return bool(self.problem.function and driving.own_run(self.problem.function, self.source))

    def restated(self, example: str) -> str:
        """An example's input, in terms of `run` where it can be."""
        function = self.problem.function
        is_played = function and self.run and not self.has_own_run
        return driving.as_run(example, function.name) if function and is_played else example

    @property
    def oracles(self) -> tuple[str, ...]:
        if self.problem.rules.interactive:
            return ("interactor",)
        own = tuple(part for part in ("reference", "check") if part in self.parts)
        checker = self.problem.rules.checker
        return own + ("checker",) * bool(checker and checker.program and "reference" not in own)

    @property
    def may_differ(self) -> bool:
        """May a right output differ from the reference's, with no checker to say so?"""
        return self.problem.rules.wants_checker or self.problem.rules.interactive

    @property
    def users_reference(self) -> str | None:
        """Its name, where the reference is the user's whoever wrote the harness."""
        return "your reference" if self.problem.reference else None

    def in_language(self, language: str) -> "AuditedHarness":
        """For one program; those that share a harness need not share a language."""
        return replace(self, problem=replace(self.problem, language=language))

    @property
    def start_up(self) -> float:
        """The seconds to add to any short allowance for the program."""
        return LANGUAGES[self.problem.language].starts_in

    def arguments(self, case: Case) -> list[Any]:
        """Without the last ones that a caller would leave to their defaults."""
        given: list[Any] = case.value
        kept = max(self.in_place, default=-1) + 1
        while kept < len(given) <= len(self.defaults):
            if show(given[-1]) != self.defaults[len(given) - 1]:
                break
            given.pop()
        return given

    def noise(self, case: Case) -> float:
        """The error that rounding may leave in a result near zero, where large terms cancel."""
        largest = max(magnitudes(case.value), default=0.0)
        return _NOISE * max(self.scale, min(largest, _MOST_CANCELLED * self.scale or 1))

    def text(self, case: Case) -> str:
        """The case as an example's input would be written."""
        if function := self.problem.function:
            name = RUN if self.run else function.name
            return f"{name}({', '.join(map(show, self.arguments(case)))})"
        return str(case.value)

    def shown(self, output: object) -> str:
        return show(output) if self.problem.function else str(output)
