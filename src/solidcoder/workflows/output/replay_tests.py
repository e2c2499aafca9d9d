"""The pytest file in an output folder. It calls `solidcoder test`, so programs stay confined."""

import hashlib
import re

from solidcoder.core.problem import Problem

_TEMPLATE = '''\
"""Runs the examples and saved tests in this folder, with no model. Needs solidcoder installed."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent
PROGRAMS = {programs!a}
COMMAND = [sys.executable, "-m", "solidcoder"] if find_spec("solidcoder") else ["solidcoder"]


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_program_passes_every_saved_test(program):
    command = [*COMMAND, "test", FOLDER, FOLDER / program]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if run.returncode:
        pytest.fail(run.stdout + run.stderr, pytrace=False)
'''


def pytest_name(folder: str, problem: Problem) -> str:
    """pytest cannot collect two files of one name, so each folder and problem has its own."""
    text = problem.statement or "".join(example.input for example in problem.examples)
    digest = hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()
    return f"test_{re.sub(r'[^a-zA-Z0-9]', '_', folder)[:40]}_{digest[:4]}.py"


def pytest_file(programs: list[str]) -> str:
    """`programs` are paths from the folder."""
    return _TEMPLATE.format(programs=programs)
