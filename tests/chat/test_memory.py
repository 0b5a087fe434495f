import pytest

from notebook_core.errors import InvalidInput, NotFound
from tests.support.chatting import ask, files_holding

QUESTION = "How many patients did the trial enrol?"


def test_a_memory_reaches_later_sessions_of_its_notebook_or_of_all(workspace, open_workspace, notebook, session, model):
    workspace.memories.add("I study quillworts.")
    workspace.memories.add("Answer briefly here.", notebook)
    workspace.memories.add("This is about volcanoes.", workspace.notebooks.create("Other").id)
    workspace.close()
    ask(open_workspace(**model.environment), session, QUESTION)
    assert "quillworts" in model.last_prompt
    assert "briefly here" in model.last_prompt
    assert "volcanoes" not in model.last_prompt


def test_nothing_crosses_between_sessions_unasked(workspace, notebook, session, model):
    ask(workspace, session, "Remember that my project is called Larkspur.")
    ask(workspace, workspace.sessions.create(notebook_id=notebook).id, QUESTION)
    assert "Larkspur" not in model.last_prompt
    assert workspace.memories.all() == []


def test_a_memory_can_be_edited_and_is_gone_once_deleted(workspace, notebook):
    memory = workspace.memories.add("I study ferns.")
    workspace.memories.edit(memory.id, "I study quillworts.", notebook)
    assert [(m.content, m.notebook_id) for m in workspace.memories.all()] == [("I study quillworts.", notebook)]
    workspace.memories.delete(memory.id)
    assert files_holding(workspace.settings.data_dir, "I study") == []


def test_an_unfit_memory_is_refused(workspace):
    with pytest.raises(InvalidInput):
        workspace.memories.add("  ")
    with pytest.raises(NotFound):
        workspace.memories.add("For nobody.", "notebook:gone")
