"""Judge a program's outputs by the harness's reference and check."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from solidcoder.findings import Counterexample, Kind
from solidcoder.judge import checker, compare, corruption
from solidcoder.judge.attack_source import statement_at
from solidcoder.judge.cases import is_malformed
from solidcoder.judge.excerpts import excerpt, first_difference
from solidcoder.judge.failures import ProgramFailed
from solidcoder.judge.functions import Answer
from solidcoder.problem import Example
from solidcoder.program import Verdict
from solidcoder.sandbox.box import Sandbox
from solidcoder.sandbox.guest import values, wire
from solidcoder.sandbox.scripts import Raised
from solidcoder.verification.harness import PATIENCE, HarnessProcess, Order
from solidcoder.verification.rig import Case, Rig
from solidcoder.verification.subject import Output

_DECIMAL = re.compile(r"\d\.\d")
_HARNESS_LINE = re.compile(r'"harness\.py", line (\d{1,9})')
_MOST_HANGS = 3


class Passed(Enum):
    CHECKED = "an oracle would have noticed a wrong output"
    UNCHECKED = "none would have"
    CHECK_BROKE = "`check` crashed or hung"


@dataclass(frozen=True)
class Failure:
    case: Case
    shown: Counterexample
    by_sanitizer: bool = False  # the usual build passes the case


Judgement = Passed | Failure


class Oracle:
    def __init__(self, sandbox: Sandbox, rig: Rig, harness: HarnessProcess) -> None:
        self._sandbox, self._rig, self._harness = sandbox, rig, harness
        self._decimals = any(_DECIMAL.search(example.output) for example in rig.problem.examples)
        self._notices: bool | None = None

    def judge(self, case: Case, output: Output, seconds: float = PATIENCE) -> Judgement:
        return self.judge_all([case], [output], seconds)[0]

    def judge_all(
        self, cases: Sequence[Case], outputs: Sequence[Output], seconds: float = PATIENCE
    ) -> list[Judgement]:
        judgements = list(map(self._by_reference, cases, outputs))
        if "check" not in self._rig.parts:
            return judgements
        waiting = [
            (index, _drained(output.value()))
            for index, (judgement, output) in enumerate(zip(judgements, outputs, strict=True))
            if isinstance(judgement, Passed) and isinstance(output, Answer) and not output.raised
        ]
        orders = [
            check_order(cases[index], value, doubted=judgements[index] is Passed.UNCHECKED)
            for index, value in waiting
        ]
        hangs, replies = 0, self._harness.replies(orders, seconds)
        for index, value in waiting:
            reply = next(replies) if hangs < _MOST_HANGS else {"ended": "it was not asked"}
            hangs += "ended" in reply
            judgement = self._by_check(cases[index], value, reply)
            if isinstance(judgement, Failure) or judgements[index] is Passed.UNCHECKED:
                judgements[index] = judgement
        replies.close()
        return judgements

    def agree(self, case: Case, expected: Any, actual: Any) -> bool:
        rules = self._rig.problem.rules
        match: Any = compare.values_match if self._rig.problem.function else compare.outputs_match
        # Where answers are decimals, a reference's "3" asks for no more precision than "3.0".
        if match(expected, actual, rules) or (self._decimals and match(actual, expected, rules)):
            return True
        if self._rig.home and '{"object":' in json.dumps(pair := values.encode([expected, actual])):
            return self._harness.ask("equal", *pair, rules.tolerance).get("equal") is True
        if not rules.checker:
            return False
        example = Example("a generated case", self._rig.text(case), self._rig.shown(expected))
        return not checker.objection(self._sandbox, rules.checker, example, self._rig.shown(actual))

    def _by_reference(self, case: Case, output: Output) -> Judgement:
        if isinstance(output, Answer) and output.payload == case.expected:
            return self._agreed(case)
        wanted = Answer(case.expected) if case.expected else None
        try:
            if isinstance(output, ProgramFailed):
                raise output
            if wanted and wanted.raised and output.raised:
                is_rewrite = self._rig.home and self._rig.home.earlier  # no subclass will do
                if wanted.raised.kinds[0] in output.raised.kinds[: 1 if is_rewrite else None]:
                    return Passed.CHECKED
                actual = output.raised.traceback.rpartition("\n")[2]
                return self._failure(case, Kind.REFERENCE, f"raises {actual}")
            if not wanted and output.raised and self._is_foreseen(output.raised):
                return Passed.UNCHECKED
            value = _drained(output.value())
        except ProgramFailed as failed:
            kind = Kind.TOO_SLOW if failed.verdict is Verdict.TIME_LIMIT else Kind.CRASH
            return self._failure(case, kind, failed.actual, failed.detail, failed.verdict)
        if not wanted:
            return Passed.UNCHECKED
        if not wanted.raised and self.agree(case, wanted.value(), value):
            return self._agreed(case)
        actual = self._rig.shown(value)
        return self._failure(
            case, Kind.REFERENCE, actual, first_difference(self.wanted(case), actual)
        )

    def _is_foreseen(self, raised: Raised) -> bool:
        """With no reference to ask, an exception that the problem names may be the right answer."""
        problem = self._rig.problem
        texts = [problem.statement, *(example.output for example in problem.examples)]
        name = rf"\b{re.escape(raised.kinds[0])}\b" if raised.kinds else ""
        return bool(name) and any(re.search(name, text) for text in texts)

    def _agreed(self, case: Case) -> Passed:
        """A checker that accepts anything, or a huge tolerance, leaves the reference blind."""
        if not self._notices and case.expected and not (wanted := Answer(case.expected)).raised:
            wrong = _corruptions(wanted.value()) + [None] * bool(self._rig.home)
            self._notices = not all(self.agree(case, wanted.value(), value) for value in wrong)
        return Passed.CHECKED if self._notices else Passed.UNCHECKED

    def _by_check(self, case: Case, output: Any, reply: wire.Message) -> Judgement:
        if not (raised := Raised.of(reply)):
            if "ended" in reply:
                return Passed.CHECK_BROKE
            return Passed.CHECKED if reply.get("notices") else Passed.UNCHECKED
        if "AssertionError" in raised.kinds or reply.get("objects"):
            lines = _HARNESS_LINE.findall(raised.traceback)
            claim = statement_at(self._rig.source, int(lines[-1])) if lines else "check(...)"
            detail = raised.traceback.rpartition(raised.kinds[0])[2].removeprefix(": ")
        elif is_malformed(self._rig.problem, output) and not self._rig.in_place:
            claim, detail = "an output in the form of the examples", ""
        else:
            return Passed.CHECK_BROKE
        texts = map(excerpt, (claim, self._rig.shown(output), detail))
        shown = Counterexample(Kind.PROPERTY, Verdict.WRONG_ANSWER, self._rig.text(case), *texts)
        return Failure(case, shown)

    def wanted(self, case: Case) -> str:
        """The reference's answer as an example's output would be written, if there is one."""
        if not case.expected:
            return ""
        answer = Answer(case.expected)
        if answer.raised:
            return f"raises {answer.raised.kinds[0]}"
        return self._rig.shown(answer.value())

    def _failure(
        self,
        case: Case,
        kind: Kind,
        actual: str,
        detail: str = "",
        verdict: Verdict = Verdict.WRONG_ANSWER,
    ) -> Failure:
        texts = map(excerpt, (self.wanted(case), actual, detail))
        return Failure(case, Counterexample(kind, verdict, self._rig.text(case), *texts))


def check_order(case: Case, output: Any, *, doubted: bool) -> Order:
    """Where `check` is `doubted`, it is also shown wrong outputs, to see that it can object."""
    wrong = _corruptions(output) if doubted else []
    return ("check", json.loads(case.data), values.encode(output), values.encode(wrong))


def _drained(output: Any) -> Any:
    """A generator function is judged by what it yields."""
    return list(output) if isinstance(output, Iterator) else output


def _corruptions(output: Any) -> list[Any]:
    try:
        return [corruption.corrupt(output, variant) for variant in range(corruption.VARIANTS)]
    except (TypeError, ValueError, RecursionError):  # no oracle gets credit for so odd an output
        return []
