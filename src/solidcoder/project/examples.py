"""Judge a version of a module by what its project already has: doctests, and pytest tests."""

import ast
from collections.abc import Sequence

from solidcoder.core.outcomes import Outcome, Verdict
from solidcoder.core.problem import Example, Rules
from solidcoder.execution.judge import checker, results
from solidcoder.execution.judge.excerpts import excerpt, show
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values
from solidcoder.project.guest.messages import Evaluated, Loaded, TestRun
from solidcoder.project.process import Process, Work

TESTS_SECONDS = 120.0
_TRACE_SECONDS = 2.0


def load(sandbox: Sandbox, work: Work) -> Loaded | tuple[Verdict, str]:
    with Process(sandbox, work) as process:
        try:
            process.load()
        except ProgramFailed as failure:
            return failure.verdict, failure.detail
        return process.loaded


def judge_examples(
    sandbox: Sandbox, work: Work, rules: Rules, examples: Sequence[Example]
) -> list[Outcome]:
    outcomes = []
    with Process(sandbox, work) as process:
        for example in examples:
            verdict, detail = Verdict.PASSED, ""
            try:
                actual = _judged(sandbox, process, rules, example)
            except ProgramFailed as failure:
                verdict, detail, actual = failure.verdict, failure.detail, failure.actual
                if denial := denial_in(process, example.input, verdict):
                    verdict, detail = Verdict.DENIED, denial
            texts = map(excerpt, (example.input, example.output, actual, detail))
            outcomes.append(Outcome(example, verdict, *texts))  # type: ignore[arg-type]
    return outcomes


def _judged(sandbox: Sandbox, process: Process, rules: Rules, example: Example) -> str:
    seconds, expected = process.work.limits.cpu_seconds, example.output.strip()
    found = process.ask(Evaluated, "evaluate", example.input, seconds, seconds=seconds)
    if "Overtime" in found.raised:
        raise ProgramFailed(Verdict.TIME_LIMIT, f"it took over {seconds:g} s")
    wants_error = expected.startswith("raises ")
    if wants_error and expected.split()[1].rpartition(".")[2] in found.raised:
        return expected
    if found.raised:
        is_memory = "MemoryError" in found.raised
        raise ProgramFailed(
            Verdict.MEMORY_LIMIT if is_memory else Verdict.RUNTIME_ERROR, found.traceback
        )
    try:
        value = values.decode(found.value)
    except ValueError:
        raise ProgramFailed(Verdict.RUNTIME_ERROR, "its result could not be read") from None
    if wants_error:
        raise ProgramFailed(Verdict.WRONG_ANSWER, actual=show(value))
    if rules.checker:
        if objection := checker.objection(sandbox, rules.checker, example, show(value)):
            raise ProgramFailed(Verdict.WRONG_ANSWER, objection, show(value))
    elif not results.values_match(
        wanted := ast.literal_eval(expected), value, rules, results.noise_in_example(wanted)
    ):
        where = results.first_difference(wanted, value, rules)
        raise ProgramFailed(Verdict.WRONG_ANSWER, where, show(value))
    return show(value)


def denial_in(process: Process, script: str, verdict: Verdict) -> str:
    """Run what ended in this verdict once more, and say what it was denied on the way."""
    if verdict not in (Verdict.WRONG_ANSWER, Verdict.RUNTIME_ERROR):
        return ""
    seconds = process.work.limits.cpu_seconds
    try:
        evidence = process.ask(list[dict[str, str]], "denials_in", script, seconds, seconds=seconds)
    except ProgramFailed:
        return ""
    return process.denial(evidence)


def run_tests(sandbox: Sandbox, work: Work) -> TestRun | tuple[Verdict, str]:
    with Process(sandbox, work) as process:
        try:
            process.send("test")
            return process.receive(TestRun, TESTS_SECONDS)
        except ProgramFailed as failure:
            return failure.verdict, failure.detail


def steps(sandbox: Sandbox, work: Work, script: str, file: str) -> list[object]:
    with Process(sandbox, work) as process:
        try:
            return process.ask(Evaluated, "evaluate", script, _TRACE_SECONDS, file).steps
        except ProgramFailed:
            return []
