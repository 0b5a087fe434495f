"""Checkpoints and long-term memory in Oracle. This has never been run against an Oracle server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import oracledb
from langgraph_oracledb.checkpoint.oracle import OracleSaver
from langgraph_oracledb.store.oracle import OracleStore

from notebook_core.errors import Unavailable
from notebook_core.storage.checkpoints import Checkpoints, strict_serializer
from notebook_core.storage.servers.address import Address

_PATIENCE_SECONDS = 10


def connection_parameters(address: Address) -> oracledb.PoolParams:
    """Field by field, because the library's connection strings cannot carry @ or / in a password."""
    parameters: oracledb.PoolParams = oracledb.PoolParams(
        user=address.user,
        password=address.password,
        host=address.host,
        port=address.port or 1521,
        service_name=address.path,
        protocol=address.options.get("protocol", "tcp"),
        tcp_connect_timeout=5,
        min=1,
        max=8,
        getmode=oracledb.POOL_GETMODE_TIMEDWAIT,
        wait_timeout=_PATIENCE_SECONDS * 1000,
        # Test each connection before use, so that one broken by a restart is replaced.
        ping_interval=0,
    )
    return parameters


class OracleCheckpoints(Checkpoints):
    # This saver reads a conversation with one query for each checkpoint since the last snapshot.
    snapshot_frequency = 10

    def __init__(self, address: Address) -> None:
        self._address = address
        self.place = f"the Oracle database at {address}"
        with self.using():
            self._pool = oracledb.create_pool(params=connection_parameters(address))
            self.saver = saver = OracleSaver(self._pool, serde=strict_serializer())
            # The store takes a pool as the saver does, though its signature leaves that out.
            self.store = store = OracleStore(cast(oracledb.Connection, self._pool))
            try:
                saver.setup()
                store.setup()
            except BaseException:
                self.close()
                raise

    @contextmanager
    def using(self) -> Iterator[None]:
        try:
            yield
        except (oracledb.Error, ConnectionError) as error:
            raise Unavailable(
                f"The Oracle database at {self._address} cannot be used. Try again in a moment; if it lasts, check "
                f"the server and {self._address.setting}. The cause: {self._address.cause(error)}."
            ) from None

    def close(self) -> None:
        self._pool.close(force=True)
