import subprocess
import sys
import textwrap

import pytest
from shop import FILES

from solidcoder.project.reviewing import reviewer


@pytest.fixture(autouse=True)
def _fewer_cases(monkeypatch):
    monkeypatch.setattr(reviewer, "MOST_CASES", 1500)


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


@pytest.fixture
def project(tmp_path, monkeypatch, command):
    return Project(tmp_path / "project", monkeypatch, command)


class Project:
    """One whose files a test gives, as the working directory."""

    def __init__(self, root, monkeypatch, command):
        self.root, self.command = root, command
        self.write({"pyproject.toml": ""})
        monkeypatch.chdir(root)
        for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
            monkeypatch.delenv(name, raising=False)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(textwrap.dedent(text))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def git(self, *words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *identity, *words], check=True, capture_output=True)
        return done.stdout.decode()

    def commit(self, files=(), message="A change"):
        self.write(dict(files))
        self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-m", message)

    def verify(self, target, harness, *flags):
        """The finding, with the pytest file."""
        (file := self.root.parent / "harness.py").write_text(textwrap.dedent(harness))
        finished = self.command("verify", target, "--harness", file, "--json", *flags)
        assert finished.out, finished.err
        return finished.json["programs"][0] | {k: finished.json[k] for k in ("pytest_file",)}

    def run_tests(self, text, *plugins):
        """The exit status of pytest on that file, with only those plugins."""
        (self.root / "test_written.py").write_text(text)
        words = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "test_written.py"]
        words += [f"-p{plugin}" for plugin in plugins]
        done = subprocess.run(
            words, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, capture_output=True
        )
        (self.root / "test_written.py").unlink()
        return done.returncode
