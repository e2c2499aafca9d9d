"""Whether real Competitive Companion posts and Kattis packages load as their judges mean them.

Usage: python benchmarks/packages.py [DATA]
"""

import argparse
import asyncio
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from solidcoder.core.problem import Example, Problem
from solidcoder.execution.judge.compare import outputs_match
from solidcoder.execution.judge.service import Judge
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.readers import read_problem

Checks = Iterator[tuple[str, bool]]

# For each package, a right program and a wrong one that only a secret test catches.
PROGRAMS = {
    "different": (
        "for line in open(0):\n    a, b = map(int, line.split())\n    print(abs(a - b))",
        "for line in open(0):\n    a, b = map(int, line.split())\n    print(abs(a - b) or 1)",
    ),
    "passfail": ("print(int(input()) + 1)", "print(42)"),
}


def check_post(path: Path) -> Checks:
    post = json.loads(path.read_text(encoding="utf-8"))
    rules = (problem := read_problem(path)).rules
    yield "interactive or not", rules.interactive == post["interactive"]
    tests = [] if post["interactive"] else post["tests"]  # those are dialogues
    yield "tests", pairs(problem.examples) == [(t["input"], t["output"]) for t in tests]
    limits = post["timeLimit"] / 1000, post["memoryLimit"]
    yield "limits", (rules.time_limit, rules.memory_limit) == limits
    files = post["input"].get("fileName"), post["output"].get("fileName")
    yield "files", (rules.input_file, rules.output_file) == files


def check_package(root: Path, pool: Pool) -> Checks:
    problem = read_problem(root)
    rules = problem.rules
    for part, tests in (("sample", problem.examples), ("secret", problem.secret)):
        inputs = sorted(root.glob(f"data/{part}/*.in"))
        on_disk = [(path.read_text(), path.with_suffix(".ans").read_text()) for path in inputs]
        yield f"{len(on_disk)} {part}", pairs(tests) == on_disk
    yield "statement", problem.statement == next(root.glob("*/problem.en.tex")).read_text()
    yield "no limits", (rules.time_limit, rules.memory_limit) == (None, None)
    yield "any case", outputs_match("Word", "wORD", rules)
    yield "no tolerance", not outputs_match("0.5", "0.50", rules)
    is_noted = any("validator is missing" in note for note in problem.notes)
    yield "validator", is_noted == ("\nvalidation: custom" in (root / "problem.yaml").read_text())
    right, wrong = PROGRAMS[root.name]
    yield "right program", passes(pool, problem, right) == (True, True)
    yield "wrong program", passes(pool, problem, wrong) == (True, False)


def pairs(tests: tuple[Example, ...]) -> list[tuple[str, str]]:
    return [(test.input, test.output) for test in tests]


def passes(pool: Pool, problem: Problem, code: str) -> tuple[bool, ...]:
    """The samples, and the secret tests."""
    return tuple(
        all(outcome.passed for outcome in asyncio.run(Judge(pool, problem).test(code, tests)))
        for tests in (problem.examples, problem.secret)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "data",
        nargs="?",
        type=Path,
        default=Path("../shared/data"),
        help="the folder that holds packages/competitive-companion and packages/kattis "
        "(default: %(default)s)",
    )
    root = parser.parse_args().data / "packages"
    posts = sorted(root.glob("competitive-companion/*.json"))
    packages = [root / "kattis" / name for name in PROGRAMS]
    if not (posts and all(path.is_dir() for path in packages)):
        parser.error(f"{root} lacks the posts or the packages")
    results = {path.name: dict(check_post(path)) for path in posts}
    with Pool() as pool:
        results |= {path.name: dict(check_package(path, pool)) for path in packages}
    for name, checks in results.items():
        print(f"{name}: {', '.join(c if held else f'WRONG {c}' for c, held in checks.items())}")
    good = sum(all(checks.values()) for checks in results.values())
    print(f"{good} of {len(results)} load as expected.")
    sys.exit(good < len(results))


if __name__ == "__main__":
    main()
