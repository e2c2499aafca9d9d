"""The project engine's speed: cases a second on one core, and `--tests` beside pytest itself."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import search_speed
from repositories import SOLIDCODER, git

PACKAGES, MODULES, REPEATS = 30, 50, 3
MODULE = '''"""Part {n}."""
{imports}

def spread(values: list[int]) -> int:
    """How far the largest lies from the smallest."""
    return max(values) - min(values)
'''
TEST = """import pytest
from big.p{p}.m{m} import spread

@pytest.mark.parametrize("top", range(10))
def test_spread(top):
    assert spread([0, top]) == top
"""


def make_project(root: Path) -> None:
    """Of 3,000 files. Each module imports the one before it, and has a file of tests."""
    files = {
        "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
        "src/big/__init__.py": "",
        "harness.py": search_speed.FOR_FUNCTION,
    }
    for p in range(PACKAGES):
        files[f"src/big/p{p}/__init__.py"] = ""
        for m in range(MODULES):
            imports = f"from big.p{p} import m{m - 1}" * bool(m)
            files[f"src/big/p{p}/m{m}.py"] = MODULE.format(n=m, imports=imports)
            files[f"tests/p{p}/test_p{p}_m{m}.py"] = TEST.format(p=p, m=m)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git(root, "init"), git(root, "add", "."), git(root, "commit", "-m", "First")


def seconds_for(root: Path, *command: str) -> float:
    times = []
    for _ in range(REPEATS):
        began = time.monotonic()
        subprocess.run(command, cwd=root, check=True, capture_output=True)
        times.append(time.monotonic() - began)
    return statistics.median(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        make_project(root := Path(name))
        target = f"src/big/p0/m{MODULES - 1}.py::spread"
        verify = [*SOLIDCODER, "verify", target, "--harness=harness.py"]
        search = seconds_for(root, *verify)
        print(f"verify with no tests: {search:.2f} s")
        for tests in (f"tests/p0/test_p0_m{MODULES - 1}.py", "tests/p0", "tests"):
            peer = seconds_for(root, sys.executable, "-m", "pytest", "-q", tests)
            ours = seconds_for(root, *verify, f"--tests={tests}")
            ratio = (ours - search) / peer
            print(f"--tests {tests}: {ours:.2f} s; pytest {peer:.2f} s; {ratio:.2f}x beyond that")
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        os.chdir(root)
        rate = search_speed.ours(Path(target), search_speed.FOR_FUNCTION)
        peer = search_speed.with_hypothesis()
        print(f"{rate:,.0f} cases a second on one core; Hypothesis {peer:,.0f}; {rate / peer:.1f}x")


if __name__ == "__main__":
    main()
