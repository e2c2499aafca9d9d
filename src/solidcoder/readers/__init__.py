"""Problems as people have them: statements, Python stubs and folders. No user's code is run."""

from solidcoder.readers.files import read_stdin, read_text
from solidcoder.readers.harnesses import read_harness
from solidcoder.readers.programs import read_program
from solidcoder.readers.rules import make_rules
from solidcoder.readers.sources import parse_problem, read_problem

__all__ = [
    "make_rules",
    "parse_problem",
    "read_harness",
    "read_problem",
    "read_program",
    "read_stdin",
    "read_text",
]
