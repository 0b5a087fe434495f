"""Long work started from a page. It runs in a thread, so it shows progress, outlives a reload and can be cancelled."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from notebook_core.errors import Busy, NotebookError

logger = logging.getLogger(__name__)


@dataclass
class Task:
    """The work reports through `done` and `total`, watches `cancel`, and returns a sentence for `outcome`."""

    label: str
    done: int = 0
    total: int = 0
    outcome: str | None = None
    error: str | None = None
    cancel: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)


class Tasks:
    def __init__(self) -> None:
        self._tasks: dict[str, Task] = {}
        self._lock = threading.Lock()

    def start(self, name: str, label: str, work: Callable[[Task], str]) -> Task:
        with self._lock:
            if (earlier := self.get(name)) and not earlier.ended.is_set():
                raise Busy(f"{earlier.label} is still under way. Wait for it, or cancel it.")
            task = self._tasks[name] = Task(label)
        threading.Thread(target=_run, args=(task, work), name=name, daemon=True).start()
        return task

    def get(self, name: str) -> Task | None:
        return self._tasks.get(name)

    def forget(self, name: str) -> None:
        self._tasks.pop(name, None)

    def close(self) -> None:
        for task in list(self._tasks.values()):
            task.cancel.set()
            task.ended.wait(30)


def _run(task: Task, work: Callable[[Task], str]) -> None:
    try:
        task.outcome = work(task)
    except NotebookError as error:
        task.error = str(error)
    except Exception:
        logger.exception("%s failed", task.label)
        task.error = f"{task.label} failed unexpectedly. The server's log has the details."
    finally:
        task.ended.set()
