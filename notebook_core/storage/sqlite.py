"""How every SQLite file of ours is opened and scrubbed."""

import sqlite3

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
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
