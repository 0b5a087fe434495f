"""What `notebook_core.open_workspace` returns."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Self

from notebook_core.client.adding import Adder, expand, finish_vectors
from notebook_core.client.connection import Connection, connect, segment
from notebook_core.client.lookup import find_notebook, list_notebooks
from notebook_core.client.records import Added, Answer, Note, Notebook, Page, Passage, Session
from notebook_core.errors import InvalidInput, ModelError, NotebookError
from notebook_core.settings import Settings
from notebook_core.text import storable


class Client:
    """With no server, each call holds the data folder while it works, and a `with` block holds it throughout.

    `notebook` is a name or an id, and may be left out where there is only one. Give each thread its own client.
    """

    def __init__(
        self, settings: Settings, *, patience: float | None = None, on_wait: Callable[[], None] = lambda: None
    ) -> None:
        self.settings = settings
        self._patience = patience
        self._on_wait = on_wait
        self._connection: Connection | None = None
        self._blocks: list[ExitStack] = []

    def __enter__(self) -> Self:
        block = ExitStack()
        block.enter_context(self.connected())
        self._blocks.append(block)
        return self

    def __exit__(self, *_: object) -> None:
        self._blocks.pop().close()

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        if self._connection:
            yield self._connection
            return
        try:
            with connect(self.settings, self._patience, self._on_wait) as self._connection:
                yield self._connection
        finally:
            self._connection = None

    def notebooks(self) -> list[Notebook]:
        """The most recently changed first."""
        with self.connected() as api:
            return list_notebooks(api)

    def add(
        self, *items: str | os.PathLike[str], notebook: str | None = None, pdf_password: str | None = None
    ) -> list[Added]:
        """Add files, folders, URLs, arXiv ids or DOIs, making the notebook if need be. One failure stops no other."""
        found = expand(items, self.settings.data_dir)
        with self.connected() as api:
            notebook_id = find_notebook(api, notebook, create=True).id
            adder = Adder(api, notebook_id, pdf_password)
            results = [result for item in found for result in adder.add(item)]
            finish_vectors(api, notebook_id)
            return results

    def ask(
        self,
        question: str,
        *,
        notebook: str | None = None,
        session: str | None = None,
        model: str | None = None,
        on_draft: Callable[[str], None] = lambda text: None,
    ) -> Answer:
        """Ask in a new session, or continue one. `on_draft` gets the text so far, before its citations are checked."""
        if not (question := storable(question).strip()):
            raise InvalidInput("Type a question first.")
        if session and notebook:
            raise InvalidInput("A session has its notebook already. Give one or the other.")
        with self.connected() as api, ExitStack() as unasked:
            if not session:
                session = str(api.post("/chat/sessions", notebook_id=find_notebook(api, notebook).id)["id"])
                unasked.callback(api.call, "DELETE", f"/chat/sessions/{session}")
            body = {"session_id": session, "message": question, "model_override": model}
            draft = ""
            try:
                for event in api.events("/chat/stream", ModelError, json=body):
                    if event["type"] == "started":
                        session = event["session_id"]
                        unasked.pop_all()
                    elif event["type"] in ("token", "reset"):
                        on_draft(draft := draft + event["content"] if event["type"] == "token" else "")
                    elif event["type"] == "message":
                        return Answer.model_validate(event["message"] | {"session_id": session})
            except ModelError as error:
                raise ModelError(f"{error} The question is kept in {session}.") from None
            except KeyboardInterrupt:
                with suppress(NotebookError):
                    api.post(f"/chat/sessions/{segment(session)}/stop")
                raise
        raise NotebookError(f"The answer was cut short. The question is kept in {session}.")

    def search(self, query: str, *, notebook: str | None = None, limit: int = 5) -> list[Passage]:
        """The best passages of the notebook's ticked sources, best first."""
        with self.connected() as api:
            notebook_id = find_notebook(api, notebook).id
            found = api.post("/search/passages", notebook_id=notebook_id, query=storable(query), limit=limit)
            cited = {passage["source_id"] for passage in found["passages"]}
            titles = {source_id: self.page(source_id, 1).source_title for source_id in cited}
        return [Passage(**passage, source_title=titles[passage["source_id"]]) for passage in found["passages"]]

    def page(self, source_id: str, page: int) -> Page:
        """The text of a page, counted from 1."""
        with self.connected() as api:
            return Page.model_validate(api.get(f"/sources/{segment(source_id)}/pages/{page}"))

    def sessions(self, notebook: str | None = None) -> list[Session]:
        """Pinned ones first, then the most recently used."""
        with self.connected() as api:
            found = api.get("/chat/sessions", notebook_id=find_notebook(api, notebook).id)
        return [Session.model_validate(session) for session in found]

    def add_note(self, content: str, *, title: str | None = None, notebook: str | None = None) -> Note:
        with self.connected() as api:
            notebook_id = find_notebook(api, notebook).id
            return Note.model_validate(api.post("/notes", content=content, title=title, notebook_id=notebook_id))
