"""Checks of the stores, the search models and the chat endpoint. None of them changes anything."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select

from notebook_core.doctor.indexes import vector_state
from notebook_core.errors import ModelError, NotebookError, NotFound, StorageError
from notebook_core.library.ingestion import AWAITING_DOWNLOAD
from notebook_core.reading.limits import MEGABYTE, megabytes
from notebook_core.storage.schema.chat import sessions
from notebook_core.text import counted
from notebook_core.workspace import Workspace

_LOW_DISK_BYTES = 500 * MEGABYTE
_MODEL_PATIENCE_SECONDS = 60
_VECTOR_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "warning", "failed"]
    message: str


class _Caution(Exception):
    """Worth knowing, but nothing is broken."""


def run_checks(space: Workspace) -> Iterator[Check]:
    checks: dict[str, Callable[[Workspace], str]] = {
        "Data folder": _folder,
        "Catalog": _catalog,
        "Chats": _chats,
        "Memory": lambda space: counted(len(space.memories.all()), "memory", "memories") + ".",
        "Sources": _sources,
        "Search models": _search_models,
        "Vectors": _vectors,
        "Chat model": _chat_model,
    }
    for name, check in checks.items():
        try:
            yield Check(name, "ok", check(space))
        except _Caution as caution:
            yield Check(name, "warning", str(caution))
        except NotebookError as error:
            yield Check(name, "failed", str(error))


def _folder(space: Workspace) -> str:
    free = shutil.disk_usage(space.settings.data_dir).free
    message = f"{space.settings.data_dir}, with {megabytes(free)} free."
    if free < _LOW_DISK_BYTES:
        raise _Caution(f"{message} Free some space soon.")
    return message


def _catalog(space: Workspace) -> str:
    with space.catalog.read() as connection:
        if connection.dialect.name == "sqlite" and connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
            raise StorageError("The catalog is damaged. Restore a backup.")
    return counted(len(space.notebooks.all()), "notebook") + "."


def _chats(space: Workspace) -> str:
    with space.checkpoints.using(), space.catalog.read() as connection:
        session_ids = list(connection.scalars(select(sessions.c.id)))
    unreadable, miscounted, reason = [], 0, ""
    for session_id in session_ids:
        try:
            history = space.chat.history(session_id)
            miscounted += history.session.message_count != len(history.messages)
        except NotFound:
            continue
        except StorageError as error:
            unreadable.append(space.sessions.get(session_id).name)
            reason = str(error)
    if unreadable:
        raise StorageError(f"{counted(len(unreadable), 'chat')} cannot be read: {_some(unreadable)}. {reason}")
    if miscounted:
        raise StorageError(f"Wrong message count in {counted(miscounted, 'chat')}. Run doctor with --rebuild.")
    return counted(len(session_ids), "chat") + "."


def _sources(space: Workspace) -> str:
    sources = space.sources.all()
    stored = [source for source in sources if not source.content_hash.startswith(AWAITING_DOWNLOAD)]
    if lost := [source.file_name for source in stored if not _is_intact(space, source.content_hash)]:
        raise StorageError(
            f"The original of {counted(len(lost), 'source')} is missing or altered: {_some(lost)}. "
            "Add a missing file again. For an altered one, remove the source first."
        )
    if stuck := [source.file_name for source in sources if source.error]:
        raise _Caution(f"{counted(len(stuck), 'source')} could not be read: {_some(stuck)}. See the Sources page.")
    return counted(len(sources), "source") + "."


def _is_intact(space: Workspace, content_hash: str) -> bool:
    try:
        with space.originals.path(content_hash).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == content_hash
    except (NotFound, OSError):
        return False


def _search_models(space: Workspace) -> str:
    if space.encoders.wait(_MODEL_PATIENCE_SECONDS):
        return f"{space.encoders.choice.model} and the reranker are ready."
    status = space.encoders.status
    raise ModelError(status.message) if status.state == "failed" else _Caution(status.message)


def _vectors(space: Workspace) -> str:
    # Just after a start, the store has not been read yet and seems empty.
    deadline = time.monotonic() + _VECTOR_PATIENCE_SECONDS
    while (vectors := vector_state(space)).state == "working" and not vectors.done and time.monotonic() < deadline:
        time.sleep(0.1)
    message = f"{vectors.done:,} of {counted(vectors.total, 'passage')} embedded."
    if vectors.state == "stalled":
        raise StorageError(f"{message} {vectors.message}")
    if vectors.state == "working":
        raise _Caution(f"{message} The rest follow while the app runs.")
    return message


def _chat_model(space: Workspace) -> str:
    model = space.endpoints.resolve()
    if model is None:
        return "None is set, so answers are quoted from the sources."
    model.test()
    return f"{model.name} answered."


def _some(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names[:3]) + (" and others" if len(names) > 3 else "")
