"""Background work that is queued in the catalog and done a step at a time, so a restart loses one step at most."""

import logging
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

from notebook_core.chat.sessions import Sessions
from notebook_core.errors import Cancelled, NotebookError, NotFound, StorageError
from notebook_core.models.encoders import Encoders
from notebook_core.storage.stores import Stores
from notebook_core.worker import Worker

logger = logging.getLogger(__name__)

# Work also comes due unannounced: when a source has been read, or a chat has had its answer.
_POLL_SECONDS = 1.0


class Queue(Protocol):
    def waiting(self) -> Iterable[str]:
        """The ids of the jobs that have a step to take, the most urgent first."""

    def step(self, job_id: str, cancel: threading.Event) -> None:
        """Take the job's next step, if it still has one, and store the outcome."""

    def fail(self, job_id: str, message: str) -> None: ...


class Jobs:
    def __init__(self, name: str, queue: Queue, stores: Stores, sessions: Sessions, encoders: Encoders) -> None:
        self._queue = queue
        self._locks = stores.locks
        self._sessions = sessions
        self._encoders = encoders
        self._cancels: dict[str, threading.Event] = {}
        self._closing = False
        self._worker = Worker(name, self._take, stores.poll_seconds or _POLL_SECONDS)

    def start(self) -> None:
        self._worker.start()

    def wake(self) -> None:
        self._worker.wake()

    def interrupt(self, job_id: str) -> None:
        """Break off the step in hand. It starts again unless the job has left the queue."""
        if cancel := self._cancels.get(job_id):
            cancel.set()
        self.wake()

    def close(self) -> None:
        self._closing = True
        for job_id in list(self._cancels):
            self.interrupt(job_id)
        self._worker.close()

    def _take(self) -> bool:
        for job_id in self._queue.waiting():
            # A waiting question gets the processor, and the one slot that a local model has. Only one on this
            # server counts, or a busy team would keep all background work waiting.
            if any(self._locks.ours(session.id) for session in self._sessions.flagged()):
                return False
            self._encoders.give_way()
            with self._locks.attempt(job_id) as ours:
                if ours:
                    self._attempt(job_id)
                    return True
        return False

    def _attempt(self, job_id: str) -> None:
        cancel = self._cancels[job_id] = threading.Event()
        try:
            if not self._closing:
                self._queue.step(job_id, cancel)
        except (Cancelled, NotFound):
            pass
        except StorageError:
            raise
        except Exception as error:
            if not isinstance(error, NotebookError):
                logger.exception("A step of %s failed", job_id)
                error = NotebookError("Something unexpected went wrong. The server's log has the details.")
            with suppress(NotFound):
                self._queue.fail(job_id, str(error))
        finally:
            del self._cancels[job_id]
