"""Set samples against a benchmark before anything runs."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from solidcoder.bench.benchmark import Benchmark, load_benchmark
from solidcoder.bench.names import named
from solidcoder.bench.samples import read_samples
from solidcoder.bench.task import Unscored
from solidcoder.core.errors import InputError
from solidcoder.core.events import Listener
from solidcoder.core.program import PYTHON

UNKNOWN_TASK = Unscored("the benchmark has no such task")


@dataclass(frozen=True)
class Survey:
    benchmark: Benchmark
    counts: Counter[tuple[str, str | Unscored]]  # samples, by their task_id and language
    fenced: int  # samples that look like whole replies

    @property
    def total(self) -> int:
        return self.counts.total()

    def scorable(self) -> Counter[str]:
        """The number of samples that will be scored, by task."""
        return self._by_obstacle().get(None, Counter())

    def unscored(self) -> dict[Unscored, Counter[str]]:
        return {reason: tasks for reason, tasks in self._by_obstacle().items() if reason}

    def without_samples(self) -> list[str]:
        sampled = {task.id for task_id, _ in self.counts if (task := self.benchmark.find(task_id))}
        return [task_id for task_id in self.benchmark.ids if task_id not in sampled]

    def _by_obstacle(self) -> dict[Unscored | None, Counter[str]]:
        groups: dict[Unscored | None, Counter[str]] = defaultdict(Counter)
        for (task_id, language), number in self.counts.items():
            task = self.benchmark.find(task_id)
            suite = task.suite_for(language) if task else UNKNOWN_TASK
            obstacle = suite if isinstance(suite, Unscored) else None
            groups[obstacle][task.id if task else task_id] += number
        return groups


def take_survey(
    source: str, samples: Path, listener: Listener = lambda _: None, language: str = PYTHON
) -> Survey:
    """Read both files through. Raises InputError at a bad row."""
    if samples.is_fifo() or samples.is_char_device():
        raise InputError(f"the samples are read twice, so {samples} must be a file, not a pipe")
    counts: Counter[tuple[str, str | Unscored]] = Counter()
    fenced = 0
    try:
        for sample in read_samples(samples, language):
            counts[sample.task_id, sample.language] += 1
            fenced += sample.is_fenced
        if not counts:
            raise InputError(
                f"the samples file {str(samples)!r} holds no sample; add a row for each"
            )
    except InputError:
        if not named(source):  # which is not worth a download
            load_benchmark(source, set())  # its complaint comes first: the two may be swapped
        raise
    benchmark = load_benchmark(source, {task_id for task_id, _ in counts}, listener=listener)
    return Survey(benchmark, counts, fenced)
