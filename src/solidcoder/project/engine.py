"""The engine for a definition in a project: it is tested where it lives."""

import ast
import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from solidcoder.core import stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Attack, Example, KeptCase, Problem
from solidcoder.core.program import Program
from solidcoder.core.wording import last_line
from solidcoder.execution.judge import tracing
from solidcoder.execution.judge.driving import own_run
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.project import definitions, examples, outlines, scripts
from solidcoder.project.definitions import Definition
from solidcoder.project.guest.messages import Audited, Loaded, Tested
from solidcoder.project.hunters import ComparingHunter, JudgingHunter, ProjectHarness
from solidcoder.project.process import Process, Work, cannot_import
from solidcoder.project.works import Trees, Works
from solidcoder.search.engine import Effort, Engine, Hunter
from solidcoder.search.fuzzing.audit import NO_ORACLE, Audit
from solidcoder.search.fuzzing.audited import AuditedHarness, Flaw

T = TypeVar("T")

_ALL = Example("the project's tests", "", "")
_MOST_EXAMPLES = 30
_NO_HARNESS = "# The cases come from the project's tests and types. A harness here adds to them.\n"
_TESTS_MB = 4096


class Engines:
    """Makes the engines of one run, which share its trees and what has been run on them."""

    def __init__(self, trees: Trees, *, is_survey: bool = False) -> None:
        self.trees, self.is_survey = trees, is_survey
        self._done: dict[object, asyncio.Future[Any]] = {}

    def __call__(self, pool: Jobs, problem: Problem) -> Engine:
        return ProjectEngine(pool, problem, self)

    async def once(self, key: object, start: Callable[[], Awaitable[T]]) -> T:
        if key not in self._done:
            self._done[key] = asyncio.ensure_future(start())
        return await self._done[key]  # type: ignore[no-any-return]


class ProjectJudge(Judge):
    def __init__(self, pool: Jobs, works: Works, engines: Engines) -> None:
        super().__init__(pool, works.problem)
        self._works, self._engines, self._definition = works, engines, works.definition

    def in_language(self, language: str) -> Judge:
        return self

    async def test(self, code: str, tests: Iterable[Example | Attack]) -> list[Outcome]:
        if not (wanted := [test for test in tests if isinstance(test, Example)]):
            return []
        job = (examples.judge_examples, self._works.new(code), self._problem.rules, wanted)
        return await self._pool.run(*job)

    async def loaded(self, work: Work) -> Loaded | tuple[Verdict, str]:
        key = (work.tree.name, work.module, *work.sources.values())
        return await self._engines.once(key, lambda: self._pool.run(examples.load, work))

    async def load_failure(self, code: str) -> Outcome | None:
        found = await self.loaded(self._works.new(code))
        if isinstance(found, Loaded):
            return None
        return Outcome(Example("loading", "", ""), found[0], detail=found[1])

    async def own_tests(self, code: str) -> list[Outcome]:
        """One for each test that calls the definition. Or a failure that says why there is none."""
        if not (definition := self._definition).tests:
            return []
        # On the whole module, so that one run serves each definition in it.
        own, *others = self._works.probes(code)
        lines = frozenset().union(*map(definitions.lines_in, syntax.statements(code)))
        work = replace(
            self._works.new(code), tests=definition.tests, probes=((own[0], lines), *others)
        )
        work = replace(work, limits=replace(work.limits, memory_mb=_TESTS_MB))
        key = (definition.tests, code, work.probes)
        run = await self._engines.once(key, lambda: self._pool.run(examples.run_tests, work))
        if isinstance(run, tuple):
            return [Outcome(_ALL, run[0], detail=run[1])]
        calling = {
            n: t for n, t in run.tests.items() if t.reached and not lines - own[1] >= {*t.reached}
        }
        if run.trouble or not (calling or self._engines.is_survey):
            reason = run.trouble or f"none of them calls {definition.qualified}"
            return [Outcome(_ALL, Verdict.RUNTIME_ERROR, detail=excerpt(reason))]
        return [_outcome(name, tested) for name, tested in calling.items()]

    async def trace(self, code: str, failure: Outcome) -> str:
        if isinstance(failure.test, Attack) or not failure.test.input:
            return ""
        job = (examples.steps, self._works.new(code), failure.test.input, self._definition.file)
        return tracing.shown(await self._pool.run(*job), code)


def _outcome(name: str, tested: Tested) -> Outcome:
    if not tested.failure:
        return Outcome(Example(name, "", ""), Verdict.PASSED)
    verdict = Verdict.WRONG_ANSWER if tested.is_claim else Verdict.RUNTIME_ERROR
    texts = {"input": excerpt(tested.source), "detail": excerpt(tested.failure)}
    return Outcome(Example(name, "", ""), verdict, **texts)  # type: ignore[arg-type]


