"""Run untrusted code under limits.

A `Pool` has a worker process for each core. A worker runs jobs, which are trusted functions of
ours, and lends them its `Sandbox`: a warm fork server whose children confine themselves.

This file imports next to nothing, because the fork server loads it and must stay small.
"""

import sys

from solidcoder.core.errors import SandboxError

# Here, because elsewhere the modules of this package cannot even be imported.
if sys.platform not in ("linux", "darwin"):
    raise SandboxError(
        "programs can be confined only on Linux and macOS; on Windows, run solidcoder inside "
        "WSL2 (`wsl --install`)"
    )
