"""Arguments that a caller could well pass, and that the harness will not judge."""

import json
import re
from collections.abc import Iterator
from typing import Any

from solidcoder.core.outcomes import Verdict
from solidcoder.core.results import Counterexample, Kind
from solidcoder.core.wording import last_line
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Origin
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.fuzzing.subject import Subject, text_of

MOST_QUESTIONS = 3
_SECONDS, _LONGEST = 0.1, 300
_AT_LEAST = r"(?<![\d.])(?:{0}) ?(?:<=?|≤|\\le)|(?:>=?|≥|\\geq?|than|least) ?(?:{0})\b"
_ABOVE_ZERO = r"positive|natural|" + _AT_LEAST.format(r"[1-9]\d*|one|two") + r"|> ?0|than (0|zero)"
# Words by which a statement has ruled each out.
_SETTLED = {
    "an empty argument": r"(non-?|not? (be )?|never (be )?)empty|or more|at least|"
    + _AT_LEAST.format(r"[1-9]\d*"),
    "zero": rf"non-?zero|{_ABOVE_ZERO}",
    "a negative number": rf"non-? ?negative|{_ABOVE_ZERO}|{_AT_LEAST.format('0|zero')}",
    "what may be a tie in rounding": r"(?s)\A(?!.*round)",
}


def questions(sandbox: Sandbox, audited: AuditedHarness, code: str) -> list[Counterexample]:
    """One of each kind that the statement seems not to settle, with what the program does."""
    if not audited.problem.function or audited.run or "valid" not in audited.parts:
        return []
    shortest = [data for data in sorted(audited.examples, key=len)[:1] if len(data) < _LONGEST]
    tried = [
        (kind, values.encode([*given[:place], other, *given[place + 1 :]]))
        for given in (values.decode(json.loads(data)) for data in shortest)
        for place, value in enumerate(given)
        for kind, other in _corners(value)
        if not re.search(_SETTLED[kind], audited.problem.statement, re.IGNORECASE)
    ]
    refused: dict[str, Case] = {}
    with HarnessProcess(sandbox, audited) as harness:
        replies = harness.replies([("admit", data) for _, data in tried], _SECONDS)
        for (kind, data), reply in zip(tried, replies, strict=True):
            if "invalid" in reply:
                refused.setdefault(kind, Case(json.dumps(data), None, Origin.MUTATED))
    with Subject(sandbox, audited, code) as subject:
        subject.seconds = _SECONDS
        return [_question(subject, audited, *each) for each in refused.items()][:MOST_QUESTIONS]


def _corners(value: Any) -> Iterator[tuple[str, Any]]:
    empty, zero, negative, tie = _SETTLED
    if type(value) in (list, tuple, dict, set, str):
        yield empty, type(value)()
    if type(value) in (int, float):
        yield zero, type(value)(0)
        yield negative, -abs(value) or -1
        yield tie, value + 1 if type(value) is int else value // 1 + 0.5
    if type(value) is list and value and type(value[0]) in (int, float):
        yield from ((kind, [other, *value[1:]]) for kind, other in _corners(value[0]))


def _question(subject: Subject, audited: AuditedHarness, kind: str, case: Case) -> Counterexample:
    verdict, output = Verdict.PASSED, subject.output(case)
    try:
        actual = text_of(audited, output)
    except ProgramFailed as failure:
        verdict, is_stuck = failure.verdict, failure.verdict is Verdict.TIME_LIMIT
        actual = f"no answer in {_SECONDS} s" if is_stuck else f"raises {last_line(failure.detail)}"
    why = f"the harness's `valid` rejects this, which has {kind}, so nothing judged it"
    return Counterexample(Kind.OPEN, verdict, audited.text(case), "", excerpt(actual), why)
