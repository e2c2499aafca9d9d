"""Get a usable harness, and keep it so: write, audit, repair, and drop what stays wrong."""

import asyncio
from collections.abc import Sequence

from solidcoder.agents import harnessing
from solidcoder.core.events import Notice
from solidcoder.core.problem import Harness, Problem
from solidcoder.core.results import Kind
from solidcoder.core.wording import last_line
from solidcoder.execution.judge.interactors import INTERACT
from solidcoder.search.context import Context
from solidcoder.search.disputes import Ruling
from solidcoder.search.engine import Engine
from solidcoder.search.fuzzing.audit import NO_ORACLE, Audit
from solidcoder.search.fuzzing.audited import AuditedHarness, Flaw, Origin
from solidcoder.search.fuzzing.oracle import Failure

_AUDIT_REPAIRS, _ALL_REPAIRS = 2, 4
_NO_REFERENCE = "With no --reference and no --checker, only crashes can be found"
_MAKER_OF = {Origin.EDGE: "EDGE_CASES", Origin.MUTATED: "valid", Origin.LARGEST: "largest"}


class HarnessWriter:
    def __init__(self, context: Context, engine: Engine, problem: Problem) -> None:
        self._context, self._engine, self._problem = context, engine, engine.problem
        given = problem.harness
        if problem.generator and (not given or given.by_model):  # the user's word alone, then
            given = Harness("", by_model=False)
        self._source = given.source if given else None
        self.by_model = not given or given.by_model
        self._repairs = _ALL_REPAIRS if self.by_model else 0
        self._audit: Audit | None = None
        self._dropped: list[str] = []
        self._obtaining = asyncio.Lock()

    @property
    def audited(self) -> AuditedHarness | None:
        return self._audit.audited if self._audit else None

    @property
    def harness(self) -> Harness | None:
        return (
            Harness(self.audited.source, self.by_model)
            if self.audited and self.audited.source
            else None
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """Where there is no harness, a program's status gives the first fault as its reason."""
        faults = self.faults[not self.audited :]
        if self._source == "":  # there are only the user's programs
            faults = tuple(_NO_REFERENCE if fault == NO_ORACLE else fault for fault in faults)
            return tuple(f"{fault.replace('`generate`', 'Your generator')}." for fault in faults)
        return tuple(f"In the harness, {fault}." for fault in faults)

    @property
    def faults(self) -> tuple[str, ...]:
        """What is wrong with the harness as it now stands."""
        flaws = [flaw.summary for flaw in self._audit.flaws] if self._audit else []
        return (*self._dropped, *flaws)

    async def obtain(self) -> None:
        async with self._obtaining:
            if self._audit:
                return
            await self._write()
            if not self.audited and self.by_model and (source := self._engine.stand_in):
                self._dropped += self.faults[:1] if self._context.harness_model else ()
                self._source, self._audit = source, await self._audit_of(source)
                self.by_model = False

    async def _write(self) -> None:
        if self._source is None and (model := self._context.harness_model):
            with self._context.unless_spent():
                self._source = await harnessing.write(model, self._problem)
        if self._source is None:
            is_spent = self._context.stopped
            why = "the budget ran out before it was written" if is_spent else "the model wrote none"
            self._audit = Audit(None, (Flaw(why),))
            return
        self._audit = await self._audit_of(self._source)
        for _ in range(_AUDIT_REPAIRS):
            if not self._audit.flaws or not (source := await self._repaired(self._audit.flaws)):
                break
            if _worth(repaired := await self._audit_of(source)) >= _worth(self._audit):
                self._source, self._audit = source, repaired

    async def correct(self, lost: Sequence[tuple[Failure, Ruling]]) -> bool:
        """Act on the rulings against the harness. False: it is unchanged."""
        failure, ruling = lost[0]
        shown, audited = failure.shown, self.audited
        assert audited
        source = await self._repaired(tuple(_lost(*each) for each in lost))
        if source and (repaired := await self._audit_of(source)).audited:
            self._source, self._audit = source, repaired
            return True
        if ruling is Ruling.BOTH_WRONG:
            return False  # dropping the oracle would clear a program that was found wrong
        part = "check" if shown.kind is Kind.PROPERTY else "reference"
        part = INTERACT if self._problem.rules.interactive else part
        if ruling is Ruling.INVALID:
            part = _MAKER_OF.get(failure.case.origin, "generate")
        self._dropped.insert(0, f"`{part}` lost a dispute ({ruling.value}), so it is dropped")
        self._source = f"{audited.source.rstrip()}\n\n\ndel {part}  # it lost a dispute\n"
        self._audit = Audit(None) if part == "generate" else await self._audit_of(self._source)
        return True

    async def _audit_of(self, source: str) -> Audit:
        return await self._engine.audit(source, by_model=self.by_model)

    async def _repaired(self, flaws: tuple[Flaw, ...]) -> str | None:
        # A small model's second harness is no better than its first, and takes as long.
        model = self._context.harness_model
        if not (self._repairs and self._source and model) or model.small:
            return None
        self._repairs -= 1
        self._context.listener(Notice(f"  the harness goes back for repair: {flaws[0].summary}"))
        faults = [f"{flaw.summary}\n{flaw.evidence}".strip() for flaw in flaws]
        source: str | None = None
        with self._context.unless_spent():
            source = await harnessing.repair(model, self._problem, self._source, faults)
        return source if source != self._source else None


def _lost(failure: Failure, ruling: Ruling) -> Flaw:
    shown = failure.shown
    facts = f"input:\n{shown.input}\nthe harness wants:\n{shown.expected}"
    facts += f"\na program gave:\n{shown.actual or last_line(shown.detail)}"
    return Flaw(f"on one case, {ruling.value}", facts)


def _worth(report: Audit) -> tuple[bool, bool, int]:
    audited = report.audited
    return (
        bool(audited),
        bool(audited and audited.oracles and not audited.blind),
        -len(report.flaws),
    )
