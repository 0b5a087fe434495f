"""The portable notebook, and the backup."""

from typing import Any

from fastapi import APIRouter, Response, UploadFile
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from notebook_core.api.base import Space, Text, attachment
from notebook_core.api.events import EventStream
from notebook_core.api.progress import TaskStream
from notebook_core.archive.backup import back_up
from notebook_core.archive.exporting import export_notebook
from notebook_core.archive.importing import NotebookImport
from notebook_core.archive.parcel import Parcel
from notebook_core.archive.unpacking import PortableNotebook

router = APIRouter(tags=["Archives"])

_ZIP: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}}}


class _Download(StreamingResponse):
    def __init__(self, parcel: Parcel) -> None:
        self._parcel, self._chunks = parcel, parcel.chunks()
        headers = attachment(parcel.file_name) | {"Cache-Control": "no-store"}
        super().__init__(self._chunks, 200, headers, "application/zip")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._chunks.close()
            await run_in_threadpool(self._parcel.close)


@router.get("/notebooks/{notebook_id}/export", response_class=Response, responses=_ZIP)
def export_portable_notebook(space: Space, notebook_id: Text) -> Response:
    """One file with its sources, notes, matrices and chats. It holds no keys, passwords or memories."""
    return _Download(export_notebook(space, notebook_id))


@router.post("/notebooks/import", response_class=EventStream)
def import_portable_notebook(space: Space, file: UploadFile) -> EventStream:
    """Events by `type`: progress, then complete (with the new notebook's `id`) or error. All or nothing."""
    importing = NotebookImport(space, PortableNotebook(file.filename or "The file", file.file))
    task = space.tasks.start("import-notebook-by-api", "Importing the notebook", importing.run)
    return TaskStream(task, id=importing.notebook_id)


@router.get("/backup", response_class=Response, responses=_ZIP)
def download_backup(space: Space) -> Response:
    """All data as it is at one moment, without keys or passwords. `research-notebook restore` puts it back."""
    return _Download(back_up(space))
