"""Hold a harness against the user's examples, and see whether it makes cases worth running."""

import ast
import json
from dataclasses import dataclass, replace
from typing import Any

from solidcoder.core import stubs, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.problem import Example, Harness, Problem
from solidcoder.core.wording import brief
from solidcoder.execution.judge import driving, interactors
from solidcoder.execution.judge.excerpts import excerpt
from solidcoder.execution.judge.failures import ProgramFailed
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.judge.results import noise_in_example
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import wire
from solidcoder.execution.sandbox.guest.driving import ORACLES
from solidcoder.execution.sandbox.guest.harness import PARTS
from solidcoder.execution.sandbox.scripts import Raised
from solidcoder.search.fuzzing import variety
from solidcoder.search.fuzzing.audited import AuditedHarness, Case, Flaw, Origin, with_answer
from solidcoder.search.fuzzing.comparing import Comparer
from solidcoder.search.fuzzing.harness import HarnessProcess, Unloadable, is_overwhelmed, trouble
from solidcoder.search.fuzzing.oracle import check_order
from solidcoder.search.fuzzing.subject import as_test
from solidcoder.search.fuzzing.user_programs import parts_of

NO_ORACLE = "it defines neither reference nor check"
_MOST_EXAMPLES = 30
_LONGEST_EXAMPLE = 20_000  # beyond it, a brute force has no chance
_MOST_TIME_OUTS = 2


@dataclass(frozen=True)
class Audit:
    audited: AuditedHarness | None  # None: nothing of it can be used
    flaws: tuple[Flaw, ...] = ()


@dataclass(frozen=True)
class _Known:
    """An example as a case."""

    example: Example
    case: Case
    is_output: bool  # False: it shows something made from the output, as `round(f(2), 3)` does
    in_place: tuple[int, ...] = ()


def audit(sandbox: Sandbox, problem: Problem, source: str) -> Audit:
    if problem.rules.interactive:
        problem = replace(problem, harness=Harness(source, by_model=True))
    audited = AuditedHarness(problem, source)
    with HarnessProcess(sandbox, audited) as harness:
        try:
            loaded = harness.load()[1]
        except Unloadable as error:
            return Audit(None, (Flaw.of("it cannot be loaded", str(error)),))
        parts = frozenset(part for part in PARTS if part in loaded["parts"]) | parts_of(problem)
        if "generate" not in parts:
            return Audit(None, (Flaw("it does not define generate(rng, size)"),))
        if flaw := _flaw_in_run(audited) or _flaw_in_judge(sandbox, audited, harness):
            return Audit(None, (flaw,))
        known = _examples_as_cases(harness, problem)
        in_place = () if audited.run else _in_place(harness, problem, known)
    solved = [item for item in known if _shows_the_output(problem, item, in_place)]
    outputs = [_output(problem, item) for item in solved]
    audited = replace(
        audited,
        parts=parts,
        edges=loaded["edges"],
        examples=tuple(item.case.data for item in known),
        solved=tuple(map(with_answer, (item.case for item in solved), outputs)),
        in_place=in_place,
        wants_container=not (in_place or audited.run) and _wants_container(problem, outputs),
        defaults=stubs.literal_defaults(problem.function)
        if problem.function and not audited.run
        else (),
    )
    with HarnessProcess(sandbox, audited) as harness:
        against = _Auditor(harness, Comparer(sandbox, audited), audited, known).contradictions()
    if problem.reference and (flaw := against.get("reference")):  # they asked for this very one
        evidence = " ".join(flaw.evidence.split())
        evidence = evidence if len(evidence) < 300 else f"{evidence[:140]} ... {evidence[-140:]}"
        advice = ". If both are right, give --checker." * audited.may_differ
        raise InputError(f"Your reference fails an example; {evidence.replace('`', '')}{advice}")
    audited = replace(audited, parts=parts.difference(against), dropped=frozenset(against))
    if "valid" in against and not audited.oracles:  # it has misread even the form of the input
        return Audit(None, tuple(against.values()))
    inspected, flaws = variety.inspect(sandbox, audited)
    if not parts & {"reference", "check"} and not audited.oracles:
        flaws.append(Flaw(NO_ORACLE))
    return Audit(inspected, (*against.values(), *flaws))


def _flaw_in_run(audited: AuditedHarness) -> Flaw | None:
    if not (function := audited.problem.function) or not audited.has_own_run:
        return None
    if used := sorted(ORACLES & syntax.globals_read(audited.run) - {function.name}):
        return Flaw(f"`run` uses `{used[0]}`, which is kept out of the program's process")
    if not driving.mentions_subject(function, audited.run):
        return Flaw(f"`run` never calls `{function.name}`")
    return None


def _flaw_in_judge(
    sandbox: Sandbox, audited: AuditedHarness, harness: HarnessProcess
) -> Flaw | None:
    """An interactor must at least read the cases, and refuse a program that is silent."""
    if not audited.problem.rules.interactive:
        return None
    if not interactors.interactor_of(audited.problem):
        return Flaw("it does not define interact(case, say, hear), to play the judge")
    objections = []
    for reply in [*harness.replies([("generate", size, size, False) for size in (2, 5, 9)])]:
        if case := harness.case(reply, Origin.GENERATED):
            interactor = interactors.Interactor.of(sandbox, audited.problem, as_test(case))
            try:
                objections.append(interactor.objection_to_silence())
            except ProgramFailed as fault:
                evidence = f"input:\n{case.value}\n{fault.detail}"
                return Flaw.of(f"the interactor fails on {brief(case.value)!r}", evidence)
    if objections and not any(objections) and not audited.problem.rules.interactor:
        return Flaw("`interact` accepts a program that says nothing")
    return None


