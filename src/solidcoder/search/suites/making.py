"""Draw many cases that the reference answers, choose a few, and confirm each."""

import asyncio
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from solidcoder.core.problem import Example, KeptCase
from solidcoder.core.wording import count
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.search.fuzzing import mutation, waves
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.corpus import Corpus
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.suites import pairs, slips, telling, traits
from solidcoder.search.suites.choosing import Chooser

_CASES_A_TEST, _MOST_CYCLES = 10, 5
_RUNG_SECONDS = 0.5
_MOST_ROUNDS = 5  # of replacing the chosen cases that cannot be saved


@dataclass(frozen=True)
class Suite:
    tests: tuple[Example, ...] = ()
    notes: tuple[str, ...] = ()


def refused(why: str) -> Suite:
    return Suite(notes=(f"No tests were saved: {why}.",))


def distrust(audited: AuditedHarness, *, by_model: bool) -> str | None:
    """Why its cases and outputs may not stand as the truth."""
    if "reference" not in audited.parts:
        return "there is no usable reference to give the outputs"
    if by_model and not audited.users_reference and not audited.solved:
        return "a model wrote the reference, and there is no example to audit it with"
    if "valid" in audited.dropped or (by_model and "valid" not in audited.parts):
        return "the harness has no usable `valid` to vouch for its cases"
    return None


async def make(
    pool: Jobs, audited: AuditedHarness, kept: Sequence[KeptCase], wanted: int, seed: int
) -> Suite:
    """Every counterexample, even beyond the number `wanted`."""
    found = await asyncio.gather(*(pool.run(waves.draw_kept, audited, each) for each in kept))
    broke = [(c, each.name) for c, each in zip(found, kept, strict=True) if isinstance(c, Case)]
    names = {case.data: name for case, name in broke}
    drawn = await _drawn(Corpus(pool, audited, seed, None), wanted)
    cases = _distinct([*(case for case, _ in broke), *drawn], audited)
    chooser = await _chooser(pool, audited, cases, seed)

    everything = range(len(cases))
    chooser.take((n for n in everything if cases[n].data in names), len(names))
    edges = (n for n in everything if cases[n].origin is Origin.EDGE)
    chooser.take(edges, (wanted - len(chooser.chosen) + 1) // 2)
    tests: list[Example] = []
    done = 0
    for _ in range(_MOST_ROUNDS):
        chooser.take(everything, wanted - len(tests) - (len(chooser.chosen) - done))
        new, done = [cases[n] for n in chooser.chosen[done:]], len(chooser.chosen)
        jobs = (pool.run(pairs.confirmed, audited, c, names.get(c.data) or _name(c)) for c in new)
        for test in await asyncio.gather(*jobs):
            if isinstance(test, str):
                return refused(test)
            tests += filter(None, [test])
    if not tests:
        return refused("the reference answered no new case that a test's files can hold")

    notes = []
    if len(tests) < wanted:
        notes.append(f"Only {len(tests):,} of the {wanted:,} tests could be made.")
    saved = {test.name for test in tests}
    if lost := [c for c, name in broke if name not in saved and c.data not in audited.examples]:
        notes.append(
            f"No output of the reference's is saved for {count(len(lost), 'counterexample')}."
        )
    return Suite(tuple(tests), tuple(notes))


async def _drawn(corpus: Corpus, wanted: int) -> list[Case]:
    """As for a search, with the reference's constants in the place of a program's."""
    audited, cases = corpus.audited, list[Case]()
    for cycle in range(_MOST_CYCLES):
        numbers = range(cycle * waves.WAVES_A_CYCLE, (cycle + 1) * waves.WAVES_A_CYCLE)
        before, drawn = len(cases), await asyncio.gather(*map(corpus.wave, numbers))
        cases = _distinct([*cases, *(case for wave in drawn for case in wave.cases)], audited)
        if len(cases) == before or len(cases) >= wanted * (_CASES_A_TEST if not cycle else 1):
            break
    if "valid" in audited.parts:
        aims = mutation.constants_in(slips.reference_code(audited))
        cases += (await corpus.aimed(aims, ())).cases
    for ladder in await corpus.ladders():
        cases += await corpus.pool.run(_answered, audited, ladder)
    if "largest" in audited.parts and isinstance(largest := await corpus.largest(), Case):
        cases.append(largest)
    return cases


def _answered(sandbox: Sandbox, audited: AuditedHarness, ladder: Sequence[Case]) -> list[Case]:
    """As far up as the reference gets."""
    cases = []
    with HarnessProcess(sandbox, audited) as harness:
        for rung in ladder:
            reply = harness.ask("vet", json.loads(rung.data), seconds=_RUNG_SECONDS)
            if not (case := harness.case(reply, rung.origin)) or not case.expected:
                break
            cases.append(case)
    return cases


def _distinct(cases: Sequence[Case], audited: AuditedHarness) -> list[Case]:
    """Those with an answer, which are not already examples."""
    first: dict[str, Case] = {}
    examples = {e.input.strip() for e in (*audited.problem.examples, *audited.problem.secret)}
    for case in cases:
        if case.expected and case.data not in audited.examples:
            first.setdefault(case.data, case)
    return [case for case in first.values() if audited.text(case).strip() not in examples]


async def _chooser(pool: Jobs, audited: AuditedHarness, cases: list[Case], seed: int) -> Chooser:
    answers = [Answer(case.expected or b"") for case in cases]
    outputs = [answer.raised.kinds[0] if answer.raised else answer.value() for answer in answers]
    inputs = [case.value for case in cases]
    families = traits.families(inputs, outputs, is_text=not audited.problem.function)
    told = await telling.slips_told(pool, audited, cases, seed)
    return Chooser([*families, told], [len(case.data) for case in cases])


def _name(case: Case) -> str:
    """By its content, so that runs which share a folder never disagree about a name."""
    return f"case-{hashlib.sha256(case.data.encode()).hexdigest()[:8]}"
