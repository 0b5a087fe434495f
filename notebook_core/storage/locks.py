"""Named locks that say who is working on a session or a source. They end with the process that holds them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from notebook_core.errors import Busy

_PATIENCE_SECONDS = 120.0


class Locks:
    """Within one process. `AdvisoryLocks` extends them across servers."""

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._changed = threading.Condition()

    def acquire(self, name: str, timeout: float = 0.0) -> bool:
        """Any thread may release what another acquired."""
        with self._changed:
            if not self._changed.wait_for(lambda: name not in self._held, timeout):
                return False
            self._held.add(name)
            return True

    def release(self, name: str) -> None:
        with self._changed:
            self._held.remove(name)
            self._changed.notify_all()

    def held(self, name: str) -> bool:
        return name in self._held

    def ours(self, name: str) -> bool:
        """Whether it is held by this process, rather than by another or by none."""
        return name in self._held

    def confirm(self, name: str) -> None:
        """Raise Unavailable if a lock that the caller acquired has lapsed at any time since. These never do."""

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        """Wait for a lock that nobody keeps for long."""
        with self.attempt(name, _PATIENCE_SECONDS) as acquired:
            if not acquired:
                raise Busy("Other work is in the way. Try again in a moment.")
            yield

    @contextmanager
    def attempt(self, name: str, timeout: float = 0.0) -> Iterator[bool]:
        """Hold the lock for the block if it can be had, and say whether it could."""
        acquired = self.acquire(name, timeout)
        try:
            yield acquired
        finally:
            if acquired:
                self.release(name)
