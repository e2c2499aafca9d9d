"""Where downloads and builds are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    root = os.environ.get("SOLIDCODER_CACHE") or platformdirs.user_cache_dir("solidcoder")
    return Path(root).expanduser()
