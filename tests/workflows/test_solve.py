import json
import signal
import subprocess
import sys
import threading

import pytest
from model_server import Response, completion, error
from scripted import FUNCTION, STDIN, ScriptedModel, block

SOLIDCODER = [sys.executable, "-m", "solidcoder"]
PAPERS = "--strategy=solidcoder"


@pytest.fixture
def problem(tmp_path):
    return STDIN.write(tmp_path)


def test_stdout_holds_the_program_alone(command, problem):
    with ScriptedModel(write=block(STDIN.right), attack=block(STDIN.attack([1, 5]))) as model:
        finished = command("solve", problem, PAPERS, *model.flags)
    assert (finished.code, finished.out) == (0, STDIN.right)
    steps = ["3 9 4  ->  9", "Round 1 of 5", "write code", "survives attack-1", "checked: passed"]
    positions = [finished.err.index(step) for step in steps]
    assert positions == sorted(positions)
    assert "6 calls, 360 tokens, cost unknown" in finished.err


def test_the_problem_may_come_on_stdin_and_the_model_from_the_environment(monkeypatch):
    with ScriptedModel(write=block(FUNCTION.right)) as model:
        monkeypatch.setenv("SOLIDCODER_MODEL", "openai:scripted")
        monkeypatch.setenv("SOLIDCODER_BASE_URL", model.url)
        arguments = [*SOLIDCODER, "solve", "-", "--strategy", "direct"]
        run = subprocess.run(arguments, input=FUNCTION.statement, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, FUNCTION.right)


@pytest.mark.parametrize(("code", "status"), [("print(1)", "unchecked"), ("print(", "failed")])
def test_with_no_examples_it_says_so_and_goes_on(command, tmp_path, code, status):
    (tmp_path / "p.txt").write_text("Print the number one.")
    with ScriptedModel(write=f"```python\n{code}\ninput\n```") as model:
        finished = command("solve", tmp_path / "p.txt", "--strategy=direct", "--json", *model.flags)
    assert finished.json["status"] == status
    assert "No examples were found" in finished.err


def test_a_reply_spent_on_thinking_is_reported_as_cut_off(command, problem):
    spent = Response(200, {}, completion(None, finish_reason="length"))
    with ScriptedModel(write=spent) as model:
        finished = command("solve", problem, "--strategy=direct", *model.flags)
    assert (finished.code, finished.out) == (1, "")
    assert "failed: there is no program: the model's reply was cut off" in finished.err


def test_a_provider_that_fails_at_once_gives_no_status(command, problem):
    with ScriptedModel(plan=error(401, "Wrong key.")) as model:
        finished = command("solve", problem, PAPERS, "--json", *model.flags)
    assert (finished.code, finished.json["status"], len(model.requests)) == (3, None, 1)
    assert finished.err.splitlines()[-1] == f"solidcoder: {finished.json['error']}"


def test_a_provider_that_fails_late_still_delivers(command, problem, tmp_path):
    quota = error(429, "No credit.", code="insufficient_quota")
    with ScriptedModel(write=block(STDIN.right), harness=quota) as model:
        finished = command("solve", problem, "-o", tmp_path / "out", *model.flags)
    assert (finished.code, finished.out) == (3, STDIN.right)
    assert "examples-only" in finished.err
    assert (tmp_path / "out/solution.py").read_text() == STDIN.right


@pytest.mark.parametrize("cap", [["--max-tokens=5000"], ["--max-cost=0.005", "--price=1,1"]])
def test_a_spent_budget_delivers_the_best_so_far(command, problem, cap):
    body = completion(block(STDIN.right)) | {
        "usage": {"prompt_tokens": 4700, "completion_tokens": 9}
    }
    with ScriptedModel(write=Response(200, {}, body)) as model:
        finished = command("solve", problem, PAPERS, "--json", *cap, *model.flags)
    assert (finished.code, finished.json["code"], model.stages[-1]) == (0, STDIN.right, "write")
    assert cap[0].partition("=")[0] in finished.json["stopped"]


@pytest.fixture
def stall():
    """A reply that never comes. `stall.reached` is set once it is awaited."""
    released = threading.Event()

    def reply(request):
        reply.reached.set()
        released.wait()
        return ""

    reply.reached = threading.Event()
    yield reply
    released.set()


def test_max_time_delivers_the_best_so_far_with_its_true_status(command, problem, stall):
    with ScriptedModel(write=block(STDIN.wrong_on_example), repair=stall) as model:
        finished = command("solve", problem, "--json", "--max-time=4", *model.flags)
    assert (finished.code, finished.json["code"]) == (1, STDIN.wrong_on_example)
    assert "--max-time" in finished.json["stopped"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ctrl_c_delivers_the_best_so_far(problem, stall, sent):
    with ScriptedModel(write=block(STDIN.right), trace=stall) as model:
        arguments = [*SOLIDCODER, "solve", problem, PAPERS, "--json", *model.flags]
        process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        assert stall.reached.wait(120)
        process.send_signal(sent)
        out, err = process.communicate()
    result = json.loads(out)
    assert (process.returncode, result["status"]) == (130, "examples-only")
    assert result["code"] == STDIN.right
    assert b"Traceback" not in err


def test_no_token_is_spent_without_a_sandbox(command, problem, monkeypatch):
    monkeypatch.setenv("SOLIDCODER_SANDBOX", "none")
    with ScriptedModel() as model:
        assert command("solve", problem, *model.flags).code == 3
    assert model.requests == []


def test_text_cannot_act_on_the_terminal_and_keys_are_not_kept(
    command, problem, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-canary-0123456789")
    code = "import os; input(); print('\\x1b[2J[/bold]', dict(os.environ))"
    with ScriptedModel(write=block(code)) as model:
        finished = command(
            "solve", problem, "--strategy=direct", "-o", tmp_path / "o", *model.flags
        )
    assert "\\x1b[2J[/bold]" in finished.err
    written = "".join(path.read_text() for path in (tmp_path / "o").rglob("*") if path.is_file())
    assert "\x1b" not in finished.err + written
    assert "sk-canary" not in finished.err + written


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "exist"), (b"", "empty"), (b"\x89PNG\0\xff", "text"), (b"word " * 10**6, "too large")],
    ids=["missing", "empty", "binary", "oversized"],
)
def test_a_bad_problem_gets_one_line(command, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "p.md").write_bytes(content)
    finished = command("solve", tmp_path / "p.md")
    assert (finished.code, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert cause in finished.err.replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--strategy=best", "choose from adaptive, solidcoder, codesim, direct"),
        ("--without=X", "S,O,L,I,D"),
        ("--without=S --strategy=direct", "direct has none"),
        ("-p0", "--plans must be"),
        ("--max-time=-1", "--max-time"),
        ("--time-limit=nan", "time limit"),
        ("--price=cheap", "IN,OUT"),
        ("--model=gpt", "PROVIDER:NAME"),
        ("--language=cobol", "choose from python"),
        ("--max-tokens=many", "--max-tokens"),
        ("--no-such-flag", "--no-such-flag"),
    ],
)
def test_a_bad_flag_gets_one_line(command, problem, flags, cause):
    finished = command("solve", problem, *flags.split())
    assert (finished.code, finished.err.count("\n")) == (2, 1)
    assert cause in finished.err


def test_help_loads_nothing_heavy():
    script = "import sys; from solidcoder import cli; cli.run(['--help']); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Usage: solidcoder" in run.stdout
    assert {"asyncio", "jinja2", "pydantic", "rich"}.isdisjoint(run.stdout.split())
