"""A run as Markdown. Users' and models' text is fenced or escaped, so it is never rendered."""

import re
from collections.abc import Iterable, Iterator

from solidcoder.core import events
from solidcoder.core.inert import inert
from solidcoder.core.markdown import fenced
from solidcoder.core.outcomes import Outcome
from solidcoder.core.results import Counterexample, Result, Verification
from solidcoder.workflows.views import wording


def transcript(happened: Iterable[events.Event], result: Result | Verification) -> str:
    tail = []
    if isinstance(result, Result):
        claims, method = [f"**{result.status}**: {_plain(result.reason)}"], result.strategy
        language = result.language
        tail = ["## The program delivered", fenced(result.code, language)] if result.code else []
    else:
        claims = [f"{_plain(p.path)}, **{p.status}**: {_plain(p.reason)}" for p in result.programs]
        method = f"verify, seed {result.seed},"
    head = [
        "# Transcript",
        *claims,
        *(f"Note: {_plain(note)}" for note in result.notes),
        *([f"Stopped early: {_plain(result.stopped)}"] if result.stopped else []),
        _plain(f"{method} with {result.model or 'no model'}: {wording.spending(result.usage)}"),
    ]
    return inert("\n\n".join([*head, *_paragraphs(happened), *tail])) + "\n"


def _paragraphs(happened: Iterable[events.Event]) -> Iterator[str]:
    opening = ""
    for event in happened:
        match event:
            case events.ProblemRead(problem):
                yield from (f"Note: {_plain(note)}" for note in problem.notes)
            case events.Notice(text):
                yield _plain(text)
            case events.RoundStarted(number, total):
                yield f"## Round {number} of {total}"
            case events.Waiting(seconds, reason):
                yield _plain(f"Waited {seconds:.3g} s: {reason}.")
            case events.CallFinished(stage, usage=usage, lost=str(lost)):
                yield _plain(f"A call to {stage} was lost: {lost} ({wording.spending(usage)}).")
            case events.CallFinished(stage, prompt, reply, cut_off, usage):
                yield f"### {stage.capitalize()}"
                repeats = opening and prompt.startswith(opening)
                yield "Prompt, after the same problem text:" if repeats else "Prompt:"
                yield fenced(prompt.removeprefix(opening).strip(), "text")
                opening = opening or prompt.rpartition("# Task:")[0]
                yield f"Reply{', cut off' if cut_off else ''} ({wording.spending(usage)}):"
                yield fenced(reply, "text")
            case events.Tested(program, outcomes):
                yield f"**Run:** {_plain(wording.testing(program, outcomes))}."
                yield from (_evidence(o.test.name, o) for o in outcomes if not o.passed)
            case events.Examined(program, found):
                effort = f" ({wording.effort(found.search)})" if found.search else ""
                yield f"**Search:** {_plain(f'{program}: {found.reason}{effort}')}."
                if found.counterexample:
                    yield _evidence("counterexample", found.counterexample)


def _evidence(name: str, outcome: Outcome | Counterexample) -> str:
    fields = [f"{label}:\n{text}" for label, text in wording.evidence(outcome)]
    return fenced("\n\n".join([f"{name}: {outcome.verdict}", *fields]))


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&$]", r"\\\g<0>", " ".join(text.split()))
