"""The reward functions from four processes at once, against `Grader` on the same programs.

They are called in the ways of these sources, none of which is imported or copied:
- verl 0.9.1, experimental/reward_loop/reward_manager/naive.py: by keyword, one reply at a time,
  from an event loop's default threads, through a `partial` (trainer/ppo/reward.py);
- verl 0.9.1, workers/reward_manager/prime.py: by position, pickled to a pool of forked processes;
- TRL 1.20.0, trainer/grpo_trainer.py: a batch of chat completions, with each column as a list.

`Grader` is given the bare programs, and the rewards get them inside replies. Start-up is not timed.
Programs recorded as timing out are left out: they measure the limit.
"""

import argparse
import asyncio
import json
import multiprocessing
import os
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import peers

import solidcoder
from solidcoder.core.markdown import fenced
from solidcoder.rewards import code_reward, compute_score

PROCESSES, BATCH = 4, 64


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


def timed(work, items: list) -> tuple[list, float]:
    began = time.monotonic()
    return work(items), len(items) / (time.monotonic() - began)


def compare(name: str, tasks: dict, rows: list[dict], rounds: int) -> None:
    programs = [{"task_id": row["task_id"], "completion": row["completion"]} for row in rows]
    samples = [
        (
            f"<think>Let me see.</think>\nHere it is:\n\n{fenced(row['completion'], 'python')}",
            json.dumps(tasks[str(row["task_id"])][1]),
        )
        for row in rows
    ]
    rates: dict[str, list[float]] = {caller: [] for caller in ("Grader", *CALLERS)}
    differing: dict[str, set[int]] = {caller: set() for caller in CALLERS}
    with (
        solidcoder.Grader(task for task, _ in tasks.values()) as grader,
        ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("fork")) as pool,
    ):
        grader.grade(programs[:16])
        for _ in range(3):
            in_batches(trl, pool, samples[:32])
        for _ in range(rounds):  # in turn, so that a change in the machine's load meets them all
            grades, rate = timed(grader.grade, programs)
            rates["Grader"].append(rate)
            for caller, call in CALLERS.items():
                rewards, rate = timed(partial(call, pool), samples)
                rates[caller].append(rate)
                differing[caller] |= {n for n, g in enumerate(grades) if g.passed != rewards[n]}
    print(f"{name}: {len(rows):,} programs, of which {sum(g.passed for g in grades):,} pass")
    print(f"  Grader: {statistics.median(rates['Grader']):.1f} a second")
    for caller, apart in differing.items():
        ratios = [ours / its for ours, its in zip(rates[caller], rates["Grader"], strict=True)]
        each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
        agreeing = f"{len(rows) - len(apart):,} verdicts agree"
        print(f"  {caller}: {statistics.median(ratios):.2f} of that ({each}); {agreeing}")
    for n in sorted(set().union(*differing.values())):
        print(f"  differs: {rows[n]['task_id']}, as it stands: {grades[n].reason or 'passed'}")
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
