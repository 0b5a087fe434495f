"""Checks, and the derived indexes."""

from functools import partial

from fastapi import APIRouter

from notebook_core.api.base import Space, Text
from notebook_core.api.events import EventStream
from notebook_core.api.progress import TaskStream
from notebook_core.doctor.checks import Check, run_checks
from notebook_core.doctor.indexes import VectorState, rebuild, vector_state

router = APIRouter(tags=["Upkeep"])


@router.post("/checks")
def check_everything(space: Space) -> list[Check]:
    """The stores, the search models and the default chat model, which is sent one short request."""
    return list(run_checks(space))


@router.get("/vectors")
def get_vector_progress(space: Space, notebook_id: Text | None = None) -> VectorState:
    return vector_state(space, notebook_id)


@router.post("/indexes/rebuild", response_class=EventStream)
def rebuild_indexes(space: Space) -> EventStream:
    """Events by `type`: progress, then complete or error. Vectors follow in the background."""
    return TaskStream(space.tasks.start("rebuild-indexes", "Rebuilding the indexes", partial(rebuild, space)))
