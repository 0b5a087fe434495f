"""Locks that hold across servers: PostgreSQL's advisory locks, on one connection that ends with the process."""

import threading
import time
from contextlib import suppress
from typing import Any

import psycopg

from notebook_core.errors import StorageError, Unavailable
from notebook_core.storage.locks import Locks
from notebook_core.storage.servers.postgres import Postgres
from notebook_core.worker import Worker

_RETRY_SECONDS = 0.05
_CHECK_SECONDS = 0.5
_TAKE, _GIVE_UP = "SELECT pg_try_advisory_lock(%s)", "SELECT pg_advisory_unlock(%s)"
_IS_HELD = """
    SELECT EXISTS (
        SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
        WHERE datname = current_database() AND locktype = 'advisory' AND granted AND objsubid = 1
            AND (classid::bigint << 32 | objid::bigint) = %s
    )
"""


class AdvisoryLocks(Locks):
    """The base class keeps this process's threads apart, since one connection may take the same lock twice.

    A restart of the database drops every lock. Each is taken again as soon as the database is back, unless another
    server was quicker. Either way somebody else may have held it meanwhile, so writes check what they build on.
    """

    def __init__(self, database: Postgres) -> None:
        super().__init__()
        self._database = database
        self._using = threading.RLock()
        self._connection: psycopg.Connection[Any] | None = None
        self._taken: set[str] = set()
        self._interrupted: set[str] = set()
        self._keeper = Worker("keeping locks", self._keep, _CHECK_SECONDS)
        self._keeper.start()

    def acquire(self, name: str, timeout: float = 0.0) -> bool:
        deadline = time.monotonic() + timeout
        if not super().acquire(name, timeout):
            return False
        taken = False
        try:
            while not (taken := self._take(name)) and time.monotonic() < deadline:
                time.sleep(_RETRY_SECONDS)
        finally:
            if not taken:
                super().release(name)
        return taken

    def release(self, name: str) -> None:
        with self._using:
            if name in self._taken:
                self._taken.remove(name)
                try:
                    if self._connection:
                        self._connection.execute(_GIVE_UP, (self._database.lock_key(name),))
                except psycopg.Error:
                    self._disconnect()
            self._interrupted.discard(name)
        super().release(name)

    def held(self, name: str) -> bool:
        return self.ours(name) or self._ask(_IS_HELD, name)

    def ours(self, name: str) -> bool:
        return name in self._taken

    def confirm(self, name: str) -> None:
        self._ask(_IS_HELD, name)
        if name in self._interrupted:
            raise Unavailable("The connection to the database broke off during this. Nothing was kept: try again.")

    def close(self) -> None:
        self._keeper.close()
        with self._using:
            self._taken.clear()
            self._disconnect()

    def _keep(self) -> bool:
        with suppress(StorageError):
            if self._taken:
                self._ask(_IS_HELD, "")
        return False

    def _take(self, name: str) -> bool:
        with self._using:
            if taken := self._ask(_TAKE, name):
                self._taken.add(name)
        return taken

    def _ask(self, question: str, name: str) -> bool:
        with self._using, self._database.faults():
            if self._connection:
                with suppress(psycopg.OperationalError):
                    return self._execute(self._connection, question, name)
            return self._execute(self._reconnect(), question, name)

    def _reconnect(self) -> psycopg.Connection[Any]:
        connection = self._connection = self._database.connect()
        connection.autocommit = True
        self._taken = {name for name in self._taken if self._execute(connection, _TAKE, name)}
        return connection

    def _execute(self, connection: psycopg.Connection[Any], question: str, name: str) -> bool:
        try:
            return connection.execute(question, (self._database.lock_key(name),)).fetchone() == (True,)
        except psycopg.Error:
            # Whether the statement took effect is unknown. Ending the connection settles it.
            self._disconnect()
            raise

    def _disconnect(self) -> None:
        self._interrupted |= self._taken
        connection, self._connection = self._connection, None
        if connection:
            connection.close()
