"""The files that a program may read: Python, its packages and the system's libraries."""

import mimetypes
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
    "/dev/random",
    "/nix/store",
    "/System/Library",
)
_TABLES = (  # that the standard library looks things up in; none says anything of the user
    *mimetypes.knownfiles,
    "/etc/os-release",
    "/etc/protocols",
    "/etc/services",
    "/etc/ssl/certs",
    "/usr/share/ca-certificates",
    "/usr/share/locale",
)


def package_folders() -> list[str]:
    own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [folder for folder in own + site.getsitepackages() if os.path.isdir(folder)]


def readable_paths() -> list[str]:
    # Never a whole prefix: a virtual environment may be the root of the user's project.
    python = (sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib"))
    paths = (*_SYSTEM, *_TABLES, *python, *package_folders())
    return [str(path) for path in paths if os.path.exists(path)]


def library_variables() -> dict[str, str]:
    """Some builds of Python cannot start without this."""
    return {key: os.environ[key] for key in ("LD_LIBRARY_PATH",) if key in os.environ}
