"""The four tools. Their docstrings and parameters are all that an agent is told."""

import asyncio
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from solidcoder import readers
from solidcoder.cli.mcp_server import inputs, results
from solidcoder.cli.mcp_server.calls import Call
from solidcoder.cli.mcp_server.inputs import Code, Given, PathText
from solidcoder.cli.settings.precedence import language_for
from solidcoder.core.errors import InputError, SolidcoderError
from solidcoder.core.events import Notice
from solidcoder.core.problem import Problem, Rules
from solidcoder.models import Budget, ModelOptions, check_model
from solidcoder.project.reading import ProjectOptions
from solidcoder.readers.overrides import with_helpers, with_rules
from solidcoder.search.examiner import Effort
from solidcoder.strategies.method import Method
from solidcoder.workflows import loading
from solidcoder.workflows import run as executing
from solidcoder.workflows import solve as solving
from solidcoder.workflows import test as replaying
from solidcoder.workflows import verify as verifying
from solidcoder.workflows.preparing import prepared_for
from solidcoder.workflows.views import documents
from solidcoder.workflows.workflow import R, Workflow

Statement = Annotated[
    Given,
    Field(
        description="As text: a statement, with each example in code fences under headings such "
        "as `## Sample input` and `## Sample output`; or a Python stub with `>>>` examples in its "
        "docstring. As a path: such a file, a folder with statement.md and test/NAME.in and .out, "
        "an earlier call's `output` folder, BENCHMARK#TASK_ID, or path/to/module.py::function "
        "(or ::Class.method) for a function in a project, which runs read-only with its imports."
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

    model: ModelOptions
    harness_model: ModelOptions | None
    budget: Budget  # for each call
    strategy: str | None = None
    language: str | None = None
    seconds: float | None = None
    roots: tuple[Path, ...] = ()  # besides the client's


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
    ) -> Annotated[CallToolResult, results.Ran]:
        """Compile and run one program on one input, in a sandbox.

        Returns its stdout and stderr, how it ended, and its CPU time and memory. It has no
        network, cannot start processes, and sees none of the user's files. Nothing is kept.
        """
        call = Call(context)
        rules = readers.make_rules(Rules(), time_limit=time_limit, memory_limit=memory_limit)
        given = inputs.program(program)
        call(Notice(f"running the {given.language} program"))
        return results.answer(asdict(await call.doing(executing.execute(given, stdin, rules))))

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
        call = Call(context)
        stated = await _problem(
            call, problem, time_limit, memory_limit, ProjectOptions(tests=tests or ())
        )
        given = inputs.source(program)
        stated = prepared_for([given], stated)
        call(Notice("running the tests"))
        outcomes = await call.doing(replaying.replay(stated, given, problem.path or "the problem"))
        passed = all(outcome.passed for outcome in outcomes)
        return _answer(documents.tested(outcomes, passed=passed), stated)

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
            Field(description="For module.py::function: a git revision to use as `reference`."),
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

        For a stdin problem, `generator` and `reference` programs in any language will do instead.
        With no harness and no generator, the server's model writes a harness, if it has a model.

        A program's `status` is `failed` (see its `counterexample`), `suspect` (an unsettled
        objection), `checked` (an oracle agreed on many cases; no proof), `examples-only` or
        `unchecked`. Read `reason` and `notes`: a part of the harness that contradicts an example
        is dropped. Programs given as text are named `program 1` and so on.
        """  # noqa: E501
        call, setup = Call(context), self._setup
        stated = with_helpers(
            await _problem(
                call, problem, time_limit, memory_limit, ProjectOptions(None, tests or (), against)
            ),
            inputs.program(generator, "generator") if generator else None,
            inputs.program(reference, "reference") if reference else None,
        )
        if harness:
            stated = replace(stated, harness=inputs.harness(harness))
        request = verifying.Request(
            problem=stated,
            programs=tuple(map(inputs.source, programs or ())),
            source=loading.path_of(problem.path) if problem.path else None,
            output=inputs.output(output),
            effort=Effort(seed, seconds or setup.seconds),
            model=None if harness or stated.generator else self._harness_writer(stated),
            budget=setup.budget,
        )
        run = verifying.Verifying(request, call)
        found, error = await call.doing(self._finish(run, request.model))
        return _answer(documents.verified(found, call.usage, error), stated)

    async def solve(
        self,
        context: Context[Any, Any],
        problem: Statement,
        language: Annotated[
            str | None,
            Field(description="For a stdin problem: python, cpp, c, java, javascript or rust."),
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
        if not setup.model.name and check_model(setup.model).download_size:
            raise InputError(
                "This server has no model, and downloads none unasked. Write the program and call "
                "verify, or have the user start `solidcoder mcp` with --model PROVIDER:NAME."
            )
        stated = await _problem(
            call, problem, time_limit, memory_limit, ProjectOptions(tests=tests or ())
        )
        draft = None
        if start:
            start = start.model_copy(update={"language": start.language or language})
            draft = inputs.source(start, with_headers=False)
        wanted = draft.language if draft else language or language_for(stated, setup.language)
        request = solving.Request(
            problem=solving.in_language(stated, wanted, draft),
            source=loading.path_of(problem.path) if problem.path else None,
            output=inputs.output(output),
            method=Method(None if draft or stated.project else setup.strategy),
            model=setup.model,
            budget=setup.budget,
            harness_model=setup.harness_model,
            start=draft,
        )
        run = solving.Solving(request, call)
        result, error = await call.doing(self._finish(run, setup.model, setup.harness_model))
        return _answer(documents.solved(result, call.usage, error), stated)

    def _harness_writer(self, problem: Problem) -> ModelOptions | None:
        main, options = self._setup.model, self._setup.harness_model or self._setup.model
        if options.name:
            is_elsewhere = main.name and options.provider != main.provider
            return replace(options, price=None) if is_elsewhere else options
        if not problem.harness:
            raise InputError(
                "This server has no model to write a harness. Pass `harness`: Python that defines "
                "generate(rng, size) and reference(case); or `generator` and `reference` programs."
            )
        return None

    async def _finish(
        self, run: Workflow[R], *models: ModelOptions | None
    ) -> tuple[R | None, str | None]:
        """The result, and the error that cut it short. An error with no result is raised."""
        is_embedded = any(model and model.embedded for model in models)
        async with self._engine if is_embedded else nullcontext():
            try:
                return await run.finish_async(), None
            except SolidcoderError as error:
                if not error.result:
                    raise
                return run.result(), str(error)


async def _problem(
    call: Call,
    given: Given,
    time_limit: float | None,
    memory_limit: int | None,
    options: ProjectOptions,
) -> Problem:
    stated = await call.reading(lambda listener: inputs.problem(given, listener, options))
    return with_rules(stated, time_limit, memory_limit, None, None)


def _answer(document: dict[str, Any], problem: Problem) -> CallToolResult:
    return results.answer(document | {"problem_notes": problem.notes})
