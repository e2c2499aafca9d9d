"""Turn a problem statement into code that has been run, attacked and repaired."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solidcoder.api import solve, verify
    from solidcoder.bench.grade import Grade
    from solidcoder.errors import (
        InputError,
        Interrupted,
        ProviderError,
        SandboxError,
        SolidcoderError,
    )
    from solidcoder.findings import Verification
    from solidcoder.grader import Grader
    from solidcoder.program import Result, Status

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
    "Grader": "grader",
    "Result": "program",
    "Status": "program",
    "Verification": "findings",
    "solve": "api",
    "verify": "api",
}


def __getattr__(name: str) -> object:
    # Lazily, because `--help` and the sandbox's processes import this package too.
    if name not in __all__:
        raise AttributeError(f"module 'solidcoder' has no attribute {name!r}")
    from importlib import import_module

    home = _HOMES.get(name, "errors")
    return getattr(import_module(f"solidcoder.{home}"), name)


def __dir__() -> list[str]:
    return __all__
