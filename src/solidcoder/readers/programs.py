"""A program's file. Its suffix names its language."""

import ast
import os
import re
import sys
from pathlib import Path

from solidcoder.core import languages, reach, syntax
from solidcoder.core.config import users_file
from solidcoder.core.errors import InputError
from solidcoder.core.languages import paths
from solidcoder.core.languages.builtin import BUILT_IN
from solidcoder.core.program import PYTHON, Program, Source
from solidcoder.core.wording import brief
from solidcoder.readers.files import MB, check_text, read_text

# Comments and strings are matched too, so that nothing inside them is taken for an include.
_INCLUDE = re.compile(
    r"""//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|'\\?.'"""
    r"""|^[ \t]*#[ \t]*include[ \t]*(?:"|<(?=testlib\.h>|[^>\n]*/))([^">\n]+)[">]"""
    r"|^[ \t]*#[ \t]*(?:endif|else)\b[ \t]*(?://.*)?$"
    r"|^[ \t]*#[ \t]*(?P<guard>ifndef[ \t]+(\w+)(?=\s*#[ \t]*define[ \t]+\3\b))"
    r"|^[ \t]*#[ \t]*(?P<condition>if|endif)",
    re.MULTILINE,
)
_SOURCES = re.compile(r"\.(?:[ch](?:pp|xx|\+\+)?|hh|cc|[it]pp|[it]xx|in[cl]|tcc)", re.IGNORECASE)
# Under any other name, a file must read as C, or as a table of numbers: it might hold a key.
_READS_AS_C = re.compile(
    r"^[ \t]*+(?:#[ \t]*+(?:include ?[<\"]|define \w|pragma \w|ifn?def \w)"
    r"|(?:template|namespace|using|typedef|struct|class|enum|static|inline|extern|const|constexpr"
    r"|void|bool|int|long|unsigned|double|auto)\b.*[;{}>)]$)|\A[-\d\s{}.]*+,[-\d\s{}.,]*+\Z",
    re.MULTILINE,
)
_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)
_IMPORTS = {  # at the margin, where no condition or handler is around them
    "rust": re.compile(r"(?<!\]\n)^(?:pub )?mod (\w++);", re.MULTILINE),
    "javascript": re.compile(
        r"""^(?:const|let|var|import)\b[^'"\n]*?(?:require\(|from )['"](\.[^'"\n]*+)""",
        re.MULTILINE,
    ),
}
_WITH_INCLUDES = {*BUILT_IN["c"].suffixes, *BUILT_IN["cpp"].suffixes}
_WITH_HEADERS = 4 * MB
_MOST_INCLUDES = 200


def read_program(
    path: Path, what: str, *, with_headers: bool = True, preferred: str | None = None
) -> Program:
    """`with_headers` writes in a C or C++ file's own headers, since a compiler sees one file.

    `preferred` names the language, if it is among those that share the suffix.
    """
    reach.check(path)
    language = languages.of_suffix(path.suffix, preferred and languages.named(preferred).name)
    if not language and path.suffix.lower() not in ("", ".txt") and os.path.isfile(path):
        suffixes = dict.fromkeys(each.suffixes[0] for each in languages.LANGUAGES.values())
        raise InputError(
            f"the {what} {str(path)!r} must be source code that ends in {', '.join(suffixes)}; "
            f"or add its language to {users_file()}"
        )
    code = read_text(path, what)
    if with_headers and language and _WITH_INCLUDES.intersection(language.suffixes):
        name = f"your/solution{language.suffixes[0]}"  # no such file, so no wrong line is quoted
        libraries = paths.named_in([*language.build[1:], *language.readable])
        code = _Headers(path, what, libraries).written_in(code, path, name)
    return Program(code, language.name if language else PYTHON)


def check_alone(program: Source) -> None:
    """A program runs without the modules beside it, and is not to be blamed for their absence."""
    if not program.path:
        return
    # By the suffix's own language, since PyPy's imports are Python's.
    suffixes = languages.LANGUAGES[program.language].suffixes
    kin = next((each for each in BUILT_IN.values() if each.suffixes[0] in suffixes), None)
    if not kin:
        return
    folder, suffix = Path(program.path).parent, kin.suffixes[0]
    for name in _imported(Program(program.code, kin.name)):
        files = [f"{name}{suffix}", f"{name}/__init__{suffix}", f"{name}/mod{suffix}"]
        if name.startswith(".") or any(os.path.isfile(folder / file) for file in files):
            raise InputError(
                f"{program.path} imports {brief(name)}, and a program must be one file; "
                "paste the module into it."
            )


