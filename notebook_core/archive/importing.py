"""Making a new notebook of a portable one: whole, or not at all.

One transaction would hold up every chat for as long as it took. So the notebook is built in steps, archived and
noted as unfinished until the last, and undone if that is never reached.
"""

from itertools import chain, count

from sqlalchemy import Connection, insert, select, update

from notebook_core.archive import unfinished
from notebook_core.archive.records import PortableSession, PortableSource
from notebook_core.archive.unpacking import PortableNotebook
from notebook_core.archive.workbench_rows import insert_workbench, remapped
from notebook_core.errors import Cancelled
from notebook_core.reading.document import Page
from notebook_core.storage.identity import new_id, now
from notebook_core.storage.schema.library import notebook_sources, notebooks, notes, sources
from notebook_core.tasks import Task
from notebook_core.text import counted, one_line
from notebook_core.workspace import Workspace


class NotebookImport:
    def __init__(self, space: Workspace, portable: PortableNotebook) -> None:
        self.notebook_id = new_id("notebook")
        self._space = space
        self._portable = portable
        self._contents = portable.contents
        # From the file's source ids to this folder's.
        self._ids = {source.id: new_id("note" if source.note else "source") for source in self._contents.sources}
        self._added = list(self._ids.values())

    def run(self, task: Task) -> str:
        task.total = 2 * (len(self._contents.sources) + len(self._portable.session_members))
        for _ in self._portable.verify():
            _advance(task)
        with self._space.locks.attempt(self.notebook_id):
            unfinished.remember(self._space, self.notebook_id, self._added)
            try:
                self._write(task)
            except BaseException:
                unfinished.undo(self._space, self.notebook_id)
                raise
        notebook = self._space.notebooks.get(self.notebook_id)
        chats = counted(len(self._portable.session_members), "chat")
        held = f"{counted(notebook.source_count, 'source')}, {counted(notebook.note_count, 'note')} and {chats}"
        return f"Imported “{notebook.name}”, with {held}."

    def _write(self, task: Task) -> None:
        space, contents = self._space, self._contents
        row = {"id": self.notebook_id, "name": self._unused_name(), "description": contents.description}
        with space.catalog.write() as connection:
            connection.execute(insert(notebooks).values(**row, archived=True, created=contents.created, updated=now()))
        for number, source in enumerate(contents.sources):
            self._add_source(source, self._portable.pages(number))
            _advance(task)
        for member in self._portable.session_members:
            self._add_session(self._portable.session(member), task)
            _advance(task)
        with space.catalog.write() as connection:
            insert_workbench(connection, self.notebook_id, contents, self._ids)
            connection.execute(update(notebooks).where(notebooks.c.id == self.notebook_id).values(archived=False))
            unfinished.forget(connection, self.notebook_id)
        space.index.changed()
        space.ingestion.wake()

    def _unused_name(self) -> str:
        name, taken = one_line(self._contents.name, 120), {n.name.casefold() for n in self._space.notebooks.all()}
        names = chain([name], (f"{one_line(name, 110)} ({number})" for number in count(2)))
        return next(name for name in names if name.casefold() not in taken)

    def _add_source(self, source: PortableSource, pages: tuple[Page, ...]) -> None:
        """A file that this folder has already is shared, and keeps the details and the text that it has here."""
        space = self._space
        with space.catalog.write() as connection:
            same = select(sources.c.id, sources.c.page_count).where(sources.c.content_hash == source.content_hash)
            twin = None if source.note else connection.execute(same).one_or_none()
            if twin:
                self._ids[source.id] = twin.id
            else:
                self._insert_source(connection, source)
            source_id = self._ids[source.id]
            link = {"source_id": source_id, "included": source.included, "added": source.added}
            connection.execute(insert(notebook_sources).values(**link, notebook_id=self.notebook_id))
            if pages and not (twin and twin.page_count):
                space.page_store.replace_pages(connection, source_id, pages)
                kept = {"format": source.format, "updated": source.updated}
                connection.execute(update(sources).where(sources.c.id == source_id).values(kept))
        # After the row, so that undoing the import finds the file.
        if self._portable.has_original(source):
            space.originals.put(source.content_hash, self._portable.original(source))

    def _insert_source(self, connection: Connection, source: PortableSource) -> None:
        source_id = self._ids[source.id]
        row = source.model_dump(exclude={"included", "added", "note"}) | {"id": source_id}
        if source.note:
            row["content_hash"] = source_id.replace(":", "-")
        # Storing pages replaces this. Without any it is not queued: a file must not make the app fetch an address.
        unread = f"{source.file_name} had not been read when the notebook was exported. Choose Retry."
        connection.execute(insert(sources).values(**row, status="failed", error=unread))
        if source.note:
            connection.execute(insert(notes).values(**source.note.model_dump(mode="json"), id=source_id, revision=1))

    def _add_session(self, session: PortableSession, task: Task) -> None:
        space, transcript = self._space, remapped(session.transcript, self._ids)
        if session.source_id is None:
            space.transfer.add(transcript, notebook_id=self.notebook_id, cancel=task.cancel)
            return
        source_id = self._ids[session.source_id]
        # A shared source brings the chats that it has here, and this may be one of them.
        if not any(s.updated == transcript.updated for s in space.sessions.about_source(source_id)):
            self._added.append(space.transfer.add(transcript, source_id=source_id, cancel=task.cancel).id)
            unfinished.remember(space, self.notebook_id, self._added)


def _advance(task: Task) -> None:
    if task.cancel.is_set():
        raise Cancelled("The import was cancelled. Nothing was added.")
    task.done += 1
