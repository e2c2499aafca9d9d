"""A strategy as the user names it."""

from dataclasses import dataclass

from solidcoder.core.errors import InputError
from solidcoder.core.program import PYTHON
from solidcoder.strategies import SECOND_PASSES, STRATEGIES
from solidcoder.strategies.attempt import Attempt
from solidcoder.strategies.options import Options, parse_parts

_READ_PYTHON = ("ldb", "mgdebugger")
_WRITE_TESTS = ("solidcoder", "reflexion", "lats", "mgdebugger")


@dataclass(frozen=True)
class Method:
    """A strategy and its settings as the user gave them; None takes the default."""

    named: str | None = None
    without: tuple[str, ...] = ()
    plans: int | None = None
    repairs: int | None = None
    attacks: int | None = None

    @property
    def strategy(self) -> str:
        only_solidcoder_has = self.without or self.attacks is not None
        return self.named or ("solidcoder" if only_solidcoder_has else "adaptive")

    @property
    def counts(self) -> dict[str, int]:
        given = {"plans": self.plans, "repairs": self.repairs, "attacks": self.attacks}
        return {name: count for name, count in given.items() if count is not None}

    @property
    def passes(self) -> list[str]:
        """The names in `codesim+ldb`, or the one name."""
        return self.strategy.split("+")

    @property
    def needs_harness(self) -> bool:
        return self.passes[0] == "adaptive"

    async def run(self, attempt: Attempt) -> None:
        for number, (name, options) in enumerate(self._schedule(small=attempt.model.small)):
            if number:
                attempt.note(f"Second pass: {name}.")
            await STRATEGIES[name].run(attempt, options)
            if self.needs_harness:
                if number:  # what the second pass wrote must face the same harness
                    await attempt.examine()
                attempt.last = attempt.best  # adaptive undoes bad fixes, so this is its answer

    def check(self, language: str = PYTHON, *, interactive: bool = False) -> None:
        """Raises InputError for a name or a setting that cannot be used."""
        self._schedule(small=False)
        if language != PYTHON and (names := [n for n in self.passes if n in _READ_PYTHON]):
            raise InputError(f"{names[0]} looks inside Python code, not {language}; try adaptive.")
        if interactive and (names := [n for n in self.passes if n in _WRITE_TESTS]):
            raise InputError(f"{names[0]} writes tests that cannot play a judge; try adaptive.")

    def describe(self, *, small: bool) -> str:
        """The strategy with the settings that it uses."""
        settings = [_settings(name, options) for name, options in self._schedule(small=small)]
        return ", ".join(filter(None, [self.strategy, " then ".join(filter(None, settings))]))

    def _schedule(self, *, small: bool) -> list[tuple[str, Options]]:
        """Each pass has its own defaults; a count that the user gives holds for both."""
        self._check_names()
        first, without = self.passes[0], parse_parts(self.without)
        if without and first != "solidcoder":
            raise InputError(f"--without names parts of solidcoder; {self.strategy} has none.")
        schedule = []
        for name in self.passes:
            defaults = STRATEGIES[name].counts
            counts = {key: d.small if small else d.usual for key, d in defaults.items()}
            if small and len(self.passes) > 1:  # two passes in about the time of one
                counts = dict.fromkeys(counts, 1)
            parts = without if name == first else frozenset()
            schedule.append((name, Options(without=parts, **counts | self.counts)))
        return schedule

    def _check_names(self) -> None:
        first, *later = self.passes
        if first not in STRATEGIES:
            if first.partition("-without-")[2]:
                raise InputError("Here, give the parts to switch off as --without S,O,L,I,D.")
            names = ", ".join(STRATEGIES)
            raise InputError(f"There is no strategy {self.strategy!r}; choose from {names}.")
        allowed = [name for name in SECOND_PASSES if name != first]
        if later and "+".join(later) not in allowed:
            pairs = " or ".join(f"{first}+{name}" for name in allowed)
            raise InputError(f"There is no strategy {self.strategy!r}; for two passes use {pairs}.")


def _settings(name: str, options: Options) -> str:
    letters = {"plans": "p", "repairs": "d", "attacks": "a"}
    settings = [f"{letters[key]}={getattr(options, key)}" for key in STRATEGIES[name].counts]
    settings += [f"without {','.join(sorted(options.without))}"] if options.without else []
    return ", ".join(settings)
