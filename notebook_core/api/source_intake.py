"""Adding sources."""

import json
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, UploadFile

from notebook_core.api.base import Body, Space, Text
from notebook_core.api.source_shapes import SourceOut, source_out
from notebook_core.errors import InvalidInput, NotebookError, PasswordNeeded, UnreadableFile
from notebook_core.library.intake import Added, Batch
from notebook_core.reading.limits import check_size
from notebook_core.workspace import Workspace

router = APIRouter(prefix="/sources", tags=["Sources"])

_LONGEST_WAIT = 300.0


class NewSource(Body):
    """`type` is "upload", "text" or "link" (a URL, an arXiv id or a DOI)."""

    type: str
    notebook_id: str | None = None
    notebooks: list[str] | None = None
    url: str | None = None
    content: str | None = None
    title: str | None = None
    password: str | None = None
    transformations: list[str] | None = None
    async_processing: bool = False


class AddedSource(SourceOut):
    """A ZIP gives several sources: this is the first, and `other_sources` are the rest."""

    new: bool
    other_sources: list[str]
    problems: list[str]


@router.post("")
def add_source(
    space: Space,
    type: Annotated[Text, Form()],
    file: UploadFile | None = None,
    notebook_id: Annotated[Text | None, Form()] = None,
    notebooks: Annotated[Text | None, Form(description="A JSON array of notebook ids")] = None,
    url: Annotated[Text | None, Form()] = None,
    content: Annotated[Text | None, Form()] = None,
    title: Annotated[Text | None, Form()] = None,
    password: Annotated[Text | None, Form()] = None,
    transformations: Annotated[Text | None, Form(description="A JSON array of transformation ids")] = None,
    async_processing: Annotated[Text, Form()] = "false",
) -> AddedSource:
    """Returns once the text is searchable, or at once with `async_processing`. Vectors and insights follow."""
    body = NewSource(
        type=type,
        notebook_id=notebook_id,
        notebooks=_id_list("notebooks", notebooks),
        transformations=_id_list("transformations", transformations),
        url=url,
        content=content,
        title=title,
        password=password,
        async_processing=async_processing.lower() in ("true", "1", "yes", "on"),
    )
    return _add(space, body, file)


@router.post("/json")
def add_source_from_json(space: Space, body: NewSource) -> AddedSource:
    return _add(space, body, None)


def _add(space: Workspace, body: NewSource, file: UploadFile | None) -> AddedSource:
    if body.notebook_id and body.notebooks:
        raise HTTPException(422, "Give notebook_id or notebooks, not both.")
    notebook_ids = [space.notebooks.get(n).id for n in body.notebooks or filter(None, [body.notebook_id])]
    transformations = [space.transformations.get(key) for key in dict.fromkeys(body.transformations or ())]
    if transformations:
        space.insights.require_model()
    batch = _take_in(space, body, file, notebook_ids)
    added, problems = list(batch.added), list(batch.problems)
    if not body.async_processing:
        space.ingestion.wait([item.source.id for item in added], timeout=_LONGEST_WAIT)
        failures = {item: failure for item in added if (failure := _failure(space, item))}
        added, problems = [item for item in added if item not in failures], [*problems, *failures.values()]
    if not added:
        raise problems[0] if problems else UnreadableFile("The archive holds no files.")
    for item in added:
        for transformation in transformations:
            space.transforming.start(transformation, source_id=item.source.id)
    # Embedding has just begun, and would hold up the answer that says the source can be asked.
    with space.encoders.foreground():
        first = source_out(space, added[0].source.id)
    return AddedSource(
        **vars(first),
        new=added[0].new,
        other_sources=[item.source.id for item in added[1:]],
        problems=[str(problem) for problem in problems],
    )


def _take_in(space: Workspace, body: NewSource, file: UploadFile | None, notebook_ids: list[str]) -> Batch:
    if body.type == "upload" and file:
        name = file.filename or "Untitled"
        check_size(name, file.size or 0)
        return space.intake.add_files(
            notebook_ids, [(name, file.file.read())], title=body.title, password=body.password
        )
    if body.type == "text" and body.content:
        return Batch((space.intake.add_text(notebook_ids, body.content, body.title),), ())
    if body.type == "link" and body.url:
        added = space.intake.add_address(notebook_ids, body.url, body.title, fetch_now=not body.async_processing)
        return Batch((added,), ())
    raise InvalidInput('Give type "upload" with a file, "text" with content, or "link" with a url.')


def _failure(space: Workspace, added: Added) -> NotebookError | None:
    """A caller who is told of the failure is not also left with a failed source."""
    source = space.sources.get(added.source.id)
    if source.error is None:
        return None
    if added.new:
        space.removal.delete_source(source.id)
    return PasswordNeeded(source.error) if source.status == "locked" else UnreadableFile(source.error)


def _id_list(field: str, text: str | None) -> list[str] | None:
    try:
        ids = json.loads(text) if text else None
    except (ValueError, RecursionError):
        ids = text
    if ids is None or (isinstance(ids, list) and all(isinstance(item, str) for item in ids)):
        return ids
    raise HTTPException(422, f"{field} must be a JSON array of ids.")
