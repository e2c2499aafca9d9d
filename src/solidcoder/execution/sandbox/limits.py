"""What a child may use, and how it ended."""

import signal
from dataclasses import dataclass
from enum import Enum

MB = 1 << 20
OUTPUT_BYTES = 64 * MB  # for each of stdout, stderr, a returned value and the scratch folder
THREADS = 256
SCRATCH_ENTRIES = 1000


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 5.0
    memory_mb: int = 1024
    reserved_mb: int = 0  # that it may claim besides, if it does not touch them


class Overrun(Enum):
    CPU = "used too much CPU time"
    IDLE = "waited too long without computing"
    MEMORY = "used too much memory"
    THREADS = f"started more than {THREADS} threads"
    OUTPUT = f"wrote more than {OUTPUT_BYTES // MB} MB"
    FILES = f"left more than {SCRATCH_ENTRIES} files or {OUTPUT_BYTES // MB} MB in its folder"


@dataclass(frozen=True)
class Ending:
    exit_code: int  # negative: the signal that ended it
    cpu_seconds: float
    memory_mb: float
    overrun: Overrun | None

    def describe(self) -> str:
        if self.overrun:
            return self.overrun.value
        if self.exit_code < 0:
            return f"was ended by signal {-self.exit_code} ({signal.strsignal(-self.exit_code)})"
        return f"exited with status {self.exit_code}"
