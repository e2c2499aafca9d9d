"""Plant a bug in a function of a real package, and see what `verify` makes of it.

The packages are installed from PyPI into a new environment, and each is copied to a scratch
project. The harnesses are model-written, from the docstrings.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Plant:
    requirement: str
    function: str
    right: str
    wrong: str
    harness: str


SPLIT_WHEN = """
def generate(rng, size):
    gap = rng.randint(0, 2)
    pred = rng.choice([lambda x, y: x > y, lambda x, y: x == y, lambda x, y: y - x > gap])
    return [rng.randint(0, 5) for _ in range(rng.randint(0, size))], pred, rng.randint(-1, 4)

def reference(case):
    items, pred, most = case
    cuts = [n for n in range(1, len(items)) if pred(items[n - 1], items[n])]
    edges = [0, *(cuts if most < 0 else cuts[:most]), len(items)]
    return [items[a:b] for a, b in zip(edges, edges[1:])] if items else []
"""
COMPARE = """
from semver import Version

def version(rng, size):
    words = [rng.choice(["0", "1", "2", "10", "a", "b", "rc"]) for _ in range(rng.randint(0, 3))]
    numbers = [rng.randint(0, size // 8) for _ in range(3)]
    return Version(*numbers, ".".join(words) or None, rng.choice([None, "b1", "b2"]))

def generate(rng, size):
    other = version(rng, size)
    return version(rng, size), rng.choice([other, str(other)])

def rank(v):
    v = Version.parse(str(v))
    words = v.prerelease.split(".") if v.prerelease else []
    return v.major, v.minor, v.patch, not words, [
        (0, int(w), "") if w.isdigit() else (1, 0, w) for w in words
    ]

def reference(case):
    a, b = map(rank, case)
    return (a > b) - (a < b)
"""
DATERANGE = """
from datetime import date, timedelta

def generate(rng, size):
    start = date(2000, 1, 1) + timedelta(rng.randint(0, 9000))
    stop = start + timedelta(rng.choice([-1, 1]) * rng.randint(1, 3 * size))
    days = rng.randint(-4, 4)
    return start, stop, rng.choice([days, timedelta(days)]), rng.random() < 0.5

def reference(case):
    start, stop, step, inclusive = case
    days = step if isinstance(step, int) else step.days
    if not days:
        raise ValueError("the step does not advance")
    end = (stop - start).days + (inclusive and (1 if days > 0 else -1))
    return [start + timedelta(n) for n in range(0, end, days)]
"""
SDIST = """
import re
from packaging.utils import InvalidSdistFilename
from packaging.version import Version

def generate(rng, size):
    words = [rng.choice(["foo", "Bar", "x2"]) for _ in range(rng.randint(1, 1 + size // 5))]
    name = words[0] + "".join(rng.choice("-_.") + word for word in words[1:])
    number = f"{rng.randint(0, size)}.{rng.randint(0, 9)}" + rng.choice(["", "rc1", ".post2"])
    return (f"{name}-{number}{rng.choice(['.zip', '.tar.gz', '.tar.gz', '.rar'])}",)

def reference(case):
    if not (found := re.fullmatch(r"(.*)-(.*)\\.(zip|tar\\.gz)", case[0])):
        raise InvalidSdistFilename(case[0])
    return re.sub(r"[-_.]+", "-", found[1]).lower(), Version(found[2])
"""
PLANTS = (
    Plant(
        "more-itertools==11.2.1",
        "more_itertools/more.py::split_when",
        "            buf = []\n            maxsplit -= 1\n\n        buf.append(next_item)",
        "            buf = []\n            maxsplit //= 2\n\n        buf.append(next_item)",
        SPLIT_WHEN,
    ),
    Plant(
        "semver==3.2.2",
        "semver/version.py::Version.compare",
        "return self._nat_cmp(rc1, rc2)",
        "return _cmp(rc1, rc2)",
        COMPARE,
    ),
    Plant(
        "boltons==26.2.0",
        "boltons/timeutils.py::daterange",
        "finished = operator.lt if inclusive else operator.le",
        "finished = operator.le",
        DATERANGE,
    ),
    Plant(
        "packaging==26.4",
        "packaging/utils.py::parse_sdist_filename",
        'file_stem.rpartition("-")',
        'file_stem.partition("-")',
        SDIST,
    ),
)


def run(*command: object, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)


def try_out(plant: Plant, environment: Path, project: Path) -> bool:
    package, module = plant.function.partition("/")[0], plant.function.partition("::")[0]
    (packages,) = environment.glob("lib/python*/site-packages")
    shutil.copytree(packages / package, project / package)
    (project / "harness.py").write_text(plant.harness)

    def verify(*flags: str) -> dict:
        command = (sys.executable, "-m", "solidcoder", "verify", plant.function, "--json", *flags)
        done = run(*command, "--harness=harness.py", "--python", environment, folder=project)
        if not done.stdout:
            sys.exit(done.stderr)
        return json.loads(done.stdout)["programs"][0]

    def pytest() -> int:
        return run(environment / "bin/python", "-B", "-m", "pytest", folder=project).returncode

    untouched, original = verify(), (project / module).read_text()
    assert original.count(plant.right) == 1
    (project / module).write_text(original.replace(plant.right, plant.wrong))
    planted, with_bug = verify("--write"), pytest()
    (project / module).write_text(original)
    mended, found = pytest(), planted["counterexample"] or {}
    print(f"{plant.requirement}, {plant.function}")
    print(f"  untouched: {untouched['status']}: {untouched['reason']}")
    print(f"  planted:   {planted['status']} ({found.get('kind')}): {found.get('input')}")
    print(f"  pytest's status: {with_bug} with the bug, {mended} without")
    return (untouched["status"], planted["status"], with_bug, mended) == ("checked", "failed", 1, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="for the packages' environment")
    python = parser.parse_args().python
    with tempfile.TemporaryDirectory() as scratch:
        environment = Path(scratch, "environment")
        subprocess.run([python, "-m", "venv", environment], check=True)
        wanted = ["pytest", *(plant.requirement for plant in PLANTS)]
        subprocess.run([environment / "bin/pip", "install", "--quiet", *wanted], check=True)
        good = [try_out(p, environment, Path(scratch, str(n))) for n, p in enumerate(PLANTS)]
    print(f"{sum(good)} of {len(good)} as they should be")
    sys.exit(not all(good))


if __name__ == "__main__":
    main()
