"""The official client drives a real server over stdio."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
import shop
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from model_server import error
from scripted import FUNCTION, STDIN, ScriptedModel, block, stage_of

SERVER = [sys.executable, "-m", "solidcoder", "mcp"]
SPIN = {"program": {"text": "while True: pass"}, "time_limit": 600}
PROBLEM = {"text": STDIN.statement}


def reply(request):
    """The statement says how the model behaves."""
    if "Refuse at once." in request.prompt:
        return error(401, "bad key")
    if stage_of(request) == "harness":
        return block(FUNCTION.harness())
    if stage_of(request) == "write":
        return block(STDIN.wrong_on_example if "Then" in request.prompt else FUNCTION.right)
    if "Then hang." in request.prompt:
        HANGING.set()
        RELEASED.wait(30)
    return error(401, "bad key")


HANGING, RELEASED = threading.Event(), threading.Event()


class Model(ScriptedModel):
    def _reply(self, request):
        return reply(request)


class Agent:
    def __init__(self, portal, client, process, model):
        self.portal, self.client, self.process, self.model = portal, client, process, model
        self.progress = []

    async def _hear(self, progress, total, message):
        self.progress.append((progress, message))

    def start(self, tool, **arguments):
        self.progress.clear()
        return self.portal.start_task_soon(
            lambda: self.client.call_tool(tool, arguments, progress_callback=self._hear)
        )

    def call(self, tool, **arguments):
        result = self.start(tool, **arguments).result(60)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    @property
    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_API_KEY")}
    with Model() as model, start_blocking_portal() as portal:
        words = [*SERVER[1:], *model.flags, "--max-tokens=90000"]
        words += ["--root", str(tmp_path_factory.getbasetemp())]
        launch = StdioServerParameters(command=SERVER[0], args=words, env=environment)
        with portal.wrap_async_context_manager(Client(launch)) as client:
            (process,) = [p for p in psutil.Process().children() if model.url in p.cmdline()]
            yield Agent(portal, client, process, model)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def spinning(server):
    """The server's descendants, once a program among them is busy."""
    try:
        family = server.children(recursive=True)
        is_program = [p for p in family if server not in (p.parent(), p.parent().parent())]
        return family if any(p.cpu_times().user > 0.2 for p in is_program) else None
    except (psutil.Error, AttributeError):  # one has just ended
        return None


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_four_tools_describe_themselves(agent):
    tools = agent.tools
    assert list(tools) == ["run", "test", "verify", "review", "solve"]
    assert [tool.annotations.read_only_hint for tool in tools.values()] == [1, 1, 0, 0, 0]
    assert "def generate(rng, size)" in tools["verify"].description
    taken = {name for tool in tools.values() for name in tool.input_schema["properties"]}
    assert not taken & {"model", "base_url", "price", "max_cost", "max_tokens", "max_time"}


def test_run_gives_the_output_and_the_ending(agent):
    code = "import sys\nprint(input()[::-1])\nprint('note', file=sys.stderr)\nsys.exit(3)"
    ran = agent.call("run", program={"text": code}, stdin='["a"]')
    assert (ran["stdout"], ran["stderr"]) == (']"a"[\n', "note\n")
    assert (ran["ended"], ran["exit_code"]) == ("runtime error", 3)
    assert ran["memory_mb"] > 0
    assert ran.keys() == agent.tools["run"].output_schema["properties"].keys()


def test_a_flood_is_cut_and_a_time_limit_keeps_what_was_printed(agent):
    code = "print('a' + 'x' * 3_000_000 + 'z', flush=True)\nwhile True: pass"
    ran = agent.call("run", program={"text": code}, time_limit=0.2)
    assert (ran["ended"], ran["shortened"]) == ("time limit", True)
    assert (ran["stdout"][0], ran["stdout"][-2:]) == ("a", "z\n")
    assert len(ran["stdout"]) < 21_000


def test_test_matches_the_command(agent, command, tmp_path):
    problem, program = STDIN.write(tmp_path), tmp_path / "wrong.py"
    program.write_text(STDIN.wrong_on_example)
    tested = agent.call("test", problem={"path": str(problem)}, program={"path": str(program)})
    printed = command("test", problem, program, "--json").json
    schema = agent.tools["test"].output_schema
    assert tested.keys() == printed.keys() | {"shortened", "problem_notes"}
    assert tested.keys() == schema["properties"].keys()
    assert tested["tests"][0].keys() == schema["$defs"]["Outcome"]["properties"].keys()
    assert (tested["passed"], tested["tests"][0]["actual"].strip()) == (False, "3")


