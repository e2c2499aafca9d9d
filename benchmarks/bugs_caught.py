"""How many wrong programs does `verify` flag, how many accepted ones, and how well does it choose?

No model is asked, so no harness is repaired and no dispute is settled. A task's programs are
verified together. "Alone" leaves out what a program owes to another's counterexample.
"""

import argparse
import asyncio
import math
import statistics
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import peers
import recorded

from solidcoder.execution.sandbox.pool import Pool
from solidcoder.search import groups
from solidcoder.search.candidates import Candidates
from solidcoder.search.context import Context
from solidcoder.search.engine import Effort
from solidcoder.search.status import of_candidate


async def verified(pool: Pool, task: recorded.Recorded, seed: int) -> list[dict]:
    """A row for each program that passes the examples."""
    entered = Candidates(Context(pool), task.problem, Effort(seed))
    candidates = {
        str(n): entered.enter(row["code"], None, row["language"])
        for n, row in enumerate(task.programs)
    }
    await asyncio.gather(
        *map(entered.try_out, {c.program: c for c in candidates.values()}.values())
    )
    await entered.examine()
    examiner = entered.examiner
    probed = await groups.probe(examiner, entered.contenders)
    best = groups.grouped(candidates, probed)[0].paths[0]
    rows = []
    for number, candidate in candidates.items():
        if candidate.passes_examples:
            program, found = task.programs[int(number)], candidate.counterexample
            finding = of_candidate(candidate)
            search = finding.search
            rows.append(
                {
                    key: program.get(key)
                    for key in (
                        "accepted",
                        "language",
                        "passed_plus",
                        "plus_result",
                        "hidden_result",
                    )
                }
                | {"task": task.id, "number": int(number), "chosen": number == best}
                | {"status": finding.status, "reason": finding.reason}
                | {"cases": search.cases if search else 0, "slow": bool(finding.slow)}
                | {"alone": examiner.found_alone(candidate.program)}
                | {"kind": found and found.kind, "input": found and found.input[:300]}
                | {
                    "expected": found and found.expected[:200],
                    "detail": found and found.detail[-300:],
                    "actual": found and found.actual[:200],
                }
            )
    return rows


def rate(hits: int, total: int) -> str:
    """With Wilson's 95% interval, which takes the programs as independent. They are not quite."""
    if not total:
        return "none"
    z, p = 1.96, hits / total
    middle = (p + z * z / (2 * total)) / (1 + z * z / total)
    half = z * math.sqrt(p * (1 - p) / total + z * z / (4 * total**2)) / (1 + z * z / total)
    return f"{hits:,} of {total:,}, {p:.1%} ({max(0, middle - half):.1%} to {middle + half:.1%})"


def report(title: str, rows: list[dict], verdict: str) -> None:
    wrong = [row for row in rows if not row[verdict]]
    right = [row for row in rows if row[verdict]]
    alarms = [row for row in right if row["kind"] and row["kind"] != "too-slow"]
    slow = [row for row in right if row["kind"] == "too-slow"]
    print(title)
    print(f"  wrong, flagged alone:     {rate(sum(row['alone'] for row in wrong), len(wrong))}")
    print(f"  wrong, flagged together:  {rate(sum(bool(r['kind']) for r in wrong), len(wrong))}")
    noted = sum(bool(row["kind"] or row["slow"]) for row in wrong)
    print(f"    or noted as slow:       {rate(noted, len(wrong))}")
    ending = "plus_result" if verdict == "passed_plus" else "hidden_result"
    late = [row for row in wrong if "timeout" in f"{row[ending]} {row['hidden_result']}"]
    called = [row for row in late if row["slow"] or row["kind"] == "too-slow"]
    otherwise = sum(bool(row["kind"]) for row in late if row not in called)
    print(
        f"    by time, called slow:   {rate(len(called), len(late))}; {otherwise} more are flagged"
    )
    print(f"    by kind: {dict(Counter(str(row['kind']) for row in wrong))}")
    print(f"    missed, by task: {dict(Counter(r['task'] for r in wrong if not r['kind']))}")
    print(f"  accepted, flagged:        {rate(len(alarms), len(right))}")
    print(f"    by task: {dict(Counter(row['task'] for row in alarms))}")
    print(f"  accepted, too slow:       {rate(len(slow), len(right))}")
    print(f"  accepted, called slow:    {rate(sum(row['slow'] for row in right), len(right))}")
    print(f"  accepted, by status: {dict(Counter(str(row['status']) for row in right))}")
    by_sanitizers = sum("undefined behaviour" in row["reason"] for row in alarms)
    print(f"  accepted, flagged by the sanitizers alone: {by_sanitizers}")
    if len({row["task"] for row in rows}) == sum(row["chosen"] for row in rows):
        report_choice(rows, verdict)


def report_choice(rows: list[dict], verdict: str) -> None:
    by_task = defaultdict(list)
    for row in rows:
        by_task[row["task"]].append(row)
    chance = sum(statistics.mean(bool(r[verdict]) for r in task) for task in by_task.values())
    ceiling = sum(any(row[verdict] for row in task) for task in by_task.values())
    chosen = sum(bool(row[verdict]) for row in rows if row["chosen"])
    share = f"{(chosen - chance) / (ceiling - chance):.1%}" if ceiling > chance else "no"
    print(
        f"  of {len(by_task)} tasks, a random program solves {chance:.1f}, the chosen {chosen}, "
        f"the best {ceiling}: {share} of the gap",
        flush=True,
    )


async def measure(name: str, arguments: argparse.Namespace) -> list[dict]:
    tasks = recorded.tasks(arguments.data, name, arguments.language or ["python"])[
        :: arguments.every
    ]
    tasks = [task for task in tasks if not arguments.task or task.id in arguments.task]
    rows = []
    with Pool(pinned=True) as pool:
        for task in tasks:
            began = time.monotonic()
            rows += await verified(pool, task, arguments.seed)
            print(f"{task.id}: {time.monotonic() - began:.1f} s", file=sys.stderr, flush=True)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(recorded.BENCHMARKS))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--every", type=int, default=1, help="take every Nth task")
    parser.add_argument("--task", action="append", help="take only this one")
    parser.add_argument("--language", action="append", help="for xCodeEval; default: python")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=Path, help="a folder for each program's result")
    arguments = parser.parse_args()
    for name in arguments.names:
        rows = asyncio.run(measure(name, arguments))
        if arguments.rows:
            peers.write(arguments.rows / f"{name}.jsonl", rows)
        if name == "APPS":
            report("APPS, all stdin tasks", rows, "accepted")
            rows = [row for row in rows if row["task"] not in recorded.SEVERAL_ANSWERS]
        report("APPS, several-answer tasks apart" if name == "APPS" else name, rows, "accepted")
        for language in arguments.language or ():
            report(
                f"{name}, {language}", [r for r in rows if r["language"] == language], "accepted"
            )
        if name == "HumanEval":
            report("HumanEval+", rows, "passed_plus")


if __name__ == "__main__":
    main()
