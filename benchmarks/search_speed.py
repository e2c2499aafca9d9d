"""Cases a second on one core, beside the usual ways; and the time to a counterexample."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import hypothesis
import recorded
from hypothesis import strategies

import solidcoder
from solidcoder.core.program import Source
from solidcoder.workflows.verify import Verify, verify_request

SECONDS = 5
STUB = 'def spread(values):\n    """\n    >>> spread([3, 9])\n    6\n    """\n'
FUNCTION = "def spread(values):\n    return max(values) - min(values)\n"
STATEMENT = "Print the spread.\n\nSample input\n```\n3 9\n```\nSample output\n```\n6\n```\n"
PROGRAM = "values = list(map(int, input().split()))\nprint(max(values) - min(values))\n"
SHARED = """
def numbers(rng, size):
    return [rng.randint(-1000, 1000) for _ in range(rng.randint(1, size))]
def answer(values):
    return sorted(values)[-1] - sorted(values)[0]
"""
FOR_FUNCTION = f"""{SHARED}
def generate(rng, size):
    return (numbers(rng, size),)
def reference(case):
    return answer(case[0])
"""
FOR_STDIN = f"""{SHARED}
def generate(rng, size):
    return " ".join(map(str, numbers(rng, size)))
def reference(case):
    return str(answer(list(map(int, case.split()))))
"""


def ours(problem: str | Path, harness: str, *programs: str) -> float:
    """Distinct cases only, with start-up and the audit counted in the time."""
    began = time.monotonic()
    found = solidcoder.verify(problem, *programs, harness=harness, seconds=SECONDS).programs[0]
    assert found.status == "checked", found
    return found.search.cases / (time.monotonic() - began)


def with_hypothesis() -> float:
    names, calls = {}, []
    exec(FUNCTION + SHARED, names)

    @hypothesis.settings(max_examples=3000, database=None, deadline=None)
    @hypothesis.given(strategies.lists(strategies.integers(-1000, 1000), min_size=1, max_size=20))
    def agrees(values: list[int]) -> None:
        calls.append(1)
        assert names["spread"](values) == names["answer"](values)

    began = time.monotonic()
    agrees()
    return len(calls) / (time.monotonic() - began)


def with_a_process_each() -> float:
    names, rng, cases, began = {}, random.Random(0), 0, time.monotonic()
    exec(FOR_STDIN, names)
    while time.monotonic() < began + SECONDS:
        case = names["generate"](rng, 20)
        command = [sys.executable, "-c", PROGRAM]
        run = subprocess.run(command, input=case, capture_output=True, text=True, check=True)
        assert run.stdout.strip() == names["reference"](case)
        cases += 1
    return cases / SECONDS


def times_to_counterexample(data: Path, name: str, every: int) -> list[float]:
    """For one wrong program of each task: a whole `verify`, from a cold pool on."""
    times = []
    for task in recorded.tasks(data, name)[::every]:
        for row in task.programs:
            if row["accepted"] or row.get("passed_examples") is False:
                continue
            request = verify_request(task.problem, [Source(row["code"])])
            began = time.monotonic()
            found = Verify(request).finish().programs[0].counterexample
            if found and found.kind != "example":
                times.append(time.monotonic() - began)
                break
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--every", type=int, default=3, help="take every Nth task")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    for kind, rate, peer, theirs in (
        ("function", ours(STUB, FOR_FUNCTION, FUNCTION), "Hypothesis", with_hypothesis()),
        ("stdin", ours(STATEMENT, FOR_STDIN, PROGRAM), "a process each", with_a_process_each()),
    ):
        print(f"{kind}: {rate:,.0f} cases a second; {peer} {theirs:,.0f}; {rate / theirs:.1f}x")
    for name in recorded.BENCHMARKS:
        times = times_to_counterexample(arguments.data, name, arguments.every)
        print(
            f"{name}: median {statistics.median(times):.2f} s to a shrunk counterexample; "
            f"{sum(seconds <= 3 for seconds in times)} of {len(times)} within 3 s",
            flush=True,
        )


if __name__ == "__main__":
    main()
