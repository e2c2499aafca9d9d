"""Two small problems with programs for them, and a server that replies from a script."""

import re
from dataclasses import dataclass

from model_server import ModelServer

RANDOM_VALUES = "[rng.randint(-99, 99) for _ in range(rng.randint(1, size))]"


def block(code):
    return f"```python\n{code}\n```"


@dataclass(frozen=True)
class Kit:
    """The largest of some integers. The example hides a bug with negatives and one with n = 1."""

    filename: str
    statement: str
    template: str
    call: str
    to_case: str  # from `values`
    from_case: str
    to_output: str  # from `answer`

    def program(self, expression):
        return self.template.format(expression)

    def attack(self, values, claim="result in values and all(result >= v for v in values)"):
        return f"values = {values}\nresult = {self.call}\nassert {claim}\n"

    def harness(self, values=RANDOM_VALUES, answer="sorted(values)[-1]", valid=None, check=None):
        """Each part is an expression in `values`; `check` has `output` too. None leaves it out."""
        unpack = f"    values = {self.from_case}\n"
        parts = [f"def generate(rng, size):\n    values = {values}\n    return {self.to_case}\n"]
        if answer:
            body = f"{unpack}    answer = {answer}\n    return {self.to_output}\n"
            parts.append(f"def reference(case):\n{body}")
        if valid:
            parts.append(f"def valid(case):\n{unpack}    return {valid}\n")
        if check:
            body = f"{unpack}    output = int(output)\n    assert {check}\n"
            parts.append(f"def check(case, output):\n{body}")
        return "\n".join(parts)

    def values_in(self, text):
        """Of an input as it is reported."""
        return [int(number) for number in re.findall(r"-?\d+", text)]

    @property
    def right(self):
        return self.program("max(values)")

    @property
    def wrong_on_negatives(self):
        return self.program("max([0, *values])")

    @property
    def wrong_on_one(self):
        return self.program("max(values) if len(values) > 1 else 0")

    @property
    def wrong_on_example(self):
        return self.program("min(values)")

    def write(self, folder):
        path = folder / self.filename
        path.write_text(self.statement)
        return path


FUNCTION = Kit(
    "largest.py",
    'def largest(values):\n    """Return the largest of one or more integers.\n\n'
    '    >>> largest([3, 9, 4])\n    9\n    """\n',
    "def largest(values):\n    return {}\n",
    "largest(values)",
    "(values,)",
    "case[0]",
    "answer",
)
STDIN = Kit(
    "largest.md",
    "Print the largest of one or more integers.\n\n"
    "## Sample input\n\n```\n3 9 4\n```\n\n## Sample output\n\n```\n9\n```\n",
    "values = list(map(int, input().split()))\nprint({})\n",
    "int(run(' '.join(map(str, values))))",
    "' '.join(map(str, values))",
    "list(map(int, case.split()))",
    "str(answer)",
)

_DEFAULTS = {
    "plan": "1. Look at each value.",
    "simulate": "VERDICT: KEEP",
    "trace": "VERDICT: KEEP",
    "attack": "I see no weakness.",
    "review": "VERDICT: FAIR",
    "imagine": "VERDICT: PASS",
    "harness": "I cannot write one.",
    "rework": "I cannot mend it.",
    "settle": "I cannot tell.",
    "weigh": "I cannot tell.",
    "inputs": "I have none.",
    "speed": "There is no faster method.",
}


def stage_of(request):
    return re.findall(r"^# Task: (\w+)", request.prompt, re.MULTILINE)[-1]


def umpire(request):
    """Settles a dispute over the largest value rightly."""
    shown = request.prompt.partition("# Two outputs")[2]
    given, first, second = re.findall(r"```\n(.*?)```", shown, re.DOTALL)
    right = str(max(FUNCTION.values_in(given)))
    verdict = {second.strip(): "SECOND", first.strip(): "FIRST"}.get(right, "NEITHER")
    return f"VERDICT: {verdict}"


class ScriptedModel(ModelServer):
    """Each stage has a reply, a function of the request, or a list whose last reply repeats."""

    def __init__(self, **script):
        super().__init__(self._reply)
        self._script = _DEFAULTS | script
        self.flags = ("--model", "openai:scripted", "--base-url", self.url)

    def _reply(self, request):
        stage = stage_of(request)
        reply = self._script[stage]
        if isinstance(reply, list):
            reply = reply[min(self.stages.count(stage), len(reply)) - 1]
        return reply(request) if callable(reply) else reply

    @property
    def stages(self):
        return [stage_of(request) for request in self.requests]

    def prompts(self, stage):
        return [request.prompt for request in self.requests if stage_of(request) == stage]
