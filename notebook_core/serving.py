"""The one workspace of a server process, shared by its pages and its API."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from notebook_core.errors import NotebookError, StorageError
from notebook_core.settings import Settings
from notebook_core.workspace import Workspace

_open: list[Workspace] = []


def workspace() -> Workspace:
    if not _open:
        raise StorageError("The app is starting or stopping. Try again in a moment.")
    return _open[0]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    try:
        opened = Workspace(Settings.from_environment())
    except NotebookError as error:
        # Raising here would bury the message under the server's traceback.
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    with opened:
        _open.append(opened)
        try:
            yield
        finally:
            _open.clear()
