"""Does an output agree with the one that is wanted?"""

import re
from collections.abc import Sized
from dataclasses import replace
from typing import Any

from solidcoder.core.problem import Example
from solidcoder.execution.judge import checker, compare, results
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.search.fuzzing.audited import AuditedHarness, Case

_DECIMAL = re.compile(r"\d\.\d")
_SUPERLATIVE = re.compile(
    r"(?i)\b(?:m(?:in|ax)im|optim|(?:long|short|small|larg|great|cheap|few|low|high|b)est\b)"
)
_WITHIN_TOLERANCE = (
    "Some outputs agree only within a contest's usual error of 1e-6, which nobody stated; "
    "--tolerance sets another."
)


class Comparer:
    def __init__(self, sandbox: Sandbox, audited: AuditedHarness) -> None:
        self._sandbox, self._audited = sandbox, audited
        self._rules = audited.problem.rules
        self._decimals = any(
            _DECIMAL.search(example.output) for example in audited.problem.examples
        )
        self.notes: set[str] = set()  # on what passed without being the same

    def agree(self, case: Case, expected: Any, actual: Any, noise: float = 0.0) -> bool:
        """`noise` is an error that passes besides that of rounding."""
        audited = self._audited
        if audited.problem.function:
            if results.values_match(expected, actual, self._rules, max(noise, audited.noise(case))):
                return True
        elif self._texts_agree(expected, actual):
            return True
        if not self._rules.checker:
            return False
        example = Example("a generated case", audited.text(case), audited.shown(expected))
        return not checker.objection(
            self._sandbox, self._rules.checker, example, audited.shown(actual)
        )

    def first_difference(self, case: Case, expected: Any, actual: Any) -> str:
        if self._audited.problem.function:
            return results.first_difference(
                expected, actual, self._rules, self._audited.noise(case)
            )
        return compare.first_difference(expected, actual, self._rules)

    def may_be_worse(self, expected: Any, actual: Any) -> bool:
        """A `check` may test that an answer is allowed, and not that it is the best."""
        wants_best = _SUPERLATIVE.search(self._audited.problem.statement)
        return bool(wants_best) and _measures(expected) != _measures(actual)

    def _texts_agree(self, expected: str, actual: str) -> bool:
        # Where answers are decimals, a reference's "3" asks for no more precision than "3.0".
        rules = self._rules
        for pair in [(expected, actual), (actual, expected)][: 1 + self._decimals]:
            if compare.outputs_match(*pair, rules):
                strict = replace(rules, tolerance=results.ROUNDING)
                if not (rules.has_tolerance or compare.outputs_match(*pair, strict)):
                    self.notes.add(_WITHIN_TOLERANCE)
                return True
        return False


def _measures(output: Any) -> tuple[object, ...]:
    """Where the value of an answer usually shows: its length, and a number that stands first."""
    if not isinstance(output, str):
        return (len(output),) if isinstance(output, Sized) else ()
    head, _, rest = output.strip().partition("\n")
    is_number = head.lstrip("-").isdigit()
    length = len(output.split()) if rest or " " in head or is_number else len(head)
    return length, head if is_number and rest else None
