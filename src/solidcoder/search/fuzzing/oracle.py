"""Judge a program's outputs by the harness's reference and check, and the user's checker."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from solidcoder.core.outcomes import DIALOGUE_SIDES, Verdict
from solidcoder.core.problem import Example
from solidcoder.core.results import Counterexample, Kind
from solidcoder.core.wording import last_line
from solidcoder.execution.judge import checker, corruption, driving
from solidcoder.execution.judge.attack_source import statement_at
from solidcoder.execution.judge.cases import is_malformed
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.judge.interactors import Interactor
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values, wire
from solidcoder.execution.sandbox.scripts import Raised
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.comparing import Comparer
from solidcoder.search.fuzzing.doubts import Doubter, spread
from solidcoder.search.fuzzing.harness import PATIENCE, HarnessProcess, Order
from solidcoder.search.fuzzing.subject import Output, as_test

_HARNESS_LINE = re.compile(r'"harness\.py", line (\d{1,9})')
_MOST_HANGS = 3
_NO_OUTPUT = object()
_CHECKER_SECONDS, _CHECKER_DOUBTS = 3.0, 8  # for a wave: each question takes it a process
_DOUBTED_DIALOGUES = 4  # likewise
_DRAINED = "The function returns an iterator, and was judged by what that yields."


class Passed(Enum):
    CHECKED = "the reference would have noticed a wrong output"
    PINNED = "an oracle with no answer to go by refused the outputs near this one"
    UNCHECKED = "no oracle would have noticed"
    CHECK_BROKE = "`check` crashed or hung"
    RUN_BROKE = "the fault is in `run`"
    INTERACTOR_BROKE = "the fault is in the interactor"
    IGNORED = "`run` returns the same with a program that does nothing"


BROKEN_PARTS = {Passed.RUN_BROKE: "run", Passed.INTERACTOR_BROKE: "interactor"}  # with no output
BROKE = (Passed.CHECK_BROKE, *BROKEN_PARTS)


@dataclass(frozen=True)
class Failure:
    case: Case
    shown: Counterexample
    by_sanitizer: bool = False  # the usual build passes the case
    by_checker: bool = False  # the user's, whoever wrote the harness
    by_run: bool = False  # an `assert` in it failed
    is_cold: bool = False  # a process that has run other cases may pass it
    may_be_right: bool = False  # it only differs, where several answers are allowed
    may_be_worse: bool = False  # besides, it is of another size, and the best is asked for
    nearby: str = ""  # what the program does on inputs near this one, which pass


def most_telling(*excused: Failure | None) -> Failure | None:
    return max(filter(None, excused), key=lambda each: each.may_be_worse, default=None)


Judgement = Passed | Failure


class Oracle:
    def __init__(self, sandbox: Sandbox, audited: AuditedHarness, harness: HarnessProcess) -> None:
        self._sandbox, self._audited, self._harness = sandbox, audited, harness
        self._comparer = Comparer(sandbox, audited)
        self._doubter = Doubter(sandbox, audited, harness)
        self._notices: bool | None = None
        self.notes, self.doubts = self._comparer.notes, self._doubter.doubts
        self.excused: Failure | None = None  # the reference differs, and `check` accepts it

    def judge(self, case: Case, output: Output, seconds: float = PATIENCE) -> Judgement:
        return self.judge_all([case], [output], seconds)[0]

    def judge_all(
        self, cases: Sequence[Case], outputs: Sequence[Output], seconds: float = PATIENCE
    ) -> list[Judgement]:
        if self._audited.problem.rules.interactive:
            return self._by_interactor(cases, outputs)
        judgements, oracles = list(map(self._by_reference, cases, outputs)), self._audited.oracles
        if "check" not in oracles and "checker" not in oracles:
            return judgements
        accepted = {
            index: _drained(output.value())
            for index, (judgement, output) in enumerate(zip(judgements, outputs, strict=True))
            if isinstance(judgement, Passed) or judgement.may_be_right
            if isinstance(output, Answer) and not output.raised
        }
        objections: dict[int, Judgement] = {}
        if "check" in oracles:
            objections |= self._by_check(cases, accepted, seconds)
        if "checker" in oracles:
            objections |= self._by_checker(cases, accepted)
        for index, objection in objections.items():
            del accepted[index]
            if isinstance(objection, Failure) or judgements[index] is Passed.UNCHECKED:
                judgements[index] = objection
        for index in accepted:
            if isinstance(difference := judgements[index], Failure):
                self.excused = most_telling(self.excused, difference)
                judgements[index] = Passed.UNCHECKED
        doubted = [
            n for n in accepted if judgements[n] is Passed.UNCHECKED or self._audited.may_differ
        ]
        if "check" not in oracles:
            doubted = doubted[:: max(1, len(doubted) // _CHECKER_DOUBTS)]
        pinned = self._doubter.pinned([(cases[n], accepted[n]) for n in doubted], seconds)
        for index, is_pinned in zip(doubted, pinned, strict=True):
            if is_pinned and judgements[index] is Passed.UNCHECKED:
                judgements[index] = Passed.PINNED
        return judgements

    def _by_interactor(self, cases: Sequence[Case], outputs: Sequence[Output]) -> list[Judgement]:
        """It has judged them already. What it accepted counts if it refuses near misses."""
        pairs, problem = [*zip(cases, outputs, strict=True)], self._audited.problem
        accepted = [(case, each.value()) for case, each in pairs if isinstance(each, Answer)]
        doubted = spread(accepted, _DOUBTED_DIALOGUES)
        noticed = [
            Interactor.of(self._sandbox, problem, as_test(case)).would_notice(said, (other,))
            for (case, said), (_, other) in zip(doubted, doubted[1:] + doubted[:1], strict=True)
        ]
        passed = Passed.CHECKED if 2 * sum(noticed) > len(noticed) else Passed.UNCHECKED
        return [passed if isinstance(o, Answer) else self._refused(case, o) for case, o in pairs]

    def _refused(self, case: Case, failed: ProgramFailed) -> Judgement:
        if failed.verdict is Verdict.BROKEN_TEST:
            return Passed.INTERACTOR_BROKE
        kinds = {Verdict.WRONG_ANSWER: Kind.PROPERTY, Verdict.TIME_LIMIT: Kind.TOO_SLOW}
        kind = kinds.get(failed.verdict, Kind.CRASH)
        failure = self._shown(case, kind, failed.verdict, "", failed.actual, failed.detail)
        is_users = kind is Kind.PROPERTY and bool(self._audited.problem.rules.interactor)
        return Failure(case, replace(failure.shown, sides=DIALOGUE_SIDES), by_checker=is_users)

    def _by_reference(self, case: Case, output: Output) -> Judgement:
        if isinstance(output, Answer) and output.payload == case.expected:
            return self._agreed(case)
        if isinstance(output, Answer) and output.by_run and (raised := output.raised):
            if "AssertionError" not in raised.kinds:
                return Passed.RUN_BROKE
            claim, detail = self._claim(raised)
            return replace(self._offence(case, claim, _NO_OUTPUT, detail), by_run=True)
        wanted = Answer(case.expected) if case.expected else None
        try:
            if isinstance(output, ProgramFailed):
                raise output
            if wanted and wanted.raised and output.raised:
                if wanted.raised.kinds[0] in output.raised.kinds:
                    return Passed.CHECKED
                actual = last_line(output.raised.traceback)
                return self._failure(case, Kind.REFERENCE, f"raises {actual}")
            if not wanted and output.raised and self._is_foreseen(output.raised):
                return Passed.UNCHECKED
            value = output.value()
        except ProgramFailed as failed:
            kind = Kind.TOO_SLOW if failed.verdict is Verdict.TIME_LIMIT else Kind.CRASH
            return self._failure(case, kind, failed.actual, failed.detail, failed.verdict)
        if isinstance(value, values.Yielded):
            if self._audited.wants_container:
                return self._offence(case, "a list or the like, as the problem promises", value)
            self.notes.add(_DRAINED)
            value = value.items
        if not wanted:
            return Passed.UNCHECKED
        if wanted.raised:
            return self._failure(case, Kind.REFERENCE, self._audited.shown(value))
        if self._comparer.agree(case, wanted.value(), value):
            return self._agreed(case)
        where = self._comparer.first_difference(case, wanted.value(), value)
        failure = self._failure(case, Kind.REFERENCE, self._audited.shown(value), where)
        if not self._audited.may_differ:
            return failure
        is_worse = self._comparer.may_be_worse(wanted.value(), value)
        return replace(failure, may_be_right=True, may_be_worse=is_worse)

    def _is_foreseen(self, raised: Raised) -> bool:
        """With no reference to ask, an exception that the problem names may be the right answer."""
        problem = self._audited.problem
        texts = [problem.statement, *(example.output for example in problem.examples)]
        name = rf"\b{re.escape(raised.kinds[0])}\b" if raised.kinds else ""
        return bool(name) and any(re.search(name, text) for text in texts)

    def _agreed(self, case: Case) -> Passed:
        """A checker that accepts anything, or a huge tolerance, leaves the reference blind."""
        if not self._notices and case.expected and not (wanted := Answer(case.expected)).raised:
            right, rules = wanted.value(), self._audited.problem.rules
            wrong = corruption.near_misses(right, (), rules)
            comparer = Comparer(self._sandbox, self._audited)
            self._notices = not all(comparer.agree(case, right, value) for value in wrong)
        return Passed.CHECKED if self._notices else Passed.UNCHECKED

    def _by_check(
        self, cases: Sequence[Case], outputs: dict[int, Any], seconds: float
    ) -> dict[int, Judgement]:
        """For those that it does not accept."""
        orders = [check_order(cases[index], output) for index, output in outputs.items()]
        found, hangs, replies = {}, 0, self._harness.replies(orders, seconds)
        for index, output in outputs.items():
            reply = next(replies) if hangs < _MOST_HANGS else {"ended": "it was not asked"}
            hangs += "ended" in reply
            if "ended" in reply or "raised" in reply:
                found[index] = self._objection(cases[index], output, reply)
        replies.close()
        return found

    def _objection(self, case: Case, output: Any, reply: wire.Message) -> Judgement:
        if not (raised := Raised.of(reply)):
            return Passed.CHECK_BROKE
        if "AssertionError" in raised.kinds or reply.get("objects"):
            claim, detail = self._claim(raised)
            return self._offence(case, claim, output, detail)
        is_like_examples = not (self._audited.in_place or self._audited.run)
        if is_like_examples and is_malformed(self._audited.problem, output):
            return self._offence(case, "an output in the form of the examples", output)
        self.notes.update(f"`check` raised {kind} on some outputs." for kind in raised.kinds[:1])
        return Passed.CHECK_BROKE

    def _claim(self, raised: Raised) -> tuple[str, str]:
        """The statement of the harness that objected, and its message."""
        lines = _HARNESS_LINE.findall(raised.traceback)
        claim = statement_at(self._audited.source, int(lines[-1])) if lines else "check(...)"
        return claim, raised.traceback.rpartition(raised.kinds[0])[2].removeprefix(": ")

    def _by_checker(self, cases: Sequence[Case], outputs: dict[int, Any]) -> dict[int, Judgement]:
        """Likewise. There is no right answer to give it, so the output stands for that too."""
        rule, deadline = self._audited.problem.rules.checker, time.monotonic() + _CHECKER_SECONDS
        assert rule
        found: dict[int, Judgement] = {}
        for index, output in outputs.items():
            if time.monotonic() > deadline:
                found[index] = Passed.UNCHECKED
                continue
            example = Example(
                "a case", self._audited.text(cases[index]), self._audited.shown(output)
            )
            try:
                said = checker.objection(self._sandbox, rule, example, example.output)
            except checker.AnswerRefused as refusal:
                said = str(refusal)
            if said:
                failure = self._offence(cases[index], "what the checker accepts", output, said)
                found[index] = replace(failure, by_checker=True)
        return found

    def wanted(self, case: Case) -> str:
        """The reference's answer as an example's output would be written, if there is one."""
        if not case.expected:
            return ""
        answer = Answer(case.expected)
        if answer.raised:
            return f"raises {answer.raised.kinds[0]}"
        return self._audited.shown(answer.value())

    def _offence(self, case: Case, claim: str, output: Any, detail: str = "") -> Failure:
        actual = "" if output is _NO_OUTPUT else self._audited.shown(output)
        return self._shown(case, Kind.PROPERTY, Verdict.WRONG_ANSWER, claim, actual, detail)

    def _failure(
        self,
        case: Case,
        kind: Kind,
        actual: str,
        detail: str = "",
        verdict: Verdict = Verdict.WRONG_ANSWER,
    ) -> Failure:
        return self._shown(case, kind, verdict, self.wanted(case), actual, detail)

    def _shown(self, case: Case, kind: Kind, verdict: Verdict, *texts: str) -> Failure:
        shown = Counterexample(kind, verdict, self._audited.text(case), *map(excerpt, texts))
        return Failure(case, replace(shown, run=driving.shown(self._audited.run)))


def check_order(case: Case, output: Any) -> Order:
    return ("check", json.loads(case.data), values.encode(output))


def _drained(output: Any) -> Any:
    return output.items if isinstance(output, values.Yielded) else output
