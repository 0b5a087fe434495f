"""The LangGraph saver that holds every message, and the store that holds long-term memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.sqlite import SqliteStore
from sqlalchemy import select

from notebook_core.errors import StorageError
from notebook_core.storage.catalog import Catalog
from notebook_core.storage.faults import storage_faults
from notebook_core.storage.identity import new_id
from notebook_core.storage.schema.chat import turns
from notebook_core.storage.sqlite import configure, scrub

_FIX = "Point LANGGRAPH_CHECKPOINT_FILE at this data folder's own file, or put that file back, then restart."


class Checkpoints:
    """`problem` says why the checkpoint file cannot be used. The file is then left untouched."""

    def __init__(self, catalog: Catalog, path: Path, memory_path: Path) -> None:
        self.path = path
        self.problem: str | None = None
        try:
            connection = _open_own_file(catalog, path)
        except StorageError as error:
            self.problem = str(error)
            connection = sqlite3.connect(":memory:", check_same_thread=False)
        # The default serializer would import and call any class that the file names.
        self.saver = SqliteSaver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
        with storage_faults(memory_path):
            self.store = SqliteStore(sqlite3.connect(memory_path, check_same_thread=False, isolation_level=None))
            configure(self.store.conn)
            self.store.setup()

    @contextmanager
    def using(self) -> Iterator[None]:
        """Wrap every use of the saver in this."""
        if self.problem:
            raise StorageError(self.problem)
        with storage_faults(self.path):
            yield

    def scrub(self) -> bool:
        """Remove every trace of deleted threads from the files. False if a reader was in the way."""
        with self.using(), self.saver.lock:
            return scrub(self.saver.conn)

    def scrub_memory(self) -> None:
        with storage_faults(self.path), self.store.lock:
            scrub(self.store.conn)

    def close(self) -> None:
        with self.saver.lock, self.store.lock:
            self.saver.conn.close()
            self.store.conn.close()


def _open_own_file(catalog: Catalog, path: Path) -> sqlite3.Connection:
    """The file carries the id of its data folder, so that a wrong one is never taken for empty sessions."""
    folder_id = catalog.preference("folder_id")
    if folder_id is None:
        catalog.set_preference("folder_id", folder_id := new_id("folder"))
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
