"""The HTML report: one file that needs no server and no network."""

from solidcoder.bench.views.page.document import render

__all__ = ["render"]
