"""The recorded programs on the local pool, and on Ray nodes that share the same cores.

There is one node on loopback for each core, in a network namespace with no way out. Start-up is not
timed. Programs recorded as timing out are compared too, but not timed: they measure the limit.
"""

import argparse
import operator
import os
import pickle
import sys
import time
from pathlib import Path

import peers
import psutil

import solidcoder
from solidcoder.bench.benchmark import load_benchmark
from solidcoder.execution.pools import open_pool

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from ray_nodes import ADDRESS, UNSHARE, Nodes, is_isolated

BENCHMARKS = {"HumanEval": "HumanEval", "MBPP": "MBPP-397", "APPS": "APPS-150"}
EMPTY_JOBS = 20_000


def graded(benchmark: Path, rows: list[dict], cluster: str | None) -> tuple[list, float, float]:
    """The verdicts; and for the timed programs, their rate and this process's CPU ms each."""
    timed = [row for row in rows if "timeout" not in (row["hidden_result"] or "")]
    with solidcoder.Grader(benchmark, cluster=cluster) as grader:
        grader.grade(timed[:20])
        began, cpu = time.monotonic(), time.process_time()
        grades = grader.grade(timed)
        seconds, cpu = time.monotonic() - began, time.process_time() - cpu
        grades += grader.grade(row for row in rows if "timeout" in (row["hidden_result"] or ""))
    return [grade.verdict for grade in grades], len(timed) / seconds, 1000 * cpu / len(timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BENCHMARKS))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    if not is_isolated():
        os.execvp(UNSHARE[0], [*UNSHARE, sys.executable, *sys.argv])
    files = {n: arguments.data / f"benchmarks/{BENCHMARKS[n]}.jsonl.gz" for n in arguments.names}
    rows = {name: peers.read(arguments.data / f"programs/{name}.jsonl.gz") for name in files}
    local = {
        name: graded(files[name], rows[name], None) for name in files
    }  # before Ray takes a share
    with Nodes() as nodes:
        for core in sorted(os.sched_getaffinity(0)):
            nodes.start(core=core)
        for name, (verdicts, rate, _) in local.items():
            theirs, their_rate, driver_ms = graded(files[name], rows[name], ADDRESS)
            differing = [(a, b) for a, b in zip(verdicts, theirs, strict=True) if a != b]
            tasks = load_benchmark(files[name]).tasks.values()
            tests = sum(len(pickle.dumps(task.suite)) for task in tasks) / len(tasks)
            program = sum(len(row["completion"]) for row in rows[name]) / len(rows[name])
            print(f"{name}: {len(verdicts) - len(differing):,} of {len(verdicts):,} verdicts agree")
            print(*(f"  {ours} here, and {there} there\n" for ours, there in differing), end="")
            print(f"  {rate:.0f} a second here, {their_rate:.0f} there: {their_rate / rate:.0%}")
            print(f"  the driver: {driver_ms:.2f} CPU ms a program")
            print(f"  bytes: {program:.0f} a program, {tests:.0f} a task's tests", flush=True)
        with open_pool(ADDRESS, lambda event: None) as pool:
            began, cpu = time.monotonic(), time.process_time()
            for run in [pool.submit(operator.attrgetter("backend")) for _ in range(EMPTY_JOBS)]:
                run.result()
            rate, cpu = EMPTY_JOBS / (time.monotonic() - began), time.process_time() - cpu
            print(f"empty jobs: {rate:,.0f} a second, {1000 * cpu / EMPTY_JOBS:.2f} CPU ms each")
            cpu = time.process_time()
            time.sleep(10)
            idle = (time.process_time() - cpu) / 10 / pool.size
            print(f"an idle node takes {idle:.2%} of a core from the driver")
            print(f"the driver's memory: {psutil.Process().memory_info().rss >> 20} MB")


if __name__ == "__main__":
    main()
