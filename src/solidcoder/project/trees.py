"""A project's files as one process sees them, and what it runs with."""

from dataclasses import dataclass, field

WORKING_TREE = "working tree"


@dataclass(frozen=True)
class Environment:
    python: str  # the interpreter itself, never a virtual environment's link to it
    libraries: tuple[str, ...]  # its own
    packages: tuple[str, ...]  # site-packages
    shown: str  # as the user knows it
    editable: tuple[str, ...] = ()  # the code of projects that are installed from their own folders
    withheld: tuple[str, ...] = ()  # what it points to in vain, since it may be a stranger's


@dataclass(frozen=True)
class SetUp:
    """What the project's own tests start with. Paths are from its root."""

    config: str = ""  # pytest's
    options: tuple[str, ...] = ()  # those of its `addopts` that set it up
    import_paths: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    kept_back: frozenset[str] = frozenset()  # the names of the user's other variables


@dataclass(frozen=True)
class Tree:
    root: str
    imports_from: tuple[str, ...]
    readable: tuple[str, ...]
    environment: Environment
    set_up: SetUp = SetUp()
    links: tuple[str, ...] = ()  # beside what is readable
    generated: tuple[str, ...] = ()  # readable, though git ignores them
    name: str = WORKING_TREE
    shunned: tuple[str, ...] = ()  # the import paths of the tree that this one stands for
    shelf: str = ""  # a folder for compiled code, during a run


@dataclass(frozen=True)
class Revision:
    name: str  # as the user gave it
    commit: str
    top: str  # of the repository
