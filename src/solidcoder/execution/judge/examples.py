"""Judge a program on one of the user's examples."""

import ast
from collections.abc import Callable
from dataclasses import replace

from solidcoder.core.errors import InputError
from solidcoder.core.outcomes import DIALOGUE_SIDES, Outcome, Verdict
from solidcoder.core.problem import Checker, Example, Problem, Rules
from solidcoder.core.program import PYTHON, Program
from solidcoder.execution.judge import checker, compare, results, sanitizers
from solidcoder.execution.judge.denials import caught_denial
from solidcoder.execution.judge.excerpts import excerpt, show
from solidcoder.execution.judge.failures import Cost, ProgramFailed, limits_of
from solidcoder.execution.judge.functions import Target, load_function
from solidcoder.execution.judge.stdin import InteractiveProgram, StdinProgram
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.compiling import CompileError
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.meter import GRACE
from solidcoder.execution.sandbox.programs import build

_LOADING = Example("loading", "", "")


def judge_example(sandbox: Sandbox, problem: Problem, code: str, example: Example) -> Outcome:
    def run(cost: Cost) -> str:
        if problem.function:
            target = Target.of(problem.function, problem.harness)
            return _call(sandbox, target, problem.rules, code, example, cost)
        return _feed(sandbox, problem, code, example, cost)

    outcome = _outcome(example, run)
    request = wire.dump({"evaluate": example.input}) if problem.function else b""
    if caught := caught_denial(sandbox, problem, code, request, outcome.verdict):
        return replace(outcome, verdict=Verdict.DENIED, detail=caught)
    limit = limits_of(problem.rules).cpu_seconds
    near_miss = outcome.verdict is Verdict.TIME_LIMIT and 1 < outcome.cpu_seconds / limit < GRACE
    outcome = _outcome(example, run) if near_miss else outcome  # a busy machine slows caches too
    if outcome.verdict is Verdict.BROKEN_TEST:
        raise InputError(f"the interactor failed on {example.name}: {outcome.detail}")
    if problem.rules.interactive:
        return replace(outcome, expected="", sides=DIALOGUE_SIDES)
    return outcome


def judge_loading(sandbox: Sandbox, problem: Problem, code: str) -> Outcome | None:
    limits = limits_of(problem.rules)

    def load(cost: Cost) -> str:
        if problem.function:
            with load_function(sandbox, Target.of(problem.function), code, limits, cost):
                return ""
        if problem.language != PYTHON:
            try:
                build(sandbox, Program(code, problem.language))
            except CompileError as error:
                raise ProgramFailed(Verdict.COMPILE_ERROR, str(error)) from None
            return ""
        compiling = f"compile({code!r}, 'solution.py', 'exec')"
        return StdinProgram(sandbox, "", limits, cost, prelude=compiling).run("")

    outcome = _outcome(_LOADING, load)
    return outcome if outcome.failed else None


def _outcome(example: Example, run: Callable[[Cost], str]) -> Outcome:
    cost = Cost()
    try:
        verdict, detail, actual = Verdict.PASSED, "", excerpt(run(cost))
    except ProgramFailed as failure:
        verdict, detail, actual = failure.verdict, failure.detail, failure.actual
    if verdict is Verdict.COMPILE_ERROR:  # the example has no part in it
        return Outcome(example, verdict, detail=detail)
    shown = excerpt(example.input), excerpt(example.output), actual
    return Outcome(example, verdict, *shown, detail, cost.cpu_seconds, cost.memory_mb)


def _feed(sandbox: Sandbox, problem: Problem, code: str, example: Example, cost: Cost) -> str:
    rules, program = problem.rules, StdinProgram.of(sandbox, problem, code, cost)
    if isinstance(program, InteractiveProgram):
        program.test = example
    try:
        actual = program.run(example.input)
    except ProgramFailed as failure:
        is_obscure = failure.verdict is Verdict.RUNTIME_ERROR and sanitizers.applies(problem)
        if is_obscure and (cause := sanitizers.report(sandbox, problem, code, example.input)):
            failure.detail += f"\nsanitizer: {cause}"
        raise
    if isinstance(program, InteractiveProgram):
        program.check_interactor()
        return program.dialogue
    if rules.checker:
        _consult_checker(sandbox, rules.checker, example, actual)
    elif not compare.outputs_match(example.output, actual, rules):
        hints = [compare.first_difference(example.output, actual, rules)]
        hints += [f"stderr: {program.stderr}"] if program.stderr else []
        raise ProgramFailed(Verdict.WRONG_ANSWER, "\n".join(hints).strip(), actual)
    return actual


def _call(
    sandbox: Sandbox, target: Target, rules: Rules, code: str, example: Example, cost: Cost
) -> str:
    with load_function(sandbox, target, code, limits_of(rules), cost) as program:
        answer = program.ask(wire.dump({"evaluate": example.input}))

    expected = example.output.strip()
    if expected.startswith("raises "):
        if answer.raised and expected.split()[1].rpartition(".")[2] in answer.raised.kinds:
            return expected
        raise ProgramFailed(Verdict.WRONG_ANSWER, actual=show(answer.value()))
    value = answer.value()
    if rules.checker:
        _consult_checker(sandbox, rules.checker, example, show(value))
        return show(value)
    wanted = ast.literal_eval(expected)
    if not results.values_match(wanted, value, rules, results.noise_in_example(wanted)):
        where = results.first_difference(wanted, value, rules)
        raise ProgramFailed(Verdict.WRONG_ANSWER, where, show(value))
    return show(value)


def _consult_checker(sandbox: Sandbox, rule: Checker, example: Example, actual: str) -> None:
    if objection := checker.objection(sandbox, rule, example, actual):
        raise ProgramFailed(Verdict.WRONG_ANSWER, objection, actual)
