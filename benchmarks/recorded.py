"""Recorded programs, each with its hidden verdict, its problem and a model-written harness."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

import peers

from solidcoder.bench.benchmark import load_benchmark
from solidcoder.core import languages
from solidcoder.core.problem import Harness, Problem

BENCHMARKS = {"xCodeEval": "xCodeEval-106", "APPS": "APPS-150", "HumanEval": "HumanEval-sample-io"}
# They accept several answers and have no checker, so their hidden verdicts mean little.
SEVERAL_ANSWERS = {"2009", "2012", "2047", "2095", "2096", "2144", "2153", "2187"}


@dataclass(frozen=True)
class Recorded:
    id: str
    problem: Problem
    programs: list[dict]  # the recorded rows, with `code` and `accepted`


def tasks(data: Path, name: str, wanted: Container[str] = ("python",)) -> list[Recorded]:
    benchmark = load_benchmark(data / f"benchmarks/{BENCHMARKS[name]}.jsonl.gz")
    programs = defaultdict(list)
    for row in peers.read(data / f"programs/{name}.jsonl.gz"):
        language = languages.find(row.get("language", "python"))
        if language and language.name in wanted:
            programs[str(row["task_id"])].append(row | {"language": language.name})
    found = []
    for row in peers.read(data / f"harnesses/{name}.jsonl"):
        task = benchmark.find(task_id := str(row["task_id"]))
        problem = replace(task.problem(), harness=Harness(row["harness"], by_model=True))
        verdict = "published_passed" if name == "xCodeEval" else "passed_hidden"
        rows = [
            program
            | {
                "code": task.complete(program["completion"], program["language"]),
                "accepted": program[verdict],
            }
            for program in programs[task_id]
        ]
        found += [Recorded(task_id, problem, rows)] if rows and problem.examples else []
    return found
