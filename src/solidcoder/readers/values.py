"""Reading Python and JSON values out of running text."""

import ast
import re

from solidcoder.core import syntax
from solidcoder.readers.findings import Doubtful

_STRING = (
    r"""[rb]?"(?:[^"\\\n]|\\.)*+"|[rb]?'(?:[^'\\\n]|\\.)*+'"""
    r"|\u201c[^\u201c\u201d\n]*+\u201d|\u2018[^\u2018\u2019\n]*+\u2019"
)
_NUMBER = r"[-+\u2212\u2013]?(?:\d\w*+(?:\.\d\w*+)?|\.\d++)(?:(?<=[eE])[-+]\d++)?"
_ATOM = re.compile(rf"{_STRING}|{_NUMBER}|set\(\)|\w++")
_TOKEN = re.compile(rf"(?P<string>{_STRING})|\w++|\s++|.")
_MARKDOWN_ESCAPE = re.compile(r"(?<!\\)\\[*_]")
_JSON_WORDS = {"true": "True", "false": "False", "null": "None"}

# Working such as `12 - 5 = 7`, up to its result.
_WORKING = re.compile(r"[-(]*+\d[\d.) ]*+[-+*/^][-+*/^\d.() ]*+= *+(?=-?\d)")
# What may follow a value without changing its meaning. `, 2`, ` or 3` and ` if x` do change it.
_HARMLESS_END = re.compile(
    r"""[`*]*+[ \t]*+(?:$|\#|//|\||"{3}|[.;](?!\S)|,[ \t]*+$
        |(?<=\s)\((?![^)\n]{0,80}\b(?:approx|about|round|or\b|any\b))[^\W\d]
        |(?<=\s)\(\d[^=)\n]{0,80}[-+*=]
        |,?[ ]*+(?:because|since|as|but|while|whereas|explanation|in[ ]th(?:is|at)[ ]order)\b
        |(?:,[ ]*+(?:and[ ])?|and[ ])(?=`?\w++\(|for[ ])
        |[-\u2013\u2014]++[ ][^\W\d]{2})""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_RAISES = re.compile(
    r"(?:raises?|throws?) (?:an? )?`?((?:[A-Z]\w*)?(?:Error|Exception))\b", re.ASCII
)
_BINDING = re.compile(r"`?([^\W\d]\w*+)`?[ \t]*+[=:]\s*+")
_SEPARATOR = re.compile(r"`?\s*+(?:[,;]\s*+)?(?:and\s++)?(?:[-*] )?")


def scan(text: str, start: int) -> tuple[int, bool]:
    """Where the value or bracketed group at `start` ends, and whether it is complete.

    Callers go on from that end even when it is not, which keeps their searches linear.
    """
    if not text.startswith(("(", "[", "{"), start):
        atom = _ATOM.match(text, start)
        return (atom.end(), True) if atom else (start, False)
    depth = 0
    for token in _TOKEN.finditer(text, start):
        piece = token.group()
        if piece in ("(", "[", "{"):
            depth += 1
        elif piece in (")", "]", "}"):
            depth -= 1
            if depth == 0:
                return token.end(), True
        elif piece in ("'", '"') or ("\n" in piece and not _wraps(text, token)):
            return token.start(), False
    return len(text), False


def to_python(source: str) -> ast.expr | None:
    """Parse an expression that may hold `true`, `null`, curly quotes or a typographic minus."""
    return syntax.expression(respell(source))


def respell(source: str) -> str:
    return _TOKEN.sub(_respell_token, source)


def refuse_markdown_escapes(source: str) -> None:
    if _MARKDOWN_ESCAPE.search(source):
        raise Doubtful("its backslash may belong to the Markdown, not to the string")


def literal(source: str) -> ast.expr:
    node = to_python(source)
    if node is None or not syntax.is_literal(node):
        raise Doubtful(f"{source.strip() or 'nothing'} is not a Python literal")
    if source.lstrip().startswith("(") and not isinstance(node, ast.Tuple | ast.BinOp):
        raise Doubtful(f"{source.strip()} may or may not be meant as a tuple")
    return node


def output_span(text: str, start: int) -> tuple[str, int]:
    """The text of the output that is stated at `start`, and its end.

    Where the words after a value may alter it, the rest of the line comes too, so that
    `as_output` refuses it.
    """
    if raises := _RAISES.match(text, start):
        return f"raises {raises[1]}", raises.end()
    if working := _WORKING.match(text, start):
        start = working.end()
    end, complete = scan(text, start)
    if complete and _HARMLESS_END.match(text, end):
        return text[start:end], end
    end = line_end(text, end)
    return text[start:end], end


def as_output(source: str) -> str:
    """An `Example.output`: a Python literal, or `raises SomeError`."""
    if raises := _RAISES.fullmatch(source):
        return f"raises {raises[1]}"
    node = literal(source)
    if isinstance(node, ast.Tuple) and not source.lstrip().startswith("("):
        raise Doubtful(f"{source.strip()} is not a single value")
    return ast.unparse(node)


def read_bindings(text: str, start: int = 0) -> tuple[list[tuple[str | None, str]], int]:
    """The names and value texts in `a = 1, b = [2]` or `1, [2]`, and where reading stopped."""
    bindings: list[tuple[str | None, str]] = []
    position = end = start
    while True:
        named = _BINDING.match(text, position)
        if not named and bindings and bindings[0][0]:
            return bindings, end
        value_start = named.end() if named else position
        stop, complete = scan(text, value_start)
        if not complete:
            return bindings, stop if stop > value_start else end
        bindings.append((named[1] if named else None, text[value_start:stop]))
        end = stop
        separator = _SEPARATOR.match(text, end)
        if not separator or not separator.group():
            return bindings, end
        position = separator.end()


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _wraps(text: str, space: re.Match[str]) -> bool:
    """Whether a line break falls where a long value would be wrapped."""
    return text[space.start() - 1] in "([{,:" or text.startswith(tuple(")]},"), space.end())


def _respell_token(token: re.Match[str]) -> str:
    piece = token.group()
    if token["string"]:
        return repr(piece[1:-1]) if piece[0] in "\u201c\u2018" else piece
    return "-" if piece in ("\u2212", "\u2013") else _JSON_WORDS.get(piece, piece)
