import json

import pytest


@pytest.fixture
def write(tmp_path):
    """Write files into a folder, and return it."""

    def run(files, name="problem"):
        root = tmp_path / name
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
        return root

    return run


@pytest.fixture
def task():
    """What Competitive Companion sends for a problem, with some fields changed."""

    def run(**changes):
        fields = {
            "name": "B. Twice Over",
            "group": "Practice Round",
            "url": "https://judge.example/7/B",
            "interactive": False,
            "memoryLimit": 128,
            "timeLimit": 1500,
            "tests": [{"input": "4\n", "output": "8\n"}, {"input": " 0 \n", "output": "0\n"}],
            "testType": "single",
            "input": {"type": "stdin"},
            "output": {"type": "stdout"},
            "batch": {"id": "1", "size": 1},
        }
        return json.dumps(fields | changes)

    return run
