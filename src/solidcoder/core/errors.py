"""What can go wrong. Every message is one line that names the cause and what to do."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solidcoder.core.results import Result, Verification
    from solidcoder.core.reviews import Review


class SolidcoderError(Exception):
    """The base of every error that solidcoder raises on purpose."""

    result: "Result | Verification | Review | None" = None  # what the run had reached, if anything


class InputError(SolidcoderError):
    """A problem, a program or an option cannot be used as given."""


class ProviderError(SolidcoderError):
    """The model could not be reached, or refused the request."""

    affects_every_call = False  # as a bad key does, and a prompt that is too long does not
    affects_one_prompt = False  # as a content filter does, and an outage does not


class SandboxError(SolidcoderError):
    """Programs cannot be confined here, or the sandbox broke down."""


class CannotRun(SandboxError):
    """This machine lacks what a program needs, so another try would not help."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `solve`, `verify` or `review`."""

    result: "Result | Verification | Review | None" = None


class BudgetSpent(Exception):
    """Ends a strategy whose next step would overrun a cap. It never reaches the user."""


def needs_extra(what: str, extra: str) -> str:
    return (
        f"{what} needs the extra solidcoder[{extra}]. In a checkout of solidcoder, run "
        f"`pip install '.[{extra}]'`, `uv tool install '.[{extra}]'` or `uv sync --extra {extra}`."
    )
