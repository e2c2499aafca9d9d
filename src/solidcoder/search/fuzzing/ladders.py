"""Valid cases of growing size, and of growing magnitude, on which to time programs."""

import json
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.harness import HarnessProcess, Order

_SIZES = (20, 80, 320, 1280, 5120, 20_480)
# Primes, since a loop that looks for a divisor ends early on anything else.
_MAGNITUDES = (11, 101, 1009, 10_007, 100_003, 1_000_003, 10_000_019, 1_000_000_007)
_DRAWS_A_RUNG, _MOST_PLACES, _LONGEST = 3, 3, 500_000
_SECONDS = 0.1  # for a rung
_FEW_NUMBERS = re.compile(r"\s*(?:-?\d{1,18}\s+){1,6}")

Ladder = list[Case]


class _Start(NamedTuple):
    """A case, and the places of its numbers."""

    value: Any
    places: list[int]


def draw(sandbox: Sandbox, audited: AuditedHarness, seed: int) -> list[Ladder]:
    """None without `valid`: speed beyond the problem's limits is nobody's concern."""
    if "valid" not in audited.parts or audited.problem.rules.interactive:
        return []
    with HarnessProcess(sandbox, audited) as harness:
        harness.warm_up()
        start = max(_starts(audited), key=lambda each: len(each.places), default=_Start("", []))
        places = start.places[:_MOST_PLACES]
        groups = [[place] for place in places] + [start.places] * (len(places) > 1)
        ladders = [
            _climbed(harness, [[("admit", _with(start.value, group, n))] for n in _MAGNITUDES])
            for group in groups
        ]
        if not audited.problem.generator:  # which is not told a size
            rungs = [[("grow", seed + n, size) for n in range(_DRAWS_A_RUNG)] for size in _SIZES]
            ladders.insert(0, _climbed(harness, rungs))
    return [ladder for ladder in ladders if len(ladder) > 1]


def _climbed(harness: HarnessProcess, rungs: list[Any]) -> Ladder:
    """The longest valid case of each rung, until the harness itself grows slow."""
    ladder: Ladder = []
    for orders in rungs:
        began, cases = time.monotonic(), [*_cases(harness, orders)]
        if not cases and ladder:
            break
        ladder += sorted(cases, key=lambda case: len(case.data))[-1:]
        if time.monotonic() > began + _SECONDS:
            break
    return ladder


def _cases(harness: HarnessProcess, orders: list[Order]) -> Iterator[Case]:
    for order in orders:
        reply = harness.ask(*order, seconds=_SECONDS)
        if "ended" in reply:
            return
        if (case := harness.case(reply, Origin.MUTATED)) and len(case.data) <= _LONGEST:
            yield case


def _starts(audited: AuditedHarness) -> Iterator[_Start]:
    for value in (values.decode(json.loads(data)) for data in audited.examples):
        if isinstance(value, list):
            firsts = (item[0] if isinstance(item, list) and item else item for item in value)
            yield _Start(value, [n for n, item in enumerate(firsts) if type(item) is int])
        elif _FEW_NUMBERS.fullmatch(value):
            yield _Start(value, [*range(len(value.split()))])


def _with(value: Any, places: list[int], number: int) -> Any:
    """As data. The numbers differ a little, so that they have no common factor."""
    new = {place: number + 2 * offset for offset, place in enumerate(places)}
    if isinstance(value, str):
        words = (str(new.get(place, word)) for place, word in enumerate(value.split()))
        return re.sub(r"\S+", lambda _: next(words), value)
    changed = list(value)
    for place, put in new.items():
        changed[place] = [put, *value[place][1:]] if isinstance(value[place], list) else put
    return values.encode(changed)
