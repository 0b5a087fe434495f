"""Searching passages."""

from fastapi import APIRouter
from pydantic import Field

from notebook_core.api.base import Body, Shape, Space

router = APIRouter(prefix="/search", tags=["Search"])


class PassageQuery(Body):
    """Without `source_ids`, the notebook's ticked sources are searched."""

    notebook_id: str
    query: str
    limit: int = Field(10, ge=1, le=1000)
    source_ids: list[str] | None = None


class PassageOut(Shape):
    source_id: str
    page: int
    page_label: str
    heading: str
    text: str
    score: float


class Passages(Shape):
    passages: list[PassageOut]


@router.post("/passages")
def search_passages(space: Space, body: PassageQuery) -> Passages:
    """Best first: the ranking that chat uses."""
    notebook = space.notebooks.get(body.notebook_id)
    sources = [source.id for source in space.sources.chosen(notebook.id, body.source_ids) if source.askable]
    found = space.index.search(notebook.id, sources, body.query, limit=body.limit)
    return Passages(passages=[PassageOut.model_validate(passage) for passage in found])
