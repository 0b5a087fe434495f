from langgraph.checkpoint.serde.types import _DeltaSnapshot

from notebook_core.storage.checkpoints import Checkpoints
from tests.support.chatting import ask, contents


def test_branches_survive_frequent_snapshots_as_on_oracle(monkeypatch, open_workspace, model):
    monkeypatch.setattr(Checkpoints, "snapshot_frequency", 3)
    workspace = open_workspace(**model.environment)
    session = workspace.sessions.create(notebook_id=workspace.notebooks.create("Tests").id).id
    questions = [f"Question {number}?" for number in range(11)]
    for question in questions:
        ask(workspace, session, question)
    history = workspace.chat.history(session)
    workspace.chat.edit(session, history.turns[2].question.id, "Another?").wait()
    assert contents(workspace, session)[::2] == [*questions[:2], "Another?"]
    workspace.chat.switch(session, history.turns[2].id)
    assert workspace.chat.history(session).messages == history.messages

    stored = workspace.checkpoints.saver.list({"configurable": {"thread_id": session}})
    values = [found.checkpoint["channel_values"].get("messages") for found in stored]
    snapshots = [value for value in values if isinstance(value, _DeltaSnapshot)]
    # Oracle's saver would store an empty snapshot as plain JSON, which loses its type.
    assert snapshots
    assert all(snapshot.value for snapshot in snapshots)
