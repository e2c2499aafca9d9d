"""A stranger's checkout starts no program, and reads no secret."""

import os
import py_compile
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import solidcoder
from solidcoder.core.errors import InputError
from solidcoder.execution.sandbox import backends
from solidcoder.workflows.request import read_problem

MODULE = 'def f():\n    """\n    >>> f()\n    1\n    """\n    return 1\n'
REAL = os.path.realpath(sys.executable)


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    (root := tmp_path / "home/clones/lib").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return root


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, Path):
            Path(name).symlink_to(text)
        else:
            Path(name).write_bytes(text.encode())
            Path(name).chmod(0o755)


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def opened(names, reference="m.py::f", **options):
    project = read_problem(Path(reference), options).function.tree
    grants = (*project.readable, *project.environment.packages)
    return [name for name in names if any(map(Path(name).resolve().is_relative_to, grants))]


def script(root):
    return f'#!/bin/sh\ntouch "{root}/ran"\n'


@pytest.mark.parametrize(
    "files",
    [
        {"svc/.venv/pyvenv.cfg": "", "svc/.venv/bin/python": Path("../../../bin/python")},
        {"svc/.venv/pyvenv.cfg": "home = /proc/self/cwd/bin", "svc/.venv/bin/python": ""},
        {"svc/venv/pyvenv.cfg": "", "svc/venv/bin": Path("../../bin"), "svc/.git/HEAD": ""},
        {"svc/.venv": Path(".."), "pyvenv.cfg": ""},
    ],
)
def test_none_of_its_files_is_started_as_python(root, files):
    write({"svc/pyproject.toml": "", "svc/m.py": MODULE, "bin/python": script(root), **files})
    with pytest.raises(InputError, match="give it as --python"):
        read_problem(Path("svc/m.py::f"), {})
    assert not (root / "ran").exists()


def test_a_copied_interpreter_gives_way_to_its_original():
    write({"m.py": MODULE})
    venv.create(".venv", symlinks=False)
    assert read_problem(Path("m.py::f"), {}).function.tree.environment.python == REAL


