"""Long work as a stream of events. Nobody else will see its outcome, so a client that goes away cancels it."""

import asyncio
from collections.abc import AsyncIterator

from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from notebook_core.api.events import Event, EventStream
from notebook_core.errors import NotebookError
from notebook_core.tasks import Task


class TaskStream(EventStream):
    """`details` go in the last event."""

    def __init__(self, task: Task, **details: str) -> None:
        super().__init__(_events(task, details))
        self._task = task

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._task.cancel.set()
            # An uploaded file is closed when the request ends, and the work may still be reading it.
            await run_in_threadpool(self._task.ended.wait)


async def _events(task: Task, details: dict[str, str]) -> AsyncIterator[Event]:
    while not task.ended.is_set():
        yield {"type": "progress", "label": task.label, "done": task.done, "total": task.total}
        await asyncio.sleep(0.2)
    if task.error:
        raise NotebookError(task.error)
    yield {"type": "complete", "message": task.outcome, **details}
