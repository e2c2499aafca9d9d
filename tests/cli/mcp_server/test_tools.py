"""Servers with other setups, in this process."""

import asyncio
import json

import pytest
from mcp import Client
from scripted import FUNCTION, STDIN, ScriptedModel, block

from solidcoder.cli.mcp_server.results import answer
from solidcoder.cli.mcp_server.server import Server
from solidcoder.cli.mcp_server.tools import Setup
from solidcoder.execution.sandbox.toolchains import missing

NO_MODEL = Setup()
PROBLEM = {"text": STDIN.statement}


def call(setup, tool, **arguments):
    async def ask():
        async with Client(Server(setup)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(ask())


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [("verify", {"programs": [{"text": STDIN.right}]}, "`harness`"), ("solve", {}, "--model")],
)
def test_no_model_is_downloaded_unasked(monkeypatch, tmp_path, tool, arguments, advice):
    monkeypatch.setenv("SOLIDCODER_CACHE", str(tmp_path))
    result = call(NO_MODEL, tool, problem=PROBLEM, **arguments)
    assert result.is_error
    assert advice in result.content[0].text
    assert not list(tmp_path.iterdir())


def test_a_generator_and_a_reference_will_do_for_a_harness(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = call(
        NO_MODEL,
        "verify",
        problem=PROBLEM,
        programs=[{"text": STDIN.wrong_on_example}],  # which spares the search
        generator={"text": "print(-1)\n"},
        reference={"text": STDIN.right},
        output=str(tmp_path),
    ).structured_content
    assert (found["programs"][0]["status"], found["model"]) == ("failed", None)
    assert (tmp_path / "generator.py").read_text() == "print(-1)\n"
    assert (tmp_path / "reference.py").read_text() == STDIN.right


@pytest.mark.skipif(missing("c"), reason="needs a C compiler")
@pytest.mark.parametrize(
    ("body", "ended", "stdout"), [('puts("hi");', "normally", "hi\n"), ("?", "compile error", "")]
)
def test_run_takes_other_languages(body, ended, stdout):
    program = {"text": f"#include <stdio.h>\nint main() {{ {body} }}", "language": "C"}
    ran = call(NO_MODEL, "run", program=program).structured_content
    assert (ran["ended"], ran["stdout"]) == (ended, stdout)


def test_the_servers_cap_holds_and_its_language_gives_way_to_a_function():
    with ScriptedModel(write=block(FUNCTION.right)) as model:
        models = {"model": "openai:scripted", "base_url": model.url, "max_tokens": 10}
        setup = Setup(models, "direct", "cpp")
        solved = call(setup, "solve", problem={"text": FUNCTION.statement}).structured_content
    assert (solved["language"], solved["strategy"], model.requests) == ("python", "direct", [])
    assert "cap of 10 tokens" in solved["stopped"]


def test_a_large_result_keeps_its_failures_and_its_program():
    tests = [{"passed": number != 900, "input": "\ud800" * 2000} for number in range(1000)]
    fitted = answer({"code": "x" * 60_000, "tests": tests}).structured_content
    assert (len(fitted.pop("code")), fitted["shortened"]) == (60_000, True)
    assert fitted["tests"][0]["passed"] is False
    assert len(json.dumps(fitted, ensure_ascii=False).encode()) < 50_000
