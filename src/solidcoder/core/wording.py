"""Small pieces of the messages that every layer writes."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def last_line(text: str, longest: int = 300) -> str:
    """Where a traceback or a log names its cause."""
    return text.strip().rpartition("\n")[2][:longest]
