"""What `solidcoder review` finds, with no model and no target named, on real packages' changes.

regressed   a real bug is put back; found if a written test passes before and fails after
refactored  nothing really changes; any `differs` is a false alarm
releases    the whole diff between two releases, against the default budget
own         this project's last commits, likewise
memory      the peak, for a number of changed definitions and for ten times as many
"""

import argparse
import contextlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from repositories import SOLIDCODER, bugs_in, git, passing

CROSSHAIR_SECONDS = 20


def review(folder: Path, against: str, *flags: str) -> dict:
    """Its JSON, with the wall time and the peak memory of all its processes."""
    began, peak = time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        command = [*SOLIDCODER, "review", "--against", against, "--json", *flags]
        process = psutil.Popen(command, cwd=folder, stdout=out, stderr=err)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.25)
        out.seek(0), err.seek(0)
        result = json.loads(out.read() or '{"definitions": []}')
        error = err.read().strip().rpartition("\n")[2] if process.returncode > 1 else ""
    counts = Counter(each["status"] for each in result["definitions"])
    summary = ", ".join(f"{n} {status}" for status, n in counts.items()) or "no definitions"
    seconds = time.monotonic() - began
    facts = {"seconds": seconds, "peak_mb": peak >> 20, "differs": counts["differs"]}
    return result | facts | {"summary": f"{seconds:5.1f} s  {summary}  {error}"}


def has_tag(bug: dict, tag: str) -> bool:
    return tag in git(bug["folder"], "tag").split()


def regressed(bugs: list[dict], options: argparse.Namespace) -> None:
    found, historical, by_crosshair, seconds = 0, 0, 0, []
    bugs = [bug for bug in bugs if has_tag(bug, "regressed")]
    for bug in bugs:
        git(folder := bug["folder"], "checkout", "-f", "regressed")
        result = review(folder, "fixed", f"--seed={options.seed}")
        tests = result.get("pytest_file") or ""
        tags = ("fixed", "regressed", "buggy")
        before, after, shipped = (passing(folder, tag, tests) if tests else {} for tag in tags)
        good = [name for name in before if before[name] and not after[name]]
        found, historical = found + bool(good), historical + any(not shipped[n] for n in good)
        seconds.append(result["seconds"])
        peer = options.crosshair and crosshair_finds(bug)
        by_crosshair += bool(peer)
        verdict = f"{'found' if good else 'MISSED':7}{len(good)}/{len(before)} tests"
        print(
            f"{verdict}  {bug['id']:42}{result['summary']}{' (CrossHair too)' * bool(peer)}",
            flush=True,
        )
        keep(options, f"regressed-{bug['id']}", result)
    print(f"regressed: {found} of {len(bugs)} found; median {statistics.median(seconds):.1f} s")
    print(f"  in {historical}, such a test also fails on the release that shipped the bug")
    if options.crosshair:
        print(f"  CrossHair's diffbehavior finds {by_crosshair}, told the target")


def crosshair_finds(bug: dict) -> bool:
    """It needs both versions importable, so the old module is put beside the new. Unconfined."""
    folder, path = bug["folder"], Path(bug["path"])
    python, old = folder / ".venv/bin/python", path.with_name(f"{path.stem.strip('_')}_before.py")
    subprocess.run(["uv", "pip", "install", "-q", "-p", python, "crosshair-tool"], check=True)
    git(folder, "checkout", "-f", "regressed")
    (folder / old).write_text(git(folder, "show", f"fixed:{path}"))
    modules = [".".join(p.with_suffix("").parts).removesuffix(".__init__") for p in (old, path)]
    command = [python, "-B", "-m", "crosshair", "diffbehavior"]
    command += [
        f"--per_condition_timeout={CROSSHAIR_SECONDS}",
        *(f"{m}.{bug['target']}" for m in modules),
    ]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=3 * CROSSHAIR_SECONDS
        )
        return done.returncode == 1 and "Given:" in done.stdout
    except subprocess.TimeoutExpired:
        return False
    finally:
        (folder / old).unlink()


def refactored(bugs: list[dict], options: argparse.Namespace) -> None:
    results = []
    for bug in bugs:
        git(bug["folder"], "checkout", "-f", "refactored")
        results.append(result := review(bug["folder"], "fixed", f"--seed={options.seed}"))
        print(
            f"{'ALARM' if result['differs'] else 'quiet':7}{bug['id']:42}{result['summary']}",
            flush=True,
        )
        keep(options, f"refactored-{bug['id']}", result)
    alarms("refactored", results)


