"""What a run of `solve` and one of `verify` share: it delivers what it has, however it ends."""

import contextlib
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

from solidcoder.core import blocking, stopping
from solidcoder.core.errors import InputError, Interrupted, SolidcoderError
from solidcoder.core.events import Event, Listener, Notice, ProblemRead, Searching
from solidcoder.core.locks import alone
from solidcoder.core.problem import Problem
from solidcoder.core.results import Result, Verification
from solidcoder.search.context import Context, open_context
from solidcoder.workflows.output.folder import OutputFolder
from solidcoder.workflows.preparing import check_languages, with_what_can_be_judged
from solidcoder.workflows.request import Request
from solidcoder.workflows.subjects import subject_of
from solidcoder.workflows.views.transcript import transcript

Q = TypeVar("Q", bound=Request)
R = TypeVar("R", Result, Verification)


class Workflow(ABC, Generic[Q, R]):
    writes_a_program = False

    def __init__(self, request: Q, listener: Listener = lambda event: None) -> None:
        self.request, self._listener = request, listener
        self.events: list[Event] = []
        self._folder: OutputFolder | None = None

    @property
    def renews_suite(self) -> bool:
        return False

    @abstractmethod
    async def work(self, context: Context, problem: Problem) -> None: ...

    @abstractmethod
    def has_something(self) -> bool:
        """Is there a result worth delivering after an error?"""

    @abstractmethod
    def result(self) -> R: ...

    @property
    def fills_the_cores(self) -> bool:
        return False

    def why_not_write(self, result: R) -> str | None:
        return None

    def finish(self) -> R:
        """An error or Ctrl-C is raised with what there is so far as its `result`."""
        with stopping.held() as stop, self._reserved():
            with self._keeping_the_best():
                blocking.run(self._work())
            return self._delivered(stop)

    async def finish_async(self) -> R:
        """As `finish`, in the caller's loop. If it is cancelled, it saves what there is."""
        with self._reserved():
            with self._keeping_the_best():
                await self._work()
            return self._delivered(stopping.Stop())

    async def finish_within(self, context: Context) -> R:
        """As a part of a larger run, which has checked the problem and lends its context."""
        context.listener = self._emit
        with self._reserved():
            with self._keeping_the_best():
                await self.work(context, self._read())
            return self._delivered(stopping.Stop())

    def _reserved(self) -> contextlib.AbstractContextManager[None]:
        """What cannot run here, or be saved, is refused before a token is spent."""
        request, problem = self.request, self.request.problem
        given = [program.language for program in request.programs]
        check_languages(problem, [problem.language] if self.writes_a_program else given)
        if not request.output:
            return contextlib.nullcontext()
        kind = subject_of(problem).folder
        paths = [Path(p.path) for p in request.programs if p.path and not self.writes_a_program]
        self._folder = kind(request.output, problem, request.source, paths)
        self._folder.reserve(program=self.writes_a_program, harness=request.uses_harness)
        return alone(request.output)

    def _read(self) -> Problem:
        request, problem = self.request, self.request.problem
        if self._folder and request.uses_harness:
            problem = self._folder.with_earlier_cases(renews_suite=self.renews_suite)
        problem = replace(problem, secret=()) if self.writes_a_program else problem
        problem = with_what_can_be_judged(problem)
        self._emit(ProblemRead(problem))
        return problem

    async def _work(self) -> None:
        request, problem = self.request, self._read()
        with (
            subject_of(problem).engines() as engine,
            open_context(
                self._emit,
                request.budget,
                request.cluster,
                engine,
                fills_the_cores=self.fills_the_cores,
            ) as context,
        ):
            for note in await engine(context.pool, problem).check():
                self._emit(Notice(f"Note: {note}"))
            await self.work(context, problem)

    @contextlib.contextmanager
    def _keeping_the_best(self) -> Iterator[None]:
        try:
            yield
        except BaseException as cause:
            if not self.has_something():
                raise
            stop = _explained(cause)
            result = replace(self.result(), stopped=str(stop) or "Cancelled.")
            if isinstance(stop, SolidcoderError | Interrupted):
                stop.result = result
            try:
                self._save(result)
            except InputError as error:  # the first trouble is the one to raise
                self._listener(Notice(str(error)))
            if stop is cause:
                raise
            raise stop from cause

    def _delivered(self, stop: stopping.Stop) -> R:
        result = self.result()
        try:
            self._save(result)
            stop.raise_if_asked()
            if self.request.write and (reason := self.why_not_write(result)):
                self._listener(Notice(f"Wrote nothing, because {reason}."))
            elif self.request.write and self.request.changes:
                self.request.changes.write(result, self._listener)
            stop.raise_if_asked()
        except (InputError, Interrupted) as error:
            error.result = result
            raise
        return result

    def _emit(self, event: Event) -> None:
        if not isinstance(event, Searching):  # only of use while it is happening
            self.events.append(event)
        self._listener(event)

    def _save(self, result: R) -> None:
        if self._folder and self._folder.write(result, transcript(self.events, result)):
            self._listener(Notice(f"Saved in {self._folder.path}."))


def _explained(cause: BaseException) -> BaseException:
    """An error that can carry a result. A stray one's text may hold a key, so it is left out."""
    if type(cause) is KeyboardInterrupt:
        return Interrupted("Interrupted.")
    if isinstance(cause, SolidcoderError) or not isinstance(cause, Exception):
        return cause
    frame = traceback.extract_tb(cause.__traceback__)[-1]
    what = getattr(cause, "strerror", None) or type(cause).__name__
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return SolidcoderError(f"An unexpected error ended the run: {what} ({place}).")