def _examples_as_cases(harness: HarnessProcess, problem: Problem) -> list[_Known]:
    known = []
    short = [example for example in problem.examples if len(example.input) <= _LONGEST_EXAMPLE]
    for example in short[:_MOST_EXAMPLES]:
        reading = harness.read(example.input)
        for data in reading.calls[:1]:
            if case := harness.case({"case": data}, Origin.KEPT):
                is_output = reading.is_result or bool(reading.is_argument)
                known.append(_Known(example, case, is_output, reading.is_argument[:1]))
    return known


def _in_place(harness: HarnessProcess, problem: Problem, known: list[_Known]) -> tuple[int, ...]:
    """Which arguments are the output: by the examples, the reference, or a `-> None`."""
    if not problem.function:
        return ()
    if shown := [item.in_place for item in known if item.in_place]:
        return shown[0]
    if any(item.is_output and _is_value(item.example.output) for item in known):
        return ()
    changed: set[int] = set()
    cases = []
    for reply in harness.replies([("generate", seed, 4, False) for seed in range(20)]):
        if "ended" in reply:
            break
        if case := harness.case(reply, Origin.GENERATED):
            cases.append(case)
            if isinstance(indices := reply.get("changed"), list):
                changed.update(n for n in range(len(case.value)) if n in indices)
    answers = {
        case.expected for case in cases if case.expected and b'"raised"' not in case.expected
    }
    if changed and answers == {wire.dump({"value": None})}:
        return tuple(sorted(changed))
    definition = stubs.signature(problem.function)
    if cases and definition and definition.returns and ast.unparse(definition.returns) == "None":
        arguments = enumerate(cases[0].value)
        mutable = (list, dict, set)
        return tuple(n for n, value in arguments if isinstance(value, mutable))[:1]
    return ()


def _shows_the_output(problem: Problem, item: _Known, in_place: tuple[int, ...]) -> bool:
    raises = problem.function and item.example.output.startswith("raises ")
    if problem.rules.interactive and not item.example.output.strip():
        return False
    return not raises and item.is_output and bool(in_place) == bool(item.in_place)


def _output(problem: Problem, item: _Known) -> Any:
    output = item.example.output
    return ast.literal_eval(output.strip()) if problem.function else output


def _wants_container(problem: Problem, outputs: list[Any]) -> bool:
    if not problem.function:
        return False
    is_shown = any(isinstance(output, list | tuple | set) for output in outputs)
    return is_shown or stubs.promises_a_container(problem.function)


def _is_value(output: str) -> bool:
    return output.strip() != "None" and not output.startswith("raises ")


@dataclass
class _Auditor:
    harness: HarnessProcess
    comparer: Comparer
    audited: AuditedHarness
    known: list[_Known]

    def contradictions(self) -> dict[str, Flaw]:
        """For each part that an example contradicts, the first such example."""
        found = {}
        tests = {"valid": self._valid, "reference": self._reference, "check": self._check}
        for part, test in tests.items():
            time_outs = 0
            for item in self.known if part in self.audited.parts else ():
                reply, objection = test(item)
                time_outs += is_overwhelmed(reply)
                if objection and not is_overwhelmed(reply):
                    summary = f"`{part}` contradicts {item.example.name}, so it is dropped"
                    facts = f"input:\n{item.example.input}\nexpected:\n{item.example.output}"
                    found[part] = Flaw(summary, f"{excerpt(facts)}\n{excerpt(objection)}")
                if part in found or time_outs >= _MOST_TIME_OUTS:
                    break
            if part == "check" and time_outs >= min(_MOST_TIME_OUTS, len(self.known) or 1):
                found[part] = Flaw("`check` does not end on the examples, so it is dropped")
        return found

    def _valid(self, item: _Known) -> tuple[wire.Message, str | None]:
        reply = self.harness.ask("validate", json.loads(item.case.data))
        if item.example.output.startswith("raises ") and self.audited.problem.function:
            return reply, None  # it may fairly call such an input invalid
        return reply, "`valid` rejects it" if "invalid" in reply else trouble(reply)

    def _reference(self, item: _Known) -> tuple[wire.Message, str | None]:
        data, wanted = json.loads(item.case.data), item.example.output.strip()
        if self.audited.problem.rules.interactive:  # its report need not be the answer file
            return {}, None
        code = self.audited.restated(item.example.input)
        order = ("answer", data) if item.is_output else ("imitate", code)
        reply = self.harness.ask(*order)
        if self.audited.problem.function and wanted.startswith("raises "):
            raised = Raised.of(reply) or self._answer(reply).raised
            kind = wanted.split()[1].rpartition(".")[2]
            return reply, None if raised and kind in raised.kinds else "`reference` does not"
        if (crash := trouble(reply)) or "expected" not in reply:
            return reply, crash  # a stdin reference may decline a case by returning None
        try:
            given = self._answer(reply).value()
        except ProgramFailed:
            return reply, "`reference` raises an exception"
        shown = _output(self.audited.problem, item)
        if self.comparer.agree(item.case, shown, given, noise_in_example(shown)):
            return reply, None
        may_differ = self.audited.may_differ and "check" in self.audited.parts and item.is_output
        if may_differ and not trouble(self.harness.ask(*check_order(item.case, given))):
            return reply, None
        return reply, f"`reference` gives:\n{self.audited.shown(given)}"

    def _check(self, item: _Known) -> tuple[wire.Message, str | None]:
        if not _shows_the_output(self.audited.problem, item, self.audited.in_place):
            return {}, None
        reply = self.harness.ask(*check_order(item.case, _output(self.audited.problem, item)))
        return reply, trouble(reply)

    def _answer(self, reply: wire.Message) -> Answer:
        return Answer(json.dumps(reply.get("expected")).encode())
