"""How a program's CPU time grows along ladders of cases, and where it goes."""

import json
import math
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from solidcoder.core.outcomes import Verdict
from solidcoder.core.wording import brief
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.fuzzing.ladders import Ladder
from solidcoder.search.fuzzing.subject import Subject, text_of
from solidcoder.search.fuzzing.trying import normalized

_HEAVY, _CAP = 0.1, 0.2  # seconds beyond starting: where a climb ends, and where a run is stopped
# A rival is far faster if the next rung takes it under _LIGHT seconds or, where the ladder has
# no next rung, if it is _FAR times as fast on the last.
_LIGHT, _FAR = 0.025, 20
_SECONDS, _FIRST_SECONDS = 1.0, 1.0
_SHORT, _RUNGS_SHOWN, _LINES_SHOWN = 70, 3, 3
_OVERRUNS = (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT)


@dataclass
class Step:
    shown: str
    seconds: float
    output: int | None  # a digest; None: it was stopped

    @property
    def time(self) -> str:
        return f"{'over ' * (self.output is None)}{max(self.seconds, 0.001):.2g} s"


@dataclass
class Climb:
    """Up one ladder, until that grew heavy."""

    rungs: int
    steps: list[Step] = field(default_factory=list)
    is_heavy: bool = False  # its last step
    reference_keeps_up: bool = False

    @property
    def proof(self) -> int:
        """The rung that a far faster program must find light."""
        return min(len(self.steps), self.rungs - 1)

    def is_light(self, seconds: float) -> bool:
        is_top = len(self.steps) == self.rungs
        return seconds < (self.steps[-1].seconds / _FAR if is_top else _LIGHT)

    def falls_behind(self, other: "Climb") -> bool:
        theirs = other.steps[self.proof : self.proof + 1] if self.is_heavy else []
        return any(step.output is not None and self.is_light(step.seconds) for step in theirs)


def measure(
    sandbox: Sandbox, audited: AuditedHarness, code: str, ladders: Sequence[Ladder]
) -> list[Climb]:
    climbs, start_up, spent = [Climb(len(ladder)) for ladder in ladders], math.inf, 0.0
    for climb, ladder in zip(climbs, ladders, strict=True):
        for case in ladder if spent < _SECONDS else ():
            with Subject(sandbox, audited, code) as subject:
                subject.seconds = min(start_up + _CAP + audited.start_up, _FIRST_SECONDS)
                output = subject.output(case)
            start_up = min(start_up, subject.cost.cpu_seconds)
            seconds = subject.cost.cpu_seconds - start_up
            try:
                digest = zlib.crc32(normalized(text_of(audited, output)).encode(errors="replace"))
            except ProgramFailed as failure:
                if failure.verdict not in _OVERRUNS:
                    break
                digest = None
            climb.steps.append(Step(_shown(audited, case), seconds, digest))
            spent += seconds
            if seconds > _HEAVY + audited.start_up:
                climb.is_heavy = True
                climb.reference_keeps_up = _keeps_up(sandbox, audited, climb, ladder[climb.proof])
            if climb.is_heavy or digest is None:
                break
    return climbs


def _keeps_up(sandbox: Sandbox, audited: AuditedHarness, climb: Climb, case: Case) -> bool:
    """By the clock, which a busy machine can only make err in the program's favour."""
    if "reference" not in audited.parts:
        return False
    with HarnessProcess(sandbox, audited) as harness:
        harness.warm_up()
        data, began = json.loads(case.data), time.monotonic()
        reply = harness.ask("answer", data, seconds=_LIGHT)
        return "value" in reply.get("expected", ()) and climb.is_light(time.monotonic() - began)


def _shown(audited: AuditedHarness, case: Case) -> str:
    if len(case.data) > _SHORT:
        return f"an input of {len(case.data):,} characters"
    return brief(audited.text(case), _SHORT)


def lag(own: Sequence[Climb], others: Sequence[Sequence[Climb]]) -> tuple[int, str] | None:
    """The ladder on which it grows far faster than the reference or another does, and why."""
    for number, climb in enumerate(own):
        is_behind = any(climb.falls_behind(other[number]) for other in others if other)
        if climb.reference_keeps_up or is_behind:
            step, rival = climb.steps[-1], "another program" if is_behind else "the reference"
            return (
                number,
                f"it takes {step.time} on {step.shown}, and grows far faster than {rival}",
            )
    return None


def growth(climbs: Sequence[Climb]) -> Iterator[str]:
    """A line for each ladder on which its time grows."""
    for climb in climbs:
        if climb.steps and climb.steps[-1].seconds > _LIGHT:
            yield ", ".join(f"{s.time} on {s.shown}" for s in climb.steps[-_RUNGS_SHOWN:])


def disagreement(own: Sequence[Climb], other: Sequence[Climb]) -> str | None:
    """A case that both finished, with different outputs."""
    for ours, theirs in zip(own, other, strict=False):
        for one, two in zip(ours.steps, theirs.steps, strict=False):
            if None not in (one.output, two.output) and one.output != two.output:
                return one.shown
    return None


def hottest(sandbox: Sandbox, audited: AuditedHarness, code: str, case: Case) -> dict[int, float]:
    """The share of the time that a Python program's busiest lines take."""
    with Subject(sandbox, audited, code, "time") as subject:
        subject.output(case)
    lines = Counter(line for line in subject.seen if type(line) is int)
    return {line: hits / lines.total() for line, hits in lines.most_common(_LINES_SHOWN)}
