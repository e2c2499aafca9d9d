"""Turn a problem statement into code that has been run, attacked and repaired."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solidcoder.api import review, solve, verify
    from solidcoder.bench.grade import Grade
    from solidcoder.bench.grader import Grader
    from solidcoder.core.errors import (
        InputError,
        Interrupted,
        ProviderError,
        SandboxError,
        SolidcoderError,
    )
    from solidcoder.core.results import Result, Status, Verification
    from solidcoder.core.reviews import Review

__all__ = [
    "Grade",
    "Grader",
    "InputError",
    "Interrupted",
    "ProviderError",
    "Result",
    "Review",
    "SandboxError",
    "SolidcoderError",
    "Status",
    "Verification",
    "review",
    "solve",
    "verify",
]
_MODULES = {"Grade": "bench.grade", "Grader": "bench.grader", "solve": "api", "verify": "api"}
_MODULES |= dict.fromkeys(("Result", "Status", "Verification"), "core.results")
_MODULES |= {"review": "api", "Review": "core.reviews"}


def __getattr__(name: str) -> object:
    # Lazily, because `--help` and the sandbox's processes import this package too.
    from importlib import import_module

    if name == "rewards":
        return import_module("solidcoder.rewards")
    if name not in __all__:
        raise AttributeError(f"module 'solidcoder' has no attribute {name!r}")
    module = _MODULES.get(name, "core.errors")
    return getattr(import_module(f"solidcoder.{module}"), name)


def __dir__() -> list[str]:
    return __all__
