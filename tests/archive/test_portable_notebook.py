import io
import json
import zipfile

import pytest
from sqlalchemy import func, insert, select

from notebook_core.archive import importing, unfinished
from notebook_core.archive.exporting import export_notebook
from notebook_core.archive.importing import NotebookImport
from notebook_core.archive.unpacking import PortableNotebook
from notebook_core.errors import Cancelled, InvalidInput, StorageError
from notebook_core.retrieval.shared_vectors import REVISIONS
from notebook_core.storage.identity import now
from notebook_core.storage.schema import metadata
from notebook_core.storage.schema.base import preferences
from notebook_core.storage.schema.workbench import insights
from notebook_core.tasks import Task
from tests.support.chatting import ask
from tests.support.waiting import eventually

BIBTEX = b"@article{ice2019, title={Glaciers}, author={Survey, Ice}, year={2019}}"


def exported(workspace, notebook):
    with export_notebook(workspace, notebook) as parcel:
        return b"".join(parcel.chunks())


def imported(workspace, content, task=None):
    job = NotebookImport(workspace, PortableNotebook("n.zip", io.BytesIO(content)))
    job.run(task or Task("Importing"))
    return job.notebook_id


def holdings(workspace):
    with workspace.catalog.read() as connection:
        tables = [table for table in metadata.sorted_tables if table.name not in ("erasures", "preferences")]
        rows = {table.name: connection.scalar(select(func.count()).select_from(table)) for table in tables}
        rows["preferences"] = set(connection.scalars(select(preferences.c.name))) - {REVISIONS}
    return rows, sorted(path.name for path in (workspace.settings.data_dir / "originals").glob("*"))


@pytest.fixture
def other(open_workspace, tmp_path):
    return open_workspace(NOTEBOOK_DATA_DIR=str(tmp_path / "other"))


@pytest.fixture
def full(workspace, notebook, trial, paper, branched):
    """The export of a notebook that has one of everything."""
    answer = workspace.chat.history(branched).messages[-1].answer
    ask(workspace, workspace.sessions.create(source_id=paper).id, "How far did the glacier retreat?")
    workspace.notes.keep_answer(notebook, "Retreat", answer)
    matrix = workspace.filling.start(notebook, ["How far did the glacier retreat?"])
    eventually(lambda: workspace.matrices.get(matrix.id).status == "completed")
    workspace.matrices.correct(matrix.id, trial, matrix.columns[0].id, "Not about ice")
    workspace.bibliography.import_file(notebook, "library.bib", BIBTEX)
    workspace.bibliography.choose(notebook, paper, "ice2019")
    workspace.drafts.keep_check(notebook, workspace.drafts.check(notebook, "The glacier retreated 31 metres in 2019."))
    insight = {"id": "insight:a", "source_id": paper, "title": "Summary", "prompt": "Summarise", "status": "completed"}
    with workspace.catalog.write() as connection:
        connection.execute(insert(insights).values(**insight, answer=answer.model_dump(), created=now(), updated=now()))
    workspace.sources.tick(notebook, [trial], False)
    workspace.memories.add("A private preference.", notebook)
    return exported(workspace, notebook)


def test_a_notebook_arrives_whole_with_its_citations_working(workspace, other, full):
    notebook = imported(other, full)
    assert holdings(other) == holdings(workspace)
    assert other.memories.all() == []
    trial, paper = other.sources.in_notebook(notebook)
    assert (paper.file_name, other.sources.ticked(notebook)) == ("glacier 冰川.pdf", {paper.id})
    (session,), (note,), (matrix,) = (
        other.sessions.in_notebook(notebook),
        other.notes.all(notebook),
        other.matrices.titles(notebook),
    )
    matrix, (turn,) = other.matrices.get(matrix), other.chat.history(session.id).turns
    column = matrix.columns[0].id
    assert (matrix.status, matrix.cells[trial.id, column].text) == ("completed", "Not about ice")
    for citation, *_ in (
        turn.answer.answer.citations,
        note.citations,
        matrix.cells[paper.id, column].citations,
        other.insights.of_source(paper.id)[0].answer.citations,
        other.drafts.kept(notebook).checked.citations,
    ):
        assert (citation.source_id, citation.page) == (paper.id, 2)
    assert other.viewing.picture(paper, 2, [citation.quote]).highlights
    assert [(entry.key, entry.source_id) for entry in other.bibliography.entries(notebook)] == [("ice2019", paper.id)]
    other.chat.switch(session.id, turn.question_versions[0])
    assert other.chat.history(session.id).messages[-1].answer.citations[0].source_id == trial.id
    assert "31 metres" in ask(other, session.id, "How far did the glacier retreat in 2019?").content


