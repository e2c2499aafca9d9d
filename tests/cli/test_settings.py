import os
import subprocess
import sys

import pytest
from scripted import FUNCTION, STDIN, ScriptedModel, block

from solidcoder import solve
from solidcoder.cli.settings.files import read_settings
from solidcoder.cli.settings.precedence import resolve
from solidcoder.core.caches import cache_folder

OWN_SERVER = 'model = "openai:mine"\nbase-url = "http://localhost:9/v1"\n'  # never called


class Files:
    def __init__(self, root):
        self.project, self.user = root / "project/pyproject.toml", root / "solidcoder/config.toml"
        self.folder = self.project.parent / "below"
        self.folder.mkdir(parents=True)
        self.user.parent.mkdir()

    def write(self, *, user="", project=""):
        self.user.write_text(user)
        self.project.write_text(f"[tool.solidcoder]\n{project}")


@pytest.fixture
def files(tmp_path, monkeypatch):
    files = Files(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(files.folder)
    return files


def holding(**flags):
    return resolve(read_settings(), flags)


def test_flag_beats_environment_beats_project_beats_user(files, command, monkeypatch):
    def model(*flags):
        return command("doctor", "--json", *flags).json["model"]["name"]

    monkeypatch.setattr("solidcoder.cli.checkup.check_backends", list)
    files.write(user='model = "openai:user"')
    assert model() == "openai:user"
    trust = f'trusted-projects = ["{files.project.parent}"]'
    files.write(user=f'model = "openai:user"\n{trust}', project='model = "openai:project"')
    assert model() == "openai:project"
    monkeypatch.setenv("SOLIDCODER_MODEL", "openai:environment")
    assert model() == "openai:environment"
    assert model("--model", "openai:flag") == "openai:flag"


@pytest.mark.parametrize(
    ("user", "project", "models"),
    [
        ("", 'model = "openai:gpt-4o"\nharness-model = "google:x"', []),
        ('trusted-projects = ["/elsewhere"]', 'model = "openai:gpt-4o"', []),
        ('model = "openai:cheap"', 'model = "openai:dear"', ["openai:cheap"]),
        (OWN_SERVER, 'model = "openrouter:a/b"', ["openai:mine"]),
        (OWN_SERVER, 'harness-model = "google:x"', ["openai:mine"]),
        ('base-url = "http://localhost:9"', 'harness-model = "openai:x"', []),
    ],
)
def test_a_project_picks_no_hosted_model_unless_it_is_trusted(files, user, project, models):
    files.write(user=user, project=project)
    said = []
    values = resolve(read_settings(), {}, tell=said.append)
    assert [value for key, value in values.items() if key.endswith("model")] == models
    (line,) = said
    files.write(user=line.partition("or put ")[2].rpartition(" in ")[0], project=project)
    assert project.split('"')[1] in holding().values()


def test_a_project_may_pick_a_model_on_the_users_own_server(files):
    files.write(user=OWN_SERVER, project='model = "openai:other"')
    assert holding() == {"model": "openai:other", "base_url": "http://localhost:9/v1"}


def test_a_standing_strategy_gives_way_to_a_saved_function(files, command):
    files.write(user=f'{OWN_SERVER}max-tokens = 1\nstrategy = "direct"')
    (files.folder / "m.py").write_text("def f(n): ...")
    (files.folder / "function.toml").write_text('format = 1\nfunction = "m.py::f"\ntests = []')
    assert command("solve", ".", "--json").json["strategy"] == "adaptive"


def test_a_user_with_no_home_has_no_settings_and_no_cache(monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "SOLIDCODER_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert (holding(), cache_folder().exists()) == ({}, False)


def test_solve_runs_on_settings_alone(files, command):
    with ScriptedModel(write=block(FUNCTION.right)) as model:
        user = f'model = "openai:scripted"\nbase_url = "{model.url}"\nprice = [1000, 0]'
        files.write(user=user, project='strategy = "direct"\ntemperature = 1\nlanguage = "c++"')
        solved = command("solve", FUNCTION.write(files.folder), "--json").json
    assert (solved["code"], solved["strategy"]) == (FUNCTION.right, "direct")
    assert (model.requests[0].body["temperature"], solved["usage"]["cost"]) == (1, 0.04)


@pytest.mark.parametrize(
    ("flag", "strategy"), [("--from=mine.py", "adaptive"), ("--without=S", "solidcoder")]
)
def test_a_standing_strategy_gives_way_to_flags_that_imply_one(files, command, flag, strategy):
    files.write(user=f'{OWN_SERVER}max-tokens = 1\nstrategy = "direct"')
    (files.folder / "mine.py").write_text(STDIN.right)
    assert command("solve", STDIN.write(files.folder), flag, "--json").json["strategy"] == strategy


@pytest.mark.parametrize(("flags", "language"), [([], "c"), (["--from=mine.py"], "python")])
def test_a_standing_language_is_for_new_stdin_programs(
    files, command, monkeypatch, flags, language
):
    monkeypatch.setattr("solidcoder.execution.sandbox.toolchains.require", lambda name: None)
    files.write(user=f'{OWN_SERVER}max-tokens = 1\nlanguage = "C"')
    (files.folder / "mine.py").write_text(STDIN.right)
    assert (
        command("solve", STDIN.write(files.folder), *flags, "--json").json["language"] == language
    )


def test_verify_asks_the_model_that_the_flag_names(files, command):
    files.write(user='harness-model = "openai:standing"')
    (files.folder / "mine.py").write_text(STDIN.right)
    with ScriptedModel() as model:
        command("verify", STDIN.write(files.folder), "mine.py", *model.flags)
    assert {request.body["model"] for request in model.requests} == {"scripted"}


def test_the_python_api_reads_no_settings(files):
    files.write(user="not toml", project='strategy = "cot"')
    with ScriptedModel() as model:
        result = solve(STDIN.statement, model="openai:any", base_url=model.url, max_tokens=1)
    assert result.strategy == "adaptive"


@pytest.mark.parametrize(
    ("user", "project", "flags", "caps"),
    [
        ("max-cost = 2", "max-cost = 50", {}, {"max_cost": 2}),
        ("max-cost = 2", "max-cost = 1", {}, {"max_cost": 1}),
        ("max-cost = 50", "max-cost = 20", {}, {"max_cost": 20}),
        ("max-time = 9", "max-time = 99", {}, {"max_time": 9}),
        ("max-cost = 2", "max-cost = 1", {"max_cost": 30}, {"max_cost": 30}),
        ("", "max-cost = 50", {}, {"max_cost": 10}),
        ("", "max-tokens = 1e9", {}, {"max_cost": 10, "max_tokens": 10**9}),
        ("", "max-tokens = 1e9", {"model": "openai:unlisted"}, {"max_tokens": 2_000_000}),
        ("price = [0, 0]", "max-cost = 1", {}, {"max_cost": 1, "max_tokens": 2_000_000}),
    ],
)
def test_a_project_may_only_lower_a_cap(files, monkeypatch, user, project, flags, caps):
    monkeypatch.setenv("OPENAI_API_KEY", "never-sent")
    files.write(user=f'model = "openai:gpt-4o"\n{user}', project=project)
    assert {k: v for k, v in holding(**flags).items() if k.startswith("max_")} == caps


def test_the_users_server_and_price_stay_with_their_model(files, monkeypatch):
    files.write(user=f'{OWN_SERVER}price = "0,0"')
    assert holding().keys() == {"model", "base_url", "price"}
    assert holding(model="openai:other").keys() == {"model", "base_url"}
    assert holding(model="anthropic:other").keys() == {"model"}
    monkeypatch.setenv("SOLIDCODER_BASE_URL", "http://localhost:9/other")
    assert "base_url" not in holding()
    files.write(user="price = [0, 0]", project='harness-model = "openai:dear"')
    assert "price" not in holding(model="openai:mine")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('base-url = "http://localhost:9/secret"', "base-url: a project may not set this"),
        ("price = [0, 0]", "price: a project may not set this"),
        ('model = "embedded:theirs.GGUF"', "model: a project may not name a model file"),
        ('trusted-projects = ["/"]', "trusted-projects: a project may not set this"),
        ('trusted-projects = ["."]', "trusted-projects: must be a list of whole paths"),
        ("max-cots = 1", "max-cots: unknown key; did you mean max-cost?"),
        ('api-key = "secret"', "api-key: unknown key"),
        ("time-limit = 2", "time-limit: belongs to one problem"),
        ('max-cost = "1"', "max-cost: must be a number, without quotes"),
        ("max-cost = nan", "max-cost: must be at least 0"),
        ("max-cost = 0", "max-cost: must be above 0"),
        ("jobs = true", "jobs: must be a number"),
        ("jobs = 1.5", "jobs: must be a whole number"),
        ("model = 4", "model: must be text"),
        ('model = "gpt-4o"', "model: takes PROVIDER:NAME"),
        ("temperature = 3", "temperature: must be from 0 to 2"),
        ('price = "cheap"', "price: must be US dollars"),
        ('strategy = "best"', "strategy: There is no strategy 'best'"),
        ("max-cost = 1\nmax_cost = 2", "max_cost: is given twice"),
        ("max-cost = ", "is not valid TOML"),
    ],
)
def test_a_bad_setting_gets_one_line(files, command, setting, message):
    files.write(user=OWN_SERVER, project=setting)
    finished = command("doctor")
    assert (finished.code, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert finished.err.startswith(f"solidcoder: {files.project}")
    assert message in finished.err
    assert "secret" not in finished.err


def test_a_file_is_read_as_editors_save_it(files):
    files.project.write_bytes(b"\xef\xbb\xbf[tool.SolidCoder]\r\nMax_Time = 5\r\n")
    files.user.write_text('[tool.solidcoder]\nreasoning-effort = "High"')
    assert holding() == {"max_time": 5, "reasoning_effort": "high"}


def test_only_the_nearest_pyproject_counts(files):
    files.write(project="jobs = 3")
    (files.folder / "pyproject.toml").touch()
    assert holding() == {}


@pytest.mark.parametrize("content", [b"[project", b"name = '\xe9'", b"tool = 1"])
def test_a_broken_pyproject_with_no_bearing_is_passed_over(files, content):
    files.project.write_bytes(content)
    assert holding() == {}


def test_settings_that_cannot_be_decoded_are_not_passed_over(files, command):
    files.project.write_text("[tool.solidcoder]\nmax-cost = 1", encoding="utf-16")
    assert "not UTF-8" in command("doctor").err


def test_help_reads_no_settings(files, command):
    files.write(user="not toml", project="not toml")
    assert [command(*words, "--help").code for words in ([], ["solve"], ["mcp"])] == [0, 0, 0]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ve", "verify"), ("solve p.md --max-c", "--max-cost"), ("solve p", "")],  # "": file names
)
def test_bash_completes(files, typed, offered):
    files.write(project="not toml")
    words = ["solidcoder", *typed.split()]
    asking = {"COMP_WORDS": " ".join(words), "COMP_CWORD": str(len(words) - 1)}
    environment = os.environ | asking | {"_SOLIDCODER_COMPLETE": "complete_bash"}
    command = [sys.executable, "-m", "solidcoder"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (run.stdout.strip(), run.stderr) == (offered, "")
