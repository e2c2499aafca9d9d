"""Which cases tell the reference from each of its slips?"""

import asyncio
import itertools
import json
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.doubts import spread
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.suites import slips
from solidcoder.search.suites.choosing import Family

MOST_SLIPS = 80
_MOST_CASES, _LONGEST, _FIRST_CASES = 1000, 5000, 16
_CASE_SECONDS, _SLIP_SECONDS, _TIMING_SECONDS, _ALL_SECONDS = 0.1, 0.25, 3.0, 15.0
_MOST_ENDINGS = 2


async def slips_told(
    pool: Jobs, audited: AuditedHarness, cases: Sequence[Case], seed: int
) -> Family:
    """For each case, the slips that change its answer."""
    told: list[set[Hashable]] = [set() for _ in cases]
    alone = replace(audited, problem=replace(audited.problem, generator=None, reference=None))
    variants = [replace(alone, source=s) for s in slips.variants(audited, seed, MOST_SLIPS)]
    if not variants:
        return told
    short = spread([case for case in cases if len(case.data) <= _LONGEST], _MOST_CASES)
    quick = await pool.run(_quickest, variants[0], short)
    places = {case.data: index for index, case in enumerate(cases)}
    deadline, waiting = time.monotonic() + _ALL_SECONDS, enumerate(variants[1:])

    async def lane() -> None:
        for number, variant in waiting:
            if time.monotonic() < deadline:
                for index in await pool.run(_differing, variant, quick):
                    told[places[quick[index].data]].add(number)

    await asyncio.gather(*(lane() for _ in range(pool.size if quick else 0)))
    return told


def _quickest(sandbox: Sandbox, audited: AuditedHarness, cases: Sequence[Case]) -> list[Case]:
    """As many as a slip has time for, with the answers that they get when run in this way."""
    timed = []
    with HarnessProcess(sandbox, audited) as harness:
        harness.warm_up()
        began = last = time.monotonic()
        for index, answer in enumerate(_answers(harness, cases, began + _TIMING_SECONDS)):
            now = time.monotonic()
            timed += [(now - last, index, answer)] if answer else []
            last = now
    timed.sort()
    spent = itertools.accumulate(seconds for seconds, _, _ in timed)
    quick = [entry[1:] for entry, total in zip(timed, spent, strict=True) if total < _SLIP_SECONDS]
    return [cases[index]._replace(expected=answer) for index, answer in sorted(quick)]


def _differing(sandbox: Sandbox, audited: AuditedHarness, cases: Sequence[Case]) -> list[int]:
    """None for a slip that most cases show: any suite will catch that."""
    with HarnessProcess(sandbox, audited) as harness:
        harness.warm_up()
        deadline = time.monotonic() + 3 * _SLIP_SECONDS

        def differences(some: Sequence[Case]) -> list[bool]:
            answers = zip(some, _answers(harness, some, deadline), strict=False)
            return [case.expected != answer for case, answer in answers]

        first = spread([*cases], _FIRST_CASES)
        if differences(first).count(False) < len(first) / 2:
            return []
        return [index for index, differs in enumerate(differences(cases)) if differs]


def _answers(
    harness: HarnessProcess, cases: Sequence[Case], deadline: float
) -> Iterator[bytes | None]:
    orders, endings = [("answer", json.loads(case.data)) for case in cases], 0
    with closing(harness.replies(orders, _CASE_SECONDS)) as replies:
        for reply in replies:
            yield json.dumps(reply["expected"]).encode() if "expected" in reply else None
            endings += "ended" in reply
            if endings >= _MOST_ENDINGS or time.monotonic() > deadline:
                return