def test_importing_beside_the_original_shares_its_sources(api, workspace, notebook, paper, full):
    response = api.post("/api/notebooks/import", files={"file": ("n.zip", full)})
    ended = json.loads(response.text.split("data: ")[-1])
    assert ended["message"] == "Imported “Tests (2)”, with 2 sources, 1 note and 2 chats."
    assert sorted(workspace.sources.notebooks_of(paper)) == sorted([notebook, ended["id"]])
    assert len(workspace.sessions.about_source(paper)) == len(workspace.insights.of_source(paper)) == 1
    assert len({note.id for note in workspace.notes.all()}) == 2


def test_a_failure_a_cancel_or_a_crash_leaves_nothing_behind(workspace, other, paper, full, monkeypatch):
    loose = other.intake.add_file([], "mine.pdf", workspace.viewing.original(workspace.sources.get(paper)).read_bytes())
    other.ingestion.wait([loose.source.id])
    before, task = holdings(other), Task("Importing")

    def fail(*_):
        raise StorageError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(other.transfer, "add", lambda *_, **__: task.cancel.set())
        with pytest.raises(Cancelled):
            imported(other, full, task)
    assert holdings(other) == before
    monkeypatch.setattr(importing, "insert_workbench", fail)
    with pytest.raises(StorageError):
        imported(other, full)
    assert holdings(other) == before
    with monkeypatch.context() as patch:
        patch.setattr(unfinished, "undo", fail)
        with pytest.raises(StorageError):
            imported(other, full)
    assert holdings(other) != before
    unfinished.undo_abandoned(other)
    assert holdings(other) == before


def test_a_bad_file_is_refused_and_changes_nothing(workspace, notebook, branched, other, altered):
    good, before = exported(workspace, notebook), holdings(other)
    with zipfile.ZipFile(io.BytesIO(good)) as archive:
        listing = archive.read("notebook.json")
    first, second = (source.content_hash for source in workspace.sources.all())
    for content, words in (
        (b"", "cut short"),
        (good[:-30], "cut short"),
        (altered(good, version=2), "newer version"),
        (altered(good, format="other"), "not a portable notebook"),
        (altered(good, {"/escaped": b"x"}), "does not belong"),
        (altered(good, {"notebook.json": listing.replace(first.encode(), b"../secrets.json")}), "content_hash"),
        (altered(good, {"notebook.json": listing.replace(first.encode(), second.encode())}), "repeated"),
        (altered(good, {f"originals/{second}": b"other"}), "altered"),
        (altered(good, {"pages/1.json": None}), "pages/1.json"),
        (altered(good, {"sessions/0.json": b"[" * 100_000}), "sessions/0.json"),
    ):
        with pytest.raises(InvalidInput, match=words):
            imported(other, content)
    assert holdings(other) == before


def test_an_address_that_was_never_fetched_is_not_fetched_on_import(workspace, notebook, other):
    refused = workspace.intake.add_address([notebook], "http://127.0.0.1:9/paper.pdf").source.id
    workspace.ingestion.wait([refused])
    (source,) = other.sources.in_notebook(imported(other, exported(workspace, notebook)))
    assert (source.status, source.url) == ("failed", "http://127.0.0.1:9/paper.pdf")
    assert "when the notebook was exported" in source.error
