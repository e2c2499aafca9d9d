"""Fill a prompt template and send it."""

import functools
import re

import jinja2

from solidcoder.agents import replies
from solidcoder.core import stubs
from solidcoder.core.languages import LANGUAGES
from solidcoder.core.markdown import fenced
from solidcoder.core.problem import Example, Function, Problem
from solidcoder.core.wording import last_line
from solidcoder.models import Model

_EXAMPLES_SHOWN = 5
LONGEST_EXAMPLE = 1000
_LABEL = re.compile(r"\b[A-Za-z_]\w* ?=(?![=>])")


async def ask(
    model: Model, template: str, problem: Problem, *, brief: bool = False, **context: object
) -> str:
    """The reply, without any thinking. The template's name is the stage that the user sees."""
    prompt = render(template, problem, small=model.small, **context)
    reply = await model.ask(template.replace("_", " "), prompt, brief=brief)
    return replies.without_thinking(reply.text)


def render(template: str, problem: Problem, **context: object) -> str:
    function, told = problem.function, _squeezed(problem.statement)
    short = [e for e in problem.examples if len(e.input) + len(e.output) <= LONGEST_EXAMPLE]
    short = [] if problem.rules.interactive else short  # they are the judge's, and show no dialogue
    unstated = [
        example for example in short[:_EXAMPLES_SHOWN] if not _is_stated(example, problem, told)
    ]
    context.setdefault("example", short[0] if short else None)
    context |= {
        "problem": problem,
        "function": function,
        "language": LANGUAGES[problem.language],
        "stub_is_stated": function and _squeezed(function.stub) in told,
        "uses_nodes": function and stubs.node_shapes(function),
        "is_async": function and stubs.is_async(function),
        "unstated_examples": unstated,
    }
    templates = _templates((function or Function).prompts)
    return templates.get_template(f"{template}.md.j2").render(context).strip()


def _is_stated(example: Example, problem: Problem, told: str) -> bool:
    """As it is; or, for a call, by its arguments with its result just after them."""
    if _squeezed(example.input) in told and _squeezed(example.output) in told:
        return True
    name = f"{problem.function.name}(" if problem.function else None
    if not (name and example.input.startswith(name)):
        return False
    given, output = _words(example.input.removeprefix(name)), _words(example.output)
    pattern = rf" {re.escape(given)} (?:[^\W\d]+ ){{0,3}}{re.escape(output)} "
    return bool(given and output and re.search(pattern, f" {_words(problem.statement)} "))


def _words(text: str) -> str:
    return " ".join(re.findall(r"-?\w+", _LABEL.sub("", text)))


def _squeezed(text: str) -> str:
    """Without the spacing and quoting in which a statement and its parsed parts may differ."""
    return " ".join(text.replace(",", " ").replace('"', "'").split())


@functools.cache
def _templates(first: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.PackageLoader(package, "prompts") for package in (first, Function.prompts)]
        ),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"fenced": fenced, "last_line": last_line}
    return environment
