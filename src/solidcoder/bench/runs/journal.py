"""One attempt's part of the run file. What it holds is replayed, and never paid for again.

Sandbox results are replayed as well as replies: a time-out or an address in a traceback may come
out differently, and a prompt that quoted it would then be a new one.
"""

import asyncio
import contextlib
import functools
import hashlib
import json
import typing
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from enum import Enum
from typing import Any, TypeVar

from pydantic import TypeAdapter

from solidcoder.bench.runs.store import Step, Store
from solidcoder.core import events
from solidcoder.core.errors import BudgetSpent
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Attack
from solidcoder.core.results import Finding
from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.models import Model

T = TypeVar("T")

_LARGEST_CHECKPOINT = 8_000_000  # beyond it, running the job again is the cheaper way
_SEEDS_A_REPEAT = 10_000


class Journal:
    """A listener that collects the attempt's timeline."""

    def __init__(self, store: Store, attempt: int, listener: events.Listener) -> None:
        self.store, self.attempt, self.listener = store, attempt, listener
        self.steps: list[Step] = []
        self._asked: Counter[str] = Counter()

    def key(self, *request: object) -> str:
        """The same request may be made twice, and must then get both its answers in turn."""
        digest = hashlib.sha256(json.dumps(request, default=_plain).encode()).hexdigest()[:32]
        self._asked[digest] += 1
        return f"{digest}.{self._asked[digest]}"

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Notice(text):
                self.steps.append(("note", {"text": text.strip()}))
            case events.RoundStarted(number, total):
                self.steps.append(("round", {"number": number, "total": total}))
            case events.Entered(program, code):
                self.steps.append(("program", {"program": program, "code": code}))
            case events.Tested(program, outcomes):
                self.steps.append(("tests", {"program": program, "tests": [*map(_test, outcomes)]}))
            case events.Examined(program, found):
                self.steps.append(("search", {"program": program, **_search(found)}))
            case events.Waiting():
                self.listener(event)


class ReplayedModel(Model):
    def __init__(self, model: Model, journal: Journal, repeat: int) -> None:
        super().__init__(model.client, self._hear, first_seed=1 + (repeat - 1) * _SEEDS_A_REPEAT)
        self._journal = journal

    async def _call(self, stage: str, prompt: str, brief: bool, seed: int) -> events.CallFinished:
        journal = self._journal
        key = journal.key(self.name, prompt)
        if stored := journal.store.call(journal.attempt, key):
            number, call = stored
        else:
            call = await super()._call(stage, prompt, brief, seed)
            number = self._keep(call, None if call.starved else key)
            await asyncio.to_thread(journal.store.sync)  # a power cut must not lose it
        journal.steps.append(("call", {"stage": stage, "call": number}))
        if call.starved:
            raise BudgetSpent("What was left of the budget cut a reply off; raise the cap.")
        return call

    def _hear(self, event: events.Event) -> None:
        if isinstance(event, events.CallFinished) and event.lost:
            self._keep(event, None)
            event = events.Notice(f"A call was paid for and lost: {event.lost}.")
        self._journal(event)

    def _keep(self, call: events.CallFinished, key: str | None) -> int:
        """A call with no key is counted, and not replayed."""
        journal, charge = self._journal, self.client.ledger.cost_of(call.usage)
        number = journal.store.add_call(journal.attempt, key, call, charge)
        journal.listener(call)
        return number


class ReplayedJobs:
    def __init__(self, pool: Jobs, journal: Journal) -> None:
        self._pool, self._journal = pool, journal
        self.size = pool.size

    async def run(self, job: Callable[..., T], *arguments: Any) -> T:
        journal, adapter = self._journal, _result_adapter(job)
        key = journal.key(job.__name__, arguments)
        if (stored := journal.store.checkpoint(journal.attempt, key)) is not None:
            with contextlib.suppress(ValueError):  # another version wrote it
                return typing.cast("T", adapter.validate_python(json.loads(stored)))
        result = await self._pool.run(job, *arguments)
        with contextlib.suppress(ValueError):  # a program printed what is not text
            text = json.dumps(adapter.dump_python(result, mode="json"))
            if len(text) <= _LARGEST_CHECKPOINT:
                journal.store.add_checkpoint(journal.attempt, key, text)
        return result


@functools.cache
def _result_adapter(job: Callable[..., Any]) -> TypeAdapter[Any]:
    return TypeAdapter(typing.get_type_hints(job)["return"])


def _plain(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value)
    return repr(value) if isinstance(value, bytes | Enum) else vars(value)


def _test(outcome: Outcome) -> dict[str, Any]:
    test = outcome.test
    fields = {"name": test.name, "verdict": outcome.verdict}
    fields |= {"code": test.code} if isinstance(test, Attack) else {}
    names = () if outcome.passed else ("input", "expected", "actual", "detail")
    return fields | {name: getattr(outcome, name) for name in names}


def _search(found: Finding) -> dict[str, Any]:
    failure = _test(found.outcomes[0]) if found.counterexample else None
    search = asdict(found.search) if found.search else None
    return {"status": found.status, "reason": found.reason, "search": search, "failure": failure}
