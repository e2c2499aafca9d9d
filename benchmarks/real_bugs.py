"""How many bugs that real packages shipped does `verify module.py::name` find?

The model is a folder of prompts and replies; see folder_model.py.
A bug is found if a written test fails on the release that had it and passes on the one that
mended it. Only that scoring sees the mended release, and nothing here reads a witness.
"""

import argparse
import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from folder_model import serve
from repositories import SOLIDCODER, bugs_in, git, passing


def attempt(bug: dict, url: str) -> dict:
    folder, target = bug["folder"], f"{bug['path']}::{bug['target']}"
    git(folder, "checkout", "-f", "buggy")
    command = [*SOLIDCODER, "verify", target, "--model", "openai:m", "--base-url", url, "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    result = json.loads(done.stdout or "{}")
    tests = result.get("pytest_file") or ""
    before, after = (passing(folder, tag, tests) if tests else {} for tag in ("buggy", "fixed"))
    git(folder, "checkout", "-f", "buggy")
    programs = result.get("programs", [])
    row = {
        "package": f"{bug['package']} {bug['buggy']}",
        "target": target,
        "folder": str(folder),
        "refused": done.stderr.strip().splitlines()[-1] if done.returncode > 1 else None,
        "statuses": [f"{each['status']}: {each['reason']}" for each in programs],
        "findings": [c for p in programs for c in (p["counterexample"], *p["others"]) if c],
        "questions": [question for each in programs for question in each["questions"]],
        "mended": [name for name in before if not before[name] and after[name]],
        "tests_that_pass_before": [name for name in before if before[name]],
        "tokens": sum(result.get("usage", {}).get(f"{k}_tokens", 0) for k in ("input", "output")),
        "calls": result.get("usage", {}).get("calls", 0),
        "pytest_file": tests,
    }
    verdict = "refused" if row["refused"] else "found" if row["mended"] else "missed"
    counts = f"{len(row['findings'])} findings, {len(row['questions'])} questions"
    print(
        f"{verdict:8}{row['package']:24}{bug['target']:28}{counts}, {row['tokens']:,} tokens",
        flush=True,
    )
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, help="where they are, or are to be made")
    parser.add_argument("replies", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--others", action="store_true", help="those that were not drawn")
    parser.add_argument("--at-once", type=int, default=2)
    parser.add_argument("--rows", type=Path, help="keep each bug's findings here, to be labelled")
    options = parser.parse_args()

    listed = [*map(json.loads, (options.data / "real-bugs/bugs.jsonl").read_text().splitlines())]
    drawn = random.Random(options.seed).sample(listed, options.count)
    drawn = [bug for bug in listed if bug not in drawn] if options.others else drawn
    bugs = bugs_in(options.data, options.repositories, drawn)
    url = serve(options.replies)
    with ThreadPoolExecutor(options.at_once) as threads:
        rows = [*threads.map(lambda bug: attempt(bug, url), bugs)]
    if options.rows:
        options.rows.write_text(json.dumps(rows, indent=1))
    found, tokens = sum(bool(row["mended"]) for row in rows), sum(row["tokens"] for row in rows)
    print(f"found {found} of {len(rows)}; refused {sum(bool(row['refused']) for row in rows)}")
    print(
        f"{sum(len(row['findings']) for row in rows)} findings, of which the next release", end=" "
    )
    print(f"mends {sum(len(row['mended']) for row in rows)}")
    print(f"{tokens:,} tokens in {sum(row['calls'] for row in rows)} calls;", end=" ")
    print(f"{tokens // max(found, 1):,} for each bug found")


if __name__ == "__main__":
    main()
