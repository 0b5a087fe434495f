"""How every SQLite file of ours is opened and scrubbed."""

import sqlite3
from collections.abc import Iterable

_PRAGMAS = (
    "busy_timeout = 30000",
    "journal_mode = WAL",
    "journal_size_limit = 4194304",
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
)


def configure(connection: sqlite3.Connection) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def scrub(connection: sqlite3.Connection) -> bool:
    """Rewrite the file and empty its log: `secure_delete` alone misses the copies left when pages were split."""
    connection.execute("VACUUM")
    return _empty_log(connection)


def scrub_tables(connection: sqlite3.Connection, tables: Iterable[str]) -> bool:
    """The same for a few tables of a large file, by freeing all their pages. Close the connection afterwards."""
    connection.execute("PRAGMA foreign_keys = OFF")
    connection.execute("PRAGMA temp_store = MEMORY")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for table in tables:
            connection.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
            connection.execute(f"DELETE FROM {table}")
            connection.execute(f"INSERT INTO {table} SELECT * FROM kept")
            connection.execute("DROP TABLE kept")
    return _empty_log(connection)


def _empty_log(connection: sqlite3.Connection) -> bool:
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
