"""Jobs for the cluster's tests. Nodes import them by name."""

import os
import time


class Traveller:
    """Notes each process that unpickles it."""

    def __init__(self, log):
        self.log = str(log)

    def __setstate__(self, state):
        self.__dict__.update(state)
        with open(self.log, "a") as file:
            file.write(f"{os.getpid()}\n")


def whose(sandbox, traveller):
    """The actor whose worker runs this."""
    time.sleep(0.01)
    return os.getppid()


def fail(sandbox, error):
    raise error
