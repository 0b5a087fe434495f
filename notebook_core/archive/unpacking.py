"""Reading a portable notebook, one part at a time."""

from collections.abc import Iterator
from typing import IO

from notebook_core.archive.container import NOTEBOOK, ORIGINALS, Container
from notebook_core.archive.records import NOTEBOOK_MEMBER, Contents, Pages, PortableSession, PortableSource
from notebook_core.chat.transcript import VERSION
from notebook_core.library.records import NOTE_FORMAT
from notebook_core.reading.document import Page
from notebook_core.reading.limits import check_size


class PortableNotebook:
    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._container = Container(NOTEBOOK, name, file)
        self.contents = self._container.record(NOTEBOOK_MEMBER, Contents)
        self.session_members = [member for member in self._container.sizes if member.startswith("sessions/")]

    def pages(self, number: int) -> tuple[Page, ...]:
        return self._container.record(f"pages/{number}.json", Pages).pages

    def has_original(self, source: PortableSource) -> bool:
        return ORIGINALS + source.content_hash in self._container.sizes

    def original(self, source: PortableSource) -> bytes:
        check_size(source.file_name, self._container.sizes[member := ORIGINALS + source.content_hash])
        return b"".join(self._container.chunks(member))

    def session(self, member: str) -> PortableSession:
        session = self._container.record(member, PortableSession)
        if session.transcript.version > VERSION:
            raise self._container.newer()
        if session.source_id not in (None, *(source.id for source in self.contents.sources)):
            raise self._container.damaged(f"{member} is about a source that is not in it")
        return session

    def verify(self) -> Iterator[None]:
        """Read every part, so that damage is found before anything is written. Yields after each."""
        for number, source in enumerate(self.contents.sources):
            pages = self.pages(number)
            marks = {bool(source.note), source.format == NOTE_FORMAT, source.content_hash.startswith("note-")}
            if len(marks) > 1 or (source.note and not pages):
                raise self._container.damaged(f"source {number} is partly a note")
            if self.has_original(source):
                self.original(source)
            yield
        for member in self.session_members:
            self.session(member)
            yield
