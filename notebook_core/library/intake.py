"""Taking sources in and out. Whatever is accepted here is on disk, and ingestion will finish it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, insert, select, update

from notebook_core.errors import InvalidInput, NotebookError, NotFound, StorageError, UnreadableFile
from notebook_core.library.ingestion import AWAITING_DOWNLOAD, Ingestion
from notebook_core.library.records import Source
from notebook_core.library.sources import Sources, link_source
from notebook_core.reading.archive import is_archive, unpack
from notebook_core.reading.fetch import normalise_address
from notebook_core.reading.limits import check_size
from notebook_core.retrieval.index import PassageIndex
from notebook_core.storage.identity import new_id, now
from notebook_core.storage.originals import hash_content
from notebook_core.storage.schema.library import sources
from notebook_core.storage.stores import Stores
from notebook_core.text import file_stem, one_line, storable


@dataclass(frozen=True)
class Added:
    """`new` is False for a file that was stored already."""

    source: Source
    new: bool


@dataclass(frozen=True)
class Batch:
    """What came of several files. Each problem names its file."""

    added: tuple[Added, ...]
    problems: tuple[NotebookError, ...]


class Intake:
    def __init__(self, stores: Stores, sources: Sources, index: PassageIndex, ingestion: Ingestion) -> None:
        self._catalog = stores.catalog
        self._sources = sources
        self._originals = stores.originals
        self._secrets = stores.secrets
        self._index = index
        self._ingestion = ingestion
        # A file's lock keeps a deletion from taking the original that an upload of the same file has just found.
        self._locks = stores.locks

    def add_files(
        self,
        notebook_ids: Sequence[str],
        files: Sequence[tuple[str, bytes]],
        *,
        title: str | None = None,
        password: str | None = None,
    ) -> Batch:
        """Add (name, content) pairs. A ZIP gives a source for each file in it, and one bad file stops no other."""
        added: list[Added] = []
        problems: list[NotebookError] = []
        for name, content in files:
            try:
                if not is_archive(content):
                    added.append(self.add_file(notebook_ids, name, content, title=title, password=password))
                    continue
                for member in unpack(_file_name(name), content):
                    if member.problem:
                        problems.append(InvalidInput(member.problem))
                        continue
                    try:
                        added.append(self.add_file(notebook_ids, member.name, member.data, password=password))
                    except UnreadableFile as error:
                        problems.append(error)
            except (UnreadableFile, StorageError) as error:
                problems.append(error)
        return Batch(tuple(added), tuple(problems))

    def add_file(
        self,
        notebook_ids: Sequence[str],
        name: str,
        content: bytes,
        *,
        title: str | None = None,
        password: str | None = None,
        url: str | None = None,
    ) -> Added:
        name = _file_name(name)
        check_size(name, len(content))
        content_hash = hash_content(content)
        with self._locks.holding(content_hash):
            self._originals.put(content_hash, content)
            try:
                return self._record(notebook_ids, content_hash, name, title, password, url)
            except NotFound:
                if self._sources.find_by_hash(content_hash) is None:
                    self._originals.delete(content_hash)
                raise

    def add_text(self, notebook_ids: Sequence[str], text: str, title: str | None = None) -> Added:
        text = storable(text).strip()
        if not text:
            raise InvalidInput("There is no text to add. Paste some first.")
        title = one_line(title or "") or one_line(text.partition("\n")[0].lstrip("# "), 80) or "Pasted text"
        return self.add_file(notebook_ids, f"{file_stem(title)}.txt", text.encode(), title=title)

    def add_address(
        self, notebook_ids: Sequence[str], address: str, title: str | None = None, *, fetch_now: bool = False
    ) -> Added:
        """Add a URL, an arXiv id or a DOI. Unless `fetch_now`, the download too happens in the background."""
        url = normalise_address(storable(address))
        known = self._sources.find_by_url(url)
        if fetch_now and not (known and known.askable):
            download = self._ingestion.download(url)
            added = self.add_file(notebook_ids, download.file_name, download.data, title=title, url=url)
            found = {"doi": download.doi, "arxiv_id": download.arxiv_id}
            if added.new:
                self._sources.edit(added.source.id, {name: value for name, value in found.items() if value})
            return added
        content_hash = known.content_hash if known else AWAITING_DOWNLOAD + hash_content(url.encode())
        return self._record(notebook_ids, content_hash, one_line(address, 200), title, None, url)

    def retry(self, source_id: str, password: str | None = None) -> Source:
        """Read a failed or locked source again, or run OCR again on the pages that it could not read."""
        source = self._sources.get(source_id)
        if password:
            self._secrets.set(source.content_hash, password)
        self._ingestion.requeue(source)
        return self._sources.get(source_id)

    def delete(self, source_id: str) -> None:
        """Its chats must be gone already; `Removal.delete_source` does the whole job."""
        source = self._sources.get(source_id)
        self._ingestion.cancel(source_id)
        with self._locks.holding(source.content_hash):
            with self._catalog.write() as connection:
                self._index.remove_source(connection, source_id)
                connection.execute(delete(sources).where(sources.c.id == source_id))
            self._originals.delete(source.content_hash)
            self._secrets.set(source.content_hash, None)
        self._index.changed()

    def _record(
        self,
        notebook_ids: Sequence[str],
        content_hash: str,
        name: str,
        title: str | None,
        password: str | None,
        url: str | None,
    ) -> Added:
        title, moment = one_line(title or ""), now()
        known = self._sources.find_by_hash(content_hash)
        # A password that has opened the file is not replaced by a later, wrong one.
        if password and not (known and known.askable and self._secrets.get(content_hash)):
            self._secrets.set(content_hash, password)
        with self._catalog.write() as connection:
            known_id = connection.scalar(select(sources.c.id).where(sources.c.content_hash == content_hash))
            source_id = known_id or new_id("source")
            if known_id is None:
                row = {"id": source_id, "content_hash": content_hash, "file_name": name, "url": url}
                naming = {"title": title or name, "title_given": bool(title)}
                connection.execute(
                    insert(sources).values(**row, **naming, status="queued", created=moment, updated=moment)
                )
            else:
                stuck = update(sources).where(sources.c.id == source_id, sources.c.status.in_(("failed", "locked")))
                connection.execute(stuck.values(status="queued", error=None, file_name=name))
            for notebook_id in notebook_ids:
                link_source(connection, notebook_id, source_id)
        added = Added(self._sources.get(source_id), new=known_id is None)
        self._ingestion.wake()
        self._index.changed()
        return added


def _file_name(name: str) -> str:
    last = re.split(r"[\\/]", unicodedata.normalize("NFC", name))[-1]
    stem, dot, extension = one_line(last, 1000).rpartition(".")
    return (f"{one_line(stem, 200)}.{extension[:20]}" if dot else one_line(extension, 200)) or "Untitled"
