"""A file for each method. A strategy records candidates in its attempt, and returns nothing.

Every method departs from its published code in these ways, and in those that its file lists:
- The prompts are our own, and no strategy sets a temperature.
- The best program is returned, not the last, so one wrong attack cannot replace a program that
  passes the examples with one that does not. `Candidate.rank` has the order.
- A reply with no program, and a provider's error, are never verdicts.
- The program in a reply is found by what it does: see `agents/extraction.py`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from solidcoder.strategies import (
    adaptive,
    analogical,
    codesim,
    cot,
    direct,
    lats,
    ldb,
    mapcoder,
    mgdebugger,
    reflexion,
    sample,
    self_planning,
    solidcoder,
)
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options


@dataclass(frozen=True)
class Default:
    usual: int  # the paper's, or that of its authors' code
    small: int  # a small model is slow, and rarely mends on a fifth try what it missed on a second


@dataclass(frozen=True)
class Strategy:
    run: Callable[[Attempt, Options], Awaitable[None]]
    counts: dict[str, Default] = field(default_factory=dict)  # the options that it reads


_CODESIM = {"plans": Default(5, 2), "repairs": Default(5, 2)}

STRATEGIES = {
    "adaptive": Strategy(adaptive.run, _CODESIM),
    "solidcoder": Strategy(solidcoder.run, _CODESIM | {"attacks": Default(3, 1)}),
    "codesim": Strategy(codesim.run, _CODESIM),
    "direct": Strategy(direct.run),
    "cot": Strategy(cot.run),
    "self-planning": Strategy(self_planning.run),
    "analogical": Strategy(analogical.run),
    "mapcoder": Strategy(mapcoder.run, {"plans": Default(3, 2), "repairs": Default(5, 1)}),
    "reflexion": Strategy(reflexion.run, {"repairs": Default(9, 2)}),
    "ldb": Strategy(ldb.run, {"repairs": Default(10, 2)}),
    "mgdebugger": Strategy(mgdebugger.run, {"plans": Default(10, 1), "repairs": Default(3, 1)}),
    "lats": Strategy(lats.run, {"plans": Default(5, 2), "repairs": Default(8, 2)}),
    "sample": Strategy(sample.run, {"plans": Default(10, 4)}),
}
SECOND_PASSES = ("ldb", "mgdebugger")  # these start from the attempt's last program, if it has one
