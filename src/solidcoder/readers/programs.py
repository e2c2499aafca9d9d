"""A program's file. Its suffix names its language."""

import json
import os
import re
from pathlib import Path

from solidcoder import languages
from solidcoder.errors import InputError
from solidcoder.problem import Program
from solidcoder.program import Source
from solidcoder.readers.files import MB, check_text, read_text

# Comments and strings are matched too, so that nothing inside them is taken for an include.
_INCLUDE = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'\\?.'"""
    r"""|^[ \t]*#[ \t]*include[ \t]*(?:"|<(?=testlib\.h>))([^">\n]+)[">]"""
    r"|^[ \t]*#[ \t]*(?:endif|else)\b[ \t]*(?://.*)?$",
    re.MULTILINE,
)
_SOURCES = (".h", ".hh", ".hpp", ".hxx", ".inc", ".tcc", ".c", ".cc", ".cpp", ".cxx")
_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)
_WITH_HEADERS = 4 * MB
_MOST_INCLUDES = 200


def read_source(path: Path, *, with_headers: bool = True) -> Source:
    program = read_program(path, "program", with_headers=with_headers)
    return Source(program.code, str(path), program.language)


def read_program(path: Path, what: str, *, with_headers: bool = True) -> Program:
    """`with_headers` writes in a C or C++ file's own headers, since a compiler sees one file."""
    language = languages.of_suffix(path.suffix)
    if not language and path.suffix.lower() not in ("", ".txt") and os.path.isfile(path):
        suffixes = ", ".join(each.suffixes[0] for each in languages.LANGUAGES.values())
        raise InputError(f"the {what} {str(path)!r} must be source code that ends in {suffixes}")
    code = read_text(path, what)
    if with_headers and language and language.name in ("c", "cpp"):
        name = f"your/solution{language.suffixes[0]}"  # no such file, so no wrong line is quoted
        code = _Headers(path, what).written_in(code, path, name)
    return Program(code, language.name if language else languages.PYTHON)


class _Headers:
    """Only those in the program's folder or below it: their text may go to a provider."""

    def __init__(self, program: Path, what: str) -> None:
        self._root = Path(os.path.realpath(program.parent))
        self._subject = f"the {what} {str(program)!r}, with its headers,"
        self._open: list[Path] = []
        self._includes = 0

    def _own(self, path: Path) -> Path | None:
        file = Path(os.path.realpath(path))
        is_own = file.is_relative_to(self._root) and file.suffix.lower() in _SOURCES
        return file if is_own and os.path.isfile(file) else None

    def written_in(self, code: str, path: Path, name: str) -> str:
        def header(include: re.Match[str]) -> str:
            if self._includes and not include[1] and include[0].lstrip().startswith("#"):
                # A header in the branch that was left out has moved the lines all the same.
                return f'{include[0]}\n#line {_line_of(include) + 1} "{name}"'
            if not include[1] or not (file := self._own(path.parent / include[1])):
                return include[0]
            if file in self._open:  # its guard is sure to be set
                return ""
            self._includes += 1
            if self._includes > _MOST_INCLUDES:
                raise InputError(f"{self._subject} has more than {_MOST_INCLUDES} includes")
            try:
                text = read_text(file, "header", allow_empty=True)
            except InputError as error:  # it matters only if no `#if` leaves it out
                return f"#error {json.dumps(str(error))}"
            self._open.append(file)
            body = self.written_in(_ONCE.sub("", text), file, include[1])
            self._open.pop()
            lines = [f'#line 1 "{include[1]}"', body]
            if _ONCE.search(text):
                guard = f"INCLUDED_{str(file.relative_to(self._root)).encode().hex()}"
                lines = [f"#ifndef {guard}", f"#define {guard}", *lines, "#endif"]
            return "\n".join([*lines, f'#line {_line_of(include)} "{name}"', ""])

        whole = _INCLUDE.sub(header, code)
        check_text(whole, self._subject, limit=_WITH_HEADERS, allow_empty=True)
        return whole


def _line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