def test_its_git_settings_start_nothing(root, monkeypatch):
    write({"m.py": MODULE, ".gitignore": "*.key", "a.key": "", "git": script(root)})
    git("init")
    git("add", "m.py")
    git("commit", "-m", "first")
    blob = subprocess.check_output(["git", "rev-parse", "HEAD:m.py"], text=True).strip()
    (root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with (root / ".git/config").open("a") as settings:
        settings.write(
            f'[core]\nfsmonitor = {root}/git\n[protocol "file"]\nallow = always\n'
            f'[remote "origin"]\nurl = {root}\npromisor = true\nuploadpack = {root}/git\n'
        )
    monkeypatch.setenv("PATH", f".:{os.environ['PATH']}")
    with pytest.raises(InputError, match="git cannot show"):
        solidcoder.verify(Path("m.py::f"), harness="generate = max", against="HEAD")
    assert not (root / "ran").exists()


SECRETS = ["a/.env", "a/b/.aws/key", "a/b/x.key", "a/b/local.json", "gen/token", "a/secrets.py"]
NEEDED = ["a/data.csv", "a/public.key", "gen/tables.py", "gen/inner.py", "a/_version.py"]
PROJECT = dict.fromkeys(SECRETS + NEEDED, "") | {
    "pyproject.toml": "",
    ".gitignore": "\ufeff*.key\r\n!public.key\r\n\r\n!\r\n/gen/\r\n_version.py\r\nsecrets.py\r\n",
    "a/b/.gitignore": "local.json",
    "gen/tables.py": "from . import (\n    inner,\n)",
    "m.py": f"import secrets\nimport gen.tables\nfrom a import _version\n{MODULE}",
}


@pytest.mark.parametrize("backend", backends.candidates())
def test_secrets_are_withheld_and_generated_modules_import(root, command, monkeypatch, backend):
    monkeypatch.setenv("SOLIDCODER_SANDBOX", backend)
    write(PROJECT | {"a/alias": Path("data.csv"), "a/leak": Path(".env")})
    compiled = py_compile.compile("a/secrets.py")
    probe = f"""
open({str(root)!r} + "/a/alias")
for name in {[*SECRETS, "a/leak", compiled]}:
    try:
        open({str(root)!r} + "/" + name)
    except OSError:
        continue
    raise SystemError(name)
"""
    write({"m.py": PROJECT["m.py"] + probe})
    finished = command("test", "m.py::f")
    if "cannot be confined" in finished.err and not os.environ.get("CI"):
        pytest.skip(finished.err)
    assert (finished.code, finished.err) == (0, "")


def test_git_has_its_own_say(root):
    more = ["a/forced.key", "a/fast.abi3.so", "gen/de.mo", "gen/m.egg-info/PKG-INFO"]
    write(PROJECT | dict.fromkeys([*more, "a/mine", "a/here"], ""))
    git("init")
    git("add", "-f", "a/forced.key")
    write({".git/info/exclude": "here", "../../.config/git/ignore": "mine"})
    assert opened([*SECRETS, "a/mine", "a/here", *NEEDED, *more]) == NEEDED + more


def test_a_project_in_an_ignored_folder_keeps_its_data():
    write({".gitignore": "work/\n*.key", "work/p/setup.py": "", "work/p/m.py": MODULE})
    write(files := {"work/p/data": "", "work/p/a.key": ""})
    git("init")
    assert opened(files, "work/p/m.py::f") == ["work/p/data"]


def test_a_project_that_is_a_package_lists_nothing_beside_it(root, command):
    probe = f"import os\ntry: assert 'other' not in os.listdir({str(root.parent)!r})\n"
    module = f"from . import helper\n{probe}except OSError: pass\n{MODULE}"
    write({"setup.py": "", "__init__.py": "", "helper.py": "", "m.py": module, "../other": ""})
    assert command("test", "m.py::f").code == 0


def test_a_project_may_look_through_the_loaded_modules(command):
    probe = "import inspect, sys\n[inspect.getmembers(m) for m in list(sys.modules.values())]\n"
    write({"m.py": probe + MODULE})
    finished = command("test", "m.py::f")
    assert (finished.code, finished.err) == (0, "")


@pytest.mark.parametrize("origin", ["made here", "tracked", "unpacked", "linked"])
def test_only_the_users_own_environment_opens_other_projects(root, origin):
    shop = root.parents[1] / "code/shop"
    names = [f"{shop}/app/__init__.py", f"{shop}/app/.env"]
    write({"m.py": MODULE, f"{shop}/setup.py": "", **dict.fromkeys(names, "")})
    git("init")
    place = {"unpacked": root / "elsewhere", "linked": shop / ".venv"}.get(origin, root / ".venv")
    venv.create(place, symlinks=True)
    (next(place.glob("lib/*/site-packages")) / "shop.pth").write_text(f"{shop}\r\n")
    if origin == "tracked":
        git("add", "-f", ".")
    elif origin != "made here":
        place.rename(".venv") if origin == "unpacked" else write({".venv": place})
    assert opened(names) == names[: origin == "made here"]
    assert opened(names, python=Path(".venv")) == names[:1]


@pytest.mark.parametrize("reference", ["m.py::f", "linked/m.py::f", "out"])
def test_it_does_not_lead_to_another_project(root, monkeypatch, reference):
    shop = root.parents[1] / "code/shop"
    saved = f'format = 1\nfunction = "{shop}/m.py::f"\ntests = []'
    write({"setup.py": "", f"{shop}/setup.py": "", f"{shop}/m.py": MODULE})
    write({"m.py": shop / "m.py", "linked": shop, "out/function.toml": saved})
    with pytest.raises(InputError, match="leads out of its project"):
        read_problem(Path(reference), {})
    monkeypatch.chdir(shop)
    assert read_problem(root / reference, {}).function.tree.root == str(shop)
