"""The prompts that give insights."""

from datetime import datetime

from fastapi import APIRouter

from notebook_core.api.base import Body, Done, Shape, Space, Text
from notebook_core.workbench.insights.transformations import Transformation

router = APIRouter(prefix="/transformations", tags=["Transformations"])


class TransformationOut(Shape):
    """`name` repeats the title, and none is applied by default: both are there for Open Notebook's clients."""

    id: str
    name: str
    title: str
    description: str
    prompt: str
    apply_default: bool = False
    built_in: bool
    created: datetime
    updated: datetime


class TransformationFields(Body):
    name: str | None = None
    title: str | None = None
    description: str | None = None
    prompt: str | None = None


@router.get("")
def list_transformations(space: Space) -> list[TransformationOut]:
    return list(map(_out, space.transformations.all()))


@router.post("")
def create_transformation(space: Space, body: TransformationFields) -> TransformationOut:
    return _out(space.transformations.create(body.title or body.name or "", body.prompt or "", body.description or ""))


@router.get("/{transformation_id}")
def get_transformation(space: Space, transformation_id: Text) -> TransformationOut:
    return _out(space.transformations.get(transformation_id))


@router.put("/{transformation_id}")
def update_transformation(space: Space, transformation_id: Text, body: TransformationFields) -> TransformationOut:
    """What is left out stays."""
    old = space.transformations.get(transformation_id)
    prompt = old.prompt if body.prompt is None else body.prompt
    description = old.description if body.description is None else body.description
    return _out(space.transformations.update(old.id, body.title or body.name or old.title, prompt, description))


@router.delete("/{transformation_id}")
def delete_transformation(space: Space, transformation_id: Text) -> Done:
    space.transformations.delete(transformation_id)
    return Done(message="Transformation deleted")


def _out(transformation: Transformation) -> TransformationOut:
    return TransformationOut(**vars(transformation), name=transformation.title)
