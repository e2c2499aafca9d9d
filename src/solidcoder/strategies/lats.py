"""LATS (arXiv 2310.04406): Monte Carlo tree search over programs, with tests as the reward.

Checked against the paper's programming setup (8 iterations, 5 children, 4 tests, no simulation
step), and `programming/mcts.py` in lapisrocks/LanguageAgentTreeSearch. Departures:
- Hidden tests play no part. The authors' code runs them inside the search, and stops on a program
  that passes them, so the scores do not compare directly.
- The examples count towards the reward, beside the guessed tests.
- A node is reflected on when it is expanded, since no other reflection is read. The authors' code
  reflects on every failing child.
- The answer comes from the whole tree; the authors' code looks only at the root's children.
"""

import math
from dataclasses import dataclass, field

from solidcoder.agents import reflecting, testing
from solidcoder.agents.reflecting import Lesson, Trial
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options
from solidcoder.strategies.trials import new_trial

_TESTS = 4
_EXPLORATION = 1.0


@dataclass
class _Node:
    trial: Trial | None  # None: the first reply held no program
    lesson: Lesson | None = None
    children: list["_Node"] = field(default_factory=list)
    visits: int = 0
    rewards: float = 0.0


async def run(attempt: Attempt, options: Options) -> None:
    problem, model = attempt.problem, attempt.model
    guesses = await testing.guess(model, problem, _TESTS)
    best = await new_trial(attempt, [], guesses)
    if best and best.passed:
        return
    root = _Node(best)
    for _ in attempt.rounds(options.repairs):
        path = _select(root)
        leaf = path[-1]
        if leaf.trial and not leaf.lesson:
            leaf.lesson = await reflecting.reflect(model, problem, leaf.trial)
        memory = [node.lesson for node in path if node.lesson]
        for _ in range(options.plans):
            if not (trial := await new_trial(attempt, memory, guesses)):
                continue
            leaf.children.append(child := _Node(trial))
            for node in (*path, child):
                node.visits += 1
                node.rewards += trial.share_passed
            if not best or trial.share_passed > best.share_passed:
                best = trial
            attempt.choose(attempt.enter(best.code))
            if best.passed:
                return


def _select(root: _Node) -> list[_Node]:
    """The path to a leaf, by the upper confidence bound at each step."""
    path = [root]
    while children := path[-1].children:
        path.append(max(children, key=lambda child: _upper_bound(child, path[-1])))
    return path


def _upper_bound(node: _Node, parent: _Node) -> float:
    doubt = math.sqrt(math.log(parent.visits) / node.visits)
    return node.rewards / node.visits + _EXPLORATION * doubt
