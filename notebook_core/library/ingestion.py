"""Background reading of sources. The queue is each source's status in the catalog, so it survives a restart.

Reading and OCR have a thread each: a slow scan never holds up the next upload.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection
from functools import partial

from sqlalchemy import delete, select, update

from notebook_core.errors import Cancelled, NotebookError, PasswordNeeded, Unavailable, UnreadableFile
from notebook_core.library.page_store import PageStore
from notebook_core.library.records import Source, SourceStatus
from notebook_core.library.sources import Sources, link_source
from notebook_core.reading.document import Page
from notebook_core.reading.fetch import Download, fetch
from notebook_core.reading.reader import Reader
from notebook_core.storage.identity import now
from notebook_core.storage.originals import hash_content
from notebook_core.storage.schema.library import notebook_sources, sources
from notebook_core.storage.stores import Stores
from notebook_core.text import one_line
from notebook_core.worker import Worker

# Starts the stand-in content hash of a source whose address has not been fetched yet.
AWAITING_DOWNLOAD = "address-"

logger = logging.getLogger(__name__)


class Ingestion:
    def __init__(
        self,
        sources: Sources,
        pages: PageStore,
        stores: Stores,
        reader: Reader,
        allow_private_urls: bool,
    ) -> None:
        self._catalog = stores.catalog
        self._sources = sources
        self._pages = pages
        self._originals = stores.originals
        self._secrets = stores.secrets
        self._locks = stores.locks
        self._reader = reader
        self._allow_private_urls = allow_private_urls
        self._cancels: dict[str, threading.Event] = {}
        self._progress: dict[str, tuple[int, int]] = {}
        self._closing = threading.Event()
        self._progressed = threading.Condition()
        self._workers = (
            Worker("reading", partial(self._take, ("queued", "reading"), self._read), stores.poll_seconds),
            Worker("scanning", partial(self._take, ("scanning",), self._scan), stores.poll_seconds),
        )

    def start(self) -> None:
        for worker in self._workers:
            worker.start()

    def close(self) -> None:
        self._closing.set()
        for cancel in list(self._cancels.values()):
            cancel.set()
        for worker in self._workers:
            worker.close()

    def wake(self) -> None:
        for worker in self._workers:
            worker.wake()

    def cancel(self, source_id: str) -> None:
        """Break off the work in hand on a source. It starts again unless the source's status has changed."""
        if cancel := self._cancels.get(source_id):
            cancel.set()

    def stop(self, source_id: str) -> Source:
        """Stop at the user's request. Pages already read stay, and Retry carries on."""
        source = self._sources.get(source_id)
        if source.status == "scanning" and source.askable:
            self._pages.give_up_waiting(source_id)
        elif source.in_progress:
            self._set_status(source, "failed", f"Reading {source.file_name} was stopped. Choose Retry to carry on.")
        self.cancel(source_id)
        return self._sources.get(source_id)

    def requeue(self, source: Source) -> None:
        if source.status in ("failed", "locked"):
            self._set_status(source, "queued")
        elif source.status == "ready" and source.unread_pages:
            self._pages.wait_again(source.id)
        self.wake()

    def progress(self, source: Source) -> tuple[int, int]:
        """Pages done and pages in all; (0, 0) before they are known."""
        if source.status == "scanning":
            return source.page_count - source.waiting_pages, source.page_count
        return self._progress.get(source.id, (0, 0))

    def wait(
        self,
        source_ids: Collection[str],
        cancel: threading.Event | None = None,
        timeout: float | None = None,
        until: Callable[[Source], bool] = lambda source: False,
    ) -> None:
        """Return once each source is done, has failed, is gone, or satisfies `until`."""
        deadline = None if timeout is None else time.monotonic() + timeout
        for source_id in source_ids:
            while (source := self._sources.find(source_id)) and source.in_progress and not until(source):
                if (cancel and cancel.is_set()) or (deadline and time.monotonic() > deadline):
                    return
                with self._progressed:
                    self._progressed.wait(0.1)
                if self._closing.is_set():
                    raise Cancelled("The app is shutting down. Reading carries on at the next start.")

    def download(self, address: str, cancel: threading.Event | None = None) -> Download:
        return fetch(address, allow_private=self._allow_private_urls, cancel=cancel)

    def _take(self, statuses: tuple[SourceStatus, ...], work: Callable[[Source, threading.Event], None]) -> bool:
        with self._catalog.read() as connection:
            queue = select(sources.c.id).where(sources.c.status.in_(statuses)).order_by(sources.c.updated)
            waiting = list(connection.scalars(queue))
        for source_id in waiting:
            with self._locks.attempt(source_id) as ours:
                source = self._sources.find(source_id) if ours else None
                if source is None or source.status not in statuses:
                    continue
                self._attempt(source, work)
            self.wake()
            return True
        return False

    def _attempt(self, source: Source, work: Callable[[Source, threading.Event], None]) -> None:
        cancel = self._cancels[source.id] = threading.Event()
        try:
            if not self._closing.is_set():
                work(source, cancel)
        except Cancelled:
            pass
        except Unavailable:
            # No fault of the source's: it stays in the queue.
            raise
        except PasswordNeeded as error:
            self._secrets.set(source.content_hash, None)
            self._set_status(source, "locked", str(error))
        except NotebookError as error:
            self._set_status(source, "failed", str(error))
        except Exception:
            logger.exception("Reading %s failed", source.id)
            self._set_status(source, "failed", f"Reading {source.file_name} failed unexpectedly. Choose Retry.")
        finally:
            del self._cancels[source.id]
            self._progress.pop(source.id, None)
            with self._progressed:
                self._progressed.notify_all()

    def _read(self, source: Source, cancel: threading.Event) -> None:
        self._set_status(source, "reading")
        if source.content_hash.startswith(AWAITING_DOWNLOAD):
            self._store_download(source, self.download(source.url or "", cancel))
            return
        document = self._reader.read(
            self._originals.path(source.content_hash),
            source.file_name,
            password=self._secrets.get(source.content_hash),
            on_progress=lambda done, total: self._progress.update({source.id: (done, total)}),
            cancel=cancel,
        )
        self._pages.store_document(source.id, document)

    def _store_download(self, source: Source, download: Download) -> None:
        content_hash = hash_content(download.data)
        with self._locks.holding(content_hash):
            self._adopt_download(source, download, content_hash)

    def _adopt_download(self, source: Source, download: Download, content_hash: str) -> None:
        self._originals.put(content_hash, download.data)
        this = sources.c.id == source.id
        with self._catalog.write() as connection:
            twin = connection.scalar(select(sources.c.id).where(sources.c.content_hash == content_hash))
            if twin is None:
                found = {"file_name": one_line(download.file_name), "doi": download.doi, "arxiv_id": download.arxiv_id}
                if not connection.execute(
                    update(sources).where(this).values(**found, content_hash=content_hash)
                ).rowcount:
                    self._originals.delete(content_hash)
                return
            if twin == source.id:
                return
            links = select(notebook_sources.c.notebook_id).where(notebook_sources.c.source_id == source.id)
            for notebook_id in connection.scalars(links).all():
                link_source(connection, notebook_id, twin)
            connection.execute(delete(sources).where(this))
            connection.execute(update(sources).where(sources.c.id == twin).values(url=source.url))
        self._pages.changed()

    def _scan(self, source: Source, cancel: threading.Event) -> None:
        """One page at a time, so that several scans advance in turn and each becomes askable early."""
        page = self._pages.next_waiting(source.id)
        if page is None:
            self._pages.give_up_waiting(source.id)
            return
        path, password = self._originals.path(source.content_hash), self._secrets.get(source.content_hash)
        try:
            page = self._reader.recognise(path, page, password=password, cancel=cancel)
        except PasswordNeeded:
            raise
        except UnreadableFile:
            page = Page(page.number, page.label, "", "unreadable")
        self._pages.store_page(source.id, page)

    def _set_status(self, source: Source, status: SourceStatus, error: str | None = None) -> None:
        chosen = update(sources).where(sources.c.id == source.id, sources.c.status != "ready")
        if status == "reading":
            chosen = chosen.where(sources.c.status == "queued")
        with self._catalog.write() as connection:
            connection.execute(chosen.values(status=status, error=error, updated=now()))
