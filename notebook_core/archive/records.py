"""What a portable notebook holds. Files outlive releases, so a new field needs a default.

Field names are those of the catalog's columns. Ids only tie the records together: an import makes new ones.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from notebook_core.answering.records import Answer, Citation
from notebook_core.chat.transcript import Moment, Transcript
from notebook_core.reading.document import Page
from notebook_core.reading.limits import MAX_PAGES
from notebook_core.workbench.drafts import CheckedDraft
from notebook_core.workbench.matrix.records import Finding

NOTEBOOK_MEMBER = "notebook.json"
Name = Annotated[str, Field(pattern=r"[^\s,]")]


class Dated(BaseModel):
    created: Moment
    updated: Moment


class PortableNote(BaseModel):
    content: str
    note_type: Literal["human", "ai"]
    citations: list[Citation]


class PortableSource(Dated):
    """The pages of the nth source are in pages/n.json. A note is a source too, with `note` set."""

    id: str
    content_hash: str = Field(pattern=r"^((address-)?[0-9a-f]{64}|note-[0-9a-z]{20})$")
    file_name: str
    url: Annotated[str, Field(pattern=r"^(?i:https?)://")] | None
    format: str
    title: str
    title_given: bool
    authors: list[Name]
    year: Annotated[int, Field(ge=1, le=9999)] | None
    doi: str | None
    arxiv_id: str | None
    topics: list[str]
    included: bool
    added: Moment
    note: PortableNote | None = None


class Pages(BaseModel):
    pages: tuple[Page, ...] = Field(max_length=MAX_PAGES)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if [page.number for page in self.pages] != list(range(1, len(self.pages) + 1)):
            raise ValueError("pages are missing or out of order")
        return self


class PortableSession(BaseModel):
    """`source_id` is set for a chat about one source."""

    source_id: str | None
    transcript: Transcript


class PortableCell(BaseModel):
    source_id: str
    answer: Finding
    correction: str | None


class PortableColumn(BaseModel):
    question: str
    cells: list[PortableCell]


class PortableMatrix(Dated):
    title: str
    model_override: str | None
    columns: list[PortableColumn]


class PortableInsight(Dated):
    """With no `source_id`, it is of the whole notebook."""

    source_id: str | None
    title: str
    prompt: str
    answer: Answer


class PortableEntry(BaseModel):
    key: str
    kind: str
    fields: dict[str, str]
    source_id: str | None
    chosen: bool


class PortableDraft(BaseModel):
    text: str
    checked: CheckedDraft | None


class Contents(Dated):
    name: str = Field(pattern=r"\S")
    description: str
    sources: list[PortableSource]
    matrices: list[PortableMatrix]
    insights: list[PortableInsight]
    bibliography: list[PortableEntry]
    draft: PortableDraft | None

    @model_validator(mode="after")
    def _nothing_twice(self) -> Self:
        columns = [column for matrix in self.matrices for column in matrix.columns]
        for keys in (
            [source.id for source in self.sources],
            [source.content_hash for source in self.sources],
            [entry.key for entry in self.bibliography],
            *([cell.source_id for cell in column.cells] for column in columns),
        ):
            if len(set(keys)) != len(keys):
                raise ValueError("a record is repeated")
        return self
