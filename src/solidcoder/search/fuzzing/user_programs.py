"""A contestant's own generator and brute force, each in the place of a part of the harness."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from solidcoder.core.errors import InputError
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Problem, Rules
from solidcoder.core.program import Program
from solidcoder.core.wording import last_line
from solidcoder.execution.judge.failures import Cost, ProgramFailed
from solidcoder.execution.judge.stdin import InteractiveProgram, StdinProgram
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.limits import Limits
from solidcoder.search.fuzzing.audited import AuditedHarness

Ask = Callable[[tuple[Any, ...]], wire.Message]

_SEEDS = 2**31 - 1  # for `atoi`
_PATIENCE = 5  # times the harness's own, because nothing tells a generator to stay small
_MEMORY_MB = 2048
_OVERRUNS = (Verdict.TIME_LIMIT, Verdict.MEMORY_LIMIT, Verdict.OUTPUT_LIMIT, Verdict.DENIED)
_MAKING = ("generate", "record")
_ANSWERING = (*_MAKING, "replay", "edge", "vet", "answer")


def parts_of(problem: Problem) -> set[str]:
    given = {"generate": problem.generator, "reference": problem.reference}
    return {part for part, program in given.items() if program}


def complaint(reply: wire.Message) -> str | None:
    """What went wrong with one of the two programs, and on which input."""
    if "part" not in reply or not (said := reply.get("traceback") or reply.get("ended")):
        return None
    case = f" on {' '.join(str(reply['case']).split())[:80]!r}" if "case" in reply else ""
    role = "generator" if reply["part"] == "generate" else reply["part"]
    return f"your {role} failed{case}: {last_line(str(said))}"


class UserPrograms:
    def __init__(self, sandbox: Sandbox, audited: AuditedHarness) -> None:
        self._sandbox, self._audited = sandbox, audited

    def carry_out(self, order: tuple[Any, ...], seconds: float, ask: Ask) -> wire.Message:
        """The reply that a harness with these parts would give. `ask` reaches its other parts."""
        name, problem = order[0], self._audited.problem
        if problem.generator and name in _MAKING:
            reply = self.generate(order[1], seconds)
            order = ("vet", reply.get("case"))
            if "case" not in reply:
                return reply
        if self._audited.source.strip():
            reply = ask(order)
        else:
            reply = {"case": order[1]} if order[0] == "vet" else {}
        case = order[1] if name == "answer" else reply.get("case")
        answers = name in _ANSWERING and "reference" not in self._audited.dropped
        is_sound = isinstance(case, str) and not reply.keys() & {"invalid", "raised", "ended"}
        if problem.reference and answers and is_sound:
            output = self._run("reference", problem.reference, str(case), seconds, problem.rules)
            reply |= {"expected": {"value": output}} if isinstance(output, str) else output
        return reply

    def generate(self, seed: int, seconds: float) -> wire.Message:
        assert self._audited.problem.generator
        number = str(seed % _SEEDS + 1)
        text = self._run(
            "generate", self._audited.problem.generator, number, seconds, Rules(), number
        )
        if not isinstance(text, str):
            return text
        return {"case": text.replace("\r\n", "\n").removesuffix("\n") + "\n"}

    def _run(
        self, part: str, program: Program, stdin: str, seconds: float, rules: Rules, seed: str = ""
    ) -> str | wire.Message:
        """The output, or the reply that says why there is none."""
        allowance = seconds * (_PATIENCE if seconds >= 1 else 1)
        limits = Limits(allowance + LANGUAGES[program.language].starts_in, _MEMORY_MB)
        problem = Problem("", rules=rules, language=program.language)
        problem = replace(problem, harness=self._audited.problem.harness)  # it may play the judge
        runner = StdinProgram.of(self._sandbox, problem, program.code, Cost(), limits)
        if seed:  # every child starts from one seed, and this generator may not read its own
            seeding = "__import__('random').seed(int(__import__('sys').argv[1]))"
            runner = replace(runner, arguments=(seed,), prelude=seeding)
        try:
            output = runner.run(stdin)
            return runner.report if isinstance(runner, InteractiveProgram) else output
        except ProgramFailed as failure:
            if failure.verdict is Verdict.COMPILE_ERROR:
                role = "generator" if seed else part
                raise InputError(f"The {role} does not compile: {failure.summary}") from None
            if failure.verdict not in _OVERRUNS:
                return {"part": part, "raised": ["Exception"], "traceback": failure.detail}
            return {"part": part, "ended": failure.summary, "overran": True}
