"""A background thread that sleeps until there is work."""

import logging
import threading
from collections.abc import Callable

from notebook_core.errors import Unavailable

logger = logging.getLogger(__name__)
_RETRY_SECONDS = 5.0


class Worker:
    """Calls `step` until it returns False, then waits to be woken. After an error it tries again later.

    With `poll_seconds` it also wakes by itself, for work that other servers may have left.
    """

    def __init__(self, name: str, step: Callable[[], bool], poll_seconds: float | None = None) -> None:
        self._step = step
        self._poll_seconds = poll_seconds
        self._woken = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        self._closing.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(30)

    def _run(self) -> None:
        while True:
            self._woken.clear()
            if self._closing.is_set():
                return
            try:
                if not self._step():
                    self._woken.wait(self._poll_seconds)
            except Unavailable as error:
                logger.warning("%s will try again: %s", self._thread.name, error)
                self._woken.wait(_RETRY_SECONDS)
            except Exception:
                logger.exception("%s failed and will try again", self._thread.name)
                self._woken.wait(_RETRY_SECONDS)
