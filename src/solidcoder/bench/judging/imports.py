"""The imports that a benchmark puts before a program, cut down to those that it may use.

All of them would cost each test more than most programs do: APPS's include NumPy.
"""

import functools
import importlib
import re
from collections.abc import Sequence

from solidcoder.core import syntax


def prelude(imports: Sequence[str], code: str) -> str:
    if not imports:
        return ""
    words = set(re.findall(r"\w+", code))
    return "\n".join(line for line in imports if not (names := _bound_by(line)) or names & words)


@functools.cache
def _bound_by(line: str) -> frozenset[str]:
    names = {
        name for statement in syntax.statements(line) for name in syntax.names_bound(statement)
    }
    if "*" not in names:
        return frozenset(names)
    module = importlib.import_module(line.split()[1])  # from our own lists, never from a file
    return frozenset(getattr(module, "__all__", dir(module)))
