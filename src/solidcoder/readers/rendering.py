"""HTML as the text that its reader saw, with each preformatted block in a code fence."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from solidcoder.core.errors import InputError
from solidcoder.readers.sections import heads_samples

_UNSEEN = (
    "head, style, noscript, template, button, select, textarea, nav, footer, svg, [hidden], "
    "script:not([type^='math/tex']), [style*='display:none'], [style*='display: none'], "
    ".MathJax_Preview, span.MathJax, .MathJax_SVG, .MathJax_CHTML, .katex-html, "
    ".btn-copy, .btn-clipboard, .input-output-copier"
)
_BLOCK = re.compile(
    r"p|div|[uod]l|li|d[dt]|section|article|main|header|aside|blockquote|center|form"
    r"|figure|figcaption|details|summary|caption|hr"
)
_MARKS = {"sup": ("^", ""), "sub": ("_", ""), "script": ("$", "$")}
_MOST_TAGS = 100_000  # the parser's time grows with the square of their depth
_DEEPEST = 120


def render(html: str) -> str:
    if len(re.findall(r"<[A-Za-z]", html)) > _MOST_TAGS:
        raise InputError("the page is too large; paste the statement's text instead")
    page = LexborHTMLParser(html.encode(errors="replace").decode())
    for node in reversed(page.css(_UNSEEN)):
        node.remove()
    return f"\n{_inside(page.body, 0)}\n" if page.body else ""


def _inside(parent: LexborNode, depth: int, *, verbatim: bool = False) -> str:
    if depth > _DEEPEST:
        raise InputError("the page nests too deeply; paste the statement's text instead")
    parts = ["\n"]
    for node in parent.iter(include_text=True):
        text = _verbatim(node, depth + 1) if verbatim else _flowing(node, depth + 1)
        is_block = bool(_BLOCK.fullmatch(node.tag or ""))
        if not verbatim and parts[-1].endswith(("\n", " ")):
            text = text.lstrip(" ")
        if is_block and not parts[-1].endswith("\n"):
            parts.append("\n")
        if text:
            parts.append(text)
    return "".join(parts[1:])


def _verbatim(node: LexborNode, depth: int) -> str:
    if node.is_text_node:
        return node.text()
    text = "\n" if node.tag == "br" else _inside(node, depth, verbatim=True)
    if node.tag == "sup":
        return f"^{text}"
    return text.removesuffix("\n") + "\n" if _BLOCK.fullmatch(node.tag or "") else text


def _flowing(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if node.is_text_node:
        return re.sub(r"[ \t\n]++", " ", node.text())
    if tag == "br":
        return "\n"
    if tag == "pre":
        return _fenced(_inside(node, depth, verbatim=True))
    if tag == "table":
        return _table(node, depth)
    if tag == "math" and (source := node.css_first("annotation")):
        return f"${source.text()}$"
    text = _inside(node, depth)
    if re.fullmatch(r"h[1-6]", tag):
        return f"\n\n## {' '.join(text.split())}\n\n" if text.strip() else ""
    if _BLOCK.fullmatch(tag):
        return text.strip(" \n") + ("\n\n" if tag == "p" else "\n") if text.strip() else ""
    before, after = _MARKS.get(tag, ("", ""))
    space = " " if node.first_child and node.first_child.text(deep=False)[:1].isspace() else ""
    return f"{before}{space}{text}{after}"


def _table(table: LexborNode, depth: int) -> str:
    """A table of samples becomes each cell under its heading."""
    rows = [
        [_inside(cell, depth + 1).strip(" \n") for cell in row.iter() if cell.tag in ("td", "th")]
        for part in table.iter()
        for row in part.iter()
        if row.tag == "tr"
    ]
    lines, headings = [], None
    for cells in rows:
        if heads_samples(cells):
            headings = cells[:2]
        elif headings and len(cells) >= 2:
            for heading, cell in zip(headings, cells, strict=False):
                lines += [heading, cell if "```" in cell else _fenced(cell.replace("\n\n", "\n"))]
        else:
            lines.append(("\n" if any("\n" in cell for cell in cells) else " | ").join(cells))
    return "\n" + "\n".join(lines) + "\n\n"


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`++", code))])
    lines = "".join(f"{line}\n" for line in code.strip("\n").split("\n")) if code.strip() else ""
    return f"\n{fence}\n{lines}{fence}\n"
