"""A case and the reference's answer, as the two files of a test."""

import json

from solidcoder.core import syntax
from solidcoder.core.problem import Example
from solidcoder.core.wording import brief
from solidcoder.execution.judge import checker
from solidcoder.execution.judge.excerpts import show
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.harness import HarnessProcess
from solidcoder.search.fuzzing.oracle import Failure, Oracle
from solidcoder.search.fuzzing.replaying import CHECK_SECONDS

_LONGEST_TEXT, _LONGEST_CODE = 16_000_000, 1_000_000  # well within what a folder's reader takes
_PATIENCE = 3.0


def confirmed(
    sandbox: Sandbox, audited: AuditedHarness, case: Case, name: str
) -> Example | str | None:
    """The test; or why the reference cannot be trusted; or None if only this case will not do."""
    assert case.expected
    if not (test := _written(audited, case, name)):
        return None
    where = brief(audited.text(case))
    with HarnessProcess(sandbox, audited) as harness:  # a new one, which no other case has helped
        again = harness.case(
            harness.ask("vet", json.loads(case.data), seconds=_PATIENCE), case.origin
        )
        if not (again and again.expected):
            return None
        if again.expected != case.expected:
            return f"the reference gives two different outputs for {where}"
        judgement = Oracle(sandbox, audited, harness).judge(
            case, Answer(case.expected), CHECK_SECONDS
        )
    if isinstance(judgement, Failure):
        return f"`check` refuses the reference's output for {where}"
    rule = audited.problem.rules.checker
    try:
        is_judged = rule and not Answer(case.expected).raised
        said = rule and is_judged and checker.objection(sandbox, rule, test, test.output)
    except checker.AnswerRefused as refusal:
        said = str(refusal)
    return f"the checker refuses the reference's output for {where}" if said else test


def _written(audited: AuditedHarness, case: Case, name: str) -> Example | None:
    """None where it would not read back as itself."""
    answer, given = Answer(case.expected or b""), audited.text(case)
    if not audited.problem.function:
        output = str(answer.value())
        if not audited.problem.reference:  # it stands for what `print` gives, and `oj` is exact
            output = output.removesuffix("\n") + "\n"
        is_plain = all(_is_text(text) for text in (given, output))
        return Example(name, given, output) if is_plain else None
    arguments = audited.arguments(case)
    if answer.raised:
        output = f"raises {answer.raised.kinds[0]}"
        return Example(name, given, output) if _is_literal(arguments) else None
    if not (_is_literal(arguments) and _is_literal(answer.value())):
        return None
    if changed := {index: f"argument{index + 1}" for index in audited.in_place}:
        lines = [f"{variable} = {show(arguments[n])}" for n, variable in changed.items()]
        passed = ", ".join(changed.get(n) or show(value) for n, value in enumerate(arguments))
        call = f"{audited.problem.function.name}({passed})"
        given = "\n".join([*lines, call, ", ".join(changed.values())])
    return Example(name, given, show(answer.value()))


def _is_text(text: str) -> bool:
    is_encodable = text.encode(errors="replace").decode() == text
    return len(text) <= _LONGEST_TEXT and is_encodable and "\0" not in text


def _is_literal(value: object) -> bool:
    text = show(value)
    node = syntax.expression(text) if len(text.encode()) <= _LONGEST_CODE else None
    return bool(node and syntax.is_literal(node))
