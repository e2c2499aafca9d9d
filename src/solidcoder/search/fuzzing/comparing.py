"""Does an output agree with the one that is wanted?"""

import json
import re
from dataclasses import replace
from typing import Any

from solidcoder.core.problem import Example
from solidcoder.execution.judge import checker, compare, results
from solidcoder.execution.sandbox.box import Sandbox
from solidcoder.execution.sandbox.guest import values
from solidcoder.search.fuzzing.audited import AuditedHarness, Case
from solidcoder.search.fuzzing.harness import HarnessProcess

_DECIMAL = re.compile(r"\d\.\d")
_WITHIN_TOLERANCE = (
    "Some outputs agree only within a contest's usual error of 1e-6, which nobody stated; "
    "--tolerance sets another."
)


class Comparer:
    def __init__(self, sandbox: Sandbox, audited: AuditedHarness, harness: HarnessProcess) -> None:
        self._sandbox, self._audited, self._harness = sandbox, audited, harness
        self._rules = audited.problem.rules
        self._decimals = any(
            _DECIMAL.search(example.output) for example in audited.problem.examples
        )
        self.notes: set[str] = set()  # on what passed without being the same

    def agree(self, case: Case, expected: Any, actual: Any, noise: float = 0.0) -> bool:
        """`noise` is an error that passes besides that of rounding."""
        audited = self._audited
        if audited.problem.function:
            if self._values_agree(expected, actual, max(noise, audited.noise(case))):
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

    def _values_agree(self, expected: Any, actual: Any, noise: float) -> bool:
        if results.values_match(expected, actual, self._rules, noise):
            return True
        if self._audited.project and '{"object":' in json.dumps(
            pair := values.encode([expected, actual])
        ):
            allowed = results.allowance(self._rules, noise)
            return self._harness.ask("equal", *pair, *allowed).get("equal") is True
        return False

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
