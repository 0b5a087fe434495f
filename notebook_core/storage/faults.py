"""Turn a failing disk or database into a message that names the fix."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from notebook_core.errors import StorageError

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DENIED = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


@contextmanager
def storage_faults(path: Path) -> Iterator[None]:
    """Faults of the environment become StorageError. Our own mistakes, such as a broken constraint, pass through."""
    try:
        yield
    except (OSError, sqlite3.Error, DBAPIError) as error:
        message = _describe(error.orig if isinstance(error, DBAPIError) else error, path)
        if message is None:
            raise
        raise StorageError(message) from error


def _describe(error: BaseException | None, path: Path) -> str | None:
    number = getattr(error, "errno", None)
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_FULL or number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"The disk that holds {path} is full. Free some space and try again. Everything saved earlier is safe."
    if code == sqlite3.SQLITE_IOERR:
        return f"The disk refused to read or write {path}, and may be full. Free some space and try again."
    if code in _DAMAGED:
        return f"{path} is damaged or is not a database. Put back a copy from a backup, then restart."
    if code in _DENIED or number in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST):
        return f"{path} cannot be opened for writing. Check the path and its permissions."
    if code == sqlite3.SQLITE_BUSY:
        return f"Another program has locked {path}. Close that program and try again."
    return None
