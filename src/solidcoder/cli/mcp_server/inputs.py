"""What a call gives as text or as a path. Which of the two is never guessed."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from solidcoder.cli import problems
from solidcoder.core import languages, reach, syntax
from solidcoder.core.errors import InputError
from solidcoder.core.events import Listener
from solidcoder.core.problem import Problem
from solidcoder.core.program import Source
from solidcoder.workflows.request import as_text, read_program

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


def problem(given: Given, listener: Listener) -> str | Path | Problem:
    return problems.named(given.path, listener) if given.path else _text(given, "statement")


def source(given: Code, what: str = "program", *, with_headers: bool = True) -> Source:
    named = languages.named(given.language).name if given.language else None
    if not given.path:
        return read_program(_text(given, what), named, what)
    read = read_program(path := Path(given.path), None, what, with_headers=with_headers)
    if named and (found := languages.of_suffix(path.suffix, named)) and found.name != named:
        raise InputError(f"{path} is {read.language}, not {named}; drop `language`.")
    return Source(read.code, given.path, named or read.language)


def harness(given: Given) -> str | Path:
    if given.path:
        return Path(given.path)
    try:
        syntax.parse_or_raise(text := _text(given, "harness"))
    except SyntaxError as error:
        raise InputError(f"the harness is not valid Python: {syntax.describe(error)}") from None
    return text


def output(path: str | None) -> Path | None:
    """Resolved, since on the way to `a/new/../../b` the folder `a/new` would be made."""
    if not path:
        return None
    reach.check(Path(path))
    return reach.real_path(Path(path))


def _text(given: Given, what: str) -> str:
    return as_text(given.text or "", what, remedy="give `path`")
