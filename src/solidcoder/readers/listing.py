"""Looking into a folder that may come from a stranger, in any letter case."""

import os
import re
from pathlib import Path

from solidcoder.core.errors import InputError


class Folder:
    """Hands out only paths that stay inside the folder, since their text goes to a provider."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._real_root = os.path.realpath(root)

    def find(self, name: str) -> Path | None:
        """The entry at the relative path `name`, in that letter case if there is a choice."""
        path = self.root
        for part in Path(name).parts:
            matches = [e for e in self.entries(path) if e.name.lower() == part.lower()]
            if not matches:
                return None
            path = self.confined(min(matches, key=lambda entry: entry.name != part))
        return path

    def file(self, name: str) -> Path | None:
        path = self.find(name)
        return path and self.regular(path)

    def entries(self, directory: Path) -> list[Path]:
        """A directory's visible entries, in natural order. They are not yet `confined`."""
        try:
            found = [entry for entry in directory.iterdir() if not entry.name.startswith(".")]
        except NotADirectoryError:
            return []
        except OSError as error:
            raise InputError(f"{str(directory)!r} cannot be read: {error.strerror}") from None
        return sorted(found, key=_natural_order)

    def confined(self, path: Path) -> Path:
        if not Path(os.path.realpath(path)).is_relative_to(self._real_root):
            raise InputError(f"{str(path)!r} leads out of the problem's folder; copy it in")
        return path

    def regular(self, path: Path) -> Path:
        """Refuse pipes and devices too: reading one may never end."""
        if not os.path.isfile(self.confined(path)):
            raise InputError(f"{str(path)!r} is not a regular file")
        return path


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", path.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
