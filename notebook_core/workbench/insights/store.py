"""Insights in the catalog. Those that are "running" are the queue."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from notebook_core.answering.parts import Part
from notebook_core.answering.records import Answer, Record
from notebook_core.errors import InvalidInput, ModelError, NotFound
from notebook_core.library.notebooks import touch_notebook
from notebook_core.library.sources import Sources
from notebook_core.models.endpoints import Endpoints
from notebook_core.storage.catalog import Catalog
from notebook_core.storage.identity import new_id, now
from notebook_core.storage.schema.library import sources
from notebook_core.storage.schema.workbench import insights
from notebook_core.workbench.insights.transformations import Transformation

InsightStatus = Literal["running", "completed", "stopped", "failed"]
NEEDS_MODEL = "Transformations are written by a chat model, and none is connected. Connect one in Settings."


class Progress(Record):
    """`unread` are passage ids in reading order; `offset` characters of the first have been read already."""

    total: int
    unread: tuple[int, ...]
    offset: int = 0
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Insight:
    """Of one source, or of a notebook's ticked sources."""

    id: str
    source_id: str | None
    notebook_id: str | None
    title: str
    prompt: str
    model_override: str | None
    status: InsightStatus
    error: str | None
    progress: Progress | None
    answer: Answer | None
    created: datetime
    updated: datetime


@dataclass(frozen=True)
class Insights:
    catalog: Catalog
    sources: Sources
    endpoints: Endpoints

    def require_model(self, model_override: str | None = None) -> None:
        if self.endpoints.resolve(model_override) is None:
            raise ModelError(NEEDS_MODEL, "model")

    def request(
        self,
        transformation: Transformation,
        *,
        source_id: str | None = None,
        notebook_id: str | None = None,
        model_override: str | None = None,
    ) -> Insight:
        """Queue it, for a source or for a notebook. It waits for any source that is still being read."""
        covered = (
            [self.sources.get(source_id)]
            if source_id
            else self.sources.in_notebook(notebook_id or "", ticked_only=True)
        )
        self.require_model(model_override)
        insight_id, moment = new_id("insight"), now()
        row = {"id": insight_id, "source_id": source_id, "notebook_id": notebook_id, "model_override": model_override}
        task = {"title": transformation.title, "prompt": transformation.prompt, "status": "running"}
        with self.catalog.write() as connection:
            if notebook_id:
                touch_notebook(connection, notebook_id)
            if not any(source.askable or source.in_progress for source in covered):
                raise InvalidInput("There is no readable source to work on. Add or tick one on the Sources page.")
            connection.execute(insert(insights).values(**row, **task, created=moment, updated=moment))
        return self.get(insight_id)

    def get(self, insight_id: str) -> Insight:
        if insight := self.find(insight_id):
            return insight
        raise NotFound("That insight does not exist. It may have been deleted.")

    def find(self, insight_id: str) -> Insight | None:
        return next(iter(self._where(insights.c.id == insight_id)), None)

    def of_source(self, source_id: str) -> list[Insight]:
        return self._where(insights.c.source_id == source_id)

    def of_notebook(self, notebook_id: str) -> list[Insight]:
        return self._where(insights.c.notebook_id == notebook_id)

    def running(self) -> list[Insight]:
        """The oldest first."""
        return self._where(insights.c.status == "running")[::-1]

    def counts(self) -> dict[str, int]:
        """Finished insights, by source id."""
        query = select(sources.c.id, func.count()).join(insights).where(insights.c.status == "completed")
        with self.catalog.read() as connection:
            return {row[0]: row[1] for row in connection.execute(query.group_by(sources.c.id))}

    def set_status(self, insight_id: str, status: InsightStatus, error: str | None = None) -> None:
        """A finished insight stays finished."""
        self._change(self.get(insight_id).id, status=status, error=error)

    def advance(self, insight_id: str, progress: Progress) -> None:
        self._change(insight_id, progress=progress.model_dump(mode="json"))

    def finish(self, insight_id: str, answer: Answer) -> None:
        self._change(insight_id, status="completed", progress=None, answer=answer.model_dump(mode="json"))

    def delete(self, insight_id: str) -> None:
        self.get(insight_id)
        with self.catalog.write() as connection:
            connection.execute(delete(insights).where(insights.c.id == insight_id))

    def _change(self, insight_id: str, **values: object) -> None:
        unfinished = update(insights).where(insights.c.id == insight_id, insights.c.status != "completed")
        with self.catalog.write() as connection:
            connection.execute(unfinished.values(**values, updated=now()))

    def _where(self, condition: ColumnElement[bool]) -> list[Insight]:
        """The newest first."""
        query = select(insights).where(condition).order_by(insights.c.created.desc())
        with self.catalog.read() as connection:
            rows = [row._asdict() for row in connection.execute(query)]
        for row in rows:
            row["progress"] = row["progress"] and Progress.model_validate(row["progress"])
            row["answer"] = row["answer"] and Answer.model_validate(row["answer"])
        return [Insight(**row) for row in rows]
