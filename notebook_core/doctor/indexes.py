"""What is derived from the pages and the checkpoints, and can be made again from them."""

import logging
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete, select, update

from notebook_core.chat.records import Message
from notebook_core.chat.search import index_message
from notebook_core.errors import Cancelled, NotFound, StorageError
from notebook_core.storage.schema.chat import message_texts, sessions
from notebook_core.storage.schema.library import notebook_sources
from notebook_core.tasks import Task
from notebook_core.text import counted
from notebook_core.workspace import Workspace

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class VectorState:
    """Passages that have their vector. "stalled": no more will follow until what `message` says is put right."""

    done: int
    total: int
    state: Literal["complete", "working", "stalled"]
    message: str


def vector_state(space: Workspace, notebook_id: str | None = None) -> VectorState:
    """A source that is in no notebook gets no vectors, so it is not counted."""
    held = select(notebook_sources.c.source_id).distinct()
    if notebook_id:
        held = held.where(notebook_sources.c.notebook_id == space.notebooks.get(notebook_id).id)
    with space.catalog.read() as connection:
        source_ids = list(connection.scalars(held))
    progress = space.index.vector_progress(source_ids).values()
    done, total = sum(source.done for source in progress), sum(source.total for source in progress)
    if done == total:
        return VectorState(done, total, "complete", "")
    problem = space.index.problem
    stalled = problem is not None and space.encoders.status.state not in ("loading", "downloading")
    return VectorState(done, total, "stalled" if stalled else "working", problem or "")


def rebuild(space: Workspace, task: Task) -> str:
    """The keyword index, chat search and message counts now. Vectors follow in the background."""
    with space.catalog.read() as connection:
        session_ids = list(connection.scalars(select(sessions.c.id)))
    task.total = len(session_ids) + 1
    left = 0
    for session_id in session_ids:
        if task.cancel.is_set():
            raise Cancelled("The rebuild was stopped.")
        left += not _rebuild_session(space, session_id)
        task.done += 1
    space.index.rebuild()
    task.done += 1
    outcome = f"Rebuilt the keyword index, and the search text and count of {counted(len(session_ids) - left, 'chat')}."
    return outcome + (f" Left out {counted(left, 'chat')} in use or unreadable." if left else "")


def _rebuild_session(space: Workspace, session_id: str) -> bool:
    with space.locks.attempt(session_id) as ours:
        if not ours:
            return False
        try:
            session, tree = space.sessions.with_tree(session_id)
            messages: dict[str, Message] = {}
            for leaf in tree.leaves():
                messages |= space.chat.messages_to(leaf)
        except (NotFound, StorageError) as error:
            logger.warning("%s was not rebuilt: %s", session_id, error)
            return False
        count = tree.get(session.head).message_count if session.head else 0
        with space.catalog.write() as connection:
            connection.execute(delete(message_texts).where(message_texts.c.session_id == session_id))
            for message in messages.values():
                index_message(connection, session_id, message)
            connection.execute(update(sessions).where(sessions.c.id == session_id).values(message_count=count))
    return True
