"""Is an outcome of `run` the program's doing? Try the case on a program that does nothing."""

from collections.abc import Sequence

from solidcoder.core.outcomes import Verdict
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.oracle import Failure, Judgement, Passed
from solidcoder.search.fuzzing.subject import Output, Subject

_MOST_ENDINGS = 2
_EARNED = (Passed.CHECKED, Passed.PINNED)


def discounted(
    sandbox: Sandbox,
    audited: AuditedHarness,
    code: str,
    cases: Sequence[Case],
    outputs: Sequence[Output],
    judgements: Sequence[Judgement],
) -> list[Judgement]:
    """Without the credit or the blame that `run` would have got with any program."""
    found = list(judgements)
    for n, output in enumerate(outputs if audited.run else ()):
        if found[n] in _EARNED and _is_silent(output):
            found[n] = Passed.UNCHECKED
    if not audited.has_own_run:
        return found
    doubted = [n for n, judgement in enumerate(found) if _is_open(judgement, outputs[n])]
    endings = 0
    with Subject(sandbox, audited, code, hollow=True) as subject:
        try:
            subject.load()
        except ProgramFailed:  # before `run` had a part in it
            return [Passed.UNCHECKED if each in _EARNED else each for each in found]
        hollow_outputs = subject.outputs([cases[n] for n in doubted])
        for n in doubted:
            hollow = next(hollow_outputs) if endings < _MOST_ENDINGS else None
            endings += isinstance(hollow, ProgramFailed)
            if found[n] in _EARNED:
                found[n] = found[n] if _differs(hollow, outputs[n]) else Passed.IGNORED
            elif _fails_alone(hollow, outputs[n]):
                found[n] = Passed.RUN_BROKE
    return found


def what_broke(output: Output) -> str:
    """The traceback of `run`, or how its process ended."""
    if isinstance(output, ProgramFailed):
        return output.detail.replace("the program ", "it ", 1)
    return output.raised.traceback if output.raised else "it did not call the program"


def _is_silent(output: Output) -> bool:
    """Calls that all return None show nothing of what an object holds."""
    results = output.message.get("value") if isinstance(output, Answer) else None
    return isinstance(results, list) and bool(results) and all(each is None for each in results)


def _is_open(judgement: Judgement, output: Output) -> bool:
    """A traceback has already said whose code failed."""
    if not isinstance(judgement, Failure):
        return judgement in _EARNED
    return not output.raised if isinstance(output, Answer) else output.verdict is not Verdict.DENIED


def _fails_alone(hollow: Output | None, real: Output) -> bool:
    if isinstance(real, ProgramFailed):
        return not isinstance(hollow, Answer)
    return isinstance(hollow, Answer) and not hollow.raised and not hollow.message.get("uses")


def _differs(hollow: Output | None, real: Output) -> bool:
    if not isinstance(hollow, Answer) or not hollow.message.get("uses"):
        return False
    if hollow.raised or not isinstance(real, Answer) or real.raised:
        return True
    return bool(hollow.message.get("value") != real.message.get("value"))
