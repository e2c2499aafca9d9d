"""Where a function in a user's repository lives, and what it runs with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Environment:
    python: str  # the interpreter itself, never a virtual environment's link to it
    libraries: tuple[str, ...]  # its own
    packages: tuple[str, ...]  # site-packages
    shown: str  # as the user knows it
    editable: tuple[str, ...] = ()  # the code of projects that are installed from their own folders
    withheld: tuple[str, ...] = ()  # what it points to in vain, since it may be a stranger's


@dataclass(frozen=True)
class Revision:
    name: str
    source: str  # of the module


@dataclass(frozen=True)
class ProjectFunction:
    """A program for such a function is the whole text of its module."""

    file: str  # absolute
    source: str  # as it was read
    module: str  # as it is imported
    qualified: str  # "name" or "Class.name"
    root: str  # of the project
    imports_from: tuple[str, ...]  # the first is where `module` begins
    readable: tuple[str, ...]
    environment: Environment
    links: tuple[str, ...] = ()  # beside what is readable
    on_instance: bool = False  # then a case begins with the instance
    is_property: bool = False
    positional: int = 0  # the parameters that a case gives by position, an instance included
    keywords: tuple[str, ...] = ()  # the keyword-only parameters, which follow them in a case
    tests: tuple[str, ...] = ()  # for pytest; those that call the function are examples
    earlier: Revision | None = None  # whose function is the reference

    def call(self, arguments: list[str]) -> str:
        """The Python that calls it on a case, given each argument's."""
        given = self.positional if self.keywords else len(arguments)
        named = [f"{k}={v}" for k, v in zip(self.keywords, arguments[given:], strict=False)]
        if not self.on_instance:
            return f"{self.qualified}({', '.join(arguments[:given] + named)})"
        instance = arguments[0] if arguments[0][:1].isalpha() else f"({arguments[0]})"
        member = f"{instance}.{self.qualified.rpartition('.')[2]}"
        return member if self.is_property else f"{member}({', '.join(arguments[1:given] + named)})"
