"""A turn while it runs. Pages and streams only watch it, so none of them can stop it by going away."""

import threading
import time

from notebook_core.answering.records import Step
from notebook_core.answering.reply import visible_text
from notebook_core.errors import NotebookError


class LiveTurn:
    def __init__(self, session_id: str, turn_id: str) -> None:
        self.session_id = session_id
        self.turn_id = turn_id
        self.cancel = threading.Event()
        # Set with `cancel` at shutdown: the turn is left to be resumed, not ended as stopped.
        self.abandoned = False
        self.stage = "Searching your sources"
        self.steps: tuple[Step, ...] = ()
        self.error: NotebookError | None = None
        self._started = time.monotonic()
        self._raw = ""
        self._ended = threading.Event()

    @property
    def text(self) -> str:
        return visible_text(self._raw)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def show(self, raw: str) -> None:
        self._raw = raw

    def end(self, error: NotebookError | None) -> None:
        self.error = error
        self._ended.set()

    def join(self, timeout: float | None = None) -> bool:
        return self._ended.wait(timeout)

    def wait(self) -> None:
        """Return once the answer is stored, or raise what kept it from being."""
        self.join()
        if self.error:
            raise self.error
