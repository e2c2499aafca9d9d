"""Show a `bench` run as it happens: the score, the cost and the time left."""

import time
from collections import Counter, defaultdict
from datetime import timedelta
from typing import Self

from rich.markup import escape

from solidcoder.bench.runs.plan import Plan
from solidcoder.bench.runs.records import Record, Run, State
from solidcoder.bench.task import Unscored
from solidcoder.bench.views import grades
from solidcoder.core import events
from solidcoder.core.usage import Usage
from solidcoder.core.wording import count
from solidcoder.workflows.views import wording
from solidcoder.workflows.views.progress import Progress
from solidcoder.workflows.views.terminal import Terminal, one_line

_SECONDS_BETWEEN_LINES = 10
_TROUBLES_SHOWN = 20
_OTHER_VERSION = (
    "solidcoder {} began this run. Prompts and defaults may have changed since, so a score may "
    "mix two methods, and an unfinished attempt may be paid for again."
)


class RunProgress(Progress):
    """A live line on a terminal, and in a log a line now and then."""

    def __init__(self, terminal: Terminal, plan: Plan, run: Run) -> None:
        super().__init__(terminal)
        self._plan, self._facts, self._total = plan, run.facts, len(run.records)
        self.usage = sum((record.usage for record in run.records), Usage())
        self._finished = Counter(r.strategy for r in run.records if r.state is State.FINISHED)
        self._passed = Counter(r.strategy for r in run.records if r.passed)
        self._done = self._done_before = sum(
            record.state in (State.FINISHED, State.SKIPPED) for record in run.records
        )
        self._troubles = 0
        self._began = self._last_line = time.monotonic()
        self._last_wait = 0.0

    def __enter__(self) -> Self:
        plan = self._plan
        facts = [count(len(plan.tasks), "task")]
        facts += [count(plan.repeats, "repeat")] * (plan.repeats > 1)
        facts += [f"{self._done:,} of {self._total:,} attempts already done"] * bool(self._done)
        self._terminal.say((f"{plan.benchmark.name}: ", "bold"), ", ".join(facts))
        for method in plan.methods.values():
            self._terminal.say(f"  {method.describe(small=plan.model.embedded)}")
        self._terminal.notes(grades.reading_notices(plan.benchmark) + _left_out(plan))
        if (begun_with := self._facts["solidcoder"]) != plan.facts()["solidcoder"]:
            self._terminal.notes([_OTHER_VERSION.format(begun_with)])
        return super().__enter__()

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.CallFinished():
                self.usage += event.usage
                self._show()
            case events.Waiting() if time.monotonic() > self._last_wait + _SECONDS_BETWEEN_LINES:
                self._last_wait = time.monotonic()
                super().__call__(event)
            case events.Notice() | events.Preparing():
                super().__call__(event)
                if self._done == self._done_before:  # a download says nothing of the pace
                    self._began = time.monotonic()

    def ended(self, record: Record) -> None:
        self._done += record.state is not State.UNFINISHED
        if record.state is State.FINISHED:
            self._finished[record.strategy] += 1
            self._passed[record.strategy] += record.passed
        elif record.state is not State.UNFINISHED and self._troubles < _TROUBLES_SHOWN:
            self._troubles += 1
            attempt = f"  {one_line(record.task)}, {record.strategy}: {record.state}: "
            self._terminal.say((attempt, "yellow"), one_line(record.note, 200))
        self._show()

    def _show(self) -> None:
        if not self._live.disable:
            self._live.update(self._task, description=escape(self._summary()))
        elif time.monotonic() > self._last_line + _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._terminal.say(self._summary())

    def _summary(self) -> str:
        parts = [f"{self._done:,} of {count(self._total, 'attempt')}", wording.spending(self.usage)]
        if done_now := self._done - self._done_before:
            left = (time.monotonic() - self._began) / done_now * (self._total - self._done)
            parts.append(f"{timedelta(seconds=round(left))} left")
        scores = [f"{name} {self._passed[name]}/{n}" for name, n in self._finished.items()]
        return ("; " if self._live.disable else "\n").join(["; ".join(parts), *scores])


def _left_out(plan: Plan) -> list[str]:
    reasons = defaultdict(list)
    for task in plan.benchmark.tasks.values():
        if isinstance(task.suite, Unscored):
            reasons[task.suite.reason].append(task.id)
    return [f"Left out, as {reason}: {grades.some(ids)}." for reason, ids in reasons.items()]
