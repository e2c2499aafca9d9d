"""A call reaches the client's roots, or else the working folder, and what --root adds."""

import asyncio
import json
import subprocess
import venv
from pathlib import Path

import pytest
from mcp import Client
from mcp.types import ErrorData, ListRootsResult, Root
from scripted import STDIN

from solidcoder.cli.mcp_server.server import Server
from solidcoder.cli.mcp_server.tools import Setup

OUTSIDE = "leads outside this server's folders"
MODULE = 'def f():\n    """\n    >>> f()\n    1\n    """\n    return 1\n'
TEXTS = {"problem": {"text": STDIN.statement}, "programs": [{"text": STDIN.wrong_on_example}]}
TEXTS |= {"generator": {"text": "print(-1)\n"}}


@pytest.fixture(autouse=True)
def top(tmp_path, monkeypatch):
    """The working folder is `work`, and `work-other` is not the server's."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    write({"a.py": "print(1)\n", "../work-other/a.py": "print(1)\n"})
    return tmp_path


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).symlink_to(text) if isinstance(text, Path) else Path(name).write_text(text)


def server(*added):
    return Server(Setup(roots=added))


def call(tool, added=(), **arguments):
    async def ask():
        async with Client(server(*added)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(ask())


def said(result):
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_clients_roots_replace_the_working_folder_and_may_change(top, mode):
    write({"../é 1/a.py": "print(1)\n", "../added/a.py": "print(1)\n"})
    roots = []

    async def list_roots(_):
        return ListRootsResult(roots=[Root(uri=(top / name).as_uri()) for name in roots])

    async def reached(client):
        names = ["work", "work-other", "é 1", "added"]
        programs = {name: {"program": {"path": f"../{name}/a.py"}} for name in names}
        return [n for n in names if not (await client.call_tool("run", programs[n])).is_error]

    async def ask():
        async with Client(server(top / "added"), mode=mode, list_roots_callback=list_roots) as c:
            assert await reached(c) == ["work", "added"]
            roots.append("é 1")
            assert await reached(c) == ["é 1", "added"]

    asyncio.run(ask())


def test_a_client_that_fails_to_tell_its_roots_can_give_only_text():
    async def list_roots(_):
        return ErrorData(code=-32603, message="no")

    async def ask(program):
        async with Client(server(), mode="legacy", list_roots_callback=list_roots) as client:
            return await client.call_tool("run", {"program": program})

    assert OUTSIDE in said(asyncio.run(ask({"path": "a.py"})))
    assert not asyncio.run(ask({"text": "print(1)"})).is_error


def test_the_top_of_the_file_system_is_no_working_folder(top, monkeypatch):
    monkeypatch.chdir("/")
    assert OUTSIDE in said(call("run", program={"path": f"{top}/work/a.py"}))


@pytest.mark.parametrize(
    "arguments",
    [
        *({name: {"path": "link/a.py"}} for name in ("harness", "generator", "reference")),
        *(
            {"programs": [{"path": path}]}
            for path in ("../work-other/a.py", "link/a.py", "link/absent.py", "link/../secret.key")
        ),
        {"programs": [{"path": "link/back.c"}]},
        *(
            {"problem": {"path": path}}
            for path in ("link", "link/a.py", "link/m.py::f", "link/b.jsonl#1", "saved", "linked")
        ),
        {"problem": {"path": "m.py::f"}, "tests": ["link/a.py"]},
        *({"output": path} for path in ("../new", "link", "link/new", "dangling", "kept")),
        {"output": "loop/../link/new"},
        {"output": "new/../../new"},
    ],
    ids=json.dumps,
)
def test_no_path_leads_outside(top, arguments):
    pointer = 'format = 1\nfunction = "../../work-other/m.py::f"\ntests = []'
    write({"link": top / "work-other", "dangling": top / "new", "loop": Path("loop")})
    write({"link/m.py": MODULE, "link/b.jsonl": "{}", "link/a.h": "int a;", "../secret.key": "1"})
    write({"m.py": MODULE, "a.c": '#include "a.h"\n', "link/back.c": top / "work/a.c"})
    write({"saved/function.toml": pointer, "linked/function.toml": top / "secret.key"})
    write({"kept/.solidcoder.json": top / "secret.key"})
    before = set(top.rglob("*"))
    result = call("verify", **TEXTS | arguments)
    assert result.is_error
    assert OUTSIDE in said(result)
    assert set(top.rglob("*")) == before


@pytest.mark.parametrize("checker", ["../../work-other/a.py", "check.py"])
def test_a_problems_checker_does_not_lead_outside(top, checker):
    write({"p/statement.md": STDIN.statement, "p/problem.toml": f'checker = "{checker}"'})
    write({"p/check.py": top / "work-other/a.py"})
    result = call("test", problem={"path": "p"}, program={"text": STDIN.right})
    assert result.is_error
    assert Path(checker).name in said(result)


def test_no_folder_is_made_on_the_way_to_the_output(top):
    assert not call("verify", **TEXTS, output="../new/../work/out").is_error
    assert (top / "work/out/transcript.md").exists()
    assert not (top / "new").exists()


@pytest.mark.parametrize("is_added", [False, True])
def test_a_project_ends_where_the_folders_do(top, is_added):
    module = f"""
from . import a
def f():
    '''
    >>> f()
    {["own", "above", "editable"] if is_added else ["own"]}
    '''
    found = []
    for name in ("work/data", "data", "work-other/shop/data"):
        try:
            found.append(open({str(top)!r} + "/" + name).read())
        except OSError:
            pass
    return found
"""
    write({"../pyproject.toml": "", "../data": "above", "data": "own", "__init__.py": ""})
    write({"m.py": module, "../work-other/shop/__init__.py": ""})
    write({"../work-other/shop/data": "editable"})
    venv.create(top / "work", symlinks=True)
    (next(Path().glob("lib/*/site-packages")) / "shop.pth").write_text(f"{top}/work-other\n")
    result = call("test", [top] * is_added, problem={"path": "m.py::f"}, program={"path": "m.py"})
    assert result.structured_content["passed"], said(result)


def test_a_projects_environment_and_history_are_not_taken_from_outside(top):
    write({"../pyproject.toml": "", "m.py": MODULE})
    git = ["git", "-C", top, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "-m", "first"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    problem = {"path": "m.py::f"}
    assert f".git/objects' {OUTSIDE}" in said(call("verify", problem=problem, against="HEAD"))
    venv.create(top / ".venv", symlinks=True)
    assert f".venv' {OUTSIDE}" in said(call("test", problem=problem, program={"path": "m.py"}))


def test_a_root_must_be_a_folder(command):
    finished = command("mcp", "--root", "a.py")
    assert finished.code == 2
    assert "--root takes a folder that exists, not 'a.py'." in finished.err
