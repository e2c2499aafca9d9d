"""What a call gives as text or as a path. Which of the two is never guessed."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from solidcoder import readers
from solidcoder.core import languages, reach, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.events import Listener
from solidcoder.core.problem import Harness, Problem
from solidcoder.core.program import PYTHON, Program, Source
from solidcoder.project.reading import ProjectOptions
from solidcoder.readers.files import check_text
from solidcoder.readers.harnesses import parse_harness
from solidcoder.workflows import loading

_ONE_OF = 'give {"text": "..."} or {"path": "..."}'


def _usable(path: str) -> str:
    if not path or "\0" in path:
        raise ValueError("this is not a path")
    path = os.path.expanduser(path)
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise ValueError("this is not a file or a folder")  # reading a pipe might never end
    return path


PathText = Annotated[str, Field(max_length=4096), AfterValidator(_usable)]


class Given(BaseModel):
    """Either `text` or `path`."""

    model_config = ConfigDict(extra="forbid")

    text: str | None = Field(None, description="The content itself.")
    path: PathText | None = Field(
        None, description="In your roots; absolute, or from the server's folder."
    )

    @model_validator(mode="before")
    @classmethod
    def _is_an_object(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            raise ValueError(_ONE_OF)
        return value

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.path is None):
            raise ValueError(f"{_ONE_OF}, and not both")
        return self


class Code(Given):
    """A program: either `text` with its `language`, or a `path`, whose suffix names it."""

    language: str | None = Field(
        None, description=f"{', '.join(languages.LANGUAGES)}. Default for text: python."
    )


def problem(given: Given, listener: Listener, options: ProjectOptions) -> Problem:
    if given.path:
        return loading.load_problem(given.path, listener, options)
    loading.refuse_options(options)
    return readers.parse_problem(_text(given, "problem"))


def source(given: Code, what: str = "program", *, with_headers: bool = True) -> Source:
    named = languages.named(given.language).name if given.language else None
    if not given.path:
        return Source(_text(given, what), None, named or PYTHON)
    read = readers.read_program(path := Path(given.path), what, with_headers=with_headers)
    if languages.of_suffix(path.suffix) and named not in (None, read.language):
        raise InputError(f"{path} is {read.language}, and its language is given as {named}.")
    return Source(read.code, given.path, named or read.language)


def program(given: Code, what: str = "program") -> Program:
    read = source(given, what)
    return Program(read.code, read.language)


def harness(given: Given) -> Harness:
    if given.path:
        return readers.read_harness(Path(given.path))
    try:
        syntax.parse_or_raise(text := _text(given, "harness"))
    except SyntaxError as error:
        raise InputError(f"the harness is not valid Python: {syntax.describe(error)}") from None
    return parse_harness(text)


def output(path: str | None) -> Path | None:
    """Resolved, since on the way to `a/new/../../b` the folder `a/new` would be made."""
    if not path:
        return None
    reach.check(Path(path))
    return reach.real_path(Path(path))


def _text(given: Given, what: str) -> str:
    text = (given.text or "").removeprefix("\ufeff").replace("\r\n", "\n")
    check_text(text, f"the {what}")
    if len(text.split()) == 1 and (what == "problem" or languages.of_suffix(Path(text).suffix)):
        raise InputError(f"`text` is the {what} itself; for a file, give `path`.")
    return text
