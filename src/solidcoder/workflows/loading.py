"""From whatever a user names as PROBLEM to the problem."""

import os
from pathlib import Path

from solidcoder import readers
from solidcoder.bench.names import split_reference
from solidcoder.core import reach
from solidcoder.core.errors import InputError
from solidcoder.core.events import Listener
from solidcoder.core.problem import Problem
from solidcoder.project.reading import ProjectOptions, names_a_function, read_function
from solidcoder.workflows.output.function_folder import POINTER, read_saved

NO_OPTIONS = ProjectOptions()


def load_problem(source: str, listener: Listener, options: ProjectOptions = NO_OPTIONS) -> Problem:
    """A path, or `BENCHMARK#TASK_ID`. The listener hears of a download."""
    if not names_a_function(source) and (reference := split_reference(source)):
        from solidcoder.bench import benchmark

        refuse_options(options)
        return benchmark.load_problem(*reference, listener)
    return load_path(Path(source), options)


def load_path(path: Path, options: ProjectOptions = NO_OPTIONS) -> Problem:
    """A file, a folder or `module.py::function`."""
    if names_a_function(str(path)):
        return read_function(str(path), options)
    reach.check(path)
    if os.path.isfile(path / POINTER):
        return read_saved(path, options)
    refuse_options(options)
    return readers.read_problem(path)


def refuse_options(options: ProjectOptions) -> None:
    if flags := [name for name, value in vars(options).items() if value]:
        raise InputError(f"--{flags[0]} is for a PROBLEM of the form module.py::function.")


def path_of(source: str) -> Path | None:
    return Path(source) if source != "-" and os.path.exists(source) else None