class ProjectEngine(Engine):
    def __init__(self, pool: Jobs, problem: Problem, engines: Engines) -> None:
        super().__init__(pool, problem)
        assert isinstance(problem.function, Definition)
        self._definition = definition = problem.function
        self.works = Works(engines.trees, problem, definition, self.reached)
        self.judge = self._judge = ProjectJudge(pool, self.works, engines)
        self.users_code = definition.source
        self.stand_in = _NO_HARNESS if definition.earlier else None

    def shown_to_write(self, own: str) -> str:
        return self._definition.stub

    def shown_to_repair(self, code: str) -> str:
        return outlines.working_part(code, self._definition.qualified)

    async def check(self) -> list[str]:
        """The project must run in the sandbox at all, or a program would be blamed."""
        await super().check()
        definition, works = self._definition, [self.works.new(self._definition.source)]
        works += [self.works.old()] if self.works.trees.old else []
        loading = asyncio.gather(*map(self._judge.loaded, works))
        loads, tests = await asyncio.gather(loading, self._judge.own_tests(definition.source))
        for work, found in zip(works, loads, strict=True):
            if not isinstance(found, Loaded):
                name = definition.module + f" at {work.tree.name}" * (work is not works[0])
                raise cannot_import(name, definition.tree, *found)
        for outcome in tests:
            if outcome.test == _ALL and outcome.verdict is not Verdict.TIME_LIMIT:
                python, why = (
                    definition.tree.environment.shown,
                    last_line(outcome.detail).rstrip("."),
                )
                raise InputError(f"The tests cannot be used with {python}: {why}.")
        assert isinstance(loads[0], Loaded)
        unset = [name for name in loads[0].unset if name in definition.tree.set_up.kept_back]
        return loads[0].notes + [
            f"Its import reads {n}, which only --env {n} would pass." for n in unset
        ]

    async def audit(self, source: str, *, by_model: bool) -> Audit:
        definition, problem = self._definition, self.problem
        audited = ProjectHarness(problem, source)
        doctests = [e for e in problem.examples[:_MOST_EXAMPLES] if syntax.parse(e.input)]
        if definition.earlier:  # what a docstring leaves open is where revisions differ
            kind = "class" if definition.is_class else "function"
            unwanted = {"reference", "check", "largest", *["valid"] * by_model}
            compared_with = f"the {kind} at {definition.earlier.name}"
            audited = replace(audited, dropped=frozenset(unwanted), compared_with=compared_with)
            work, doctests = self.works.old(audited), []
            if not syntax.statements(source):
                return Audit(replace(audited, parts=frozenset({"reference"})))
        else:
            work = self.works.new(definition.source, audited)
        found = await self.pool.run(_audit, work, doctests, self._promises(doctests))
        if isinstance(found, str):
            return Audit(None, (Flaw.of("it cannot be loaded", found),))
        if "generate" not in found.parts:
            return Audit(None, (Flaw("it does not define generate(rng, size)"),))
        flaws = [
            Flaw.of(*flaw) if "dropped" not in flaw[0] else Flaw(*flaw) for flaw in found.flaws
        ]
        blind = next(
            (f.summary for f in flaws if found.blind and f.summary.startswith(found.blind)), None
        )
        if definition.is_class and not own_run(definition, source) and self._has_methods():
            flaws.append(Flaw(blind := "with no run(case), only the constructor is called"))
        audited = replace(
            audited,
            parts=frozenset(found.parts) | ({"reference"} if definition.earlier else set()),
            dropped=audited.dropped | {*found.contradicted},
            edges=found.edges,
            in_place=tuple(found.in_place),
            examples=tuple(scripts.normalized(example.input) for example in doctests),
            wants_container=found.wants_container,
            scale=found.scale,
            top_size=found.top_size,
            blind=None if definition.earlier else blind,  # there are other cases
        )
        flaws += [Flaw(NO_ORACLE)] * (not audited.oracles and not found.contradicted)
        return Audit(audited, tuple(flaws))

    def _promises(self, doctests: list[Example]) -> dict[str, bool]:
        signature = stubs.signature(self._definition)
        returns = ast.unparse(signature.returns) if signature and signature.returns else ""
        is_maker = self._definition.name in definitions.MAKERS
        is_shown = any(
            example.output[:1] in "[({"
            and example.input.rpartition("\n")[2].startswith(f"{self._definition.name}(")
            for example in doctests
        )
        is_promised = is_shown or stubs.promises_a_container(self._definition)
        return {"nothing": returns == "None" and not is_maker, "a container": is_promised}

    def _has_methods(self) -> bool:
        (*_, node) = definitions.named(
            syntax.statements(self.users_code), self._definition.qualified
        )
        names = {name for name, _ in definitions.members(node.body)} - {*definitions.MAKERS}
        return bool(self._definition.inherited) or any(map(definitions.is_public, names))

    def hunter(self, audited: AuditedHarness, effort: Effort) -> Hunter:
        kind = ComparingHunter if self.works.trees.old else JudgingHunter
        return kind(self.pool, self.works, audited, effort)

    async def second_opinion(
        self, audited: AuditedHarness, code: str, outcome: Outcome
    ) -> Outcome | None:
        example = outcome.test
        assert isinstance(example, Example)
        hunter = JudgingHunter(self.pool, self.works, audited, Effort())
        failure, again = await hunter.replay(Program(code), KeptCase(example.name, example.input))
        if failure:
            return replace(outcome, detail=f"`check` refuses it too: {again.expected}")
        if not again.passed:
            return None
        return replace(outcome, verdict=Verdict.PASSED, detail="it differs, and `check` accepts it")


def _audit(
    sandbox: Sandbox, work: Work, doctests: list[Example], promises: dict[str, bool]
) -> Audited | str:
    with Process(sandbox, work) as process:
        try:
            process.ask(type(None), "load_harness")
            listed = [[each.name, each.input, each.output.strip()] for each in doctests]
            return process.ask(Audited, "audit", listed, promises, seconds=30)
        except ProgramFailed as failure:
            return failure.detail
