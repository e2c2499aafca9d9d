"""Do `grade`'s verdicts agree with human-eval's, EvalPlus's and the recorded ones?

Usage: python benchmarks/agreement.py [CHECK...] [--data DIR] [--peers PYTHON] [--cache DIR]

The checks `humaneval` and `evalplus` need `--peers`, a Python that has human-eval and evalplus.
The status is 1 if any difference has no explanation.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import peers
import platformdirs

from solidcoder.bench.benchmark import Benchmark, load_benchmark
from solidcoder.bench.grading import with_time_limit
from solidcoder.bench.judging.jobs import grade_program
from solidcoder.bench.suites import ScriptSuite, StdinSuite
from solidcoder.core.problem import Rules
from solidcoder.execution.judge.compare import outputs_match
from solidcoder.execution.sandbox.pool import Pool
from solidcoder.execution.sandbox.scripts import run_script

PARTS = ("base", "plus")
UNEXPLAINED = "UNEXPLAINED"
TIME_OUT = "one side ran out of time"
CLOCK = "EvalPlus passes it when a call may take 20 s on the clock"
FUTURE = "`from __future__` after the prompt is a syntax error to the peer"


@dataclass(frozen=True)
class Setting:
    data: Path
    peers: Path | None
    cache: Path

    def benchmark(self, name: str) -> Path:
        return self.data / "benchmarks" / f"{name}.jsonl.gz"

    def programs(self, name: str) -> list[dict]:
        return peers.read(self.data / "programs" / f"{name}.jsonl.gz")

    def ask(self, peer: Callable, benchmark: Path, programs: list[dict]) -> list:
        samples = [{key: row[key] for key in ("task_id", "completion")} for row in programs]
        return peer(self.peers, benchmark, samples, self.cache)


def grade(benchmark: Path, samples: list[dict], *options: str) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        given, results = peers.write(Path(folder, "in.jsonl"), samples), Path(folder, "out.jsonl")
        command = [Path(sys.executable).with_name("solidcoder"), "grade", benchmark, given]
        began = time.monotonic()
        subprocess.run([*command, "-o", results, *options], check=True, capture_output=True)
        rows, seconds = peers.read(results), time.monotonic() - began
    own = sum(row.get("cpu_seconds", 0) for row in rows)
    print(f"({benchmark.name}: graded in {seconds:.0f} s; the programs used {own:.0f} CPU seconds)")
    return rows


def report(title: str, rows: list[dict], why: Callable[[dict], str | None]) -> bool:
    """`why` gives None where a row agrees. True if every difference is explained."""
    groups = defaultdict(list)
    for line, row in enumerate(rows, 1):
        if reason := why(row):
            groups[reason].append((line, row))
    print(f"{title}: {len(rows) - sum(map(len, groups.values())):,} of {len(rows):,}")
    for reason, found in groups.items():
        tasks = list(dict.fromkeys(str(row["task_id"]) for _, row in found))
        print(f"  {len(found)}: {reason} ({', '.join(tasks[:12])}{', ...' * (len(tasks) > 12)})")
        for line, row in found if reason == UNEXPLAINED else ():
            theirs = row.get("peer") or row.get("hidden_result")
            print(print(f"    line {line}, {row['task_id']}: {row['result'][:120]!r}; {theirs = }"))
    return UNEXPLAINED not in groups


def humaneval(setting: Setting) -> bool:
    def why(row: dict) -> str | None:
        if row["passed"] == (row["peer"] == "passed"):
            return None
        if row["passed"] and "from __future__" in row["peer"]:
            return FUTURE
        return TIME_OUT if "timed out" in (row["result"], row["peer"]) else UNEXPLAINED

    benchmark, programs = setting.benchmark("HumanEval"), setting.programs("HumanEval")
    theirs = setting.ask(peers.human_eval, benchmark, programs)
    rows = [row | {"peer": peer} for row, peer in zip(programs, theirs, strict=True)]
    return report("Same verdict as human-eval", grade(benchmark, rows), why)


def evalplus(setting: Setting) -> bool:
    def why(part: str, row: dict) -> str | None:
        if agrees(row, "peer", part):
            return None
        if row[f"{part}_status"] == "pass" and row["task_id"] == "HumanEval/32":
            return "EvalPlus 0.3.1 does not count this task's passing tests, so nothing passes"
        if agrees(row, "again", part):
            return FUTURE if "from __future__" in row["completion"] else CLOCK
        return TIME_OUT if row[f"{part}_status"] == "timeout" else UNEXPLAINED

    benchmark, programs = setting.benchmark("HumanEvalPlus"), setting.programs("HumanEval")
    rows = grade(benchmark, programs, "--time-limit", "1")  # that of EvalPlus 0.3.1
    for row, peer in zip(rows, setting.ask(peers.evalplus, benchmark, programs), strict=True):
        row["peer"] = peer
    disputed = [row for row in rows if not all(agrees(row, "peer", part) for part in PARTS)]
    for row, peer in zip(disputed, ask_again(setting, benchmark, disputed), strict=True):
        row["again"] = peer
    base, plus = (report(f"Same as EvalPlus, {p} inputs", rows, partial(why, p)) for p in PARTS)
    return base and plus


def agrees(row: dict, opinion: str, part: str) -> bool:
    return (row[f"{part}_status"] == "pass") == (row[opinion][f"{part}_status"] == "pass")


def ask_again(setting: Setting, benchmark: Path, rows: list[dict]) -> list[dict]:
    """EvalPlus's verdicts with time to spare, on programs whose `__future__` imports come first."""
    tasks = load_benchmark(benchmark).tasks
    samples = [
        {"task_id": row["task_id"], "solution": tasks[row["task_id"]].complete(row["completion"])}
        for row in rows
    ]
    cache = setting.cache / f"again-{zlib.crc32(json.dumps(samples).encode())}"
    options = "--min-time-limit", "20"
    return samples and peers.evalplus(setting.peers, benchmark, samples, cache, *options)


