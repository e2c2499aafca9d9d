"""PROBLEM as the command line and an agent name it."""

from pathlib import Path

from solidcoder.bench.names import split_reference
from solidcoder.core.events import Listener
from solidcoder.core.problem import Problem
from solidcoder.project.reading import names_a_definition


def named(source: str, listener: Listener) -> Path | Problem:
    """A benchmark's task is read here, since no workflow may reach the hidden tests beside it."""
    if names_a_definition(source) or not (reference := split_reference(source)):
        return Path(source)
    from solidcoder.bench import benchmark

    return benchmark.load_problem(*reference, listener)
