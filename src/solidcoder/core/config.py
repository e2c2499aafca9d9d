"""Where the user's own settings file is, and which of its tables is ours."""

from pathlib import Path
from typing import Any

import platformdirs

from solidcoder.core.caches import NO_HOME


def users_file() -> Path:
    try:
        return platformdirs.user_config_path("solidcoder") / "config.toml"
    except RuntimeError:
        return NO_HOME / "config.toml"


def tool_table(document: dict[str, Any]) -> object:
    """`[tool.solidcoder]`, if it is there."""
    tools = [tool for key, tool in document.items() if key.lower() == "tool"]
    entries = (entry for tool in tools if isinstance(tool, dict) for entry in tool.items())
    return next((table for key, table in entries if key.lower() == "solidcoder"), None)


def users_table(document: dict[str, Any]) -> object:
    pasted = tool_table(document)  # from a pyproject.toml, heading and all
    return pasted if pasted is not None and len(document) == 1 else document
