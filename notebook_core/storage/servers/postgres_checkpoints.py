"""Checkpoints and long-term memory in PostgreSQL."""

from contextlib import AbstractContextManager

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
from psycopg import Connection
from psycopg.rows import DictRow, dict_row
from psycopg_pool import ConnectionPool

from notebook_core.storage.checkpoints import Checkpoints, strict_serializer
from notebook_core.storage.servers.address import Address
from notebook_core.storage.servers.postgres import connection_options, postgres_faults

# An answer that is ready while the database restarts waits this long to be stored.
_PATIENCE_SECONDS = 10


class PostgresCheckpoints(Checkpoints):
    def __init__(self, address: Address) -> None:
        self._address = address
        self.place = f"the database at {address}"
        self._pool: ConnectionPool[Connection[DictRow]] = ConnectionPool(
            kwargs=connection_options(address) | {"autocommit": True, "row_factory": dict_row},
            # The saver and the store each work on one connection at a time.
            min_size=1,
            max_size=2,
            check=ConnectionPool.check_connection,
            timeout=_PATIENCE_SECONDS,
            # The pool doubles its pause after each failure. Giving up early makes it try afresh at the next use.
            reconnect_timeout=_PATIENCE_SECONDS,
            open=True,
        )
        self.saver = saver = PostgresSaver(self._pool, serde=strict_serializer())
        self.store = store = PostgresStore(self._pool)
        try:
            with self.using():
                saver.setup()
                store.setup()
        except BaseException:
            self.close()
            raise

    def using(self) -> AbstractContextManager[None]:
        return postgres_faults(self._address)

    def close(self) -> None:
        self._pool.close()
