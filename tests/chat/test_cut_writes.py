"""A crash can fall between any two writes. Here it falls between each two of a turn, and then again."""

from contextlib import suppress
from itertools import count, product

from notebook_core.errors import StorageError

WRITES_IN_A_TURN = 8


class Power:
    """After `left` more writes to the checkpoints or the catalog, every write fails."""

    def __init__(self, workspace, monkeypatch):
        self.left = None
        saver, ledger = workspace.checkpoints.saver, workspace.chat._ledger
        for owner, name in ((saver, "put"), (saver, "put_writes"), (ledger, "open_turn"), (ledger, "close_turn")):
            monkeypatch.setattr(owner, name, self._switched(getattr(owner, name)))

    def _switched(self, write):
        def switched(*arguments, **options):
            if self.left is not None:
                self.left -= 1
                if self.left < 0:
                    raise StorageError("The power went.")
            return write(*arguments, **options)

        return switched


def test_exactly_the_acknowledged_questions_are_kept(workspace, notebook, monkeypatch):
    power, numbers, chat = Power(workspace, monkeypatch), count(), workspace.chat

    def attempt(session, asked, action, writes=None):
        power.left = writes
        with suppress(StorageError):
            if action == "ask":
                live = chat.ask(session, question := f"Question {next(numbers)}")
                asked.append(question)
            else:
                live = chat.resume(session)
            if live:
                live.wait()
        power.left = None

    for first, action, second in product(range(WRITES_IN_A_TURN), ("ask", "resume"), (1, 2, 3)):
        session, asked = workspace.sessions.create(notebook_id=notebook).id, []
        attempt(session, asked, "ask", first)
        attempt(session, asked, action, second)
        attempt(session, asked, "resume" if second % 2 else "ask")
        attempt(session, asked, "ask")
        history = chat.history(session)
        assert [turn.question.content for turn in history.turns] == asked, (first, action, second)
        assert history.session.pending is None
