"""What works on this machine. Nothing is downloaded, and no provider is called."""

import asyncio
from dataclasses import dataclass

from solidcoder.core.errors import SandboxError
from solidcoder.core.languages import LANGUAGES


@dataclass(frozen=True)
class BackendCheck:
    name: str
    works: bool
    detail: str


@dataclass(frozen=True)
class LanguageCheck:
    name: str
    ready: bool
    detail: str  # what to install


def check_languages() -> list[LanguageCheck]:
    try:
        from solidcoder.execution.sandbox.toolchains import missing
    except SandboxError:  # this system can run none
        return []
    return [LanguageCheck(name, not missing(name), missing(name) or "") for name in LANGUAGES]


def check_backends() -> list[BackendCheck]:
    """Each back end's self-test, in the order in which a run tries them."""
    try:
        from solidcoder.execution.sandbox import backends

        names = list(backends.candidates())
    except SandboxError as error:  # this system has none
        return [BackendCheck("none", False, str(error))]
    return [_check(name) for name in names]


def _check(name: str) -> BackendCheck:
    from solidcoder.execution.sandbox.pool import Pool
    from solidcoder.execution.sandbox.selftest import REFUSAL

    try:
        with Pool(1, backend=name) as pool:
            asyncio.run(pool.backend())
    except SandboxError as error:
        return BackendCheck(name, False, str(error).removeprefix(f"{REFUSAL}{name}: "))
    experimental = "; this back end is experimental" if name == "seatbelt" else ""
    return BackendCheck(name, True, f"passed its self-test{experimental}")
