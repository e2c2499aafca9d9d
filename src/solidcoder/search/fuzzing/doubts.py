"""A `check` or a checker may be lazy. It earns credit by refusing outputs that are wrong."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example
from solidcoder.core.wording import brief
from solidcoder.execution.judge import checker, corruption
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, with_answer
from solidcoder.search.fuzzing.harness import PATIENCE, HarnessProcess

T = TypeVar("T")

_MOST_HANGS = 3
_PROBES_A_WAVE, _MOST_PROBES = 4, 16
_MOST_COMMON, _LONGEST_COMMON = 20, 200

Judged = tuple[Case, Any]  # with the output that was accepted for it


@dataclass
class Doubts:
    """How an oracle with no answer to go by fared against near misses."""

    asked: int = 0
    pinned: int = 0  # cases on which it refused them
    slip: str = ""  # the first that it let pass
    outputs: Counter[bytes] = field(default_factory=Counter)  # the commonest that it accepted
    probes: list[Case] = field(default_factory=list)  # with the accepted output as `expected`

    def add(self, other: "Doubts") -> None:
        self.asked, self.pinned = self.asked + other.asked, self.pinned + other.pinned
        self.slip = self.slip or other.slip
        self.outputs = Counter(dict((self.outputs + other.outputs).most_common(_MOST_COMMON)))
        self.probes = [*self.probes, *other.probes][-10 * _MOST_PROBES :]


class Doubter:
    def __init__(self, sandbox: Sandbox, audited: AuditedHarness, harness: HarnessProcess) -> None:
        self._sandbox, self._audited, self._harness = sandbox, audited, harness
        self._rules = audited.problem.rules
        self.doubts = Doubts()

    def pinned(self, judged: Sequence[Judged], seconds: float = PATIENCE) -> list[bool]:
        """For each accepted output, whether the outputs near it are refused."""
        misses = [corruption.near_misses(output, c.value, self._rules) for c, output in judged]
        cases = [case for case, _ in judged]
        passes = self.passes(list(zip(cases, misses, strict=True)), seconds)
        pinned = [corruption.is_pinned(each, self._rules) for each in passes]
        if "check" not in self._audited.parts:
            pinned = [
                ok and self._needs_no_answer(*it) for ok, it in zip(pinned, judged, strict=True)
            ]
        slip, text_of = "", self._audited.text
        for (case, output), wrong, passed, ok in zip(judged, misses, passes, pinned, strict=True):
            if not slip and not ok and any(passed) and len(wrong) == len(passed):
                texts = map(self._audited.shown, (wrong[passed.index(True)], output))
                slip = "{} as well as {} for {}".format(*map(brief, (*texts, text_of(case))))
        solved = [with_answer(case, output) for case, output in judged]
        common = Counter(c.expected for c in solved if len(c.expected or "") <= _LONGEST_COMMON)
        distinct = list({case.expected: case for case in solved}.values())
        outputs = Counter({key: times for key, times in common.items() if key})
        self.doubts.add(
            Doubts(len(judged), sum(pinned), slip, outputs, spread(distinct, _PROBES_A_WAVE))
        )
        return pinned

    def passes(self, trials: Sequence[Judged], seconds: float = PATIENCE) -> list[list[bool]]:
        """For each case and its list of outputs, which are let pass. Empty if there is no word."""
        if "check" not in self._audited.parts:
            return [[self._accepts(c, o, o) for o in outputs] for c, outputs in trials]
        orders = [("doubt", json.loads(c.data), values.encode(outputs)) for c, outputs in trials]
        found: list[list[bool]] = []
        hangs, replies = 0, self._harness.replies(orders, seconds)
        for reply in replies:
            passes = reply.get("passes")
            found.append([*map(bool, passes)] if isinstance(passes, list) else [])
            if (hangs := hangs + ("ended" in reply)) >= _MOST_HANGS:
                break
        replies.close()
        return found + [[] for _ in trials[len(found) :]]

    def _needs_no_answer(self, case: Case, output: Any) -> bool:
        """One that reads the right answer, to know the best value, was only shown the output."""
        return self._accepts(case, output, "")

    def _accepts(self, case: Case, output: Any, answer: Any) -> bool:
        assert self._rules.checker
        example = Example("", self._audited.text(case), answer and self._audited.shown(answer))
        try:
            shown = self._audited.shown(output)
            return not checker.objection(self._sandbox, self._rules.checker, example, shown)
        except InputError:
            return False


def laxity(sandbox: Sandbox, audited: AuditedHarness, doubts: Doubts) -> str | None:
    """Why the oracle's acceptance shows nothing, if that is so."""
    oracle = "`check`" if "check" in audited.parts else "the checker"
    if not doubts.pinned or 2 * doubts.pinned < doubts.asked:
        slip = f"accepts near misses, such as {doubts.slip}"
        return f"{oracle} {slip if doubts.slip else 'cannot tell them without the right answer'}"
    with HarnessProcess(sandbox, audited) as harness:
        doubter = Doubter(sandbox, audited, harness)
        for payload in doubts.outputs:  # such as "impossible", which a lazy one takes on trust
            output = Answer(payload).value()
            others = [
                case
                for case in (*audited.solved, *doubts.probes)
                if audited.shown(Answer(case.expected or b"").value()).split()
                != audited.shown(output).split()
            ]
            if not others and audited.solved:
                continue
            shown, solved = brief(audited.shown(output)), len(audited.solved)
            others = others[:solved] + spread(others[solved:], _MOST_PROBES)
            if all(doubter.passes([(case, [output])]) == [[True]] for case in others):
                return f"{oracle} accepts {shown} for every case that was tried"
    return None


def spread(items: Sequence[T], most: int) -> list[T]:
    """Evenly from the last back to the first."""
    return list(items[:: -max(1, -(-len(items) // most))])
