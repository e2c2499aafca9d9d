"""`grade` against its peers: the same programs, on the same cores, in one run.

Every figure is for a whole command, start-up included. Programs recorded as timing out are left
out, since they measure the limit and not the judge. The peers run them unconfined.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import peers

from solidcoder.execution.sandbox.pool import usable_cores

CORES = usable_cores()
QUICK_SECONDS = 0.02


@dataclass(frozen=True)
class Spent:
    wall: float
    cpu: float


def measure(work: Callable[[], object]) -> Spent:
    def cpu() -> float:
        both = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(used.ru_utime + used.ru_stime for used in both)

    wall_before, cpu_before = time.monotonic(), cpu()
    work()
    return Spent(time.monotonic() - wall_before, cpu() - cpu_before)


def compare(title: str, count: int, ours: Callable, **others: Callable) -> None:
    print(f"{title}: {count:,} programs on {CORES} cores")
    own = measure(ours)
    for name, spent in {"solidcoder": own, **{n: measure(w) for n, w in others.items()}}.items():
        print(
            f"  {name:11} {count / spent.wall:6.1f} a second, "
            f"{1000 * spent.cpu / count:6.1f} CPU ms each; "
            f"ours is {spent.wall / own.wall:.2f}x as fast, at {own.cpu / spent.cpu:.2f}x the CPU",
            flush=True,
        )


class Runs:
    def __init__(self, data: Path, python: Path, folder: Path) -> None:
        self.data, self.python, self.folder = data.resolve(), python.absolute(), folder

    def benchmark(self, name: str) -> Path:
        return self.data / f"benchmarks/{name}.jsonl.gz"

    def programs(self, name: str) -> list[dict]:
        rows = peers.read(self.data / f"programs/{name}.jsonl.gz")
        return [row for row in rows if "timeout" not in (row["hidden_result"] or "")]

    def samples(self, rows: list[dict]) -> Path:
        given = [{"task_id": row["task_id"], "completion": row["completion"]} for row in rows]
        return peers.write(Path(tempfile.mkdtemp(dir=self.folder), "samples.jsonl"), given)

    def call(self, *command: object, **environment: str) -> Callable[[], object]:
        return lambda: subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )

    def solidcoder(self, benchmark: str, rows: list[dict], *flags: str) -> Callable[[], object]:
        samples = self.samples(rows)
        arguments = (self.benchmark(benchmark), samples, "-o", samples.with_stem("results"))
        return self.call(sys.executable, "-m", "solidcoder", "grade", *arguments, *flags)

    def human_eval(self, rows: list[dict]) -> Callable[[], object]:
        script = (
            "import sys; from human_eval.evaluation import evaluate_functional_correctness as run;"
            f"run(sys.argv[1], [1], {CORES}, problem_file=sys.argv[2], ignore_incomplete=True)"
        )
        return self.call(self.python, "-c", script, self.samples(rows), self.benchmark("HumanEval"))

    def evalplus(self, rows: list[dict], *flags: str) -> Callable[[], object]:
        sampled = {row["task_id"] for row in rows}
        tasks = [t for t in peers.read(self.benchmark("HumanEvalPlus")) if t["task_id"] in sampled]

        def command(samples: Path) -> Callable[[], object]:
            return self.call(
                *(self.python, "-m", "evalplus.evaluate", "humaneval", samples),
                *("--parallel", CORES, *flags),
                HUMANEVAL_OVERRIDE_PATH=str(peers.write(self.folder / "tasks.jsonl", tasks)),
                XDG_CACHE_HOME=str(self.folder),
                HF_HUB_OFFLINE="1",
            )

        # It caches its expected outputs, so it is timed on its second run.
        command(self.samples([{"task_id": t["task_id"], "completion": " pass"} for t in tasks]))()
        return command(self.samples(rows))

    def bare_fork(self, rows: list[dict]) -> list[float]:
        """Each program's CPU seconds."""
        tasks = {task["task_id"]: task for task in peers.read(self.benchmark("HumanEval"))}

        def line(row: dict) -> str:
            task = tasks[row["task_id"]]
            program = f"from typing import *\n{task['prompt']}\nexec({row['completion']!r})"
            return json.dumps([program, f"{task['test']}\ncheck({task['entry_point']})"]) + "\n"

        def shard(first: int) -> list[float]:
            command = [sys.executable, Path(__file__).with_name("bare_fork.py")]
            lines = "".join(map(line, rows[first::CORES]))
            printed = subprocess.check_output(command, input=lines, text=True)
            return list(map(float, printed.split()))

        with ThreadPoolExecutor(CORES) as threads:
            shards = list(threads.map(shard, range(CORES)))
        return [shards[n % CORES][n // CORES] for n in range(len(rows))]


def humaneval(runs: Runs) -> None:
    everything = runs.programs("HumanEval")
    seconds = runs.bare_fork(everything)
    quick = [row for row, cpu in zip(everything, seconds, strict=True) if cpu < QUICK_SECONDS]
    for title, rows in (("HumanEval", everything), ("HumanEval, under 20 ms each", quick)):
        compare(
            title,
            len(rows),
            runs.solidcoder("HumanEval", rows),
            human_eval=runs.human_eval(rows),
            evalplus=runs.evalplus(rows, "--base-only"),
            bare_fork=lambda rows=rows: runs.bare_fork(rows),
        )


def ten_each(runs: Runs) -> None:
    """A usual run. A task with fewer recorded programs repeats them, or its canonical one."""
    everything, by_task = runs.programs("HumanEval"), defaultdict(list)
    recorded = {row["task_id"] for row in everything}
    for task in peers.read(runs.benchmark("HumanEval")):
        whole = task["prompt"] + task["canonical_solution"]
        canonical = {"task_id": task["task_id"], "completion": whole}
        everything += [canonical] * (task["task_id"] not in recorded)
    for row, cpu in zip(everything, runs.bare_fork(everything), strict=True):
        by_task[row["task_id"]] += [row] * (cpu < QUICK_SECONDS)
    rows = [row for quick in by_task.values() for row in (quick * 10)[:10]]
    ours, theirs = runs.solidcoder("HumanEval", rows), runs.human_eval(rows)
    compare("HumanEval, ten quick samples a task", len(rows), ours, human_eval=theirs)


def start(runs: Runs) -> None:
    rows = runs.programs("HumanEval")[:1]
    commands = runs.solidcoder, lambda _, rows: runs.human_eval(rows)
    rounds = [[measure(each("HumanEval", rows)).wall for each in commands] for _ in range(9)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(f"one sample, from start to end: {ours:.2f} s; human-eval {theirs:.2f} s", flush=True)


def plus(runs: Runs) -> None:
    rows = [row for row in runs.programs("HumanEval") if "timeout" not in row["plus_result"]][::4]
    ours = runs.solidcoder("HumanEvalPlus", rows, "--time-limit=1")  # as EvalPlus 0.3.1 allows
    theirs = runs.evalplus(rows)
    compare("HumanEval+, every fourth program", len(rows), ours, evalplus=theirs)


def apps(runs: Runs) -> None:
    tasks = {str(task["id"]): task for task in peers.read(runs.benchmark("APPS-150"))}
    rows = [row for row in runs.programs("APPS") if not tasks[str(row["task_id"])]["starter_code"]]

    slowest_run: dict[int, float] = {}

    def judge(row: dict) -> None:
        with tempfile.NamedTemporaryFile("w", suffix=".py", dir=runs.folder) as program:
            program.write(row["completion"])
            program.flush()
            for test in tasks[str(row["task_id"])]["test_list"]:
                command, began = [sys.executable, program.name], time.monotonic()
                run = subprocess.run(command, input=test["input"], capture_output=True, text=True)
                slowest_run[id(row)] = max(slowest_run.get(id(row), 0), time.monotonic() - began)
                if run.returncode or run.stdout.split() != test["output"][0].split():
                    return

    def against_subprocesses(title: str, chosen: list[dict]) -> None:
        with ThreadPoolExecutor(CORES) as threads:
            ours = runs.solidcoder("APPS-150", chosen)
            compare(title, len(chosen), ours, subprocess=lambda: list(threads.map(judge, chosen)))

    against_subprocesses("APPS, stdin", rows)
    quick = [row for row in rows if slowest_run[id(row)] < 2 * QUICK_SECONDS]
    against_subprocesses("APPS, stdin, under 40 ms a test as a subprocess", quick)


def main() -> None:
    parts = {part.__name__: part for part in (humaneval, ten_each, start, plus, apps)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--peers", type=Path, required=True, help="a Python with both peers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.parts:
            parts[name](Runs(arguments.data, arguments.peers, Path(folder)))


if __name__ == "__main__":
    main()
