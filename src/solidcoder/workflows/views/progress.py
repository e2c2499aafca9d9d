"""Show a run as it happens: a lasting line for each step, and on a terminal a live one."""

from typing import Self

from rich import progress as bars
from rich.console import RenderableType
from rich.markup import escape
from rich.progress_bar import ProgressBar
from rich.table import Table

from solidcoder.core import events
from solidcoder.core.inert import inert
from solidcoder.core.outcomes import Outcome
from solidcoder.core.results import Counterexample
from solidcoder.core.usage import Usage
from solidcoder.core.wording import count, last_line
from solidcoder.workflows.views import wording
from solidcoder.workflows.views.terminal import Terminal, one_line


class Progress:
    """A listener. Use it as a context manager."""

    def __init__(self, terminal: Terminal, *, with_verdicts: bool = True) -> None:
        self._terminal, self._with_verdicts = terminal, with_verdicts
        self.usage = Usage()
        self._calls: list[str] = []  # in flight
        self._tenths_shown: dict[str, int] = {}
        self._live = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}"),
            _Bar(),
            bars.TimeElapsedColumn(),
            console=terminal.console,
            transient=True,
            refresh_per_second=4,  # the embedded model wants the cores
            redirect_stdout=False,
            disable=not terminal.console.is_interactive,
        )
        self._task = self._live.add_task("starting", total=None)

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._live.disable:
            self._live.stop()

    def __call__(self, event: events.Event) -> None:
        say = self._terminal.say
        match event:
            case events.ProblemRead(problem):
                self._terminal.problem(problem)
            case events.Notice(text):
                say(text)
            case events.Preparing():
                self._preparing(event)
            case events.RoundStarted(number, total):
                say((f"Round {number} of {total}", "bold"))
            case events.CallStarted(stage):
                self._calls.append(stage)
                self._live.reset(self._task, description=self._doing(), bytes=None)
            case events.Waiting(seconds, reason):
                say((f"  {reason}: trying again in {seconds:.3g} s", "yellow"))
            case events.CallFinished():
                self._called(event)
            case events.Searching(cases):
                self._live.update(self._task, description=f"searching: {count(cases, 'case')}")
            case events.Working(text):
                self._live.update(self._task, description=escape(inert(text)))
            case events.Tested() if self._with_verdicts:
                self._tested(event)
            case events.Examined() if self._with_verdicts:
                self._examined(event)

    def _doing(self) -> str:
        return ", ".join(dict.fromkeys(self._calls)) or "testing"

    def _preparing(self, event: events.Preparing) -> None:
        busy = event.done < event.total
        self._live.update(
            self._task,
            description=escape(inert(event.label)) if busy else "starting",
            bytes=(event.done, event.total) if busy else None,
        )
        tenths = 10 * event.done // max(event.total, 1)
        if self._live.disable and tenths > self._tenths_shown.get(event.label, -1):
            self._tenths_shown[event.label] = tenths
            self._terminal.say(f"{event.label}: {10 * tenths}% of {event.total / 1e6:,.0f} MB")

    def _called(self, event: events.CallFinished) -> None:
        self.usage += event.usage
        self._calls.remove(event.stage)
        self._terminal.say(
            f"  {event.stage:<15}",
            (f"{event.seconds:4.0f} s   {wording.spending(self.usage)}", "dim"),
            (" (reply cut off)" if event.cut_off else "", "yellow"),
            (f" (lost: {event.lost})" if event.lost else "", "yellow"),
        )
        self._live.reset(self._task, description=self._doing(), bytes=None)

    def _tested(self, event: events.Tested) -> None:
        failure = next((outcome for outcome in event.outcomes if outcome.failed), None)
        colour = "red" if failure else "green" if event.outcomes[0].passed else "yellow"
        self._terminal.say((f"  {wording.testing(event.program, event.outcomes)}", colour))
        self._evidence(failure)

    def _examined(self, event: events.Examined) -> None:
        found = event.examination
        colour = "red" if found.counterexample else "green" if found.search else "yellow"
        self._terminal.say((f"  {event.program}: {found.reason}", colour))
        self._evidence(found.counterexample)

    def _evidence(self, failure: Outcome | Counterexample | None) -> None:
        for label, text in wording.evidence(failure) if failure else ():
            shown = last_line(text) if label == "detail" else text
            self._terminal.say((f"    {label:<10}", "dim"), one_line(shown, 80))


class _Bar(bars.ProgressColumn):
    """A bar with its byte counts, while there are bytes to count."""

    def render(self, task: bars.Task) -> RenderableType:
        if not task.fields.get("bytes"):
            return ""
        done, total = task.fields["bytes"]
        row = Table.grid(padding=(0, 1))
        row.add_row(
            ProgressBar(total, done, width=24), f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
        )
        return row
