"""Long-term memory: facts and preferences that the user asked to keep, in the LangGraph store."""

from dataclasses import dataclass, replace
from datetime import datetime

from langgraph.store.base import BaseStore, Item

from notebook_core.errors import InvalidInput, NotFound
from notebook_core.library.notebooks import Notebooks
from notebook_core.storage.checkpoints import Checkpoints
from notebook_core.storage.identity import new_id, now
from notebook_core.text import storable

LONGEST_MEMORY = 2000
NAMESPACE = ("memories",)
_PAGE = 500


@dataclass(frozen=True)
class Memory:
    """With no notebook, it reaches the chats of all notebooks."""

    id: str
    content: str
    notebook_id: str | None
    created: datetime


class Memories:
    def __init__(self, checkpoints: Checkpoints, notebooks: Notebooks) -> None:
        self._checkpoints = checkpoints
        self._notebooks = notebooks

    def all(self) -> list[Memory]:
        with self._checkpoints.using_memory():
            return stored_memories(self._checkpoints.store)

    def reaching(self, notebook_id: str | None) -> list[Memory]:
        with self._checkpoints.using_memory():
            return recall(self._checkpoints.store, notebook_id)

    def get(self, memory_id: str) -> Memory:
        with self._checkpoints.using_memory():
            item = self._checkpoints.store.get(NAMESPACE, memory_id)
        if item is None:
            raise NotFound("That memory does not exist. It may have been deleted.")
        return _memory(item)

    def add(self, content: str, notebook_id: str | None = None) -> Memory:
        return self._put(Memory(new_id("memory"), content, notebook_id, now()))

    def edit(self, memory_id: str, content: str, notebook_id: str | None) -> Memory:
        return self._put(replace(self.get(memory_id), content=content, notebook_id=notebook_id))

    def delete(self, memory_id: str) -> None:
        with self._checkpoints.using_memory():
            self._checkpoints.store.delete(NAMESPACE, self.get(memory_id).id)
        self._checkpoints.scrub_memory()

    def _put(self, memory: Memory) -> Memory:
        content = storable(memory.content).strip()
        if not content:
            raise InvalidInput("Write what should be remembered.")
        if len(content) > LONGEST_MEMORY:
            raise InvalidInput(
                f"A memory holds up to {LONGEST_MEMORY:,} characters. Shorten it, or add it as a source."
            )
        if memory.notebook_id is not None:
            self._notebooks.get(memory.notebook_id)
        value = {"content": content, "notebook_id": memory.notebook_id, "created": memory.created.isoformat()}
        with self._checkpoints.using_memory():
            self._checkpoints.store.put(NAMESPACE, memory.id, value)
        return replace(memory, content=content)


def recall(store: BaseStore, *notebook_ids: str | None) -> list[Memory]:
    """What reaches a chat in any of these notebooks, newest first."""
    return [memory for memory in stored_memories(store) if memory.notebook_id in (None, *notebook_ids)]


def stored_memories(store: BaseStore) -> list[Memory]:
    items: list[Item] = []
    while page := store.search(NAMESPACE, limit=_PAGE, offset=len(items)):
        items += page
    return sorted(map(_memory, items), key=lambda memory: memory.created, reverse=True)


def _memory(item: Item) -> Memory:
    value = item.value
    return Memory(item.key, value["content"], value["notebook_id"], datetime.fromisoformat(value["created"]))
