"""A notebook as one file. Memories stay behind, since they are about the user and not the subject."""

from contextlib import ExitStack, suppress
from typing import Any

from sqlalchemy import Connection, Executable, select

from notebook_core.archive.container import NOTEBOOK
from notebook_core.archive.parcel import Parcel
from notebook_core.archive.records import NOTEBOOK_MEMBER, Contents, Pages, PortableSession
from notebook_core.errors import NotFound
from notebook_core.storage.schema import library, workbench
from notebook_core.text import file_stem
from notebook_core.workspace import Workspace


def export_notebook(space: Workspace, notebook_id: str) -> Parcel:
    notebook = space.notebooks.get(notebook_id)
    with space.catalog.read() as connection:
        contents = Contents.model_validate(vars(notebook) | _held(connection, notebook_id))
    with ExitStack() as unfinished:
        parcel = unfinished.enter_context(Parcel(space, NOTEBOOK, f"{file_stem(notebook.name)}.notebook.zip"))
        parcel.add_record(NOTEBOOK_MEMBER, contents)
        sessions = space.sessions.in_notebook(notebook_id)
        for number, source in enumerate(contents.sources):
            parcel.add_record(f"pages/{number}.json", Pages(pages=tuple(space.sources.pages(source.id))))
            parcel.add_original(source.content_hash)
            sessions += space.sessions.about_source(source.id)
        for number, session in enumerate(sessions):
            with suppress(NotFound):
                record = PortableSession(source_id=session.source_id, transcript=space.transfer.export(session.id))
                parcel.add_record(f"sessions/{number}.json", record)
        unfinished.pop_all()
    return parcel


def _held(connection: Connection, notebook_id: str) -> dict[str, Any]:
    def rows(query: Executable) -> list[dict[str, Any]]:
        return [row._asdict() for row in connection.execute(query)]

    links, matrices, columns = library.notebook_sources.c, workbench.matrices.c, workbench.matrix_columns.c
    cells, insights, entries = workbench.matrix_cells.c, workbench.insights.c, workbench.bibliography_entries.c
    ours = select(links.source_id).where(links.notebook_id == notebook_id)
    notes = {row["id"]: row for row in rows(select(library.notes).where(library.notes.c.id.in_(ours)))}
    sources = select(library.sources, links.included, links.added).join(library.notebook_sources)

    def columns_of(matrix_id: str) -> list[dict[str, Any]]:
        return [
            column | {"cells": rows(select(*cells).where(cells.column_id == column["id"], cells.source_id.in_(ours)))}
            for column in rows(select(*columns).where(columns.matrix_id == matrix_id).order_by(columns.position))
        ]

    about_ours = (insights.notebook_id == notebook_id) | insights.source_id.in_(ours)
    drafts = rows(select(workbench.drafts).where(workbench.drafts.c.notebook_id == notebook_id))
    return {
        "sources": [
            source | {"note": notes.get(source["id"])}
            for source in rows(sources.where(links.notebook_id == notebook_id).order_by(links.added))
        ],
        "matrices": [
            matrix | {"columns": columns_of(matrix["id"])}
            for matrix in rows(select(*matrices).where(matrices.notebook_id == notebook_id).order_by(matrices.created))
        ],
        "insights": rows(
            select(*insights).where(about_ours, insights.status == "completed").order_by(insights.created)
        ),
        "bibliography": rows(select(*entries).where(entries.notebook_id == notebook_id).order_by(entries.key)),
        "draft": drafts[0] if drafts else None,
    }
