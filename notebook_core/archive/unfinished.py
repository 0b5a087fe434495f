"""Undoing an import that failed, was cancelled, or was cut short by a crash."""

from contextlib import suppress

from sqlalchemy import Connection, delete, select

from notebook_core.errors import NotFound
from notebook_core.storage.schema.base import preferences
from notebook_core.workspace import Workspace

_PREFIX = "unfinished_import/"


def remember(space: Workspace, notebook_id: str, added: list[str]) -> None:
    """Before it writes, an import lists the ids that it will add outside its notebook."""
    space.catalog.set_preference(_PREFIX + notebook_id, added)


def forget(connection: Connection, notebook_id: str) -> None:
    connection.execute(delete(preferences).where(preferences.c.name == _PREFIX + notebook_id))


def undo(space: Workspace, notebook_id: str) -> None:
    with suppress(NotFound):
        space.removal.delete_notebook(notebook_id, with_exclusive_sources=False)
    for added in space.catalog.preference(_PREFIX + notebook_id, []):
        if space.sessions.find(added):
            space.erasure.delete_session(added)
        # Somebody may have added the same file to another notebook meanwhile.
        elif space.sources.find(added) and not space.sources.notebooks_of(added):
            space.removal.delete_source(added)
    with space.catalog.write() as connection:
        forget(connection, notebook_id)


def undo_abandoned(space: Workspace) -> None:
    """At start. An import holds its notebook's lock while it runs."""
    with space.catalog.read() as connection:
        names = list(connection.scalars(select(preferences.c.name).where(preferences.c.name.startswith(_PREFIX))))
    for name in names:
        with space.locks.attempt(notebook_id := name.removeprefix(_PREFIX)) as abandoned:
            if abandoned and space.catalog.preference(name) is not None:
                undo(space, notebook_id)
