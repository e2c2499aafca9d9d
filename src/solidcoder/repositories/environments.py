"""Find the Python that a project runs with. None of the project's own files is run to do so."""

import json
import os
import subprocess
import sys
from pathlib import Path

from solidcoder.errors import InputError
from solidcoder.project import Environment

_OLDEST = [3, 10]
_ASK = (
    "import json, site, sys, sysconfig; print(json.dumps([sys.version_info[:2], "
    "sysconfig.get_path('stdlib'), sys.base_prefix + '/lib', site.getsitepackages()]))"
)


def find_environment(file: Path, root: Path, wanted: Path | None) -> Environment:
    """The one that is wanted, that holds the file, the project's, the active one, or ours."""
    if wanted:
        return _environment(wanted / "bin/python" if wanted.is_dir() else wanted, None)
    own = [folder for folder in (*file.parents, root / ".venv", root / "venv") if _is_venv(folder)]
    active = [Path(os.environ[n]) for n in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(n)]
    if own:
        return _environment(own[0] / "bin/python", root)
    return _environment(active[0] / "bin/python" if active else Path(sys.executable), None)


def _is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def _environment(python: Path, strangers: Path | None) -> Environment:
    """The interpreter starts unconfined, so it may not be a file of the folder `strangers`."""
    real, venv = Path(os.path.realpath(python)), python.absolute().parent.parent
    if not os.path.isfile(real):
        raise InputError(f"There is no Python at {python}; name one with --python.")
    if strangers and (real.is_relative_to(strangers) or not real.name.startswith("python")):
        raise InputError(f"{python} is the project's own file; to trust it, give it as --python.")
    version, stdlib, libraries, packages = _ask(real)
    if version < _OLDEST:
        raise InputError(f"{python} is Python {version[0]}.{version[1]}; 3.10 or later is needed.")
    if _is_venv(venv):
        settings = (venv / "pyvenv.cfg").read_text(errors="replace").replace(" ", "").lower()
        shared = packages if "include-system-site-packages=true" in settings else []
        own = (folder.resolve() for folder in venv.glob("lib/python*/site-packages"))
        packages = [*(str(folder) for folder in own if folder.name == "site-packages"), *shared]
    folders = [os.path.realpath(folder) for folder in packages if os.path.isdir(folder)]
    shown = os.path.relpath(python) if python.absolute().is_relative_to(Path.cwd()) else str(python)
    return Environment(str(real), (stdlib, libraries), tuple(folders), shown)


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
