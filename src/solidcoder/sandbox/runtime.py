"""The files that a program may read: Python, its packages and the system's libraries."""

import os
import site
import sys
import sysconfig

_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/dev/urandom",
    "/nix/store",
    "/System/Library",
)


def package_folders() -> list[str]:
    own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [folder for folder in own + site.getsitepackages() if os.path.isdir(folder)]


def readable_paths() -> list[str]:
    # Never a whole prefix: a virtual environment may be the root of the user's project.
    python = (sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib"))
    return [path for path in (*_SYSTEM, *python, *package_folders()) if os.path.exists(path)]


def library_variables() -> dict[str, str]:
    """Some builds of Python cannot start without this."""
    return {key: os.environ[key] for key in ("LD_LIBRARY_PATH",) if key in os.environ}
