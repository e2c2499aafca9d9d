"""Whole replies and their own tests become rewards, on a pool that the process keeps."""

import logging
import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from solidcoder.bench import columns
from solidcoder.bench.dealing import Manner
from solidcoder.bench.fields import checking, language_of
from solidcoder.bench.formats import own
from solidcoder.bench.grade import Grade
from solidcoder.bench.grading import check_jobs, grade_batch
from solidcoder.bench.rows import Row
from solidcoder.bench.samples import Sample
from solidcoder.core import languages
from solidcoder.core.program import PYTHON
from solidcoder.core.wording import keywords_in_errors
from solidcoder.execution.sandbox.pool import Pool


class Options(NamedTuple):
    partial_credit: bool = False
    language: str | None = None
    time_limit: float | None = None
    jobs: int | None = None


@keywords_in_errors(Options._fields)
def rewards(replies: Iterable[tuple[str, Mapping[str, Any]]], options: Options) -> list[float]:
    """Each reply comes with the fields that hold its tests."""
    check_jobs(options.jobs)
    batch, last = [], None
    for number, (reply, given) in enumerate(replies, 1):
        with checking(Row(name := f"sample {number}", {})):
            if not isinstance(reply, str):
                raise ValueError(f"the reply must be text, not {type(reply).__name__}")
            fields = columns.task_row(given)
            if options.time_limit is not None:
                fields = fields | {"time_limit": options.time_limit}
            # Replies to one script share its task, so that they go to a worker together.
            if not (all(isinstance(test, str) for test in fields["tests"]) and fields == last):
                task, last = own.read(fields | {"id": name}), fields
        chosen = options.language and languages.named(options.language).name
        language = chosen or language_of(Row(name, fields)) or PYTHON
        batch.append((task, Sample(task.id, reply, True, {}, language)))
    manner = Manner(unwrap=True, all_tests=options.partial_credit)
    grades = grade_batch(_pool(options.jobs), batch, manner)
    if any(grade.shared_process for grade in grades):
        _warn_of_shared_process()
    return list(map(_reward, grades))


def _reward(grade: Grade) -> float:
    if grade.passed or not grade.tests_total:
        return float(grade.passed)
    return (grade.tests_passed or 0) / grade.tests_total


@cache
def _warn_of_shared_process() -> None:
    logging.getLogger("solidcoder").warning(
        "Some test scripts need more than one function's results, so they run in the program's "
        "own process, where a policy could learn to tamper with them. Calls are safe from that."
    )


_pools: dict[int | None, Pool] = {}
_parents_pools: list[Pool] = []


def _pool(jobs: int | None) -> Pool:
    """It is not pinned, since processes that ask one at a time would then crowd onto one core.

    No lock, which a fork could inherit held: a pool that loses the race has started nothing.
    """
    return _pools.get(jobs) or _pools.setdefault(jobs, Pool(jobs))


def _leave_pools_to_parent() -> None:
    """They stay referred to: closing their pipes would take locks that no thread here releases."""
    _parents_pools.extend(_pools.values())
    _pools.clear()


os.register_at_fork(after_in_child=_leave_pools_to_parent)
