"""Do `grade`'s verdicts hold under load, and do time and memory hold at ten times the samples?"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import peers
import psutil

from solidcoder.execution.sandbox.pool import usable_cores


@dataclass(frozen=True)
class Graded:
    rows: list[dict]
    seconds: float
    peak_mb: float  # of the command, its workers and their fork servers together


def grade(benchmark: Path, programs: list[dict]) -> Graded:
    with tempfile.TemporaryDirectory() as folder:
        samples = [{key: row[key] for key in ("task_id", "completion")} for row in programs]
        given, results = peers.write(Path(folder, "in.jsonl"), samples), Path(folder, "out.jsonl")
        command = [sys.executable, "-m", "solidcoder", "grade", benchmark, given, "-o", results]
        began, peak = time.monotonic(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                workers = process.children()
                ours = [process, *workers, *(s for worker in workers for s in worker.children())]
                peak = max(peak, sum(member.memory_info().rss for member in ours))
            time.sleep(0.2)
        assert process.returncode == 0
        seconds = time.monotonic() - began
        return Graded(peers.read(results), seconds, peak / 1e6)


@contextlib.contextmanager
def busy_loops(count: int):
    # Each in a session of its own, as the workers are, or the scheduler may group them as one.
    loop = [sys.executable, "-c", "while True: pass"]
    processes = [subprocess.Popen(loop, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--every", type=int, default=4, help="take every Nth program")
    arguments = parser.parse_args()

    def inputs(benchmark: str, programs: str) -> tuple[Path, list[dict]]:
        rows = peers.read(arguments.data / f"programs/{programs}.jsonl.gz")[:: arguments.every]
        return arguments.data / f"benchmarks/{benchmark}.jsonl.gz", rows

    for benchmark, programs in (inputs("HumanEval", "HumanEval"), inputs("APPS-150", "APPS")):
        idle = grade(benchmark, programs)
        with busy_loops(4 * usable_cores()):
            loaded = grade(benchmark, programs)
        pairs = zip(idle.rows, loaded.rows, strict=True)
        changed = [(a, b) for a, b in pairs if a["verdict"] != b["verdict"]]
        print(
            f"{benchmark.name}: {len(changed)} of {len(programs):,} verdicts change under load "
            f"({idle.seconds:.0f} s idle, {loaded.seconds:.0f} s loaded)",
            flush=True,
        )
        for a, b in changed:
            print(f"  {a['task_id']}: {a['verdict']} in {a['cpu_seconds']} s, then {b['verdict']}")

    benchmark, programs = inputs("HumanEval", "HumanEval")
    programs = [row for row in programs if "timeout" not in row["hidden_result"]] * 2
    once, tenfold = grade(benchmark, programs), grade(benchmark, programs * 10)
    for graded in (once, tenfold):
        print(f"{len(graded.rows):,} samples: {graded.seconds:.1f} s, {graded.peak_mb:.0f} MB")
    print(f"time grows {tenfold.seconds / once.seconds:.1f} times")


if __name__ == "__main__":
    main()
