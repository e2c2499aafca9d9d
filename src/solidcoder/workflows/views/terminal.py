"""Lines for a person at a terminal. No text is ever read as markup."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from solidcoder.core.inert import inert
from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Problem
from solidcoder.core.results import Counterexample, Finding, Result, Status
from solidcoder.core.wording import count
from solidcoder.workflows.views import wording

_EXAMPLES_LISTED = 12
_STATUS_COLOURS = {Status.CHECKED: "green", Status.FAILED: "red", Status.SUSPECT: "red"}


class Terminal:
    def __init__(self, *, stderr: bool) -> None:
        self.console = Console(stderr=stderr, highlight=False)
        self.console.soft_wrap = not self.console.is_terminal  # a log keeps its lines whole

    def say(self, *parts: str | tuple[str, str], whole: bool = False) -> None:
        """Each part is a text, or a text and its style. A `whole` line is not folded at spaces."""
        styled = [(part, "") if isinstance(part, str) else part for part in parts]
        line = Text.assemble(*((inert(text), style) for text, style in styled))
        self.console.print(line, soft_wrap=whole or None)

    def problem(self, problem: Problem) -> None:
        examples, rules = problem.examples, problem.rules
        facts = [wording.interface(problem)]
        facts += [f"{rules.time_limit:g} s"] if rules.time_limit else []
        facts += [f"{rules.memory_limit} MB"] if rules.memory_limit else []
        facts += [f"tolerance {max(rules.tolerances(0, 0)):g}"] if rules.has_tolerance else []
        facts += [count(len(examples), "example")] if examples else []
        facts += [count(len(problem.attacks), "saved attack")] if problem.attacks else []
        facts += [count(len(kept), "counterexample")] if (kept := problem.kept_cases) else []
        facts += [count(len(problem.secret), "secret test")] if problem.secret else []
        facts += ["a harness"] if problem.harness else []
        facts += ["a generator"] if problem.generator else []
        facts += ["a reference"] if problem.reference else []
        self.say(("Problem: ", "bold"), ", ".join(facts))
        for example in examples[:_EXAMPLES_LISTED]:
            lines = example.input.split("\n")  # a bare name last says nothing without the rest
            given = lines[-1] if problem.function and "(" in lines[-1] else example.input
            shown = f"{one_line(given)}  ->  {one_line(example.output)}"
            self.say((f"  {example.name}  ", "dim"), shown)
        if len(examples) > _EXAMPLES_LISTED:
            self.say((f"  and {len(examples) - _EXAMPLES_LISTED} more", "dim"))
        has_own = problem.function and problem.function.has_own_tests
        if problem.statement and not (examples or problem.secret or has_own):
            self.say(("No examples were found; going on without any.", "yellow"))
        self.notes(problem.notes)

    def notes(self, notes: Sequence[str]) -> None:
        for note in notes:
            self.say(("Note: ", "yellow"), note)

    def field(self, label: str, text: str, indent: str = "  ", width: int = 10) -> None:
        margin = f"{indent}{label:<{width}}"
        self.say((margin, "dim"), text.replace("\n", "\n" + " " * len(margin)))

    def evidence(self, outcome: Outcome | Counterexample) -> None:
        fields = wording.evidence(outcome)
        width = max([10, *(len(label) + 2 for label, _ in fields)])
        for label, text in fields:
            self.field(label, text, width=width)

    def questions(self, questions: Sequence[Counterexample]) -> None:
        for question in questions:
            self.say(("Question: ", "bold yellow"), "is this meant? To settle it, add an example.")
            self.evidence(replace(question, sides=("or rather", "it gives")))

    def search(self, finding: Finding) -> None:
        if finding.search:
            self.field("searched", wording.effort(finding.search))
        for line in finding.slow.growth if finding.slow else ():
            self.field("growth", line)

    def claim(self, status: Status, reason: str, subject: str = "") -> None:
        colour = _STATUS_COLOURS.get(status, "yellow")
        self.say((subject and f"{subject}  ", "bold"), (status, f"bold {colour}"), f": {reason}")

    def test(self, outcome: Outcome, name_width: int) -> None:
        colour = "green" if outcome.passed else "red" if outcome.failed else "yellow"
        self.say(
            f"{outcome.test.name:<{name_width}}  ",
            (f"{outcome.verdict:<{max(map(len, Verdict))}}", colour),
            (f"  {outcome.cpu_seconds:5.2f} s  {outcome.memory_mb:4.0f} MB", "dim"),
        )
        if not outcome.passed:
            self.evidence(outcome)

    def diff(self, text: str) -> None:
        for line in text.removesuffix("\n").split("\n"):
            self.say((line, {"+": "green", "-": "red", "@": "dim"}.get(line[:1], "")))

    def status(self, result: Result, *, with_stop: bool) -> None:
        if result.stopped and with_stop:
            self.say(("Stopped early: ", "yellow"), result.stopped)
        self.notes(result.notes)
        self.claim(result.status, result.reason)
        if failure := next((outcome for outcome in result.tests if outcome.failed), None):
            self.evidence(failure)
        self.search(result)
        self.questions(result.questions)
        self.say((f"{wording.spending(result.usage)}, {result.model}", "dim"))


def one_line(text: str, width: int = 48) -> str:
    line = text.strip()[: 2 * width].replace("\n", "\\n")
    return line if len(line) <= width else line[: width - 3] + "..."


def print_program(code: str) -> None:
    """Exactly as it is into a file or a pipe, and made harmless on a terminal."""
    sys.stdout.flush()
    sys.stdout.buffer.write((inert(code) if sys.stdout.isatty() else code).encode(errors="replace"))
    sys.stdout.buffer.flush()
