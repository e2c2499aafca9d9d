"""The public Python functions."""

from dataclasses import replace
from typing import Any, TypeVar, Unpack

from solidcoder.core.results import Finding, Result, Verification
from solidcoder.core.wording import in_keywords, keywords_in_errors
from solidcoder.workflows.request import Given
from solidcoder.workflows.solve import Solve, SolveKeywords, solve_request
from solidcoder.workflows.verify import Verify, VerifyKeywords, verify_request

R = TypeVar("R", bound=Finding | Verification)


def solve(problem: Given, **keywords: Unpack[SolveKeywords]) -> Result:
    """Write, run, attack and repair a program. It prints nothing, and works in a notebook.

    `problem` is a statement or a stub as a string, or a `Path` to a file or a folder. `start` is
    `--from`, likewise code or a `Path`. The other keywords are the flags of `solidcoder solve`.

    Raises InputError, ProviderError, SandboxError, or Interrupted for Ctrl-C. The exception's
    `result` holds the best program so far, if there is one. A spent budget raises nothing.
    """
    _check_names("solve", keywords.keys() - (names := SolveKeywords.__optional_keys__))
    with keywords_in_errors(names):
        return _reworded(Solve(solve_request(problem, **keywords)).finish(), names)


def verify(problem: Given, *programs: Given, **keywords: Unpack[VerifyKeywords]) -> Verification:
    """Search for the smallest input that breaks each program, and name the best.

    The problem, the programs and the harness are each a string, which is the text itself, or a
    `Path`. `language` is that of each program given as text, a generator and a reference too.
    The other keywords are the flags of `solidcoder verify`. It raises as `solve` does.
    """
    _check_names("verify", keywords.keys() - (names := VerifyKeywords.__optional_keys__))
    with keywords_in_errors(names):
        found = _reworded(Verify(verify_request(problem, programs, **keywords)).finish(), names)
    return replace(found, programs=tuple(_reworded(each, names) for each in found.programs))


def _check_names(function: str, unknown: set[str]) -> None:
    if unknown:
        raise TypeError(f"{function}() got an unexpected keyword argument {min(unknown)!r}")


def _reworded(result: R, names: frozenset[str]) -> R:
    stopped = getattr(result, "stopped", None)
    changes: dict[str, Any] = {"stopped": in_keywords(stopped, names)} if stopped else {}
    return replace(result, notes=tuple(in_keywords(n, names) for n in result.notes), **changes)
