import subprocess
import sys

import pytest
from shop import FILES


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A small project, as the working directory. It runs with the tests' own Python."""
    root = tmp_path / "shop project"
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    monkeypatch.chdir(root)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    return root


@pytest.fixture
def verify(shop, command, tmp_path):
    def run(function, harness, *flags):
        (tmp_path / "own.py").write_text(harness)
        target = f"src/shop/cart.py::{function}"
        return command("verify", target, "--harness", tmp_path / "own.py", "--json", *flags)

    return run


@pytest.fixture
def run_pytest(shop):
    def run(path):
        command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", path]
        environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, env=environment, capture_output=True).returncode

    return run
