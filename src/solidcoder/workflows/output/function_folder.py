"""The folder that `-o` writes for such a function. It points to the module, and is a problem."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import tomli_w

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Function, Harness, KeptCase, Problem
from solidcoder.core.results import Result, Verification
from solidcoder.project.definitions import Definition
from solidcoder.project.reading import ProjectOptions, names_a_definition, read_definition
from solidcoder.project.regressions import with_search_path
from solidcoder.readers import read_harness, read_text
from solidcoder.readers.files import read_toml
from solidcoder.readers.folder import check_whole
from solidcoder.readers.listing import Folder
from solidcoder.readers.saved_tests import read_cases
from solidcoder.workflows.output.folder import HARNESS, OutputFolder

POINTER = "function.toml"
DIFF = "solution.diff"
_FORMAT = 1


def read_saved(path: Path, options: ProjectOptions) -> Problem:
    """It never names an interpreter, since it may come from a stranger."""
    check_whole(path)
    match read_toml(path / POINTER, "file"):
        case {"format": 1, "function": str(name), "tests": list(tests), **more} if (
            names_a_definition(name)
        ):
            tests = [*options.tests] or [os.path.join(path, str(test)) for test in tests]
            problem = read_definition(
                os.path.join(path, name),
                replace(
                    options,
                    tests=tests,
                    against=options.against or str(more.get("against", ""))[:12] or None,
                ),
                path / POINTER,
            )
            return _with_saved(problem, path)
    raise InputError(f"{path / POINTER} needs format = {_FORMAT}, a function and its tests.")


def _with_saved(problem: Problem, path: Path) -> Problem:
    folder = Folder(path)
    harness = folder.file(HARNESS)
    # An operator's or a constructor's call does not spell its name.
    unnamed = Problem("", Function("", ""))
    pairs, kept, notes = read_cases(folder, unnamed, has_harness=bool(harness))
    return replace(
        problem,
        examples=(*problem.examples, *pairs),
        harness=read_harness(harness) if harness else None,
        kept_cases=tuple(kept),
        notes=(*problem.notes, *notes),
    )


class FunctionFolder(OutputFolder):
    def __init__(
        self, path: Path, problem: Problem, source: Path | None, programs: Sequence[Path] = ()
    ) -> None:
        super().__init__(path, problem, source, programs)
        assert isinstance(problem.function, Definition)
        self._definition = problem.function
        self._found: dict[str, str] = {}

    def write(self, result: Result | Verification, transcript: str) -> bool:
        if result.pytest_file:
            tree = self._definition.tree
            own = [
                p
                for p in tree.imports_from
                if p == self._definition.base or p.startswith(tree.root)
            ]
            self._found[self._pytest_file] = with_search_path(
                result.pytest_file, [*map(self._from_here, own)]
            )
        if isinstance(result, Result) and result.diff is not None:
            self._found[DIFF] = result.diff
        return super().write(result, transcript)

    def _read_back(self) -> Problem:
        return _with_saved(self._problem, self.path)

    def _is_same_problem(self) -> bool:
        """Its docstring may change, and its counterexamples still hold."""
        pointer = self.path / POINTER
        return pointer.is_file() and tomli_w.dumps(self._target()) in read_text(pointer, "file")

    def _problem_files(self) -> dict[str, str]:
        if self._is_source:
            return {}
        more: dict[str, object] = {"tests": [*map(self._from_here, self._definition.tests)]}
        if earlier := self._definition.earlier:
            more["against"] = earlier.commit
        return {POINTER: tomli_w.dumps({"format": _FORMAT} | self._target() | more)}

    def _test_files(self, harness: Harness | None, kept: Sequence[KeptCase]) -> dict[str, str]:
        files = super()._test_files(harness, kept)
        del files[self._pytest_file]
        return files | self._found

    def _target(self) -> dict[str, object]:
        return {
            "function": f"{self._from_here(self._definition.file)}::{self._definition.qualified}"
        }

    def _from_here(self, path: str) -> str:
        return os.path.relpath(path, self.path.resolve())
