"""What `verify` found, for a person at a terminal."""

from collections.abc import Sequence

from solidcoder.core.results import Finding, Group, Verification
from solidcoder.core.wording import count
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.workflows.views import wording
from solidcoder.workflows.views.terminal import Terminal


def show_verification(terminal: Terminal, found: Verification, *, with_stop: bool) -> None:
    for finding in found.programs if found.groups else ():
        _show_finding(terminal, finding)
    if not found.groups:  # they are definitions, and no rivals
        _show_survey(terminal, found.programs)
    elif len(found.programs) > 1:
        terminal.say("")
        _show_groups(terminal, found.groups)
        terminal.say(("Best: ", "bold"), found.best or "")
    if found.suite:
        broke = sum(name.startswith("counterexample") for name in found.saved_tests)
        among = f", {count(broke, 'counterexample')} among them" if broke else ""
        tests = count(len(found.suite), "test")
        terminal.say(("Suite: ", "bold"), f"{tests} with the reference's outputs{among}")
    terminal.notes(found.notes)
    if found.stopped and with_stop:
        terminal.say(("Stopped early: ", "yellow"), found.stopped)
    facts = [f"{wording.spending(found.usage)}, {found.model}" if found.model else "no model"]
    facts += [f"seed {found.seed}"] if found.suite or any(p.search for p in found.programs) else []
    terminal.say((", ".join(facts), "dim"))


def _show_finding(terminal: Terminal, finding: Finding) -> None:
    terminal.claim(finding.status, finding.reason, finding.path)
    if finding.counterexample:
        terminal.evidence(finding.counterexample)
    for other in finding.others:
        terminal.say(("  and, it seems for another reason:", "bold"))
        terminal.evidence(other)
    terminal.search(finding)
    for note in finding.notes:
        terminal.field("note", note)
    terminal.questions(finding.questions)


def _show_survey(terminal: Terminal, findings: Sequence[Finding]) -> None:
    """The cases that are most likely to be fixed come first, whoever's they are."""
    cases = [(c, f) for f in findings for c in (f.counterexample, *f.others) if c]
    for number, (case, finding) in enumerate(
        sorted(cases, key=lambda p: p[0].rank, reverse=True), 1
    ):
        odds = "" if case.likelihood is None else f"  likely to be fixed: {case.likelihood} of 10"
        terminal.say((f"{number}. {finding.path}", "bold"), (odds, "dim"))
        terminal.evidence(case)
        terminal.say("")
    for finding in findings:
        terminal.claim(finding.status, finding.reason, finding.path)
        if finding.search and finding.search.unreached_lines:
            terminal.search(finding)
        for note in finding.notes:
            terminal.field("note", note)
        terminal.questions(finding.questions)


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
