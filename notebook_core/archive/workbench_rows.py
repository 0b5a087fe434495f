"""Writing a portable notebook's citations, matrices, insights, bibliography and draft under this folder's ids."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection, insert, select, update

from notebook_core.archive.records import Contents, PortableInsight, PortableMatrix
from notebook_core.storage.identity import new_id
from notebook_core.storage.schema import workbench
from notebook_core.storage.schema.library import notes

Record = TypeVar("Record", bound=BaseModel)


def remapped(record: Record, ids: Mapping[str, str]) -> Record:
    """With each `source_id` in it translated. A source that did not come along keeps its id, and reads as removed."""

    def translate(value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {name: translate(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [translate(item) for item in value]
        return ids.get(value, value) if field == "source_id" else value

    return type(record).model_validate(translate(record.model_dump(mode="json")))


def insert_workbench(connection: Connection, notebook_id: str, contents: Contents, ids: Mapping[str, str]) -> None:
    contents, held = remapped(contents, ids), set(ids.values())
    for source in contents.sources:
        if source.note:
            citations = [citation.model_dump(mode="json") for citation in source.note.citations]
            connection.execute(update(notes).where(notes.c.id == ids[source.id]).values(citations=citations))
    for matrix in contents.matrices:
        _insert_matrix(connection, notebook_id, matrix, held)
    for insight in contents.insights:
        if insight.source_id is None or insight.source_id in held:
            _insert_insight(connection, notebook_id, insight)
    for entry in contents.bibliography:
        row = entry.model_dump() | {"source_id": entry.source_id if entry.source_id in held else None}
        connection.execute(insert(workbench.bibliography_entries).values(**row, notebook_id=notebook_id))
    if contents.draft:
        row = contents.draft.model_dump(mode="json")
        connection.execute(insert(workbench.drafts).values(**row, notebook_id=notebook_id))


def _insert_matrix(connection: Connection, notebook_id: str, matrix: PortableMatrix, held: set[str]) -> None:
    matrix_id, row = new_id("matrix"), matrix.model_dump(exclude={"columns"})
    # Stopped, so that opening a file never sends anything to a model.
    connection.execute(
        insert(workbench.matrices).values(**row, id=matrix_id, notebook_id=notebook_id, status="stopped")
    )
    for position, column in enumerate(matrix.columns, 1):
        column_id = new_id("column")
        row = {"id": column_id, "matrix_id": matrix_id, "position": position, "question": column.question}
        connection.execute(insert(workbench.matrix_columns).values(row))
        for cell in column.cells:
            if cell.source_id in held:
                row = cell.model_dump(mode="json")
                connection.execute(insert(workbench.matrix_cells).values(**row, column_id=column_id))


def _insert_insight(connection: Connection, notebook_id: str, insight: PortableInsight) -> None:
    table = workbench.insights
    same = select(table.c.id).where(table.c.source_id == insight.source_id, table.c.created == insight.created)
    # A shared source brings the insights that it has here, and this may be one of them.
    if insight.source_id and connection.scalar(same):
        return
    row = insight.model_dump() | {"answer": insight.answer.model_dump(mode="json"), "status": "completed"}
    owner = None if insight.source_id else notebook_id
    connection.execute(insert(table).values(**row, id=new_id("insight"), notebook_id=owner))
