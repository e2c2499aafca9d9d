"""The manual's links lead somewhere, and its list of flags is current."""

import functools
import re
import runpy
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


@functools.cache
def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    """As GitHub makes them."""
    found, tokens = [], parsed(page)
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[number + 1].children)
            found.append(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if n else name for name in found for n in range(found.count(name))}


def broken_links(page):
    parts = (part for token in parsed(page) for part in token.children or ())
    for link in filter(None, (part.attrs.get("href") or part.attrs.get("src") for part in parts)):
        if not (address := urlsplit(link)).scheme:
            target = (page.parent / unquote(address.path)).resolve() if address.path else page
            anchor = unquote(address.fragment) if target.suffix == ".md" else None
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    links = ["#the-run-tool", "a.md#the-run-tool-1", "https://example.com/#x", "b.md", "a.md#run"]
    text = "# The `run` tool\n# The run tool!\n" + "".join(f"[x]({link})\n" for link in links)
    (page := tmp_path / "a.md").write_text(text)
    assert list(broken_links(page)) == ["b.md", "a.md#run"]


def test_the_flags_are_current():
    script = runpy.run_path(str(ROOT / "scripts/flags.py"))
    assert script["PAGE"].read_text() == script["page"](), "run: uv run scripts/flags.py"
