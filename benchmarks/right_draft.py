"""The wall time of `solve` on right first drafts, beside another installed solidcoder's.

The drafts and harnesses are recorded ones, served at once, and any other call gets an empty answer.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import recorded
from folder_model import serve


def timed(python: str, problem: str, draft: str, harness: str) -> tuple[float, int]:
    def reply(prompt: str) -> str:
        code = harness if "# Task: harness" in prompt else draft
        return f"```python\n{code}\n```" if code is harness or "# Task: write" in prompt else "No."

    with tempfile.TemporaryDirectory() as folder:
        flags = ["--model=openai:m", f"--base-url={serve(Path(folder), reply)}", "--json"]
        began = time.monotonic()
        done = subprocess.run(
            [python, "-m", "solidcoder", "solve", problem, *flags], capture_output=True
        )
    return time.monotonic() - began, json.loads(done.stdout)["usage"]["calls"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="a Python that has the other")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--count", type=int, default=8, help="of each benchmark")
    options, rng = parser.parse_args(), random.Random(0)
    for name in ("HumanEval", "APPS"):
        rows = []
        for task in rng.sample(recorded.tasks(options.data, name), options.count):
            problem = f"{options.data}/benchmarks/{recorded.BENCHMARKS[name]}.jsonl.gz#{task.id}"
            right = [p["code"] for p in task.programs if p["accepted"] and p.get("passed_plus", 1)]
            for draft in rng.sample(right, bool(right)):
                given = (problem, draft, task.problem.harness.source)
                rows.append((*timed(sys.executable, *given), timed(options.peer, *given)[0]))
        ratios = [ours / theirs for ours, _, theirs in rows]
        whole = sum(row[0] for row in rows) / sum(row[2] for row in rows)
        print(f"{name}, {len(rows)} drafts: {whole:.2f} times the peer's time in all;", end=" ")
        print(f"median {statistics.median(ratios):.2f}, most {max(ratios):.2f};", end=" ")
        print(f"drafts by calls: {dict(Counter(row[1] for row in rows))}")


if __name__ == "__main__":
    main()
