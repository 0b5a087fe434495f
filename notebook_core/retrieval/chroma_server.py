"""The vector store on a Chroma server."""

import base64
from typing import TYPE_CHECKING, Any

import httpx

from notebook_core.retrieval.vector_store import VectorFault, VectorStore, chroma_settings
from notebook_core.storage.servers.address import Address

if TYPE_CHECKING:
    from chromadb.api import ClientAPI

_TIMEOUT = httpx.Timeout(20, connect=3)


class ServerFault(VectorFault):
    """Never taken for damage: only the server's owner can tell, and wiping would hit every app server."""

    def __init__(self, address: Address, cause: BaseException) -> None:
        super().__init__(cause, f"The Chroma server at {address} cannot be used: {address.cause(cause)}.")
        self.may_be_damage = False


class ChromaServer(VectorStore):
    """Sees only the collections that carry `owner`'s mark, so that other workspaces and programs can use the server."""

    def __init__(self, url: str, owner: str) -> None:
        super().__init__(prefix=f"{owner.replace(':', '-')}-")
        self._address = Address.parse("NOTEBOOK_CHROMA_URL", url, ("http", "https"))

    def wipe(self) -> None:
        for name in self.collections():
            self.drop(name)

    def close(self) -> None:
        with self._lock:
            for session in _sessions(self._client) if self._client else ():
                session.close()
            super().close()

    def _connect(self) -> "ClientAPI":
        address, headers = self._address, {}
        if address.user:
            credentials = base64.b64encode(f"{address.user}:{address.password}".encode()).decode()
            headers["Authorization"] = f"Basic {credentials}"
        url = f"{address.scheme}://{address}"
        # Chroma's client has no time limit while it connects.
        httpx.get(f"{url}/api/v2/heartbeat", headers=headers, timeout=_TIMEOUT).raise_for_status()
        settings = chroma_settings()
        from chromadb import HttpClient

        client = HttpClient(url, headers=headers, settings=settings)
        for session in _sessions(client):
            session.timeout = _TIMEOUT
        return client

    def _fault(self, cause: BaseException) -> VectorFault:
        return ServerFault(self._address, cause)


def _sessions(client: Any) -> list[httpx.Client]:
    """Chroma offers no way to limit a request's time, or to close its connections."""
    return [client._server._session, client._admin_client._server._session]
