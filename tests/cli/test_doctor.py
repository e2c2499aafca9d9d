import subprocess
import sys

import pytest

SERVER = ("--model", "openai:any", "--base-url", "http://127.0.0.1:9/v1")  # never called


@pytest.fixture(autouse=True)
def _few_languages(monkeypatch):
    """Trying every compiler takes seconds."""
    monkeypatch.setattr("solidcoder.cli.checkup.LANGUAGES", ["python"])


def test_it_names_the_sandbox_and_the_model(command):
    finished = command("doctor", *SERVER, "--json")
    assert finished.code == 0
    assert finished.json["sandbox"] in ("landlock", "bubblewrap", "seatbelt")
    assert finished.json["model"]["name"] == "openai:any"


def test_it_names_the_languages_and_the_settings_files(command, monkeypatch, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.solidcoder]\nmax_time = 9")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("solidcoder.cli.checkup.LANGUAGES", ["python", "rust"])
    monkeypatch.setattr(
        "solidcoder.execution.sandbox.toolchains.missing", {"rust": "install rustc"}.get
    )
    finished = command("doctor", *SERVER, "--json")
    assert finished.code == 0
    assert [each["name"] for each in finished.json["languages"] if not each["ready"]] == ["rust"]
    project, user = finished.json["settings"]
    assert project == {"path": str(tmp_path / "pyproject.toml"), "read": True, "keys": ["max-time"]}
    assert not user["read"]
    shown = command("doctor", *SERVER).out
    assert "install rustc" in shown
    assert "pyproject.toml: max-time" in shown


def test_it_says_which_key_to_set(command):
    finished = command("doctor", "--model", "anthropic:any")
    assert finished.code == 3
    assert "ANTHROPIC_API_KEY" in finished.out


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_it_says_what_to_install(command, monkeypatch, tmp_path):
    monkeypatch.setenv("SOLIDCODER_SANDBOX", "bubblewrap")
    monkeypatch.setenv("PATH", str(tmp_path))
    finished = command("doctor", *SERVER)
    assert finished.code == 3
    assert "bubblewrap: it is not installed: install the package bubblewrap" in finished.out


@pytest.mark.parametrize("arguments", [["doctor", "--json", *SERVER], ["test", "a", "b"]])
def test_windows_is_pointed_to_wsl(arguments):
    script = (
        "import asyncio, sys, zoneinfo; from solidcoder import cli, models, readers;"
        "sys.platform = 'win32'; cli.main()"
    )
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert run.returncode == 3
    assert "WSL2" in run.stdout + run.stderr
