"""A real model, end to end. It is too small to be expected to solve anything."""

import pytest
from scripted import FUNCTION


@pytest.mark.real_model
@pytest.mark.all_cores
def test_the_embedded_engine_answers_and_the_status_matches_a_replay(command, tmp_path):
    out = tmp_path / "out"
    flags = ("--model", "embedded:smollm2-360m", "--strategy", "direct", "--max-time", 400)
    finished = command("solve", FUNCTION.write(tmp_path), "-o", out, "--json", *flags)
    result = finished.json
    assert result["error"] is None, finished.err
    assert (result["model"], result["usage"]["calls"]) == ("embedded:smollm2-360m", 1)
    assert result["usage"]["input_tokens"] > 50
    assert result["usage"]["output_tokens"] > 5
    assert "### Write code" in (out / "transcript.md").read_text()
    if result["code"] is None:
        assert result["status"] == "failed"
    else:
        assert command("test", out, out / "solution.py").code == finished.code
