"""Find the Python that a project runs with. None of the project's own files is run to do so."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from solidcoder.core import reach
from solidcoder.core.errors import InputError
from solidcoder.core.reach import real_path
from solidcoder.project import git
from solidcoder.project.layout import checkout_of, folders_around, head_of, is_too_wide
from solidcoder.project.trees import Environment

_OLDEST = [3, 10]
_ASK = (
    "import json, site, sys, sysconfig; print(json.dumps([sys.version_info[:2], "
    "sysconfig.get_path('stdlib'), sys.base_prefix + '/lib', site.getsitepackages()]))"
)
_PYTHON = re.compile(r"python(3(\.\d+)?[dt]?)?")
_STORES = ("UV_PYTHON_INSTALL_DIR", "PYENV_ROOT", "CONDA_PREFIX")  # of the user's interpreters


def find_environment(file: Path, root: Path, wanted: Path | None) -> Environment:
    """The one that is wanted, that holds the file, the project's, the active one, or ours."""
    if wanted:
        return _environment(wanted / "bin/python" if wanted.is_dir() else wanted)
    found = (folder for folder in (*file.parents, root / ".venv", root / "venv"))
    active = [Path(os.environ[n]) for n in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(n)]
    if not (venv := next(filter(_is_venv, found), None)):
        return _environment(active[0] / "bin/python" if active else Path(sys.executable))
    python = venv / "bin/python"
    if real_path(venv) in map(real_path, (*active, Path(sys.prefix))):  # the user runs it already
        return _environment(python)
    reach.check(venv)
    return _environment(python, _installed(venv, file), is_users=_is_users(venv))


def _is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def _setting(venv: Path, key: str) -> str:
    found = re.search(rf"(?im)^{key}\s*=(.*)", head_of(venv / "pyvenv.cfg"))
    return found[1].strip() if found else ""


def _installed(venv: Path, file: Path) -> Path:
    """The Python that it was made from. That starts unconfined, so no checkout may supply it.

    A checkout chooses where its project seems to begin, so all that lies near the file is doubted.
    """
    python, near = venv / "bin/python", [real_path(venv), *folders_around(file)[-1:]]
    on_path = [real_path(Path(f)) for f in os.get_exec_path() if os.path.isabs(f)]
    stores = [real_path(Path(os.environ[name])) for name in _STORES if os.environ.get(name)]
    stores.append(real_path(Path(sys.base_prefix)))
    version = ".".join(_setting(venv, "version(?:_info)?").split(".")[:2])
    copied = [] if python.is_symlink() else [Path("/", _setting(venv, "home"), f"python{version}")]
    for real in map(real_path, (python, *copied)):
        is_known = real.parent in on_path or any(
            real.is_relative_to(store) and not file.is_relative_to(store) for store in stores
        )
        is_strange = not is_known and any(map(real.is_relative_to, near))
        if os.path.isfile(real) and _PYTHON.fullmatch(real.name.lower()) and not is_strange:
            return real
    if not os.path.isfile(python):
        return python
    raise InputError(f"{python} may be the project's own file; to trust it, give it as --python.")


def _is_users(venv: Path) -> bool:
    """Was it made here, by the user? One that came with a checkout cannot know its own path."""
    real = real_path(venv)
    if git.tracked(venv if real != venv else venv / "pyvenv.cfg"):
        return False
    if real != venv and checkout_of(real) not in (None, checkout_of(venv)):
        return False
    records = (real / "pyvenv.cfg", real / "bin/activate")
    text = "\n".join(head_of(record) for record in records if real_path(record) == record)
    paths = re.findall(r"""(?m)(?:VIRTUAL_ENV=["']?| -m venv (?:-\S+ )*)(/[^"'\n]*)""", text)
    return any(_is_plain(path) and real_path(Path(path)) == real for path in paths)


def _is_plain(path: str) -> bool:
    """As an installer writes one. Others lead somewhere without knowing where that is."""
    return ".." not in Path(path).parts and not re.match(r"(/\.?)+(proc|dev)/", path)


def _environment(python: Path, real: Path | None = None, *, is_users: bool = True) -> Environment:
    """Only the user's own environment may open what lies outside it."""
    real, venv = real_path(real or python), python.absolute().parent.parent
    if not os.path.isfile(real):
        raise InputError(f"There is no Python at {python}; name one with --python.")
    version, stdlib, libraries, packages = _ask(real)
    if version < _OLDEST:
        raise InputError(f"{python} is Python {version[0]}.{version[1]}; 3.10 or later is needed.")
    withheld = []
    if _is_venv(venv):
        shared = (
            packages if _setting(venv, "include-system-site-packages").lower() == "true" else []
        )
        own = [real_path(folder) for folder in venv.glob("lib/python*/site-packages")]
        inside = real_path(venv) if is_users else venv
        withheld = [
            f for f in own if not (f.is_relative_to(inside) or (is_users and reach.includes(f)))
        ]
        own = [f for f in own if f.name == "site-packages" and f not in withheld]
        packages = [*map(str, own), *shared]
    folders = [os.path.realpath(folder) for folder in packages if os.path.isdir(folder)]
    editable = list(dict.fromkeys(path for f in folders for path in _editable(Path(f))))
    withheld += [path for path in editable if not (is_users and reach.includes(path))]
    editable = [path for path in editable if path not in withheld]
    shown = os.path.relpath(python) if python.absolute().is_relative_to(Path.cwd()) else str(python)
    outside = tuple(map(str, editable)), tuple(map(str, withheld))
    return Environment(str(real), (stdlib, libraries), tuple(folders), shown, *outside)


def _editable(packages: Path) -> Iterator[Path]:
    """The code of projects that are installed from their own folders."""
    for pointer in (*packages.glob("*.pth"), *packages.glob("__editable__*finder.py")):
        form = r"^/.*\S" if pointer.suffix == ".pth" else r"'(/[^']+)'"
        for name in filter(_is_plain, re.findall(form, head_of(pointer), re.MULTILINE)):
            path = real_path(Path(name if os.path.exists(name) else f"{name}.py"))
            if os.path.exists(path) and not is_too_wide(path):
                yield path


def _ask(python: Path) -> tuple[list[int], str, str, list[str]]:
    try:
        command = [str(python), "-I", "-S", "-c", _ASK]
        said = subprocess.run(
            command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True
        )
        version, stdlib, libraries, packages = json.loads(said.stdout)
    except (OSError, ValueError, subprocess.SubprocessError):
        raise InputError(f"{python} does not run as Python 3; name one with --python.") from None
    return version, stdlib, libraries, packages
