"""How many wrong first drafts does each strategy mend, and on how many tokens?

A draft is a recorded program that passes its examples and fails the hidden tests. It is served as
the reply to a strategy's first request for code. Every other reply comes from a folder; see
folder_model.py. Tasks are drawn at random, and then one draft of each. Hidden tests only choose
the drafts and score the results.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import peers
import recorded
from folder_model import serve

from solidcoder import Grader

SOLIDCODER = [sys.executable, "-m", "solidcoder"]
STRATEGIES = ("adaptive", "solidcoder")
SOURCES = {"HumanEval": ("HumanEvalPlus", "passed_plus"), "APPS": ("APPS-150", "passed_hidden")}


def is_right(grader: Grader, task: str, code: str | None) -> bool:
    return bool(code) and grader.grade([{"task_id": task, "solution": code}])[0].passed


def passes_examples(problem: str, code: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(code), file.flush()
        done = subprocess.run([*SOLIDCODER, "test", problem, file.name], capture_output=True)
    return done.returncode == 0


def drawn(data: Path, count: int, seed: int, graders: dict[str, Grader]) -> list[dict]:
    rng, drafts, found = random.Random(seed), defaultdict(list), []
    for name, (_, verdict) in SOURCES.items():
        for row in peers.read(data / f"programs/{name}.jsonl.gz"):
            task = str(row["task_id"])
            if row["passed_examples"] and not row[verdict] and task not in recorded.SEVERAL_ANSWERS:
                drafts[name, task].append(row["completion"])
    for name, task in rng.sample(sorted(drafts), len(drafts)):
        problem = f"{data}/benchmarks/{SOURCES[name][0]}.jsonl.gz#{task}"
        code = rng.choice(drafts[name, task])
        if passes_examples(problem, code) and not is_right(graders[name], task, code):
            found.append({"source": name, "task": task, "problem": problem, "draft": code})
        if len(found) == count:
            break
    return found


def attempt(draft: dict, strategy: str, replies: Path, grader: Grader) -> dict:
    unserved = [f"```python\n{draft['draft']}\n```"]
    url = serve(replies, lambda p: unserved.pop() if unserved and "# Task: write" in p else None)
    command = [*SOLIDCODER, "solve", draft["problem"], f"--strategy={strategy}", "--json"]
    done = subprocess.run([*command, "--model=openai:m", f"--base-url={url}"], capture_output=True)
    result = json.loads(done.stdout)
    row = {"task": draft["task"], "strategy": strategy, "calls": result["usage"]["calls"]}
    row["tokens"] = result["usage"]["input_tokens"] + result["usage"]["output_tokens"]
    row["mended"] = is_right(grader, draft["task"], result["code"])
    row |= {key: result[key] for key in ("status", "reason", "questions", "code", "error")}
    verdict = "mended" if row["mended"] else "WRONG"
    print(f"{verdict:7}{strategy:11}{draft['task']:14}{row['calls']:3} calls  {row['status']}")
    return row | {"log": done.stderr.decode()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--at-once", type=int, default=2)
    parser.add_argument("--rows", type=Path, help="keep each result here")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    files = {name: options.data / f"benchmarks/{it[0]}.jsonl.gz" for name, it in SOURCES.items()}
    with Grader(files["HumanEval"]) as one, Grader(files["APPS"]) as other:
        graders = {"HumanEval": one, "APPS": other}
        drafts = drawn(options.data, options.count, options.seed, graders)
        jobs = [(d, s, options.replies, graders[d["source"]]) for d in drafts for s in STRATEGIES]
        with ThreadPoolExecutor(options.at_once) as threads:
            rows = [*threads.map(lambda job: attempt(*job), jobs)]
    if options.rows:
        options.rows.write_text(json.dumps(rows, indent=1))
    for strategy in STRATEGIES:
        own = [row for row in rows if row["strategy"] == strategy]
        mended, calls, tokens = (sum(r[key] for r in own) for key in ("mended", "calls", "tokens"))
        print(f"{strategy}: mends {mended} of {len(own)}, with {calls} calls, {tokens:,} tokens")
        wrong = Counter(row["status"] for row in own if not row["mended"])
        print(f"  still wrong, by status: {dict(wrong)}")


if __name__ == "__main__":
    main()
