"""`review`: what the changes since a revision really changed."""

import asyncio
import contextlib
import hashlib
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from solidcoder import readers
from solidcoder.core import blocking, reach, stopping
from solidcoder.core.errors import InputError, Interrupted, SolidcoderError
from solidcoder.core.events import Listener, Notice
from solidcoder.core.problem import Rules
from solidcoder.core.reviews import Review, Standing
from solidcoder.core.usage import Usage
from solidcoder.core.wording import count
from solidcoder.core.writing import replacing
from solidcoder.models import Budget, ModelKeywords, ModelOptions, chosen_budget, chosen_models
from solidcoder.project import layout, regressions
from solidcoder.project.reading import Project, open_project
from solidcoder.project.reviewing import advising, concluding, files, scope
from solidcoder.project.reviewing.files import ChangedFiles
from solidcoder.project.reviewing.reviewer import Reviewer
from solidcoder.project.reviewing.scope import Scope
from solidcoder.project.works import open_trees
from solidcoder.search.context import Context, open_context
from solidcoder.search.engine import Effort
from solidcoder.workflows.request import PathName, project_options
from solidcoder.workflows.views import review_markup

SECONDS = 120.0
_TO_SUM_UP = 6.0  # seconds, for starting, for the last jobs to end and for clearing up
_MOST_FILES = 5000


class ReviewKeywords(ModelKeywords, total=False):
    against: str | None
    seconds: float | None
    seed: int
    output: PathName | None
    write: bool
    tests: Iterable[PathName] | None
    python: PathName | None
    env: Iterable[str] | None
    tolerance: float | None


@dataclass(frozen=True)
class ReviewRequest:
    changed: ChangedFiles
    scopes: tuple[Scope, ...]
    other_files: tuple[Path, ...]
    began: float
    seconds: float
    seed: int
    rules: Rules
    model: ModelOptions | None
    budget: Budget
    output: Path | None
    write: bool


def review_request(
    paths: Sequence[PathName], /, **keywords: Unpack[ReviewKeywords]
) -> ReviewRequest:
    began, effort = time.monotonic(), Effort(keywords.get("seed") or 0, keywords.get("seconds"))
    wanted = [reach.real_path(Path(path)) for path in paths]
    for path in wanted or [Path()]:
        reach.check(path)
    folder = next(
        f for f in (*wanted[:1], *(wanted or [Path.cwd() / "_"])[0].parents) if f.is_dir()
    )
    changed = files.changed_files(folder, keywords.get("against"))
    for given, path in zip(paths, wanted, strict=True):
        if not path.is_relative_to(changed.earlier.top) or not (
            path.exists() or path in changed.paths
        ):
            raise InputError(
                f"{os.fspath(given)} is no file or folder of this repository; check the path."
            )
    seen = [file for file in changed.paths if reach.includes(file.parent)]
    chosen = [file for file in seen if not wanted or any(map(file.is_relative_to, wanted))]
    if len(chosen) > _MOST_FILES:
        raise InputError(
            f"Over {_MOST_FILES:,} files have changed; name a part, or a nearer revision."
        )
    roots = {
        file: _root_of(file, Path(changed.earlier.top)) for file in seen if file.suffix == ".py"
    }
    modules = {file for file, root in roots.items() if scope.is_module(file, root)}
    scopes = [
        _scope(
            root,
            [f for f in roots if roots[f] == root],
            modules.intersection(chosen),
            changed,
            keywords,
        )
        for root in sorted({roots[file] for file in chosen if file in modules})
    ]
    main, other = chosen_models(keywords)
    output, model = keywords.get("output"), other or main
    return ReviewRequest(
        changed,
        tuple(each for each in scopes if each.changes),
        tuple(
            f
            for f in chosen
            if f not in modules and not (f in roots and layout.is_test(f.relative_to(roots[f])))
        ),
        began,
        effort.seconds or SECONDS,
        effort.seed,
        readers.make_rules(Rules(), tolerance=keywords.get("tolerance")),
        model if model.name else None,
        chosen_budget(keywords),
        None if output is None else Path(output),
        bool(keywords.get("write")),
    )


def _root_of(file: Path, top: Path) -> Path:
    root = layout.project_root(file)
    return root if root.is_relative_to(top) else top


def _scope(
    root: Path, own: list[Path], chosen: set[Path], changed: ChangedFiles, keywords: ReviewKeywords
) -> Scope:
    """All its changed modules are read, since what was chosen may have moved from another."""
    modules = [file for file in own if scope.is_module(file, root)]
    opened = open_project(root / "_", project_options(keywords, None), root)
    project = Project(opened.tree, opened.tests, changed.earlier)
    differ = scope.differ_for(project.tree, changed.earlier, modules, {})
    tests = [
        f for f in own if layout.is_test(f.relative_to(root)) and f.is_file() and not f.is_symlink()
    ]
    return scope.scope_of(project, differ, [c for c in differ.changes() if c.file in chosen], tests)


