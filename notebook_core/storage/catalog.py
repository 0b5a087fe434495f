"""The catalog: one SQL database for everything but messages, vectors and original files."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, delete, event, insert, select

from notebook_core.storage.faults import storage_faults
from notebook_core.storage.schema import metadata
from notebook_core.storage.schema.base import preferences
from notebook_core.storage.sqlite import configure, scrub


class Catalog:
    def __init__(self, path: Path) -> None:
        self.path = path
        # SQLite has one writer at a time. Queueing here, rather than in its busy handler, never times out.
        self._writer = threading.Lock()
        with storage_faults(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._engine = create_engine(
                URL.create("sqlite", database=str(path)), hide_parameters=True, pool_size=8, max_overflow=-1
            )
        event.listen(self._engine, "connect", _on_connect)
        with self.write() as connection:
            metadata.create_all(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view. Keep it short, and never write inside it."""
        with storage_faults(self.path), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends. Writes do not nest."""
        with self._writer, storage_faults(self.path), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def preference(self, name: str, default: Any = None) -> Any:
        with self.read() as connection:
            value = connection.scalar(select(preferences.c.value).where(preferences.c.name == name))
        return default if value is None else value

    def set_preference(self, name: str, value: Any) -> None:
        """Keep a JSON value under `name`; None removes it."""
        with self.write() as connection:
            connection.execute(delete(preferences).where(preferences.c.name == name))
            if value is not None:
                connection.execute(insert(preferences).values(name=name, value=value))

    def scrub(self) -> bool:
        """Remove every trace of deleted rows from the files. False if a reader was in the way."""
        with self._writer, storage_faults(self.path), self._engine.connect() as connection:
            driver = connection.connection.driver_connection
            assert isinstance(driver, sqlite3.Connection)
            return scrub(driver)

    def close(self) -> None:
        self._engine.dispose()


def _on_connect(connection: sqlite3.Connection, _record: object) -> None:
    # The driver would begin a transaction only at the first write; `read` and `write` begin their own.
    connection.isolation_level = None
    configure(connection)
