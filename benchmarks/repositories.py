"""The repositories of packages that shipped a bug, and how a written test is scored on them."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SOLIDCODER = [sys.executable, "-m", "solidcoder"]


def bugs_in(data: Path, folder: Path, wanted: list[dict[str, Any]] | None = None) -> list[dict]:
    """Each with its `folder`. Those that are not there yet are made, from PyPI."""
    listing = data / "real-bugs/bugs.jsonl"
    bugs = wanted or [json.loads(line) for line in listing.read_text().splitlines()]
    command = [sys.executable, data / "real-bugs/checkout", listing, folder]
    subprocess.run([*command, *(bug["id"] for bug in bugs)], check=True, stdout=sys.stderr)
    return [bug | {"folder": (folder / bug["id"]).resolve()} for bug in bugs]


def git(folder: Path, *words: str) -> str:
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    command = ["git", "-C", folder, *identity, *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def passing(folder: Path, tag: str, tests: str) -> dict[str, bool]:
    """For each test in the text, whether it passes at the tag. This runs it unconfined."""
    git(folder, "checkout", "-f", tag)
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "test_written.py")).write_text(tests)
        command = [folder / ".venv/bin/python", "-B", "-m", "pytest", "-p", "no:cacheprovider"]
        done = subprocess.run(
            [*command, "-c", "/dev/null", "--rootdir", scratch, "-q", "-rp", "--tb=no", file],
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=600,
        )
    passed = set(re.findall(r"(?m)^PASSED \S+::(\w+)", done.stdout))
    return {name: name in passed for name in re.findall(r"(?m)^def (test_\w+)", tests)}
