"""Can a harness tell anything? It cannot if its cases are few, all alike or judged by nothing."""

import json
import statistics
import time
from collections import Counter
from dataclasses import replace

from solidcoder.core.errors import InputError
from solidcoder.core.wording import count
from solidcoder.execution.judge.functions import Answer
from solidcoder.execution.judge.results import floats_in, magnitudes
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import LARGEST_SIZE, AuditedHarness, Case, Flaw, Origin
from solidcoder.search.fuzzing.doubts import Doubter
from solidcoder.search.fuzzing.harness import HarnessProcess, is_overwhelmed, trouble
from solidcoder.search.fuzzing.user_programs import complaint

_LEAST_CASES = 5
_DRAWS_A_SIZE = (2, 25)  # the second only where the first looks trivial
_SECONDS = 3.0
_MOST_ENDINGS = 2


def inspect(sandbox: Sandbox, audited: AuditedHarness) -> tuple[AuditedHarness | None, list[Flaw]]:
    """The harness with the largest size that it manages, and marked if its cases are trivial.

    None if it hangs or dies before its first case.
    """
    with HarnessProcess(sandbox, audited) as harness:
        harness.warm_up()
        for draws in _DRAWS_A_SIZE:
            sample = _Sample(harness, audited, draws)
            if not (trivial := sample.triviality()) or sample.endings:
                break
        if audited.problem.generator and sample.is_too_few:
            seeding = "the generator repeats itself; seed it from its first argument"
            raise InputError(f"There are too few cases to go on: {sample.complaint or seeding}.")
        if audited.problem.reference and trivial and sample.is_silent:
            raise InputError(
                "Your reference prints nothing; it must read stdin and print the answer."
            )
        flaws = sample.faults()
        if trivial:
            flaws.append(Flaw(trivial))
        if sample.endings and sample.is_empty:
            return None, flaws
        if "reference" in audited.parts and sample.is_unanswered:
            flaws.append(Flaw("`reference` returns None: it must return the output, not print it"))
        if audited.oracles == ("check",) and _check_is_empty(
            Doubter(sandbox, audited, harness), audited
        ):
            flaws.append(Flaw("`check` accepts corrupted outputs for every example"))
    blind = flaws[0].summary if trivial else None
    return replace(audited, top_size=sample.top_size, scale=sample.scale, blind=blind), flaws


class _Sample:
    def __init__(self, harness: HarnessProcess, audited: AuditedHarness, draws: int) -> None:
        self._audited, self.top_size = audited, LARGEST_SIZE
        self._cases: dict[str, Case] = {}
        self._faults: Counter[str] = Counter()
        self._details: dict[str, str] = {}
        self._drawn = self.endings = 0
        self.complaint: str | None = None
        self._edges = self._draw_edges(harness)

        sizes = [size for size in range(1, LARGEST_SIZE + 1) for _ in range(draws)]
        orders = [("generate", seed, size, False) for seed, size in enumerate(sizes)]
        deadline = time.monotonic() + _SECONDS
        for size, reply in zip(sizes, harness.replies(orders), strict=True):
            self._drawn += 1
            self.endings += "ended" in reply
            if case := harness.case(reply, Origin.GENERATED):
                self._cases[case.data] = case
            else:
                self._blame(reply)
            if self.endings >= _MOST_ENDINGS or time.monotonic() > deadline:
                self.top_size = max(1, size - 1)
                break

    @property
    def is_empty(self) -> bool:
        return not self._cases and not self._edges

    @property
    def is_too_few(self) -> bool:
        return len(self._cases) <= 1 or bool(self.complaint and len(self._cases) < _LEAST_CASES)

    @property
    def is_unanswered(self) -> bool:
        return bool(self._cases) and not any(case.expected for case in self._cases.values())

    @property
    def is_silent(self) -> bool:
        answers = [Answer(case.expected).value() for case in self._cases.values() if case.expected]
        is_heard = self._audited.problem.rules.interactive or any(map(str.strip, answers))
        return bool(answers) and not is_heard

    @property
    def scale(self) -> float:
        answers = [Answer(case.expected) for case in self._cases.values() if case.expected]
        floats = [[*floats_in(answer.value())] for answer in answers if not answer.raised]
        return statistics.median([*magnitudes(floats)] or [0.0])

    def _draw_edges(self, harness: HarnessProcess) -> list[Case]:
        edges: list[Case] = []
        for reply in harness.replies(
            [("edge", n) for n in range(min(self._audited.edges, 50))], 0.2
        ):
            if "ended" in reply:
                break
            edges += filter(None, [harness.case(reply, Origin.EDGE)])
        return edges

    def _blame(self, reply: dict[str, object]) -> None:
        self.complaint = self.complaint or complaint(reply)
        detail = trouble(reply) or ""
        if "case" in reply:
            detail = f"the case: {json.dumps(reply['case'])}\n{detail}"
        if "invalid" in reply:
            fault = "`valid` rejects"
        elif is_overwhelmed(reply):
            fault = "it takes over a second, or too much memory, on"
        elif reply.get("part") in ("generate", "valid", "reference"):
            fault = f"`{reply['part']}` crashes on"
        else:
            fault = "it gives no plain data for"
        self._faults[fault] += 1
        self._details.setdefault(fault, detail)

    def faults(self) -> list[Flaw]:
        """Those that spoil so many cases that a repair is worth its cost."""
        return [
            Flaw.of(
                f"{fault} {times} of {count(self._drawn, 'generated case')}", self._details[fault]
            )
            for fault, times in self._faults.most_common()
            if times > self._drawn * (0.75 if "rejects" in fault else 0.25)
        ]

    def triviality(self) -> str | None:
        audited, examples = self._audited, self._audited.problem.examples
        cases = [case for data, case in self._cases.items() if data not in audited.examples]
        if len(cases) < _LEAST_CASES:
            hint = "; does it use its seed?" if audited.problem.generator else ""
            return f"`generate` makes only {count(len(cases), 'distinct usable case')}{hint}"
        answers = {case.expected for case in cases + self._edges}
        if len(answers) == 1 and (only := answers.pop()) and not audited.problem.rules.interactive:
            answer = Answer(only)
            shown = "" if answer.raised else audited.shown(answer.value())
            if not examples or any(e.output.split() != shown.split() for e in examples):
                return "every case that it makes has the same answer"
        bulks = {self._bulk(case.data) for case in cases}
        if audited.examples and max(bulks) < min(4, *map(self._bulk, audited.examples)):
            return "every case that it makes is tiny, and smaller than any example"
        return None

    def _bulk(self, data: str) -> int:
        value = json.loads(data)
        return _atoms(value) if self._audited.problem.function else _atoms_of_text(value)


def _atoms(data: object) -> int:
    if isinstance(data, dict | list):
        return sum(map(_atoms, data.values() if isinstance(data, dict) else data))
    return len(data) if isinstance(data, str) else 1


def _atoms_of_text(text: str) -> int:
    return sum(len(token) if token.isalpha() else 1 for token in text.split())


def _check_is_empty(doubter: Doubter, audited: AuditedHarness) -> bool:
    solved = [(case, Answer(case.expected or b"").value()) for case in audited.solved[:5]]
    return bool(solved) and not any(doubter.pinned(solved)) and bool(doubter.doubts.slip)
