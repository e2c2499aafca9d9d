"""The one place that asks what kind of subject a problem has, and picks its engine."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace

from solidcoder.agents.revisions import fitted
from solidcoder.core import syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Problem
from solidcoder.core.program import PYTHON, Source
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.project import definitions
from solidcoder.project.changes import Changes
from solidcoder.project.definitions import Definition
from solidcoder.project.reading import is_written
from solidcoder.project.trees import Revision, Tree
from solidcoder.readers.programs import check_alone
from solidcoder.readers.signatures import with_signature_of
from solidcoder.search.engine import Engine
from solidcoder.workflows.output.folder import OutputFolder
from solidcoder.workflows.output.function_folder import FunctionFolder

EngineMaker = Callable[[Jobs, Problem], Engine]


class Subject:
    """A program that stands alone."""

    folder = OutputFolder
    strategy: str | None = None  # the only one that will do
    has_own_cases = False  # and so needs no harness

    def own_program(self) -> Source | None:
        return None

    def as_whole(self, program: Source) -> Source:
        return program

    def with_programs(
        self, problem: Problem, programs: list[Source]
    ) -> tuple[Problem, list[Source]]:
        """Each as it stands for the other."""
        for program in programs:
            check_alone(program)
        return with_signature_of(programs, problem), programs

    def changes(self, *, write: bool) -> Changes | None:
        if write:
            raise InputError("--write is for a PROBLEM of the form module.py::function; use -o.")
        return None

    def check_cluster(self) -> None:
        return None

    def check_suite(self) -> None:
        return None

    def engines(self) -> contextlib.AbstractContextManager[EngineMaker]:
        return contextlib.nullcontext(Engine)


class InProject(Subject):
    folder = FunctionFolder
    strategy = "adaptive"

    def __init__(self, definition: Definition) -> None:
        self._definition, self.has_own_cases = definition, bool(definition.earlier)

    def own_program(self) -> Source | None:
        """The module as it is, unless the definition has no body yet."""
        definition = self._definition
        return Source(definition.source, definition.path) if is_written(definition) else None

    def as_whole(self, program: Source) -> Source:
        """A program may hold only the definition, which then takes its place in the module."""
        definition = self._definition
        if program.code == definition.source or program.language != PYTHON:
            return program
        if not definitions.named(syntax.statements(program.code), definition.qualified):
            name = program.path or "The program"
            raise InputError(f"{name} does not define {definition.qualified}; give one that does.")
        return replace(program, code=fitted(program.code, definition.source))

    def with_programs(
        self, problem: Problem, programs: list[Source]
    ) -> tuple[Problem, list[Source]]:
        return problem, [*map(self.as_whole, programs)]

    def changes(self, *, write: bool) -> Changes | None:
        return Changes(self._definition)

    def check_cluster(self) -> None:
        raise InputError(
            "A project's files are on this machine, so --cluster cannot be used; drop it."
        )

    def check_suite(self) -> None:
        raise InputError(
            "--save-tests is not for code in a project; drop it, and -o keeps the counterexamples "
            "as a pytest file."
        )

    def engines(self) -> contextlib.AbstractContextManager[EngineMaker]:
        return project_engines(self._definition.tree, self._definition.earlier)


@contextlib.contextmanager
def project_engines(
    tree: Tree, earlier: Revision | None, *, is_survey: bool = False
) -> Iterator[EngineMaker]:
    from solidcoder.project.engine import Engines
    from solidcoder.project.works import open_trees

    with open_trees(tree, earlier) as trees:
        yield Engines(trees, is_survey=is_survey)


def subject_of(problem: Problem) -> Subject:
    return InProject(problem.function) if isinstance(problem.function, Definition) else Subject()
