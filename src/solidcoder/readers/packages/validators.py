"""A package's own output validator."""

import os
from dataclasses import replace
from pathlib import Path

from solidcoder import languages
from solidcoder.problem import Program
from solidcoder.readers.checkers import checked
from solidcoder.readers.listing import Folder
from solidcoder.readers.packages.metadata import Metadata
from solidcoder.readers.programs import read_program


class Unusable(Exception):
    """The package has a validator that cannot be run. The message says why."""


def read_validator(folder: Folder, metadata: Metadata) -> Program | None:
    """None: the package asks for the default one."""
    files = _files(folder)
    if "custom" not in metadata.kinds and (metadata.is_legacy or not files):
        return None
    sources = [path for path in files if languages.of_suffix(path.suffix)]
    if not files:
        raise Unusable("is missing")
    if not sources:
        raise Unusable("is in a language that cannot be run")
    if len(sources) > 1:
        raise Unusable("has several source files")
    program = read_program(folder.regular(sources[0]), "output validator")
    return checked(replace(program, code=metadata.with_constants(program.code)), sources[0])


def _files(folder: Folder) -> list[Path]:
    """A program is a file, or a folder of them."""
    homes = filter(None, map(folder.find, ("output_validator", "output_validators")))
    entries = [entry for home in homes for entry in folder.entries(home)]
    return [
        path
        for entry in entries
        for path in (folder.entries(folder.confined(entry)) if os.path.isdir(entry) else [entry])
    ]
