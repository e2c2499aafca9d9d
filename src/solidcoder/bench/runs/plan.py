"""What a run is to do. Once it has begun, only the budget, the servers and `jobs` may change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from solidcoder.bench.benchmark import Benchmark
from solidcoder.bench.task import Unscored
from solidcoder.core.errors import InputError
from solidcoder.core.program import PYTHON
from solidcoder.execution.sandbox import toolchains
from solidcoder.models import Budget, ModelOptions
from solidcoder.strategies.method import Method
from solidcoder.strategies.options import Part, parse_parts

ABLATION = "solidcoder-without-"
MOST_ATTEMPTS = 2_000_000


def methods(names: Sequence[str], counts: Method, *, ablations: bool) -> dict[str, Method]:
    """By label. `counts` gives p, d and a to them all."""
    labels = [label.strip().lower() for name in names for label in name.split(",") if label.strip()]
    labels += ["solidcoder", *(ABLATION + part for part in Part)] if ablations else []
    chosen = {}
    for label in labels or ["adaptive"]:
        if label.startswith(ABLATION) and label != ABLATION:
            named = parse_parts(label.removeprefix(ABLATION))
            parts = "".join(part for part in Part if part in named)
            chosen[ABLATION + parts] = replace(counts, named="solidcoder", without=(parts,))
        else:
            chosen[label] = replace(counts, named=label)
    for method in chosen.values():
        method.check()  # a mistyped name is refused before anything is fetched
    return chosen


@dataclass(frozen=True)
class Plan:
    benchmark: Benchmark
    methods: dict[str, Method]
    repeats: int
    model: ModelOptions
    harness_model: ModelOptions | None
    budget: Budget
    jobs: int
    language: str = PYTHON
    cluster: str | None = None

    def __post_init__(self) -> None:
        toolchains.require(self.language)
        for method in self.methods.values():
            method.check(self.language)
        if not self.tasks:
            first = next(iter(self.benchmark.tasks.values())).suite_for(self.language)
            assert isinstance(first, Unscored)
            raise InputError(f"No task of {self.benchmark.name} can be scored: {first.reason}.")
        if len(self.tasks) * len(self.methods) * self.repeats > MOST_ATTEMPTS:
            raise InputError(f"A run has at most {MOST_ATTEMPTS:,} attempts; lower --repeats.")

    @property
    def tasks(self) -> list[str]:
        tasks = self.benchmark.tasks.values()
        return [t.id for t in tasks if not isinstance(t.suite_for(self.language), Unscored)]

    def attempts(self) -> Iterator[tuple[str, str, int]]:
        """Task by task, so that a run which is cut short still compares like with like."""
        for repeat in range(1, self.repeats + 1):
            for task in self.tasks:
                yield from ((task, label, repeat) for label in self.methods)

    def settings(self) -> dict[str, str]:
        model, counts = self.model, next(iter(self.methods.values()))
        given = {
            "the benchmark's SHA-256": self.benchmark.digest,
            "the number of tasks (--limit)": len(self.tasks),
            "--strategy": ", ".join(sorted(self.methods)),
            "--language": self.language,
            "--repeats": self.repeats,
            "--model": model.name,
            "--harness-model": self.harness_model and self.harness_model.name,
            "--temperature": model.temperature,
            "--reasoning-effort": model.reasoning_effort,
            "--plans": counts.plans,
            "--repairs": counts.repairs,
            "--attacks": counts.attacks,
        }
        return {name: "unset" if value is None else str(value) for name, value in given.items()}

    def facts(self) -> dict[str, str]:
        benchmark, small = self.benchmark, self.model.embedded
        return {
            "benchmark": benchmark.name,
            "digest": benchmark.digest,
            "format": benchmark.format,
            "examples": benchmark.examples_from,
            "solidcoder": version("solidcoder"),
            **{f"method {label}": m.describe(small=small) for label, m in self.methods.items()},
        }
