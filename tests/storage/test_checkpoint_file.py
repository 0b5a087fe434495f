import shutil
import sqlite3
from contextlib import closing

import pytest

from notebook_core.errors import Busy, StorageError
from tests.support.chatting import ask, contents

pytestmark = pytest.mark.embedded_only


@pytest.fixture
def file(workspace, session):
    """The checkpoint file of a closed data folder that has one answered question."""
    ask(workspace, session, "How many patients did the trial enrol?")
    workspace.close()
    return workspace.settings.checkpoint_file


def test_the_file_is_where_the_setting_says(open_workspace, tmp_path, file, session):
    assert file == tmp_path / "data" / "sqlite-db" / "checkpoints.sqlite"
    moved = file.rename(tmp_path / "moved.sqlite")
    assert len(contents(open_workspace(LANGGRAPH_CHECKPOINT_FILE=str(moved)), session)) == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("missing", "is missing"),
        ("emptied", "is empty"),
        ("garbage", "damaged or is not a database"),
        ("folder", "cannot be opened"),
        ("other folder", "belongs to another data folder"),
        ("other program", "belongs to another program"),
    ],
)
def test_a_wrong_file_is_reported_and_left_alone(open_workspace, tmp_path, file, notebook, session, fault, words):
    kept = file.rename(tmp_path / "kept.sqlite")
    if fault == "folder":
        file.mkdir()
    elif fault == "other folder":
        open_workspace(NOTEBOOK_DATA_DIR=str(tmp_path / "other"), LANGGRAPH_CHECKPOINT_FILE=str(file)).close()
    elif fault == "other program":
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("CREATE TABLE checkpoints (thread_id)")
    elif fault != "missing":
        file.write_bytes(b"" if fault == "emptied" else b"not a database" * 100)
    before = file.read_bytes() if file.is_file() else None
    workspace = open_workspace()
    for attempt in (workspace.chat.history, lambda session: workspace.chat.ask(session, "Anyone there?")):
        with pytest.raises(StorageError, match=words):
            attempt(session)
    assert [s.message_count for s in workspace.sessions.in_notebook(notebook)] == [2]
    workspace.close()
    assert (file.read_bytes() if file.is_file() else None) == before
    assert len(contents(open_workspace(LANGGRAPH_CHECKPOINT_FILE=str(kept)), session)) == 2


def test_an_older_copy_of_the_file_is_not_shown_as_a_shorter_chat(open_workspace, tmp_path, file, session):
    older = shutil.copy(file, tmp_path / "older.sqlite")
    with open_workspace() as workspace:
        ask(workspace, session, "Where was the trial?")
    with pytest.raises(StorageError, match="older than the rest"):
        open_workspace(LANGGRAPH_CHECKPOINT_FILE=str(older)).chat.history(session)


def test_a_damaged_checkpoint_is_reported(open_workspace, file, session):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE writes SET value = x'c1c1' WHERE channel = 'messages'")
    with pytest.raises(StorageError, match="is damaged"):
        open_workspace().chat.history(session)


def test_a_data_folder_has_one_owner_at_a_time(workspace, open_workspace):
    with pytest.raises(Busy):
        open_workspace()
