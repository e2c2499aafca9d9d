"""What `verify` found, for a person at a terminal."""

from solidcoder.core.results import Finding, Group, Verification
from solidcoder.core.wording import count
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.workflows.views import wording
from solidcoder.workflows.views.terminal import Terminal


def show_verification(terminal: Terminal, found: Verification, *, with_stop: bool) -> None:
    for finding in found.programs:
        _show_finding(terminal, finding)
    if len(found.programs) > 1:
        terminal.say("")
        _show_groups(terminal, found.groups)
        terminal.say(("Best: ", "bold"), found.best)
    terminal.notes(found.notes)
    if found.stopped and with_stop:
        terminal.say(("Stopped early: ", "yellow"), found.stopped)
    facts = [f"{wording.spending(found.usage)}, {found.model}" if found.model else "no model"]
    facts += [f"seed {found.seed}"] if any(each.search for each in found.programs) else []
    terminal.say((", ".join(facts), "dim"))


def _show_finding(terminal: Terminal, finding: Finding) -> None:
    terminal.claim(finding.status, finding.reason, finding.path)
    if finding.counterexample:
        terminal.evidence(finding.counterexample)
    terminal.search(finding.search)
    for note in finding.notes:
        terminal.field("note", note)


def _show_groups(terminal: Terminal, groups: tuple[Group, ...]) -> None:
    if len(groups) == 1:
        terminal.say("No test tells these programs apart.")
        return
    terminal.say((f"They behave in {count(len(groups), 'way')}:", "bold"))
    for number, group in enumerate(groups, 1):
        terminal.say(f"{number}. {', '.join(group.paths)}")
        if group.input is not None:
            terminal.field("on", excerpt(group.input).rstrip(), "   ")
            terminal.field("gives", (group.output or "").rstrip() or "(nothing)", "   ")
            terminal.field(
                "the best", (group.first_group_output or "").rstrip() or "(nothing)", "   "
            )