class Reviewing:
    """It delivers what it has, however it ends."""

    def __init__(self, request: ReviewRequest, listener: Listener = lambda event: None) -> None:
        self.request, self._listener = request, listener
        self._reviewers: list[Reviewer] = []
        self._intended: dict[str, str] = {}
        self._context: Context | None = None

    def finish(self) -> Review:
        with stopping.held() as stop, self._keeping_what_there_is():
            blocking.run(self._work())
            result = self._saved(self._result())
            stop.raise_if_asked()
            return result

    async def finish_async(self) -> Review:
        with self._keeping_what_there_is():
            await self._work()
            return self._saved(self._result())

    @contextlib.contextmanager
    def _keeping_what_there_is(self) -> Iterator[None]:
        try:
            yield
        except (SolidcoderError, KeyboardInterrupt) as cause:
            if not any(reviewer.explored for reviewer in self._reviewers):
                raise
            stop = (
                cause
                if isinstance(cause, SolidcoderError | Interrupted)
                else Interrupted("Interrupted.")
            )
            stop.result = replace(self._result(), stopped=str(stop))
            raise stop from None

    async def _work(self) -> None:
        request, earlier = self.request, self.request.changed.earlier
        if request.output:
            reach.check(request.output)
            request.output.mkdir(parents=True, exist_ok=True)
        if not (left := sum(len(each.changes) for each in request.scopes)):
            return
        self._listener(Notice(f"{count(left, 'definition')} changed since {earlier.name}."))
        deadline = request.began + request.seconds - min(_TO_SUM_UP, request.seconds / 10)
        with contextlib.ExitStack() as stack:
            trees = [stack.enter_context(open_trees(each.tree, earlier)) for each in request.scopes]
            context = self._context = stack.enter_context(
                open_context(self._listener, request.budget, None)
            )
            self._reviewers = [
                Reviewer(context.pool, each, its, self._listener, request.seed, request.rules)
                for each, its in zip(request.scopes, trees, strict=True)
            ]
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(deadline - time.monotonic()):
                    for reviewer in self._reviewers:
                        share, now = len(reviewer.scope.changes) / left, time.monotonic()
                        await reviewer.run(now + share * (deadline - now))
                        left -= len(reviewer.scope.changes)
            if request.model:
                async with context.asking(request.model):
                    await context.within_budget(self._advise(context))

    async def _advise(self, context: Context) -> None:
        assert context.model
        for reviewer in self._reviewers:
            await advising.add_cases(context, context.model, reviewer)
            definitions = concluding.definitions_of(reviewer, {})
            found = [*{d: 0 for each in definitions for d in each.differences if not d.intended}]
            told = (reviewer.scope, self.request.changed.paths, found)
            self._intended |= await advising.intentions(context.model, *told)

    def _result(self) -> Review:
        request, context, order = self.request, self._context, [*Standing]
        found = [
            d for each in self._reviewers for d in concluding.definitions_of(each, self._intended)
        ]
        found.sort(key=lambda each: (order.index(each.status), each.path, each.line))
        model = context.model if context else None
        review = Review(
            request.changed.earlier.name,
            request.changed.earlier.commit,
            tuple(found),
            tuple(map(os.path.relpath, request.other_files)),
            notes=tuple(note for each in self._reviewers for note in each.notes),
            seed=request.seed,
            seconds=round(time.monotonic() - request.began, 1),
            usage=model.usage if model else Usage(),
            model=model.name if model else None,
            stopped=context.stopped if context else None,
        )
        return replace(review, pytest_file=self._pytest_file(review))

    def _pytest_file(self, review: Review) -> str | None:
        """Of the differences that nobody meant."""
        explored = (it for each in self._reviewers for it in each.explored.values())
        confirmed = {
            f.confirmed.difference.script: f.confirmed for it in explored for f in it.findings
        }
        tests = [
            (
                definitions[0].name,
                regressions.Test(it.test, it.needs_database, it.difference.may_hang),
            )
            for shown, definitions in review.findings
            if not shown.intended and (it := confirmed[shown.input]).test
        ]
        title = f"What the code did at {review.commit[:12]}, and a later change altered."
        return regressions.named_tests(title, tests)

    def _saved(self, review: Review) -> Review:
        """Each file is named by its content, so none replaces another."""
        request, tests = self.request, review.pytest_file or ""
        name = f"test_review_{_digest(tests)}.py"
        saved: dict[Path, str] = {}
        if request.output:
            text = review_markup.markdown(review)
            saved[request.output / f"review_{_digest(text)}.md"] = text
        if request.output and tests:
            paths = [
                path
                for each in request.scopes
                for path in each.tree.imports_from
                if path.startswith(each.tree.root)
            ]
            here = [os.path.relpath(path, request.output.resolve()) for path in paths]
            saved[request.output / name] = regressions.with_search_path(tests, here)
        if request.write and tests:
            tree = request.scopes[0].tree
            saved[layout.tests_folder(Path(tree.root), Path(tree.imports_from[0])) / name] = tests
        for path, text in saved.items():
            if not os.path.lexists(path):
                with replacing(path) as file:
                    file.write(text.encode(errors="replace"))
        if request.write or saved:
            self._listener(
                Notice(f"Wrote {' and '.join(map(os.path.relpath, saved)) or 'nothing'}.")
            )
        return review


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
