"""The cases of a review, for one definition that `verify --against` names."""

import time
from dataclasses import replace
from pathlib import Path

from solidcoder.execution.sandbox.pool import Jobs
from solidcoder.project.reading import Project
from solidcoder.project.reviewing import scope, units
from solidcoder.project.reviewing.changes import Change
from solidcoder.project.reviewing.reviewer import Reviewer
from solidcoder.project.reviewing.tasks import Explored
from solidcoder.project.works import Works

_LEAST_SECONDS = 3.0  # for its processes to start in


async def explore(
    pool: Jobs, works: Works, code: str, seed: int, seconds: float
) -> tuple[Change, Explored, set[int]]:
    """And the lines of it that have changed."""
    definition, tree = works.definition, works.trees.new
    assert definition.earlier
    file, name = Path(definition.file), definition.qualified
    differ = scope.differ_for(tree, definition.earlier, [file], {file: code})
    change = differ.of_subject((file, name))
    project = Project(tree, definition.tests, definition.earlier)
    found = replace(
        scope.scope_of(project, differ, [change]), moves=(), modules={file: definition.module}
    )
    sources = {definition.file: code} if code != definition.source else {}
    reviewer = Reviewer(
        pool, found, works.trees, lambda event: None, seed, works.problem.rules, sources
    )
    await reviewer.run(time.monotonic() + max(seconds, _LEAST_SECONDS))
    sides = [differ.sources.units(file, is_old=is_old)[name] for is_old in (True, False)]
    is_edited = units.keys_of(sides[0]) != units.keys_of(sides[1])
    changed = units.changed_lines(*sides)[1] if is_edited else set()
    return change, reviewer.explored.get(change, Explored()), changed
