"""Running turns in worker threads, and putting right what a dead run left."""

import logging
import threading
from contextlib import suppress

from notebook_core.answering.evidence import Scope
from notebook_core.chat.graph import TurnContext
from notebook_core.chat.ledger import Ledger
from notebook_core.chat.live import LiveTurn
from notebook_core.chat.records import Session
from notebook_core.chat.sessions import Sessions
from notebook_core.chat.state import TurnRequest
from notebook_core.chat.threads import Threads
from notebook_core.chat.tree import TurnNode
from notebook_core.errors import Cancelled, NotebookError, StorageError
from notebook_core.library.ingestion import Ingestion
from notebook_core.library.sources import Sources
from notebook_core.models.endpoints import Endpoints
from notebook_core.storage.locks import Locks

logger = logging.getLogger(__name__)


class Runner:
    def __init__(
        self,
        sessions: Sessions,
        threads: Threads,
        ledger: Ledger,
        locks: Locks,
        sources: Sources,
        ingestion: Ingestion,
        endpoints: Endpoints,
    ) -> None:
        self._sessions = sessions
        self._threads = threads
        self._ledger = ledger
        self._locks = locks
        self._sources = sources
        self._ingestion = ingestion
        self._endpoints = endpoints
        self._live: dict[str, LiveTurn] = {}

    def live(self, session_id: str) -> LiveTurn | None:
        return self._live.get(session_id)

    def launch(self, session: Session, node: TurnNode) -> LiveTurn:
        """Takes over the session's lock from the caller, and releases it when the turn ends."""
        live = self._live[session.id] = LiveTurn(session.id, node.id)
        self._sessions.unrecorded_errors.pop(node.id, None)
        threading.Thread(target=self._run, args=(session, node, live), name="turn", daemon=True).start()
        return live

    def settle(self, node: TurnNode) -> bool:
        """With the lock held: record the head turn's answer if a dead run got as far as finishing it."""
        if self._threads.answer_awaits_commit(node.session_id, node.id):
            self._threads.run(node.session_id, node.id, None)
        return self._record_answer(node)

    def repair(self) -> None:
        """At start. Only sessions with the open-turn flag are looked at."""
        for session in self._sessions.flagged():
            with self._locks.attempt(session.id) as ours:
                if not ours:
                    continue
                session, tree = self._sessions.with_tree(session.id)
                try:
                    if session.pending and session.head and not self.settle(tree.get(session.head)):
                        self._ledger.flag(session.id, "interrupted")
                except StorageError as error:
                    logger.warning("%s was left as it is: %s", session.id, error)

    def close(self) -> None:
        running = list(self._live.values())
        for live in running:
            live.abandoned = True
            live.cancel.set()
        for live in running:
            live.join(30)

    def _run(self, session: Session, node: TurnNode, live: LiveTurn) -> None:
        failure: NotebookError | None = None
        try:
            request = self._threads.request(session.id, node.checkpoint_id)
            model = self._endpoints.resolve(request.get("model") or session.model_override)
            self._await_text(session, request, live)
            homes = (
                [session.notebook_id] if session.notebook_id else self._sources.notebooks_of(session.source_id or "")
            )
            self._threads.run(
                session.id, node.id, TurnContext(self._scope(session, request), model, live, tuple(homes))
            )
            if not self._record_answer(node):
                raise StorageError("The answer could not be stored. Your question is kept: try again.")
        except NotebookError as error:
            failure = error
        except Exception:
            logger.exception("A turn of %s failed", session.id)
            failure = NotebookError("Something unexpected went wrong. The server's log has the details.")
        finally:
            try:
                if failure:
                    self._record_failure(node, failure)
            finally:
                del self._live[session.id]
                self._locks.release(session.id)
                live.end(failure)

    def _record_answer(self, node: TurnNode) -> bool:
        if answered := self._threads.answered(node.session_id, node.id):
            self._ledger.close_turn(node, *answered)
        return answered is not None

    def _record_failure(self, node: TurnNode, failure: NotebookError) -> None:
        if isinstance(failure, Cancelled):
            return
        self._sessions.unrecorded_errors[node.id] = str(failure)
        with suppress(StorageError):
            self._ledger.flag(node.session_id, "failed", str(failure))
            del self._sessions.unrecorded_errors[node.id]

    def _await_text(self, session: Session, request: TurnRequest, live: LiveTurn) -> None:
        """Wait for files sent with the question, or for the first source if none can be asked yet."""
        sources = self._scope(session, request).sources
        awaited = [source.id for source in sources if source.id in request.get("wait_for", ())]
        if not awaited and not any(source.askable for source in sources):
            awaited = [source.id for source in sources if source.in_progress][:1]
        searching, live.stage = live.stage, "Reading your files" if awaited else live.stage
        self._ingestion.wait(awaited, live.cancel, until=lambda source: source.askable)
        live.stage = searching

    def _scope(self, session: Session, request: TurnRequest) -> Scope:
        if session.notebook_id is None:
            return Scope(None, (self._sources.get(session.source_id or ""),))
        return Scope(session.notebook_id, tuple(self._sources.chosen(session.notebook_id, request.get("source_ids"))))
