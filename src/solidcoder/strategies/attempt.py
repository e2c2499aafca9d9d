"""One try at one problem: it offers the model and the judge, and keeps every candidate."""

import itertools
from collections.abc import Iterator

from solidcoder.core.events import Notice, RoundStarted
from solidcoder.core.outcomes import Outcome
from solidcoder.core.problem import Attack, Problem
from solidcoder.search.candidate import Candidate
from solidcoder.search.candidates import Candidates
from solidcoder.search.context import Context
from solidcoder.search.engine import USUAL_EFFORT, Effort


class Attempt(Candidates):
    def __init__(
        self,
        context: Context,
        problem: Problem,
        effort: Effort = USUAL_EFFORT,
        start: str | None = None,
    ) -> None:
        super().__init__(context, problem, effort)
        assert context.model
        self.model = context.model
        self.start = start  # the user's own program, to be repaired
        self.last: Candidate | None = None  # what the strategy's paper would return
        self._chosen: Candidate | None = None
        self._attacks = {attack.code: attack for attack in problem.attacks}
        taken = {attack.name for attack in problem.attacks}
        names = (f"attack-{number}" for number in itertools.count(1))
        self._attack_names = (name for name in names if name not in taken)

    @property
    def best(self) -> Candidate | None:
        best, chosen = super().best, self._chosen
        return chosen if best and chosen and chosen.merit() >= best.merit() else best

    def choose(self, candidate: Candidate) -> None:
        """Name the strategy's answer. It is also the best, unless a test tells for another."""
        self.last = self._chosen = candidate

    def rounds(self, total: int) -> Iterator[int]:
        for number in range(1, total + 1):
            self._listener(RoundStarted(number, total))
            yield number

    def note(self, text: str) -> None:
        self._listener(Notice(text))

    def new_attack(self, code: str) -> Attack:
        if code not in self._attacks:
            self._attacks[code] = Attack(next(self._attack_names), code)
        return self._attacks[code]

    def has_seen(self, code: str | None) -> bool:
        return any(candidate.code == code for candidate in self._candidates.values())

    async def test(self, code: str | None) -> Candidate | None:
        """Record a program, and run the examples and the suite on it. None: there is no program."""
        if code is None:
            self.note("The reply held no program.")
            return None
        if self.has_seen(code):
            self.note(f"The reply repeats {self.enter(code).name}.")
        self.last = candidate = self.enter(code)
        await self.try_out(candidate)
        return candidate

    async def attack(self, candidate: Candidate, attack: Attack) -> Outcome:
        await self.face(candidate, [attack])
        outcome = candidate.outcome_of(attack)
        assert outcome
        return outcome

    async def keep(self, attack: Attack) -> None:
        """Add an attack to the suite. Earlier contenders face it too, so that ranks compare."""
        if attack not in self.suite:
            self.suite.append(attack)
        for candidate in self.contenders:
            await self.face(candidate, [attack])
