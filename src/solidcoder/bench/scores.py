"""Count grades, and estimate pass@k from the counts."""

import math
from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

from solidcoder.bench.grade import Grade
from solidcoder.bench.task import Unscored
from solidcoder.core.outcomes import Verdict


def pass_at_k(samples: int, passed: int, k: int) -> float:
    """The chance that k of a task's samples, drawn without replacement, include one that passes."""
    return 1 - math.comb(samples - passed, k) / math.comb(samples, k)


@dataclass
class Tally:
    """Its size depends on the number of tasks, not of samples."""

    scored: Counter[str] = field(default_factory=Counter)  # by task
    passed: Counter[str] = field(default_factory=Counter)
    passed_base: Counter[str] | None = None  # EvalPlus's original tests alone
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    unscored: Counter[str] = field(default_factory=Counter)  # by reason
    shared_process: int = 0  # samples whose tests ran in their own process

    def add(self, task_id: str, grade: Grade | Unscored) -> None:
        if isinstance(grade, Unscored):
            self.unscored[grade.reason] += 1
            return
        self.scored[task_id] += 1
        self.passed[task_id] += grade.passed
        self.verdicts[grade.verdict] += 1
        self.shared_process += grade.shared_process
        if "base" in grade.parts:
            self.passed_base = self.passed_base or Counter()
            self.passed_base[task_id] += grade.parts["base"] is Verdict.PASSED

    def scores(self, ks: list[int], passed: Counter[str]) -> dict[str, float]:
        """Only for a k that every task has samples enough for."""
        return {
            f"pass@{k}": fmean(pass_at_k(n, passed[task], k) for task, n in self.scored.items())
            for k in ks
            if k <= min(self.scored.values(), default=0)
        }
