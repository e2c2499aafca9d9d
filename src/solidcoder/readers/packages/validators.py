"""A package's own output validator."""

import os
from dataclasses import replace
from pathlib import Path

from solidcoder.core import languages
from solidcoder.core.program import Program
from solidcoder.readers.checkers import checked
from solidcoder.readers.listing import Folder
from solidcoder.readers.packages.metadata import Metadata
from solidcoder.readers.programs import read_program

_STAND_IN = """\
# In place of the package's validator: any output but the answer may be right or wrong.
import sys
from itertools import zip_longest

with open(sys.argv[2], "rb") as answer:
    pairs = zip_longest(answer, sys.stdin.buffer, fillvalue=b"")
    if all(expected.split() == actual.split() for expected, actual in pairs):
        sys.exit(42)
sys.exit("the output is not the answer, and the package's validator {reason}; give --checker")
"""


class Unusable(Exception):
    """The package has a validator that cannot be run. The message says why."""


class Missing(Unusable):
    pass


def stand_in(reason: Unusable) -> Program:
    """A validator that accepts the answer itself, and gives no verdict on anything else."""
    return Program(_STAND_IN.format(reason=reason))


def read_validator(folder: Folder, metadata: Metadata) -> Program | None:
    """None: the package asks for the default one."""
    files = _files(folder)
    if not metadata.kinds & {"custom", "interactive"} and (metadata.is_legacy or not files):
        return None
    sources = [path for path in files if languages.of_suffix(path.suffix)]
    if not files:
        raise Missing("is missing")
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
