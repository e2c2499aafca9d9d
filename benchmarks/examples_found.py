"""In how many HumanEval stubs examples are found, and whether the canonical solutions pass them.

Usage: python benchmarks/examples_found.py [DATA]
"""

import argparse
import asyncio
import gzip
import json
from pathlib import Path

from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.readers import parse_problem


async def measure(tasks: list[dict[str, str]], pool: Pool) -> None:
    without, failing, examples = [], [], 0
    for task in tasks:
        problem = parse_problem(task["prompt"])
        examples += len(problem.examples)
        if not problem.examples:
            without.append(task["task_id"])
        program = task["prompt"] + task["canonical_solution"]
        outcomes = await Judge(pool, problem).test(program, problem.examples)
        failing += [(task["task_id"], outcome) for outcome in outcomes if not outcome.passed]

    print(f"Examples found in {len(tasks) - len(without)} of {len(tasks)} stubs.")
    print(f"None in: {', '.join(without)}")
    print(f"The canonical solutions pass {examples - len(failing)} of {examples} examples.")
    for task_id, outcome in failing:
        actual = outcome.actual or outcome.detail
        print(f"{task_id}: {outcome.input} gives {actual}; the docstring says {outcome.expected}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "data",
        nargs="?",
        type=Path,
        default=Path("../shared/data"),
        help="the folder that holds benchmarks/HumanEval.jsonl.gz (default: %(default)s)",
    )
    path = parser.parse_args().data / "benchmarks" / "HumanEval.jsonl.gz"
    if not path.is_file():
        parser.error(f"{path} does not exist")
    with gzip.open(path, "rt", encoding="utf-8") as rows:
        tasks = [json.loads(row) for row in rows]
    with Pool() as pool:
        asyncio.run(measure(tasks, pool))


if __name__ == "__main__":
    main()
