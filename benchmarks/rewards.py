"""The reward functions from four processes at once, against `Grader` on the same programs.

They are called in the ways of these sources, none of which is imported or copied:
- verl 0.9.1, experimental/reward_loop/reward_manager/naive.py: by keyword, one reply at a time,
  from an event loop's default threads, through a `partial` (trainer/ppo/reward.py);
- verl 0.9.1, workers/reward_manager/prime.py: by position, pickled to a pool of forked processes;
- TRL 1.20.0, trainer/grpo_trainer.py: a batch of chat completions, with each column as a list.

The rewards get each program inside a reply, and `Grader` both ways. Start-up is not timed.
Programs recorded as timing out are left out: they measure the limit.
"""

import argparse
import asyncio
import contextlib
import json
import multiprocessing
import os
import statistics
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import peers
import psutil

import solidcoder
from solidcoder.core.markdown import fenced
from solidcoder.rewards import code_reward, compute_score

PROCESSES, BATCH = 4, 64
BARE, UNWRAPPING = "Grader on the bare programs", "Grader on the same replies"


def stdin_tasks(data: Path) -> dict[str, tuple[dict, dict]]:
    """By id: the row for `Grader`, and the same tests as a trainer holds them."""
    tasks = {}
    for row in peers.read(data / "benchmarks/APPS-150.jsonl.gz"):
        if not row["starter_code"]:
            tests = [{"input": t["input"], "output": t["output"][0]} for t in row["test_list"]]
            truth = {f"{side}s": [test[side] for test in tests] for side in ("input", "output")}
            tasks[str(row["id"])] = {"id": row["id"], "tests": tests}, truth
    return tasks


def script_tasks(data: Path) -> dict[str, tuple[dict, dict]]:
    tasks = {}
    for row in peers.read(data / "benchmarks/HumanEval.jsonl.gz"):
        name, starter = row["entry_point"], "from typing import *\n" + row["prompt"]
        task = {"id": row["task_id"], "function": name, "starter": starter, "tests": row["test"]}
        tasks[task["id"]] = (
            task,
            {"assert_case": [row["test"]], "fn_name": name, "starter": starter},
        )
    return tasks


def verl_threads(samples: list[tuple[str, str]]) -> list[float]:
    async def score_all() -> list[float]:
        loop, added = asyncio.get_running_loop(), {"reward_router_address": None}
        calls = (
            partial(compute_score, data_source="code", solution_str=reply, ground_truth=truth)
            for reply, truth in samples
        )
        return await asyncio.gather(
            *(loop.run_in_executor(None, partial(c, extra_info={}, **added)) for c in calls)
        )

    return asyncio.run(score_all())


def trl(samples: list[tuple[str, str]]) -> list[float]:
    return code_reward(
        prompts=[[{"role": "user", "content": "Solve it."}]] * len(samples),
        completions=[[{"role": "assistant", "content": reply}] for reply, _ in samples],
        completion_ids=[[0]] * len(samples),
        ground_truth=[truth for _, truth in samples],
        trainer_state=object(),
        log_metric=print,
    )


def in_batches(score, pool: ProcessPoolExecutor, samples: list) -> list[float]:
    size = max(1, min(BATCH, len(samples) // (4 * PROCESSES)))
    batches = [samples[start : start + size] for start in range(0, len(samples), size)]
    return [reward for rewards in pool.map(score, batches) for reward in rewards]


def verl_processes(pool: ProcessPoolExecutor, samples: list) -> list[float]:
    runs = [pool.submit(partial(compute_score, "code", *sample, None)) for sample in samples]
    return [run.result() for run in runs]


CALLERS = {
    "verl, threads": partial(in_batches, verl_threads),
    "verl, processes": verl_processes,
    "TRL": partial(in_batches, trl),
}


def cpu_seconds() -> float:
    """Of this process and all below it, with the children that those have waited for."""
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def timed(work, items: list) -> tuple[list, tuple[float, float]]:
    """The results; and the items a second, and a CPU second, which other load changes less."""
    cpu, began = cpu_seconds(), time.monotonic()
    results = work(items)
    seconds = time.monotonic() - began
    return results, (len(items) / seconds, len(items) / (cpu_seconds() - cpu))


def compare(name: str, tasks: dict, rows: list[dict], rounds: int) -> None:
    programs = [{"task_id": row["task_id"], "completion": row["completion"]} for row in rows]
    samples = [
        (
            f"<think>Let me see.</think>\nHere it is:\n\n{fenced(row['completion'], 'python')}",
            json.dumps(tasks[str(row["task_id"])][1]),
        )
        for row in rows
    ]
    replies = [p | {"completion": reply} for p, (reply, _) in zip(programs, samples, strict=True)]
    rates, passes = defaultdict(list), defaultdict(list)
    with (
        solidcoder.Grader(task for task, _ in tasks.values()) as bare,
        solidcoder.Grader((task for task, _ in tasks.values()), unwrap=True) as unwrapping,
        ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("fork")) as pool,
    ):
        ways = {BARE: (bare.grade, programs), UNWRAPPING: (unwrapping.grade, replies)}
        ways |= {caller: (partial(call, pool), samples) for caller, call in CALLERS.items()}
        for work, items in ways.values():
            work(items[:24])
        for _ in range(rounds):  # in turn, so that a change in the machine's load meets them all
            for way, (work, items) in ways.items():
                results, rate = timed(work, items)
                rates[way].append(rate)
                passes[way].append([getattr(result, "passed", result) for result in results])
    print(f"{name}: {len(rows):,} programs, of which {sum(passes[BARE][0]):,} pass")
    for baseline in (BARE, UNWRAPPING):
        print(f"  {baseline}: {statistics.median(r for r, _ in rates[baseline]):.1f} a second")
        for caller in CALLERS:
            pairs = list(zip(rates[caller], rates[baseline], strict=True))
            by_clock, by_cpu = (statistics.median(a[n] / b[n] for a, b in pairs) for n in (0, 1))
            verdicts = zip(*passes[caller], *passes[baseline], strict=True)
            agreeing = sum(len(set(each)) == 1 for each in verdicts)
            print(f"    {caller}: {by_clock:.2f}, by CPU {by_cpu:.2f}; {agreeing:,} verdicts agree")
    print(f"  load average: {os.getloadavg()[0]:.1f}", flush=True)


def main() -> None:
    readers = {"HumanEval": script_tasks, "APPS": stdin_tasks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(readers))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--every", type=int, default=4, help="take every Nth program")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(f"load average: {os.getloadavg()[0]:.1f}", flush=True)
    for name in arguments.names:
        tasks = readers[name](arguments.data)
        rows = [
            row
            for row in peers.read(arguments.data / f"programs/{name}.jsonl.gz")
            if str(row["task_id"]) in tasks and "timeout" not in (row["hidden_result"] or "")
        ]
        compare(name, tasks, rows[:: arguments.every], arguments.rounds)


if __name__ == "__main__":
    main()
