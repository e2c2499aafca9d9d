import pytest
from scripted import ScriptedModel


@pytest.fixture
def files(kit, tmp_path):
    """Write the problem and some programs, and return their paths."""

    def write(*programs):
        paths = [tmp_path / f"{name}.py" for name in "abcdefgh"[: len(programs)]]
        for path, program in zip(paths, programs, strict=True):
            path.write_text(program)
        return [kit.write(tmp_path), *paths]

    return write


@pytest.fixture
def verify(files, command, tmp_path):
    """Verify with the user's own harness, and return the JSON."""

    def run(harness, *programs, flags=()):
        (tmp_path / "own.py").write_text(harness)
        finished = command(
            "verify", *files(*programs), "--harness", tmp_path / "own.py", "--json", *flags
        )
        programs = finished.json["programs"]
        is_refuted = any(program["status"] in ("failed", "suspect") for program in programs)
        is_tested = all((program["search"] or {}).get("cases") for program in programs)
        assert finished.code == (1 if is_refuted else 0 if is_tested else 2)
        return finished.json

    return run


@pytest.fixture
def ask(files, command):
    """Verify one program with a scripted model; return its finding, the JSON and the server."""

    def run(program, *flags, **script):
        with ScriptedModel(**script) as model:
            result = command("verify", *files(program), "--json", *model.flags, *flags).json
        return result["programs"][0], result, model

    return run
