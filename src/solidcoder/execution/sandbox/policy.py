"""What a child may do beyond the least. Each policy has a fork server of its own."""

import os
from dataclasses import dataclass

from solidcoder.core.project import ProjectFunction


@dataclass(frozen=True)
class Policy:
    readable: tuple[str, ...] = ()  # besides `runtime.readable_paths`
    executes: bool = False  # the child is sent a command and becomes it, in place of a task
    spawns: bool = False  # it may start processes, as a compiler must
    native_server: str = ""  # a build of `guest/server.c`, which serves in Python's place
    python: str = ""  # a project's interpreter
    listable: tuple[str, ...] = ()  # folders whose names it may read, as an import must
    links: tuple[str, ...] = ()  # that it may follow, to what it may read anyway

    @staticmethod
    def at(project: ProjectFunction | None) -> "Policy":
        if not project:
            return PLAIN
        environment = project.environment
        readable = (*environment.libraries, *environment.packages, *project.readable)
        listable = (project.root, *filter(os.path.isdir, environment.editable))
        return Policy(readable, python=environment.python, listable=listable, links=project.links)


PLAIN = Policy()
