"""The cases of a search come in numbered waves. A seed and a number fix a wave."""

import json
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from solidcoder.core.problem import KeptCase
from solidcoder.core.wording import last_line
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values
from solidcoder.search.fuzzing.audited import LARGEST_SIZE, AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.harness import PATIENCE, HarnessProcess, Order, trouble
from solidcoder.search.fuzzing.mutation import Mutator
from solidcoder.search.fuzzing.user_programs import complaint, parts_of

CALLS_A_WAVE, RUNS_A_WAVE = 500, 100  # a stdin program takes a process for each case
_CALLS_A_LATER_WAVE = 2000  # a long search gains more from starting fewer processes
_MOST_EDGES = 500
_LONGEST_CASE = 200_000  # of JSON, with its answer
_LARGEST_WAVE = 20_000_000  # from a generator program, which is not told a size
_MOST_TIME_OUTS = 3
_MUTANT_SECONDS = 0.1  # a mutant can be far beyond what the reference was written for
_GENERATIONS = 5
_LARGEST_SECONDS = 10.0


@dataclass(frozen=True)
class _Plan:
    sizes: tuple[int, int] = (1, LARGEST_SIZE)
    skewed: bool = False
    mutated: bool = False  # where there is a `valid`

    def spread(self, top_size: int, amount: int) -> list[int]:
        high = min(self.sizes[1], top_size)
        low = self.sizes[0] if self.sizes[0] <= high else 1
        return [low + index * (high - low + 1) // amount for index in range(amount)]


# Small first, so that the first failure is a small one. Mutants last: they are the least sure.
CYCLE = (
    _Plan((1, 3)),
    _Plan((3, 8)),
    _Plan((6, 14)),
    _Plan((12, LARGEST_SIZE)),
    _Plan((1, 10), skewed=True),
    _Plan((1, LARGEST_SIZE)),
    _Plan((6, LARGEST_SIZE), skewed=True),
    _Plan(mutated=True),
    _Plan(mutated=True),
    _Plan(mutated=True),
)
WAVES_A_CYCLE = len(CYCLE)


@dataclass(frozen=True)
class Wave:
    cases: list[Case]
    seconds: float
    cut_short: bool = False
    skipped: tuple[str, ...] = ()  # why, for each case that the user's own programs failed on


def size_of(audited: AuditedHarness, number: int) -> int:
    if audited.problem.generator and number >= WAVES_A_CYCLE:  # cores idle at each wave's end
        return 3 * RUNS_A_WAVE
    calls = CALLS_A_WAVE if number < WAVES_A_CYCLE else _CALLS_A_LATER_WAVE
    return calls if audited.problem.function else RUNS_A_WAVE


def draw(
    sandbox: Sandbox, audited: AuditedHarness, seed: int, number: int, amount: int, seconds: float
) -> Wave:
    plan = CYCLE[number % WAVES_A_CYCLE]
    rng = random.Random(f"{seed} {number}")
    with HarnessProcess(sandbox, audited) as harness:
        harness.warm_up()
        began = time.monotonic()
        drawer = _Drawer(harness, audited, rng, began + seconds)
        cases = drawer.edges() if number == 0 else []
        if plan.mutated and "valid" in audited.parts:
            cases += drawer.mutants(amount)
        else:
            cases += drawer.generated(plan, amount)
    ended = time.monotonic()
    distinct = {case.data: case for case in cases}
    return Wave(list(distinct.values()), ended - began, ended > began + seconds, (*drawer.skipped,))


def draw_aimed(
    sandbox: Sandbox,
    audited: AuditedHarness,
    seed: int,
    aims: Sequence[Any],
    proposed: Sequence[str],
    amount: int,
    seconds: float,
) -> Wave:
    """At one program: by its constants, and from any inputs that a reader of it proposed."""
    with HarnessProcess(sandbox, audited) as harness:
        harness.warm_up()
        began = time.monotonic()
        drawer = _Drawer(harness, audited, random.Random(f"{seed} aimed"), began + seconds)
        cases = drawer.vetted(proposed)
        cases += drawer.mutants(amount, aims, [case.value for case in cases])
    return Wave([*{case.data: case for case in cases}.values()], time.monotonic() - began)


@dataclass
class _Drawer:
    harness: HarnessProcess
    audited: AuditedHarness
    rng: random.Random
    deadline: float
    skipped: list[str] = field(default_factory=list)

    def edges(self) -> list[Case]:
        orders = [("edge", index) for index in range(min(self.audited.edges, _MOST_EDGES))]
        return list(self._cases(orders, Origin.EDGE))

    def generated(self, plan: _Plan, amount: int) -> list[Case]:
        sizes = plan.spread(self.audited.top_size, amount)
        orders = [("generate", self.rng.getrandbits(48), size, plan.skewed) for size in sizes]
        return list(self._cases(orders, Origin.GENERATED))

    def vetted(self, inputs: Sequence[str]) -> list[Case]:
        orders = [("vet", call) for text in inputs for call in self.harness.read(text).calls[:1]]
        return list(self._cases(orders, Origin.MUTATED))

    def mutants(
        self, amount: int, aims: Sequence[Any] = (), given: Sequence[Any] = ()
    ) -> list[Case]:
        """Of those `given`, the examples, the edge cases and some small ones; then of mutants."""
        examples = [values.decode(json.loads(data)) for data in self.audited.examples]
        others = [case.value for case in self.edges() + self.generated(_Plan((1, 6)), 20)]
        parents, mutants = [*given] * 10 + examples * 3 + others, list[Case]()
        mutator = Mutator(self.rng, self.audited.problem, parents, aims)
        for _ in range(_GENERATIONS * 2 if parents else 0):
            wanted = min(amount - len(mutants), amount // _GENERATIONS)
            children = [mutator.mutate(self.rng.choice(parents)) for _ in range(wanted)]
            orders = [("vet", values.encode(child)) for child in children]
            born = list(self._cases(orders, Origin.MUTATED, _MUTANT_SECONDS))
            mutants += born
            parents += [case.value for case in born[::2]]
        return mutants

    def _cases(
        self, orders: Sequence[Order], origin: Origin, seconds: float = PATIENCE
    ) -> Iterator[Case]:
        if time.monotonic() > self.deadline:
            return
        time_outs = bulk = 0
        longest = _LARGEST_WAVE if self.audited.problem.generator else _LONGEST_CASE
        for order, reply in zip(orders, self.harness.replies(orders, seconds), strict=True):
            case = self.harness.case(
                reply, origin, order[1:] if origin is Origin.GENERATED else None
            )
            if case and (length := len(case.data) + len(case.expected or b"")) <= longest:
                bulk += length
                yield case
            if origin is Origin.GENERATED and parts_of(self.audited.problem):
                self.skipped += filter(None, [complaint(reply)])
            time_outs += "ended" in reply
            is_full = bool(self.audited.problem.generator) and bulk > _LARGEST_WAVE
            if is_full or time_outs >= _MOST_TIME_OUTS or time.monotonic() > self.deadline:
                return


def draw_largest(sandbox: Sandbox, audited: AuditedHarness, seed: int) -> Case | str:
    """The largest case, or why there is none."""
    with HarnessProcess(sandbox, audited) as harness:
        reply = harness.ask("largest", seed, seconds=_LARGEST_SECONDS)
        if not (case := harness.case(reply, Origin.LARGEST)):
            return last_line(trouble(reply) or "it is not valid")
        return _answered(harness, case)


def draw_kept(sandbox: Sandbox, audited: AuditedHarness, kept: KeptCase) -> Case | str:
    """A kept input as this harness sees it, or why it cannot be used."""
    with HarnessProcess(sandbox, audited) as harness:
        calls = harness.read(kept.input).calls
        if len(calls) != 1:
            return "it is not one call of the function"
        reply = harness.ask("validate", calls[0], seconds=_LARGEST_SECONDS)
        if "ended" in reply or not (case := harness.case(reply | {"case": calls[0]}, Origin.KEPT)):
            return trouble(reply) or "the harness does not call it valid"
        return _answered(harness, case)


def _answered(harness: HarnessProcess, case: Case) -> Case:
    """With the reference's answer, if it manages one."""
    data = json.loads(case.data)
    return harness.case(harness.ask("answer", data) | {"case": data}, case.origin) or case