def test_verify_with_a_harness_asks_no_model(agent, tmp_path):
    asked = len(agent.model.requests)
    found = agent.call(
        "verify",
        problem={"text": FUNCTION.statement},
        programs=[{"text": FUNCTION.wrong_on_negatives}, {"text": FUNCTION.right}],
        harness={"text": FUNCTION.harness()},
        output=str(tmp_path / "kept"),
    )
    assert [program["status"] for program in found["programs"]] == ["failed", "checked"]
    assert found["programs"][0]["counterexample"]["input"] == "largest([-1])"
    assert (found["best"], len(agent.model.requests)) == ("program 2", asked)
    assert found.keys() == agent.tools["verify"].output_schema["properties"].keys()
    assert list((tmp_path / "kept/test").glob("counterexample-*.in"))


def test_solve_uses_the_servers_model_and_reports_progress(agent):
    solved = agent.call("solve", problem={"text": FUNCTION.statement})
    assert (solved["status"], solved["code"]) == ("checked", FUNCTION.right)
    assert solved["usage"]["calls"] == 2
    assert solved.keys() == agent.tools["solve"].output_schema["properties"].keys()
    steps, messages = zip(*agent.progress, strict=True)
    assert list(steps) == sorted(set(steps))
    assert "asking the model: write code" in messages


def test_a_providers_failure_is_an_error_that_keeps_the_best_program(agent):
    result = agent.start("solve", problem={"text": f"Then refuse. {STDIN.statement}"}).result(60)
    assert result.is_error
    assert result.content[0].text == result.structured_content["error"]
    assert result.structured_content["code"] == STDIN.wrong_on_example


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("run", {"program": "print(1)"}, 'program: give {"text": "..."} or {"path": "..."}.'),
        ("run", {"program": {"text": "1", "path": "a.py"}}, "and not both"),
        ("run", {"program": {"text": "main.py"}}, "for a file, give `path`"),
        ("run", {"program": {"path": "absent.py"}}, "does not exist"),
        ("run", {"program": {"path": os.devnull}}, "not a file or a folder"),
        ("run", {"program": {"text": "1", "language": "cobol"}}, "no language 'cobol'"),
        ("run", {"program": {"text": "1"}, "time_limit": -1}, "the time limit must be"),
        ("test", {"problem": {"text": "Say hi."}, "program": {"text": "1"}}, "nothing to run"),
        ("verify", {"problem": PROBLEM, "programs": []}, "There is no program to run"),
        (
            "verify",
            {"problem": PROBLEM, "programs": [{"text": "1"}], "harness": {"text": "def ("}},
            "the harness is not valid Python",
        ),
        ("solve", {"problem": PROBLEM, "base_url": "x"}, "solve has no 'base_url'"),
        ("solve", {"problem": PROBLEM, "max_tokens": 10**9}, "solve has no 'max_tokens'"),
        ("solve", {"problem": {"text": f"Refuse at once. {STDIN.statement}"}}, "key"),
    ],
)
def test_an_error_is_one_line(agent, tool, arguments, message):
    result = agent.start(tool, **arguments).result(60)
    (line,) = result.content
    assert result.is_error
    assert message in line.text
    assert "\n" not in line.text


def test_calls_run_together_and_one_can_be_cancelled(agent):
    endless = agent.start("run", **SPIN)
    family = eventually(lambda: spinning(agent.process))
    assert agent.call("run", program={"text": "print(6 * 7)"})["stdout"] == "42\n"
    assert not endless.done()
    endless.cancel()
    eventually(lambda: not alive(family))
    assert list(agent.tools)


def test_a_cancelled_solve_stops_and_saves_what_it_has(agent, tmp_path):
    problem = {"text": f"Then hang. {STDIN.statement}"}
    solving = agent.start("solve", problem=problem, output=str(tmp_path))
    try:
        assert HANGING.wait(30)
        solving.cancel()
        eventually((tmp_path / "solution.py").exists)
    finally:
        RELEASED.set()
    assert (tmp_path / "solution.py").read_text() == STDIN.wrong_on_example
    assert not agent.process.children()


@pytest.mark.parametrize(("ending", "status"), [("stdin", 0), ("signal", 130)])
def test_the_server_takes_its_children_with_it(ending, status):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "run", "arguments": SPIN}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(SERVER, text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        family = eventually(lambda: spinning(psutil.Process(server.pid)))
        server.stdin.close() if ending == "stdin" else server.send_signal(signal.SIGTERM)
        assert server.wait(20) == status
        assert {json.loads(line)["jsonrpc"] for line in server.stdout} == {"2.0"}
        assert server.stderr.read() == ""
    assert not alive(family)


def test_without_the_extra_it_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    finished = command("mcp")
    assert (finished.code, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert "solidcoder[mcp]" in finished.err


def test_a_function_in_a_project_is_verified_in_place(agent, tmp_path):
    for name, text in shop.FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    function = {"path": f"{tmp_path}/src/shop/cart.py::total"}
    found = agent.call("verify", problem=function, harness={"text": shop.TOTAL})
    assert found["programs"][0]["counterexample"]["input"] == "total([], discount=1)"
    assert "assert total([], discount=1) == 0" in found["pytest_file"]
