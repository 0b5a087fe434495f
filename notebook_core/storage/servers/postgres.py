"""Connections to PostgreSQL, its faults in plain words, and the catalog in it."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg
from sqlalchemy import Connection, Table, create_engine, func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolExhausted

from notebook_core.errors import InvalidInput, StorageError, Unavailable
from notebook_core.settings import APP_NAME
from notebook_core.storage import migrations
from notebook_core.storage.catalog import Catalog
from notebook_core.storage.servers.address import Address

# Without these, a server that vanishes from the network keeps its clients waiting for many minutes.
_DEFAULTS = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
# And a client that vanishes keeps its locks for two hours.
_SESSION = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"


def connection_options(address: Address) -> dict[str, Any]:
    named = {"host": address.host, "port": address.port, "dbname": address.path, "user": address.user}
    given = {name: value for name, value in (named | {"password": address.password}).items() if value}
    return {"application_name": APP_NAME, **_DEFAULTS, **given, **address.options, "client_encoding": "utf8"}


@contextmanager
def postgres_faults(address: Address) -> Iterator[None]:
    """As `storage_faults`: our own mistakes, such as a broken constraint, pass through."""
    try:
        yield
    except PoolExhausted:
        raise Unavailable(f"The database at {address} is overloaded. Try again in a moment.") from None
    except (psycopg.Error, DBAPIError) as raised:
        error = raised.orig if isinstance(raised, DBAPIError) and raised.orig else raised
        if isinstance(error, psycopg.DataError | psycopg.errors.ProgramLimitExceeded):
            raise InvalidInput("That holds a NUL character, or a value too large for the database.") from None
        if isinstance(error, psycopg.errors.DiskFull):
            raise StorageError(f"The disk of the database at {address} is full. Free some space there.") from None
        if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReadOnlySqlTransaction):
            message = f"The database at {address} refused: {address.cause(error)}. Check the rights of its user."
            raise StorageError(message) from None
        if isinstance(error, psycopg.OperationalError | psycopg.InterfaceError):
            raise Unavailable(
                f"The database at {address} cannot be reached. Everything saved earlier is safe. Try again in a "
                f"moment; if it lasts, check the server and {address.setting}. The cause: {address.cause(error)}."
            ) from None
        raise


class Postgres:
    """A connection that a restart has broken is replaced at its next use."""

    def __init__(self, address: Address) -> None:
        self.address = address
        with self.faults(), self.connect() as connection:
            found = connection.execute("SELECT current_schema(), current_setting('server_encoding')").fetchone()
        if not found or found[0] is None or found[1] != "UTF8":
            raise StorageError(f"The database at {address} needs the encoding UTF8, and a schema that its user owns.")
        self._schema: str = found[0]
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=self.connect,
            hide_parameters=True,
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=10,
        )

    def connect(self) -> psycopg.Connection[Any]:
        try:
            connection = psycopg.connect(**connection_options(self.address))
        except psycopg.ProgrammingError as error:
            raise InvalidInput(f"{self.address.setting} is wrong: {self.address.cause(error)}.") from None
        connection.execute(_SESSION)
        connection.commit()
        return connection

    def faults(self) -> AbstractContextManager[None]:
        return postgres_faults(self.address)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        with self.faults(), self._engine.connect() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ")

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.faults(), self._engine.begin() as connection:
            yield connection

    def lock_key(self, name: str) -> int:
        """Advisory locks are numbered, and hold for a whole database, whose schemas may be separate workspaces."""
        return int.from_bytes(hashlib.sha256(f"{self._schema}/{name}".encode(errors="replace")).digest()[:8]) >> 1

    def close(self) -> None:
        self._engine.dispose()


class PostgresCatalog(Catalog):
    def __init__(self, database: Postgres) -> None:
        self._database = database
        # Writers queue here first, so that those waiting cannot use up the connections that readers need.
        self._writer = threading.Lock()
        place = f"the database at {database.address}"
        with self.read() as connection:
            due = migrations.due(connection, place)
        if due:
            migrations.upgrade(self.write, place)

    def read(self) -> AbstractContextManager[Connection]:
        return self._database.snapshot()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._writer, self._database.transaction() as connection:
            # Callers check and then insert, which is sound only with one writer at a time, as in SQLite.
            connection.execute(select(func.pg_advisory_xact_lock(self._database.lock_key("catalog"))))
            yield connection

    def scrub(self, *tables: Table) -> bool:
        """The server's files, log and backups are out of our reach."""
        return True
