"""How many wrong programs does a `--save-tests` suite reject, and how many accepted ones?

Each suite is made from the task's recorded harness with no program in sight, saved, and read back
from its folder. The programs are those that pass the examples. No model is asked.
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import peers
import recorded
from bugs_caught import rate

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Example, Problem
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.readers import read_problem
from solidcoder.workflows.verify import Verify, verify_request


def saved_suite(problem: Problem, size: int, seed: int) -> tuple[Problem, list[Example]]:
    with tempfile.TemporaryDirectory() as folder:
        request = verify_request(problem, (), save_tests=size, output=folder, seed=seed)
        assert not request.model
        found = Verify(request).finish()
        saved = read_problem(Path(folder))
    if len(found.suite) < size:
        print(*found.notes, file=sys.stderr)
    return saved, [test for test in saved.examples if test.name in found.saved_tests]


async def first_failure(judge: Judge, code: str, tests: list[Example]) -> Verdict | None:
    for test in sorted(tests, key=lambda test: len(test.input)):
        (outcome,) = await judge.test(code, [test])
        if not outcome.passed:
            return outcome.verdict
    return None


async def verdicts(problem: Problem, programs: list[dict], tests: list[Example]) -> list:
    with Pool() as pool:
        judge = Judge(pool, problem)
        return await asyncio.gather(
            *(first_failure(judge.in_language(p["language"]), p["code"], tests) for p in programs)
        )


def report(title: str, rows: list[dict]) -> None:
    print(title)
    for name, is_accepted in (("wrong", False), ("accepted", True)):
        some = [row for row in rows if bool(row["accepted"]) == is_accepted]
        rejected = [row for row in some if row["verdict"]]
        odd = rejected if is_accepted else [row for row in some if not row["verdict"]]
        print(f"  {name}, rejected: {rate(len(rejected), len(some))}")
        print(f"    by verdict: {dict(Counter(str(row['verdict']) for row in rejected))}")
        print(f"    against the hidden tests, by task: {dict(Counter(row['task'] for row in odd))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="xCodeEval", choices=recorded.BENCHMARKS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--tests", type=int, default=30, help="in each suite")
    parser.add_argument("--every", type=int, default=1, help="take every Nth task")
    parser.add_argument("--language", action="append", help="for xCodeEval; default: python")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=Path, help="a file for each program's result")
    arguments = parser.parse_args()
    tasks = recorded.tasks(arguments.data, arguments.name, arguments.language or ["python"])
    rows, sizes, seconds = [], [], []
    for task in tasks[:: arguments.every]:
        if arguments.name == "APPS" and task.id in recorded.SEVERAL_ANSWERS:
            continue
        failures = asyncio.run(verdicts(task.problem, task.programs, [*task.problem.examples]))
        if not (passing := [p for p, f in zip(task.programs, failures, strict=True) if not f]):
            continue
        began = time.monotonic()
        saved, suite = saved_suite(task.problem, arguments.tests, arguments.seed)
        sizes.append(len(suite))
        seconds.append(time.monotonic() - began)
        print(f"{task.id}: {len(suite)} tests in {seconds[-1]:.1f} s", file=sys.stderr, flush=True)
        rows += [
            {"task": task.id, "verdict": verdict}
            | {key: p[key] for key in ("accepted", "language")}
            for p, verdict in zip(
                passing, asyncio.run(verdicts(saved, passing, suite)), strict=True
            )
        ]
    if arguments.rows:
        peers.write(arguments.rows, rows)
    print(f"suites, by their number of tests: {dict(Counter(sizes))}")
    print(f"seconds to make one: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}")
    report(arguments.name, rows)
    for language in arguments.language or ():
        report(language, [row for row in rows if row["language"] == language])


if __name__ == "__main__":
    main()
