"""The LangGraph saver that holds every message, and the store that holds long-term memory."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import BaseStore
from langgraph.store.sqlite import SqliteStore
from sqlalchemy import select

from notebook_core.errors import StorageError
from notebook_core.storage.catalog import Catalog
from notebook_core.storage.faults import storage_faults
from notebook_core.storage.schema.chat import turns
from notebook_core.storage.sqlite import configure, scrub

_FIX = "Point LANGGRAPH_CHECKPOINT_FILE at this data folder's own file, or put that file back, then restart."


def strict_serializer() -> JsonPlusSerializer:
    """The default one would import and call any class that the stored data names."""
    return JsonPlusSerializer(allowed_msgpack_modules=None)


class Checkpoints(ABC):
    """`place` names where they are, for messages. `problem` says why they cannot be used, and are left untouched."""

    saver: BaseCheckpointSaver[str]
    store: BaseStore
    place: str
    problem: str | None = None
    # Each snapshot copies the whole conversation, so frequent ones would make storage grow with its square.
    snapshot_frequency = 1000

    @abstractmethod
    def using(self) -> AbstractContextManager[None]:
        """Wrap every use of the saver in this."""

    def using_memory(self) -> AbstractContextManager[None]:
        """Wrap every use of the store in this."""
        return self.using()

    def scrub(self) -> bool:
        """Remove every trace of deleted threads, if the files are ours. False if a reader was in the way."""
        return True

    def scrub_memory(self) -> bool:
        return True

    @abstractmethod
    def close(self) -> None: ...


class SqliteCheckpoints(Checkpoints):
    saver: SqliteSaver
    store: SqliteStore

    def __init__(self, catalog: Catalog, path: Path, memory_path: Path) -> None:
        self.path = path
        self.place = str(path)
        self._memory_path = memory_path
        try:
            connection = _open_own_file(catalog, path)
        except StorageError as error:
            self.problem = str(error)
            connection = sqlite3.connect(":memory:", check_same_thread=False)
        self.saver = SqliteSaver(connection, serde=strict_serializer())
        with storage_faults(memory_path):
            self.store = SqliteStore(sqlite3.connect(memory_path, check_same_thread=False, isolation_level=None))
            configure(self.store.conn)
            self.store.setup()

    @contextmanager
    def using(self) -> Iterator[None]:
        if self.problem:
            raise StorageError(self.problem)
        with storage_faults(self.path):
            yield

    def using_memory(self) -> AbstractContextManager[None]:
        return storage_faults(self._memory_path)

    def scrub(self) -> bool:
        with self.using(), self.saver.lock:
            return scrub(self.saver.conn)

    def scrub_memory(self) -> bool:
        with self.using_memory(), self.store.lock:
            return scrub(self.store.conn)

    def close(self) -> None:
        with self.saver.lock, self.store.lock:
            self.saver.conn.close()
            self.store.conn.close()


def _open_own_file(catalog: Catalog, path: Path) -> sqlite3.Connection:
    """The file carries the id of its data folder, so that a wrong one is never taken for empty sessions."""
    folder_id = catalog.folder_id()
    with catalog.read() as reading:
        has_turns = reading.scalar(select(turns.c.id).limit(1)) is not None
    with storage_faults(path):
        if has_turns and not path.exists():
            raise StorageError(f"Your conversations are kept in {path}, and that file is missing. {_FIX}")
        path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, check_same_thread=False)
        try:
            _claim(connection, path, folder_id, has_turns)
        except BaseException:
            connection.close()
            raise
    return connection


def _claim(connection: sqlite3.Connection, path: Path, folder_id: str, has_turns: bool) -> None:
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    owners = connection.execute("SELECT id FROM data_folder").fetchall() if "data_folder" in tables else []
    if owners and owners != [(folder_id,)]:
        raise StorageError(f"The checkpoint file {path} belongs to another data folder. {_FIX}")
    if not owners and tables - {"data_folder"}:
        raise StorageError(
            f"The checkpoint file {path} belongs to another program. Unset LANGGRAPH_CHECKPOINT_FILE or point it "
            "elsewhere, then restart. Conversations in an Open Notebook file can then be imported."
        )
    if not owners and has_turns:
        raise StorageError(f"The checkpoint file {path} is empty, but this data folder has conversations. {_FIX}")
    configure(connection)
    if not owners:
        with connection:
            connection.execute("CREATE TABLE IF NOT EXISTS data_folder (id TEXT NOT NULL)")
            connection.execute("INSERT INTO data_folder VALUES (?)", (folder_id,))
