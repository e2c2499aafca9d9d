"""Run a program on a wave of cases."""

import re
import time
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace

from solidcoder.core.outcomes import Verdict
from solidcoder.core.results import Counterexample, Kind
from solidcoder.core.wording import brief, last_line
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.failures import ProgramFailed, limits_of
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing import coverage
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.doubts import Doubts, spread
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.fuzzing.hollow import discounted, what_broke
from solidcoder.search.fuzzing.oracle import BROKE, BROKEN_PARTS, Failure, Judgement, Oracle, Passed
from solidcoder.search.fuzzing.sanitizing import Sanitizer
from solidcoder.search.fuzzing.subject import Output, Subject

_FIRST_ALLOWANCE = 0.25  # seconds; a slower case is run again, alone, with the whole limit
_SANITIZED_ALLOWANCE = 1.0
_MOST_OVERRUNS = 4
_LEAST_COLD, _MOST_COLD, _COLD_SECONDS = 2, 40, 0.5  # for a wave
_KEEPS_STATE = (
    "It keeps state between calls, so only cases that ran in a process of their own count."
)
_OVERRUNS = (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT, Verdict.OUTPUT_LIMIT)
_STALLS = (Verdict.MISSING_FLUSH, Verdict.DEADLOCK, Verdict.BROKEN_TEST)
_DECIMAL = re.compile(r"-?\d{1,100}\.\d+(?:e[-+]?\d{1,3})?")


@dataclass
class Tried:
    ran: int = 0
    checked: int = 0
    pinned: int = 0  # they count as checked only if the oracle does not prove lax
    sanitized: int = 0
    ignored: int = 0  # `run` gave the right output without the program's help
    check_broke: int = 0  # or `run` did
    broken_part: str = ""
    broke_on: str = ""  # the first input and output that `check` could not judge
    failures: list[Failure] = field(default_factory=list)
    unchecked: dict[str, str] = field(default_factory=dict)  # input to normalized output
    reached: set[int] = field(default_factory=set)
    doubts: Doubts = field(default_factory=Doubts)
    excused: Failure | None = None
    notes: set[str] = field(default_factory=set)
    seconds: float = 0.0


def try_cases(
    sandbox: Sandbox,
    audited: AuditedHarness,
    code: str,
    cases: Sequence[Case],
    unreached: Set[int],
    seconds: float,
    is_slow: bool,
    sanitize_every: int,
) -> Tried:
    """Outputs that no oracle judged are kept, to be held against others'.

    A program that `is_slow` on some mutant already gets no second try on another. With
    `sanitize_every`, one case in so many is run again with sanitizers.
    """
    probed = coverage.with_probes(code, unreached)
    with Subject(sandbox, audited, probed, "lines" if unreached else None) as subject:
        subject.watches_state = True
        subject.warm_up()
        began = time.monotonic()
        ran, outputs = _run(sandbox, audited, code, subject, cases, began + seconds, is_slow)
        keeps_state = subject.keeps_state()
    with HarnessProcess(sandbox, audited) as harness:
        oracle = Oracle(sandbox, audited, harness)
        judgements, sanitized = oracle.judge_all(ran, outputs), 0
        if keeps_state is not False and not any(isinstance(j, Failure) for j in judgements):
            judgements = _judged_cold(sandbox, audited, code, oracle, ran, judgements, keeps_state)
        if sanitize_every and not any(isinstance(each, Failure) for each in judgements):
            sanitizer = Sanitizer(sandbox, audited, code, oracle)
            deadline = time.monotonic() + seconds
            for index in range(0, len(ran), sanitize_every):
                sanitized += 1
                failure = sanitizer.failure(ran[index], _SANITIZED_ALLOWANCE)
                judgements[index] = failure or judgements[index]
                if failure or time.monotonic() > deadline:
                    break
    judgements = discounted(sandbox, audited, code, ran, outputs, judgements)
    tried = Tried(
        ignored=judgements.count(Passed.IGNORED),
        sanitized=sanitized,
        ran=len(ran),
        checked=judgements.count(Passed.CHECKED),
        pinned=judgements.count(Passed.PINNED),
        doubts=oracle.doubts,
        excused=oracle.excused,
        notes=oracle.notes,
        check_broke=sum(map(judgements.count, BROKE)),
        failures=[judgement for judgement in judgements if isinstance(judgement, Failure)],
        reached={line for line in subject.seen if type(line) is int},
    )
    for case, output, judgement in zip(ran, outputs, judgements, strict=True):
        if judgement is Passed.CHECK_BROKE and isinstance(output, Answer) and not tried.broke_on:
            shown = (audited.text(case), audited.shown(output.value()))
            tried.broken_part, tried.broke_on = "check", " giving ".join(map(brief, shown))
        if isinstance(judgement, Passed) and judgement in BROKEN_PARTS and not tried.broke_on:
            tried.broken_part, cause = BROKEN_PARTS[judgement], last_line(what_broke(output))
            tried.broke_on = f"{brief(audited.text(case))} ({cause})"
        if judgement is Passed.UNCHECKED and isinstance(output, Answer):
            text = "" if output.raised else audited.shown(output.value())
            tried.unchecked[audited.text(case)] = normalized(text)
    tried.seconds = time.monotonic() - began
    return tried