def refactorings(bugs: list[dict], options: argparse.Namespace) -> None:
    """Each patch is named ID--WHAT.diff, and applies to that repository's `fixed`."""
    results, folders = [], {bug["id"]: bug["folder"] for bug in bugs}
    for patch in sorted(options.patches.glob("*.diff")):
        if folder := folders.get(patch.name.partition("--")[0]):
            git(folder, "checkout", "-f", "fixed")
            git(folder, "apply", "--index", str(patch.resolve()))
            results.append(result := review(folder, "fixed", f"--seed={options.seed}"))
            git(folder, "reset", "--hard", "fixed")
            print(
                f"{'ALARM' if result['differs'] else 'quiet':7}{patch.stem:56}{result['summary']}",
                flush=True,
            )
            keep(options, patch.stem, result)
    alarms("refactorings", results)


def alarms(name: str, results: list[dict]) -> None:
    statuses = Counter(d["status"] for result in results for d in result["definitions"])
    median = statistics.median(result["seconds"] for result in results)
    raised = sum(bool(result["differs"]) for result in results)
    print(f"{name}: {raised} alarms in {len(results)}; median {median:.1f} s; {dict(statuses)}")


def releases(bugs: list[dict], options: argparse.Namespace) -> None:
    """The five packages with the largest diffs."""

    def size(bug: dict) -> int:
        return len(git(bug["folder"], "diff", "buggy", "fixed", "--", "*.py"))

    largest = {bug["package"]: bug for bug in sorted(bugs, key=size)}
    for bug in sorted(largest.values(), key=size)[-5:]:
        git(bug["folder"], "checkout", "-f", "fixed")
        result = review(bug["folder"], "buggy")
        name = f"{bug['package']} {bug['buggy']} to {bug['fixed']}"
        print(
            f"{name}: {result['summary']}{result['peak_mb']} MB",
            flush=True,
        )
        keep(options, f"release-{bug['id']}", result)


def own(bugs: list[dict], options: argparse.Namespace) -> None:
    commits = git(
        Path(), "log", "--format=%h", "--no-merges", "-10", options.commit, "--", "src/*.py"
    )
    with tempfile.TemporaryDirectory() as scratch:
        git(Path(), "clone", "-q", ".", scratch)
        for commit in commits.split():
            git(Path(scratch), "checkout", "-f", commit)
            result = review(Path(scratch), f"{commit}~", f"--python={sys.prefix}")
            print(f"{commit}: {result['summary']}{result['peak_mb']} MB", flush=True)
            keep(options, f"own-{commit}", result)


def memory(bugs: list[dict], options: argparse.Namespace) -> None:
    for number in (20, 200):
        folder = Path(tempfile.mkdtemp())
        for step, body in enumerate(("sum(values) + {}", "{} + sum(values)")):
            texts = (
                f"def f{n}(values: list[int]) -> int:\n    return {body.format(n)}\n"
                for n in range(number)
            )
            (folder / "many.py").write_text("".join(texts))
            if not step:
                git(folder, "init"), git(folder, "add", "."), git(folder, "commit", "-m", "First")
        result = review(folder, "HEAD")
        print(
            f"{number} changed definitions: {result['summary']}{result['peak_mb']} MB", flush=True
        )
        shutil.rmtree(folder)


def keep(options: argparse.Namespace, name: str, result: dict) -> None:
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
        (options.keep / f"{name}.json").write_text(json.dumps(result, indent=1))


def main() -> None:
    parts = {
        part.__name__: part for part in (regressed, refactored, refactorings, releases, own, memory)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("repositories", type=Path, help="where they are, or are to be made")
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--patches", type=Path, help="a folder of them, for `refactorings`")
    parser.add_argument("--commit", default="HEAD", help="the last one, for `own`")
    parser.add_argument("--crosshair", action="store_true", help="run it too, on `regressed`")
    parser.add_argument("--only", default="", help="repositories whose names have this")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for each review's JSON")
    options = parser.parse_args()
    bugs = [bug for bug in bugs_in(options.data, options.repositories) if options.only in bug["id"]]
    for name in options.parts:
        parts[name](bugs, options)


if __name__ == "__main__":
    main()