def _imported(program: Program) -> list[str]:
    if program.language != PYTHON:
        return (
            _IMPORTS[program.language].findall(program.code) if program.language in _IMPORTS else []
        )
    names = []
    for statement in syntax.statements(program.code):
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            names.append("." * statement.level + (statement.module or ""))
    own = [name for name in names if name.partition(".")[0] not in sys.stdlib_module_names]
    return [name if name.startswith(".") else name.replace(".", "/") for name in own]


class _Headers:
    """Only those in the program's folder or below it: their text may go to a provider."""

    def __init__(self, program: Path, what: str, libraries: list[str]) -> None:
        """The compiler itself may read the `libraries`."""
        self._root = Path(os.path.realpath(program.parent))
        self._libraries = [Path(library) for library in libraries]
        self._subject = f"the {what} {str(program)!r}, with its headers,"
        self._open: list[Path] = []
        self._includes = 0

    def written_in(self, code: str, path: Path, name: str, *, optional: bool = False) -> str:
        """`optional`: an `#if` may leave this file out."""
        conditions = [optional]  # for each open `#if`, whether it is more than an include guard

        def replacement(found: re.Match[str]) -> str:
            if found[1]:
                return self._header(found, path, name, optional=any(conditions))
            if found["guard"] or found["condition"] == "if":
                conditions.append(not found["guard"])
            elif found[0].lstrip().startswith("#"):
                if len(conditions) > 1:
                    conditions[-1:] = [True] if found[0].lstrip("# \t").startswith("else") else []
                if self._includes and not found["condition"]:
                    # A header in the branch that was left out has moved the lines all the same.
                    return f'{found[0]}\n#line {_line_of(found) + 1} "{name}"'
            return found[0]

        whole = _INCLUDE.sub(replacement, code)
        check_text(whole, self._subject, limit=_WITH_HEADERS, allow_empty=True)
        return whole

    def _header(self, include: re.Match[str], path: Path, name: str, *, optional: bool) -> str:
        wanted = include[1]
        # `<atcoder/all>` is built with `-I .`, but a copy of `<bits/stdc++.h>` is not wanted.
        is_fallback = include[0].endswith(">") and "/" in wanted
        try:
            file = self._find(wanted, [self._root] if is_fallback else [path.parent, self._root])
            if file is None:
                return include[0]
            if file in self._open:  # its guard is sure to be set
                return ""
            text = self._read(file, wanted)
        except InputError:
            if in_library := self._in_library(wanted, self._root if is_fallback else path.parent):
                return f'#include "{in_library}"'
            if optional:
                return include[0]
            raise
        self._includes += 1
        if self._includes > _MOST_INCLUDES:
            raise InputError(f"{self._subject} has more than {_MOST_INCLUDES} includes")
        self._open.append(file)
        body = self.written_in(_ONCE.sub("", text), file, wanted, optional=optional)
        self._open.pop()
        lines = [f'#line 1 "{wanted}"', body]
        if _ONCE.search(text):
            guard = f"INCLUDED_{str(file.relative_to(self._root)).encode().hex()}"
            lines = [f"#ifndef {guard}", f"#define {guard}", *lines, "#endif"]
        if is_fallback:
            lines = [f"#if __has_include(<{wanted}>)", include[0], "#else", *lines, "#endif"]
        return "\n".join([*lines, f'#line {_line_of(include)} "{name}"', ""])

    def _in_library(self, wanted: str, place: Path) -> Path | str | None:
        """The name by which the compiler finds a header that we may not write in."""
        file = Path(os.path.realpath(place / wanted))
        for library in self._libraries:
            real = Path(os.path.realpath(library))
            found = Path(os.path.realpath(library / wanted))
            is_meant = found == file or not os.path.lexists(place / wanted)
            if is_meant and found.is_relative_to(real) and os.path.isfile(found):
                return wanted
            if file.is_relative_to(real) and os.path.isfile(file):
                return library / file.relative_to(real)
        return None

    def _find(self, wanted: str, places: list[Path]) -> Path | None:
        for place in places:
            file = Path(os.path.realpath(place / wanted))
            if not file.is_relative_to(self._root):
                if wanted.startswith("/usr/"):  # the compiler's own
                    return None
                raise self._refusal(
                    wanted, "is outside its folder; copy it in, or add an -I flag for it"
                )
            if os.path.isfile(file):
                return file
        return None

    def _read(self, file: Path, wanted: str) -> str:
        text = read_text(file, "header", allow_empty=True)
        if _SOURCES.fullmatch(file.suffix) or not text.strip():
            return text
        is_hidden = any(part.startswith(".") for part in file.relative_to(self._root).parts)
        if is_hidden or not _READS_AS_C.search(text):
            raise self._refusal(wanted, "may be no header; if it is one, end its name in .h")
        return text

    def _refusal(self, wanted: str, reason: str) -> InputError:
        return InputError(f"{self._subject} cannot be built: `{brief(wanted)}` {reason}")


def _line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