def _run(
    sandbox: Sandbox,
    audited: AuditedHarness,
    code: str,
    subject: Subject,
    cases: Sequence[Case],
    deadline: float,
    is_slow: bool,
) -> tuple[list[Case], list[Output]]:
    limit, overruns = limits_of(audited.problem.rules).cpu_seconds, 0
    is_too_slow = is_slow and cases[0].origin is Origin.MUTATED
    subject.seconds = min(_FIRST_ALLOWANCE + audited.start_up, limit)
    ran, outputs = [], []
    for case, output in zip(cases, subject.outputs(cases), strict=True):
        if _timed_out(output) and not is_too_slow:
            with Subject(sandbox, audited, code) as patient:
                output = patient.output(case)
            if not (is_too_slow := _timed_out(output)):
                subject.seconds = min(2 * subject.seconds, limit)
            ran.append(case)
            outputs.append(output)
        elif not _timed_out(output):
            ran.append(case)
            outputs.append(output)
        overruns += isinstance(output, ProgramFailed) and output.verdict in _OVERRUNS + _STALLS
        if overruns >= _MOST_OVERRUNS or time.monotonic() > deadline:
            break
    return ran, outputs


def _judged_cold(
    sandbox: Sandbox,
    audited: AuditedHarness,
    code: str,
    oracle: Oracle,
    cases: list[Case],
    warm: list[Judgement],
    keeps_state: bool | None,
) -> list[Judgement]:
    """Earlier calls may have done a case's work, so it counts only if it passes alone too."""
    by_size = sorted(cases, key=lambda case: (len(case.data), case.data))
    edges = [case for case in cases if case.origin is Origin.EDGE]
    chosen = dict.fromkeys([*by_size[-1:], *edges[:_MOST_COLD], *spread(by_size, _MOST_COLD)])
    cold: dict[Case, Judgement] = {}
    deadline = time.monotonic() + _COLD_SECONDS
    with Subject(sandbox, audited, code) as subject:
        subject.watches_state = not keeps_state
        for case in chosen:
            judgement = oracle.judge(case, subject.alone(case))
            if is_failure := isinstance(judgement, Failure):
                judgement = replace(judgement, is_cold=True)
            if not (keeps_state := keeps_state or subject.keeps_state() or is_failure):
                return warm
            cold[case] = judgement
            if is_failure or (len(cold) >= _LEAST_COLD and time.monotonic() > deadline):
                break
    oracle.notes.update([_KEEPS_STATE] * bool(cold))
    helped = (j if j in BROKE else Passed.UNCHECKED for j in warm)
    return [cold.get(case, judgement) for case, judgement in zip(cases, helped, strict=True)]


def _timed_out(output: Output) -> bool:
    return isinstance(output, ProgramFailed) and output.verdict is Verdict.TIME_LIMIT


def normalized(output: str) -> str:
    """An output without the spacing and the last digits in which right programs may differ."""
    rounded = _DECIMAL.sub(lambda number: f"{float(number[0]) + 0:.6g}", excerpt(output))
    return " ".join(
        word.lower() if word.lower() in ("yes", "no") else word for word in rounded.split()
    )


def behaviour_of(failure: Counterexample) -> str:
    is_answer = failure.verdict is Verdict.WRONG_ANSWER and failure.kind is not Kind.CRASH
    return normalized(failure.actual) if is_answer else failure.verdict