def canonical(setting: Setting) -> bool:
    explained = True
    for path in sorted((setting.data / "benchmarks").iterdir()):
        benchmark = load_benchmark(path)
        tasks = benchmark.tasks.values()
        samples = [{"task_id": t.id, "solution": code} for t in tasks for code in t.solutions]
        if samples:
            with Pool(1) as pool:
                why = partial(why_canonical_fails, pool, benchmark)
                explained &= report("Canonical solutions that pass", grade(path, samples), why)
        else:
            print(f"({path.name} holds no solutions)")
    return explained


def why_canonical_fails(pool: Pool, benchmark: Benchmark, row: dict) -> str | None:
    if row["passed"]:
        return None
    suite = with_time_limit(benchmark.find(row["task_id"]), 120).suite
    if row["result"] == "timed out":
        again = pool.submit(grade_program, suite, row["solution"]).result()
        return "slower than the limit; passes given 120 s" if again.passed else UNEXPLAINED
    if not isinstance(suite, ScriptSuite):
        return UNEXPLAINED
    script = f"{row['solution']}\n{suite.script}"
    if raised := pool.submit(run_script, script, "", suite.limits).result().raised:
        return f"the tests are faulty: as one plain script with them, it raises {raised.kinds[0]}"
    return UNEXPLAINED


def against_record(row: dict) -> str | None:
    if row["passed"] == row["passed_hidden"]:
        return None
    timed_out = row["result"] == "timed out" or "timeout" in row["hidden_result"]
    return TIME_OUT if timed_out else UNEXPLAINED


def mbpp(setting: Setting) -> bool:
    rows = grade(setting.benchmark("MBPP-397"), setting.programs("MBPP"))
    return report("Same verdict as recorded, MBPP", rows, against_record)


def apps(setting: Setting) -> bool:
    path = setting.benchmark("APPS-150")
    rows = grade(path, setting.programs("APPS"), "--time-limit", "2")  # that of the record
    benchmark = load_benchmark(path)

    def why(row: dict) -> str | None:
        if (reason := against_record(row)) != UNEXPLAINED:
            return reason
        suite = benchmark.find(str(row["task_id"])).suite
        if isinstance(suite, StdinSuite):
            of_record = Rules(tolerance=1e-6, numbers="decimals")
            by_tokens = replace(suite, match=partial(outputs_match, rules=of_record))
            again = pool.submit(grade_program, by_tokens, row["completion"]).result()
            if again.passed == row["passed_hidden"]:
                lenient = "accepts" if row["passed"] else "rejects"
                return f"APPS's rule {lenient} it; the record's token rule gives its verdict here"
        return UNEXPLAINED

    with Pool(1) as pool:
        return report("Same verdict as recorded, APPS", rows, why)


CHECKS = {check.__name__: check for check in (humaneval, evalplus, canonical, mbpp, apps)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=", ".join(CHECKS))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--peers", type=Path, metavar="PYTHON")
    cache = platformdirs.user_cache_path("solidcoder") / "agreement"
    parser.add_argument("--cache", type=Path, default=cache, help="keeps the peers' verdicts")
    options = parser.parse_args()
    if unknown := set(options.checks) - CHECKS.keys():
        parser.error(f"no such check: {', '.join(sorted(unknown))}")
    checks = options.checks or list(CHECKS)
    if not options.peers and {"humaneval", "evalplus"} & set(checks):
        parser.error("the checks humaneval and evalplus need --peers")
    options.cache.mkdir(parents=True, exist_ok=True)
    peers_python = options.peers and options.peers.absolute()  # the peers run in another folder
    setting = Setting(options.data.absolute(), peers_python, options.cache.absolute())
    outcomes = [CHECKS[name](setting) for name in checks]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
