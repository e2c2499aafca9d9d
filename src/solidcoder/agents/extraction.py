"""Find the program in a reply, among drafts, usage examples and sample outputs."""

import ast
import re
import textwrap

from solidcoder.agents import pieces
from solidcoder.agents.demonstrations import without_demonstration
from solidcoder.agents.replies import code_blocks
from solidcoder.core import stubs, syntax
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.problem import Function, Problem
from solidcoder.core.program import PYTHON

_STARTS_CODE = re.compile(
    r"^(?:import |from \S+ import |(?:async )?def |class |@\w|\w[\w, ]* = )", re.MULTILINE
)
_RUNS = re.compile(r"\bmain\s*\(|\bstdin\b|\breadFileSync\b")
_MOST_TRIMS = 40
_STATIC = {"staticmethod", "classmethod"}


def blocks_in(reply: str, language: str = PYTHON) -> list[str]:
    """The blocks that may be code in the language; with no fence, the reply's own code."""
    labels = ("", "code", language, *LANGUAGES[language].aliases)
    labels += ("c",) * (language == "cpp")  # models are loose about it
    blocks = [block.code for block in code_blocks(reply) if block.label in labels]
    if language == PYTHON and (bare := _unfenced(reply)):
        blocks.insert(0, bare)
    elif language != PYTHON and "```" not in reply and reply.rstrip().endswith(("}", ";")):
        blocks.append(reply.strip("\n") + "\n")
    return blocks


def _unfenced(reply: str) -> str | None:
    """Python that stands before any fence, perhaps between lines of prose."""
    text = textwrap.dedent(re.split(r"^[ \t]*```", reply, maxsplit=1, flags=re.MULTILINE)[0])
    if not _is_code(text):
        start = _STARTS_CODE.search(text)
        paragraphs = text[start.start() :].split("\n\n") if start else []
        ends = range(len(paragraphs), 0, -1)[:_MOST_TRIMS]
        text = next(filter(_is_code, ("\n\n".join(paragraphs[:end]) for end in ends)), "")
    return text.strip("\n") + "\n" if text else None


def _is_code(text: str) -> bool:
    """A heading is a comment and a word is a name, so merely parsing is not enough."""
    telling = (ast.Call, ast.Return, syntax.Definition)
    return any(isinstance(n, telling) for s in syntax.statements(text) for n in ast.walk(s))


def choose_block(reply: str, name: str | None, language: str = PYTHON) -> str | None:
    """The last block that most looks like an answer. `name` is the function wanted, if any."""
    return _choose(blocks_in(reply, language), reply, name, language)


def _choose(blocks: list[str], reply: str, name: str | None, language: str) -> str | None:
    if len(blocks) == 1 and language == PYTHON and _is_code(blocks[0]):
        return blocks[0]  # the usual reply, and ranking takes longer than grading it

    def likeness(code: str) -> tuple[bool, ...]:
        if language != PYTHON:
            is_long = len(code) > max(map(len, blocks)) / 2
            return (bool(_RUNS.search(code)), is_long and bool(re.search(r"[;{(]", code)))
        parses = syntax.parse(code) is not None
        if name:
            defines = _defines(code, name)
            return (defines and parses, defines, _is_code(code))
        writes = bool(pieces.WRITES.search(code))
        talks = writes and bool(pieces.READS.search(code))
        whole = talks and parses and not pieces.is_aside(code, blocks, reply)
        return (whole, talks and parses, talks, writes and parses, _is_code(code))

    best = max(reversed(blocks), key=likeness, default=None)
    return best if best and any(likeness(best)) else None


def _defines(code: str, name: str) -> bool:
    if (tree := syntax.parse(code)) is None:
        return bool(re.search(rf"\b(def|class) {re.escape(name)}\b", code))
    if any(isinstance(s, ast.Assign) and name in syntax.names_bound(s) for s in tree.body):
        return True
    functions = [n for n in ast.walk(tree) if isinstance(n, syntax.Definition) and n.name == name]
    return any(not _is_placeholder(s) for function in functions for s in function.body)


def _is_placeholder(statement: ast.stmt) -> bool:
    if isinstance(statement, syntax.Routine):  # a class's starter code, said again
        return all(map(_is_placeholder, statement.body))
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or isinstance(statement, ast.Pass)


def answer_in(reply: str, problem: Problem) -> str | None:
    if problem.language == PYTHON:
        return program_in(reply, problem.function)
    return choose_block(reply, None, problem.language)


def program_in(reply: str, function: Function | None) -> str | None:
    """A Python program that stands alone, or None where the reply holds none."""
    blocks = blocks_in(reply)
    code = _choose(blocks, reply, function.name if function else None, PYTHON)
    if code is None:
        return None
    if function is None:
        return pieces.with_helpers(pieces.with_entry_point(code, blocks), blocks)
    code = without_demonstration(_with_signature(code, function), function.owner or function.name)
    code = pieces.with_helpers(code, blocks)
    support = stubs.support(function)
    return syntax.with_what_it_needs(code, function.offered, support) if support else code


def _with_signature(code: str, function: Function) -> str:
    """Complete a reply that gives only the body, or methods without their class."""
    body, definition = syntax.statements(code), stubs.signature(function)
    if function.is_class and not _defines(code, function.name):
        return _in_class(code, body, function.name, [s for s in body if _is_method(s)])
    if definition and body and isinstance(body[-1], ast.Return):
        keyword = "async def" if isinstance(definition, ast.AsyncFunctionDef) else "def"
        head = f"{keyword} {function.name}({ast.unparse(definition.args)}):\n"
        code = head + textwrap.indent(code, "    ")
        body = syntax.statements(code)
    methods = [s for s in body if isinstance(s, syntax.Routine) and s.name == function.name]
    is_static = bool(definition and syntax.marks(definition) & _STATIC)
    if function.owner and methods and (is_static or _is_method(methods[0])):
        return _in_class(
            code, body, function.owner, [s for s in body if s in methods or _is_method(s)]
        )
    return code


def _is_method(statement: ast.stmt) -> bool:
    if not isinstance(statement, syntax.Routine):
        return False
    first = [parameter.arg for parameter in statement.args.posonlyargs + statement.args.args][:1]
    return first == ["self"] or bool(syntax.marks(statement) & _STATIC)


def _in_class(code: str, body: list[ast.stmt], name: str, members: list[ast.stmt]) -> str:
    """The code's imports and helpers, and then a class of the members."""
    if not members:
        return code
    declared = ast.Import | ast.ImportFrom | syntax.Definition
    others = [s for s in body if s not in members]
    used = {n for member in members for n in syntax.names_read(member)}
    before = [s for s in others if isinstance(s, declared) or syntax.names_bound(s) & used]
    head = "".join(syntax.text_of(s, code) for s in before if name not in syntax.names_read(s))
    inside = textwrap.indent("\n".join(syntax.text_of(s, code) for s in members), "    ")
    return f"{head}class {name}:\n{inside}"
