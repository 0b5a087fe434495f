"""The vector index on a Chroma server, which several app servers mirror and take turns to write."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from notebook_core.retrieval.chroma_server import ChromaServer
from notebook_core.retrieval.vector_store import ChromaFolder
from notebook_core.retrieval.vectors import VectorIndex
from notebook_core.settings import Settings
from notebook_core.storage.stores import POLL_SECONDS, Stores

REVISIONS = "vector_revisions"
_LOCK = "vectors"


def open_vectors(settings: Settings, stores: Stores) -> VectorIndex:
    """With a shared catalog but no Chroma server, each app server embeds into its own folder."""
    if settings.chroma_url:
        return SharedVectorIndex(ChromaServer(settings.chroma_url, stores.catalog.folder_id()), stores)
    return VectorIndex(ChromaFolder(settings.data_dir / "vectors"), stores.poll_seconds)


class SharedVectorIndex(VectorIndex):
    """The writer gives each collection that it changes a new revision in the catalog, and the others read it again.

    If it dies between the two, the next writer repeats one step, which does no harm.
    """

    def __init__(self, store: ChromaServer, stores: Stores) -> None:
        super().__init__(store, POLL_SECONDS)
        self._catalog = stores.catalog
        self._locks = stores.locks
        self._revisions: dict[str, str] = {}

    def load(self) -> None:
        revisions = self._catalog.preference(REVISIONS, {})
        super().load()
        self._revisions = revisions

    def refresh(self) -> None:
        revisions = self._catalog.preference(REVISIONS, {})
        held = {}
        for name in self._store.collections():
            current = name in self._held and revisions.get(name) == self._revisions.get(name)
            held[name] = self._held[name] if current else self._store.contents(name)
        with self._lock:
            self._held, self._revisions = held, revisions

    @contextmanager
    def writing(self, timeout: float = 0.0) -> Iterator[bool]:
        with self._locks.attempt(_LOCK, timeout) as ours:
            if ours:
                self.refresh()
            yield ours

    def _changed(self, name: str) -> None:
        revisions = self._revisions | {name: secrets.token_hex(8)}
        self._revisions = {known: revision for known, revision in revisions.items() if known in self._held}
        self._catalog.set_preference(REVISIONS, self._revisions)
