"""The tools. Their docstrings and parameters are all that an agent is told."""

import asyncio
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Protocol, TypeVar, cast

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from solidcoder import readers
from solidcoder.cli.mcp_server import inputs, results
from solidcoder.cli.mcp_server.calls import Call
from solidcoder.cli.mcp_server.inputs import Code, Given, PathText
from solidcoder.core import languages
from solidcoder.core.errors import InputError, SolidcoderError
from solidcoder.core.events import Notice
from solidcoder.core.problem import Problem, Rules
from solidcoder.core.program import PYTHON
from solidcoder.models import ModelKeywords, ModelOptions, check_model, chosen_budget, chosen_models
from solidcoder.search.engine import Effort
from solidcoder.strategies.method import Method
from solidcoder.workflows.request import ProblemKeywords
from solidcoder.workflows.review import Reviewing, review_request
from solidcoder.workflows.run import execute, execute_in
from solidcoder.workflows.solve import Solve, SolveKeywords, solve_request
from solidcoder.workflows.survey import request_for, workflow_for
from solidcoder.workflows.test import replay, replay_request
from solidcoder.workflows.views import documents

R = TypeVar("R", covariant=True)


class _Finishing(Protocol[R]):
    async def finish_async(self) -> R: ...


Statement = Annotated[
    Given,
    Field(
        description="As text: a statement, with each example in code fences under headings such "
        "as `## Sample input` and `## Sample output`; or a Python stub with `>>>` examples in its "
        "docstring. As a path: such a file, a folder with statement.md and test/NAME.in and .out, "
        "an earlier call's `output` folder, BENCHMARK#TASK_ID, or path/to/module.py::function "
        "(or ::Class, or ::Class.method) for code in a project, which runs read-only."
    ),
]
TimeLimit = Annotated[
    float | None, Field(description="CPU seconds a run. Default: the problem's limit, or 5.")
]
MemoryLimit = Annotated[
    int | None, Field(description="MB a run. Default: the problem's limit, or 1024.")
]
ProjectTests = Annotated[
    list[PathText] | None,
    Field(description="For module.py::function: pytest files or folders that it must pass."),
]
Output = Annotated[
    PathText | None,
    Field(description="A folder to keep the results in. It is then a `problem` with saved tests."),
]


@dataclass(frozen=True)
class Setup:
    """What the server's owner chose, and no call can change."""

    models: ModelKeywords = field(default_factory=ModelKeywords)  # the caps are for each call
    strategy: str | None = None
    language: str | None = None
    seconds: float | None = None
    roots: tuple[Path, ...] = ()  # besides the client's

    def __post_init__(self) -> None:
        """A bad value is for the owner to hear of, and not the agent."""
        chosen_models(self.models), chosen_budget(self.models), Effort(seconds=self.seconds)
        Method(self.strategy and self.strategy.lower()).check()
        languages.named(self.language or PYTHON)


