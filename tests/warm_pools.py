"""Starting workers takes longer than most tests do, so commands may borrow a pool that stays."""

from solidcoder.execution.sandbox.pool import Pool, Workers

_kept = []


class Borrowed(Workers):
    def __init__(self, size=None, pinned=False):
        fresh = Pool(size)
        if _kept and _settings(_kept[0]) != _settings(fresh):
            close_all()
        self._pool = _kept.pop() if _kept else fresh
        self.size, self._jobs = self._pool.size, []

    def submit(self, job, *arguments):
        self._jobs.append(future := self._pool.submit(job, *arguments))
        return future

    def close(self):
        if _kept or not all(job.done() for job in self._jobs):
            self._pool.close()
        else:
            _kept.append(self._pool)


def _settings(pool):
    return pool.size, pool._environment, pool._languages


def close_all():
    while _kept:
        _kept.pop().close()
