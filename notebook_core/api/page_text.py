"""One page of a source, for clients that cannot take a whole book."""

from fastapi import APIRouter

from notebook_core.api.base import SourceId, Space
from notebook_core.api.sources import PageOut

router = APIRouter(prefix="/sources", tags=["Sources"])


class PageInSource(PageOut):
    source_id: str
    source_title: str
    page_count: int


@router.get("/{source_id}/pages/{page}")
def get_page(space: Space, source_id: SourceId, page: int) -> PageInSource:
    source, found = space.sources.get(source_id), space.sources.page(source_id, page)
    where = {"source_id": source.id, "source_title": source.title}
    return PageInSource(**where, page_count=source.page_count, page=page, label=found.label, text=found.text)