class Tools:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._engine = asyncio.Lock()  # each run of the embedded model takes gigabytes

    async def run(
        self,
        context: Context[Any, Any],
        program: Code,
        stdin: Annotated[str, Field(description="A missing last newline is added.")] = "",
        time_limit: Annotated[float | None, Field(description="CPU seconds. Default: 5.")] = None,
        memory_limit: Annotated[int | None, Field(description="MB. Default: 1024.")] = None,
        project: Annotated[
            PathText | None,
            Field(description="A project's folder, for a Python program that imports from it."),
        ] = None,
    ) -> Annotated[CallToolResult, results.Ran]:
        """Compile and run one program on one input, in a sandbox.

        Returns its stdout and stderr, how it ended, and its CPU time and memory. It has no
        network, cannot start processes, and sees none of the user's files, but for reading a
        `project`, whose environment it then has. Nothing is kept.
        """
        call = Call(context)
        rules = readers.make_rules(Rules(), time_limit=time_limit, memory_limit=memory_limit)
        given = inputs.source(program)
        call(Notice(f"running the {given.language} program"))
        run = partial(execute_in, Path(project)) if project else execute
        return results.answer(asdict(await call.doing(run(given, stdin, rules))))

    async def test(
        self,
        context: Context[Any, Any],
        problem: Statement,
        program: Code,
        tests: ProjectTests = None,
        time_limit: TimeLimit = None,
        memory_limit: MemoryLimit = None,
    ) -> Annotated[CallToolResult, results.Tested]:
        """Run a program on a problem's examples and saved tests, in a sandbox. No model is asked.

        Returns each test's verdict, with its input and the expected and actual output. Passing
        the examples is weak evidence: follow it with `verify`.
        """
        call, rules = Call(context), _rules(tests, time_limit, memory_limit)
        request = await call.reading(
            lambda heard: replay_request(
                inputs.problem(problem, heard), inputs.source(program), **rules
            )
        )
        call(Notice("running the tests"))
        outcomes = await call.doing(replay(request))
        return _answer(documents.tested(request.problem, outcomes), request.problem)

    async def verify(
        self,
        context: Context[Any, Any],
        problem: Statement,
        programs: Annotated[
            list[Code] | None,
            Field(
                max_length=results.MOST_PROGRAMS,
                description="For module.py::function, leave it out to examine the module as it is.",
            ),
        ] = None,
        harness: Annotated[Given | None, Field(description="A Python file; see above.")] = None,
        generator: Annotated[
            Code | None, Field(description="Prints one input, given a seed as its argument.")
        ] = None,
        reference: Annotated[
            Code | None, Field(description="A brute force that reads stdin and is surely right.")
        ] = None,
        seconds: Annotated[
            float | None,
            Field(gt=0, description="Search this long a program. Default: a fixed set of cases."),
        ] = None,
        against: Annotated[
            str | None,
            Field(description="For module.py::function: a git revision to compare with."),
        ] = None,
        tests: ProjectTests = None,
        seed: Annotated[int, Field(description="Picks the random cases.")] = 0,
        time_limit: TimeLimit = None,
        memory_limit: MemoryLimit = None,
        output: Output = None,
    ) -> Annotated[CallToolResult, results.Verified]:
        """Search for the smallest input that breaks each program, and name the best program.

        Write a `harness` from the statement, not from the program, and no model is asked. It is
        Python, whatever the programs' language. A case is the stdin text, or a tuple of the
        function's arguments. Only `generate` is required, but without `reference` or `check`
        only crashes are found.

            def generate(rng, size): ...  # a valid case from a random.Random; size (1 to 20) bounds lengths
            def reference(case): ...      # the one right stdout text or return value, by the plainest method
            def check(case, output): ...  # assert what any right output satisfies; use it if several are right
            def valid(case): ...          # True if the case meets every constraint; lets cases be mutated
            def largest(rng): ...         # a case at the statement's limits, to time the program
            EDGE_CASES = [...]            # cases at the corners
            def run(case): ...            # for a class, or several calls: make them, and return the output

        For a stdin problem, `generator` and `reference` programs in any language will do instead.
        With `against`, none is needed. Otherwise, with no harness and no generator,
        the server's model writes a harness, if it has a model.

        A program's `status` is `failed` (see its `counterexample`), `suspect` (an unsettled
        objection), `checked` (an oracle agreed on many cases; no proof), `examples-only` or
        `unchecked`. Read `reason` and `notes`: a part of the harness that contradicts an example
        is dropped. Programs given as text are named `program 1` and so on.
        """  # noqa: E501
        call, setup = Call(context), self._setup
        keywords: dict[str, Any] = {**setup.models, **_rules(tests, time_limit, memory_limit)} | {
            **_price_for_one(setup.models),
            "harness": harness and inputs.harness(harness),
            "generator": generator and inputs.source(generator, "generator"),
            "reference": reference and inputs.source(reference, "reference"),
            "against": against,
            "seconds": seconds or setup.seconds,
            "seed": seed,
            "output": inputs.output(output),
        }
        sources = [*map(inputs.source, programs or ())]
        request = await call.reading(
            lambda heard: request_for(inputs.problem(problem, heard), sources, **keywords)
        )
        if request.model and not request.model.name:
            raise InputError(
                "This server has no model to write a harness. Pass `harness`: Python that defines "
                "generate(rng, size) and reference(case); or `generator` and `reference` programs."
            )
        found, error = await call.doing(self._finish(workflow_for(request, call), request.model))
        return _answer(documents.verified(found, call.usage, error), request.problem)

    async def review(
        self,
        context: Context[Any, Any],
        paths: Annotated[
            list[PathText] | None,
            Field(description="Only the changes there. Default: the server's folder's repository."),
        ] = None,
        against: Annotated[
            str | None,
            Field(description="Default: HEAD if anything is uncommitted, else the merge base."),
        ] = None,
        seconds: Annotated[
            float | None, Field(gt=0, description="The most time for all of it. Default: 120.")
        ] = None,
        seed: Annotated[int, Field(description="Picks the random cases.")] = 0,
        tests: Annotated[
            list[PathText] | None,
            Field(description="pytest files to record calls from. Default: the likeliest."),
        ] = None,
        output: Annotated[
            PathText | None, Field(description="A folder for the report and the pytest file.")
        ] = None,
    ) -> Annotated[CallToolResult, results.Review]:
        """Show what a change to a git repository's Python really changed. Call it after editing.

        It runs the old and the new code on the same calls, and needs no harness. A definition's
        `status` is `differs` (see its `differences`: did you mean them?), `intended` (a changed
        test pins them), `same`, `not-checked` (see `reason`), `new` or `removed`. `pytest_file`
        passes on the old code. Nothing in the repository is changed.
        """
        call, models = Call(context), self._setup.models
        keywords: dict[str, Any] = {**models, "against": against, "seconds": seconds, "seed": seed}
        keywords |= {"tests": tests, "output": inputs.output(output), **_price_for_one(models)}
        request = await call.reading(lambda heard: review_request(paths or (), **keywords))
        found, error = await call.doing(self._finish(Reviewing(request, call), request.model))
        return results.answer(documents.reviewed(found, call.usage, error))

    async def solve(
        self,
        context: Context[Any, Any],
        problem: Statement,
        language: Annotated[
            str | None,
            Field(description=f"For a stdin problem: {', '.join(languages.LANGUAGES)}."),
        ] = None,
        start: Annotated[
            Code | None, Field(description="A program to repair; its file is not changed.")
        ] = None,
        tests: ProjectTests = None,
        time_limit: TimeLimit = None,
        memory_limit: MemoryLimit = None,
        output: Output = None,
    ) -> Annotated[CallToolResult, results.Solved]:
        """Have the server's model write a program, which is then run, attacked and repaired.

        This sends the problem to that model, may take minutes, and may cost money up to the
        server's cap. If you can write the program yourself, do so and call `verify`. Returns the
        best program as `code`, with a `status` as for `verify` and the `reason` for it.
        """
        call, setup = Call(context), self._setup
        model, other = chosen_models(setup.models)
        if not model.name and check_model(model).download_size:
            raise InputError(
                "This server has no model, and downloads none unasked. Write the program and call "
                "verify, or have the user start `solidcoder mcp` with --model PROVIDER:NAME."
            )
        if start:
            start = start.model_copy(update={"language": start.language or language})
        keywords: dict[str, Any] = {**setup.models, **_rules(tests, time_limit, memory_limit)} | {
            "start": start and inputs.source(start, with_headers=False),
            "language": None if start else language,
            "output": inputs.output(output),
        }
        defaults: SolveKeywords = {"strategy": setup.strategy, "language": setup.language}
        request = await call.reading(
            lambda heard: solve_request(inputs.problem(problem, heard), defaults, **keywords)
        )
        result, error = await call.doing(self._finish(Solve(request, call), model, other))
        return _answer(documents.solved(result, call.usage, error), request.problem)

    async def _finish(
        self, run: _Finishing[R], *models: ModelOptions | None
    ) -> tuple[R | None, str | None]:
        """The result, and the error that cut it short. An error with no result is raised."""
        is_embedded = any(model and model.embedded for model in models)
        async with self._engine if is_embedded else nullcontext():
            try:
                return await run.finish_async(), None
            except SolidcoderError as error:
                if not error.result:
                    raise
                return cast("R", error.result), str(error)


def _price_for_one(models: ModelKeywords) -> dict[str, None]:
    """Where only the harness's model is asked, the price may be the other model's."""
    main, other = chosen_models(models)
    return {"price": None} if other and main.name and other.provider != main.provider else {}


def _rules(tests: list[str] | None, seconds: float | None, memory: int | None) -> ProblemKeywords:
    return {"tests": tests, "time_limit": seconds, "memory_limit": memory}


def _answer(document: dict[str, Any], problem: Problem) -> CallToolResult:
    return results.answer(document | {"problem_notes": problem.notes})
