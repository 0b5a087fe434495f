"""Long-term memory."""

from fastapi import APIRouter

from notebook_core.api.base import Body, Done, Space, Text
from notebook_core.chat.memory import Memory

router = APIRouter(prefix="/memories", tags=["Memory"])


class MemoryFields(Body):
    """With no `notebook_id`, the memory reaches all notebooks."""

    content: str
    notebook_id: str | None = None


@router.get("")
def list_memories(space: Space, notebook_id: Text | None = None) -> list[Memory]:
    """All memories, or those that reach one notebook's chats."""
    return space.memories.reaching(space.notebooks.get(notebook_id).id) if notebook_id else space.memories.all()


@router.post("")
def add_memory(space: Space, body: MemoryFields) -> Memory:
    return space.memories.add(body.content, body.notebook_id)


@router.put("/{memory_id}")
def edit_memory(space: Space, memory_id: Text, body: MemoryFields) -> Memory:
    """Leave `notebook_id` out to keep the memory's reach; null widens it to all notebooks."""
    kept = "notebook_id" not in body.model_fields_set
    notebook_id = space.memories.get(memory_id).notebook_id if kept else body.notebook_id
    return space.memories.edit(memory_id, body.content, notebook_id)


@router.delete("/{memory_id}")
def delete_memory(space: Space, memory_id: Text) -> Done:
    space.memories.delete(memory_id)
    return Done(message="Memory deleted")
