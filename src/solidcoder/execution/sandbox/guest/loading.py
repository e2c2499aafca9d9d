"""Run source text as a module, and describe its errors by its own lines."""

import linecache
import sys
import traceback
from types import CodeType, ModuleType
from typing import Any

from solidcoder.execution.sandbox.guest import denials
from solidcoder.execution.sandbox.guest.wire import Message

PROGRAM_FILE = "solution.py"
_FRAMES_SHOWN = 8


def new_module(name: str) -> dict[str, Any]:
    sys.modules[name] = module = ModuleType(name)
    return module.__dict__


def remember(source: str, filename: str) -> None:
    """For the lines of tracebacks."""
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)


def compile_source(source: str, filename: str) -> CodeType:
    remember(source, filename)
    return compile(source, filename, "exec", dont_inherit=True)


def frames_in(error: BaseException, filename: str) -> list[traceback.FrameSummary]:
    """The last few frames of the error that lie in one file."""
    places = [
        (frame.f_code.co_name, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename == filename
    ]
    return [traceback.FrameSummary(filename, line, name) for name, line in places[-_FRAMES_SHOWN:]]


def describe(error: BaseException, filename: str = PROGRAM_FILE) -> Message:
    traceback.clear_frames(error.__traceback__)  # after a MemoryError, this makes room
    lines = traceback.format_list(frames_in(error, filename))
    lines += traceback.format_exception_only(error)
    return {
        **denials.evidence(error),  # first, so that the worker sees it with no parsing
        "raised": [kind.__name__ for kind in type(error).__mro__],
        "arguments": [text[:1000] for text in error.args if type(text) is str],
        "traceback": "".join(line[:1000] for line in lines).rstrip(),
    }
