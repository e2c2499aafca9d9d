"""The public Python functions."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, Unpack

from solidcoder.core.errors import Interrupted, SolidcoderError
from solidcoder.core.results import Finding, Result, Verification
from solidcoder.core.reviews import Review
from solidcoder.core.wording import in_keywords, keywords_in_errors
from solidcoder.workflows.request import Given, PathName
from solidcoder.workflows.review import Reviewing, ReviewKeywords, review_request
from solidcoder.workflows.solve import Solve, SolveKeywords, solve_request
from solidcoder.workflows.survey import request_for, workflow_for
from solidcoder.workflows.verify import VerifyKeywords

R = TypeVar("R", bound=Finding | Verification | Review)


def solve(problem: Given, **keywords: Unpack[SolveKeywords]) -> Result:
    """Write, run, attack and repair a program. It prints nothing, and works in a notebook.

    `problem` is a statement or a stub as a string, or a `Path` to a file or a folder. `start` is
    `--from`, likewise code or a `Path`. The other keywords are the flags of `solidcoder solve`.

    Raises InputError, ProviderError, SandboxError, or Interrupted for Ctrl-C. The exception's
    `result` holds the best program so far, if there is one. A spent budget raises nothing.
    """
    names = SolveKeywords.__optional_keys__
    return _run(lambda: Solve(solve_request(problem, **keywords)).finish(), keywords, names)


def verify(
    problem: Given | None = None, *programs: Given, **keywords: Unpack[VerifyKeywords]
) -> Verification:
    """Search for the smallest input that breaks each program, and name the best.

    The problem, the programs and the harness are each a string, which is the text itself, or a
    `Path`. `language` is that of each program given as text, a generator and a reference too.
    With a `generator`, the problem may be left out, or None; with `save_tests`, the programs may.
    The other keywords are the flags of `solidcoder verify`. It raises as `solve` does.
    """
    names, request = VerifyKeywords.__optional_keys__, partial(request_for, problem, programs)
    return _run(lambda: workflow_for(request(**keywords)).finish(), keywords, names)


def review(*paths: PathName, **keywords: Unpack[ReviewKeywords]) -> Review:
    """Run a repository's code before and after its changes, and say what behaves differently.

    The repository is that of the `paths`, or of the working folder. The keywords are the flags of
    `solidcoder review`. It raises as `solve` does.
    """
    names, request = ReviewKeywords.__optional_keys__, partial(review_request, paths)
    return _run(lambda: Reviewing(request(**keywords)).finish(), keywords, names)


def _run(work: Callable[[], R], given: Iterable[str], names: frozenset[str]) -> R:
    """Whatever it says names keywords, not flags."""
    if unknown := sorted({*given} - names):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    try:
        with keywords_in_errors(names):
            return _reworded(work(), names)
    except (SolidcoderError, Interrupted) as error:
        error.result = error.result and _reworded(error.result, names)
        raise


def _reworded(result: R, names: frozenset[str]) -> R:
    changes: dict[str, Any] = {"notes": tuple(in_keywords(note, names) for note in result.notes)}
    if isinstance(result, Verification):
        changes["programs"] = tuple(_reworded(each, names) for each in result.programs)
    if stopped := getattr(result, "stopped", None):
        changes["stopped"] = in_keywords(stopped, names)
    return replace(result, **changes)
