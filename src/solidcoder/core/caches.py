"""Where downloads and builds are kept."""

import os
from pathlib import Path

import platformdirs

# With no home folder, as with one that cannot be written: nothing is found there, or kept.
NO_HOME = Path("/dev/null/no-home-folder")


def cache_folder() -> Path:
    try:
        root = os.environ.get("SOLIDCODER_CACHE") or platformdirs.user_cache_dir("solidcoder")
        return Path(root).expanduser()
    except RuntimeError:
        return NO_HOME
