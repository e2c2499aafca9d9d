"""From whatever a user names as PROBLEM to the problem."""

from pathlib import Path

from solidcoder import readers
from solidcoder.bench.names import split_reference
from solidcoder.events import Listener
from solidcoder.problem import Problem


def load_problem(source: str, listener: Listener) -> Problem:
    """A file, a folder or `BENCHMARK#TASK_ID`. The listener hears of a download."""
    if reference := split_reference(source):
        from solidcoder.bench import benchmark

        return benchmark.load_problem(*reference, listener)
    return readers.read_problem(Path(source))


def path_of(source: str) -> Path | None:
    return Path(source) if source != "-" and Path(source).exists() else None
