"""Turn a problem statement into code that has been run, attacked and repaired."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solidcoder.api import solve, verify
    from solidcoder.bench.grade import Grade
    from solidcoder.bench.grader import Grader
    from solidcoder.core.errors import (
        InputError,
        Interrupted,
        ProviderError,
        SandboxError,
        SolidcoderError,
    )
    from solidcoder.core.outcomes import Result, Status
    from solidcoder.core.results import Verification

__all__ = [
    "Grade",
    "Grader",
    "InputError",
    "Interrupted",
    "ProviderError",
    "Result",
    "SandboxError",
    "SolidcoderError",
    "Status",
    "Verification",
    "solve",
    "verify",
]
_HOMES = {
    "Grade": "bench.grade",
    "Grader": "bench.grader",
    "Result": "core.outcomes",
    "Status": "core.outcomes",
    "Verification": "core.results",
    "solve": "api",
    "verify": "api",
}


def __getattr__(name: str) -> object:
    # Lazily, because `--help` and the sandbox's processes import this package too.
    if name not in __all__:
        raise AttributeError(f"module 'solidcoder' has no attribute {name!r}")
    from importlib import import_module

    home = _HOMES.get(name, "core.errors")
    return getattr(import_module(f"solidcoder.{home}"), name)


def __dir__() -> list[str]:
    return __all__
