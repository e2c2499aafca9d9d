"""What works on this machine. Nothing is downloaded, and no provider is called."""

import asyncio
from concurrent.futures import Future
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
    detail: str  # what is wrong, or what could not be tried


def check_languages(backend: str | None) -> list[LanguageCheck]:
    """Each builds and runs a program that does nothing, if there is a back end to do it in."""
    try:
        from solidcoder.execution.sandbox.pool import Pool
        from solidcoder.execution.sandbox.programs import try_language
        from solidcoder.execution.sandbox.toolchains import missing
    except SandboxError:  # this system can run none
        return []
    lacks = {name: missing(name) for name in LANGUAGES}
    with Pool(backend=backend) as pool:
        present = [name for name, lack in lacks.items() if backend and not lack]
        trials = {name: pool.submit(try_language, name) for name in present}
        return [_outcome(name, lack, trials.get(name)) for name, lack in lacks.items()]


def _outcome(name: str, lack: str | None, trial: Future[bool] | None) -> LanguageCheck:
    try:
        if trial and not trial.result():
            untried = "its tools start, but to try it whole, give it an `empty` program"
            return LanguageCheck(name, True, f"{LANGUAGES[name].origin}: {untried}")
    except SandboxError as error:
        return LanguageCheck(name, False, f"{name}: {error}")
    return LanguageCheck(name, not lack, lack or "")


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
