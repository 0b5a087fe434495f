"""Builds every part on one data folder, and closes them in reverse. Front ends hold a Workspace and nothing else."""

from contextlib import ExitStack
from typing import Self

from notebook_core.answering.answerer import Answerer
from notebook_core.answering.quotes import QuotePicker
from notebook_core.answering.support import ClaimChecker
from notebook_core.chat.conversations import Conversations
from notebook_core.chat.erasure import Erasure
from notebook_core.chat.graph import build_graph
from notebook_core.chat.ledger import Ledger
from notebook_core.chat.memory import Memories
from notebook_core.chat.runner import Runner
from notebook_core.chat.search import ChatSearch
from notebook_core.chat.sessions import Sessions
from notebook_core.chat.threads import Threads
from notebook_core.chat.transfer import Transfer
from notebook_core.library.ingestion import Ingestion
from notebook_core.library.intake import Intake
from notebook_core.library.notebooks import Notebooks
from notebook_core.library.page_store import PageStore
from notebook_core.library.sources import Sources
from notebook_core.library.viewing import Viewing
from notebook_core.models.embedder_setting import EmbedderSetting, stored_embedder
from notebook_core.models.encoders import Encoders
from notebook_core.models.endpoints import Endpoints
from notebook_core.reading.reader import Reader
from notebook_core.removal import Removal
from notebook_core.retrieval.index import PassageIndex
from notebook_core.retrieval.shared_vectors import open_vectors
from notebook_core.settings import Settings
from notebook_core.storage.stores import open_stores
from notebook_core.tasks import Tasks
from notebook_core.workbench.background import Filling, Transforming
from notebook_core.workbench.bibliography.store import Bibliography
from notebook_core.workbench.drafts import Drafts
from notebook_core.workbench.exports import Exports
from notebook_core.workbench.insights.store import Insights
from notebook_core.workbench.insights.transformations import Transformations
from notebook_core.workbench.insights.writing import InsightQueue
from notebook_core.workbench.jobs import Jobs, Queue
from notebook_core.workbench.matrix.filling import CellQueue
from notebook_core.workbench.matrix.store import Matrices
from notebook_core.workbench.notes import Notes
from notebook_core.workbench.search import Search


class Workspace:
    """Pass `encoders` or `reader` to share them between workspaces; the caller then starts and closes them."""

    def __init__(self, settings: Settings, *, encoders: Encoders | None = None, reader: Reader | None = None) -> None:
        self.settings = settings
        with ExitStack() as self._parts:
            self._open_storage()
            self._open_library(encoders, reader)
            self._open_chat()
            self._open_workbench()
            self.removal = Removal(
                self.notebooks, self.sources, self.intake, self.sessions, self.memories, self.erasure, self.notes
            )
            self.tasks = Tasks()
            self._parts.callback(self.tasks.close)
            self._parts = self._parts.pop_all()

    def close(self) -> None:
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_storage(self) -> None:
        self.stores = stores = self._parts.enter_context(open_stores(self.settings))
        self.catalog, self.checkpoints, self.locks = stores.catalog, stores.checkpoints, stores.locks
        self.originals, self.secrets = stores.originals, stores.secrets

    def _open_library(self, encoders: Encoders | None, reader: Reader | None) -> None:
        catalog, settings = self.catalog, self.settings
        if encoders is None:
            encoders = Encoders(settings.model_cache_dir, stored_embedder(self.stores))
            self._parts.callback(encoders.close)
            encoders.start()
        if reader is None:
            reader = Reader()
            self._parts.callback(reader.close)
        self.encoders = encoders
        self.embedder = EmbedderSetting(self.stores, encoders)
        if self.stores.shared:
            self._parts.callback(self.embedder.follower.close)
            self.embedder.follower.start()
        self.index = PassageIndex(catalog, encoders, open_vectors(settings, self.stores))
        self._parts.callback(self.index.close)
        self.index.start()
        self.notebooks = Notebooks(catalog, self.index)
        self.sources = Sources(catalog, self.index)
        self.page_store = PageStore(catalog, self.index)
        self.ingestion = Ingestion(
            self.sources,
            self.page_store,
            self.stores,
            reader,
            settings.allow_private_urls,
        )
        self._parts.callback(self.ingestion.close)
        self.ingestion.start()
        self.intake = Intake(self.stores, self.sources, self.index, self.ingestion)
        self.viewing = Viewing(self.sources, self.originals, self.secrets, reader)

    def _open_chat(self) -> None:
        catalog, locks = self.catalog, self.locks
        self.endpoints = Endpoints(self.settings, catalog, self.secrets)
        self.answerer = Answerer(self.index, self.encoders)
        self.sessions = Sessions(catalog, locks)
        self.memories = Memories(self.checkpoints, self.notebooks)
        self.chat_search = ChatSearch(catalog)
        threads, ledger = Threads(build_graph(self.answerer, self.checkpoints), self.checkpoints), Ledger(catalog)
        runner = Runner(self.sessions, threads, ledger, self.stores, self.sources, self.ingestion, self.endpoints)
        self._parts.callback(runner.close)
        runner.repair()
        if self.stores.shared:
            runner.watcher.start()
        self.chat = Conversations(self.sessions, threads, ledger, runner, locks)
        self.erasure = Erasure(self.stores, threads, self.chat)
        self._parts.callback(self.erasure.worker.close)
        self.erasure.worker.start()
        self.transfer = Transfer(
            catalog, self.sessions, self.chat, threads, self.erasure, locks, self.sources, self.endpoints
        )

    def _open_workbench(self) -> None:
        catalog, sources, index, endpoints = self.catalog, self.sources, self.index, self.endpoints
        self.notes = Notes(catalog, self.page_store, index)
        self.search = Search(sources, index, self.encoders, self.chat_search)
        self.drafts = Drafts(catalog, sources, index, ClaimChecker(self.encoders))
        self.bibliography = Bibliography(catalog, sources)
        self.exports = Exports(self.bibliography)
        self.matrices = Matrices(catalog, sources)
        cells = CellQueue(self.matrices, sources, index, QuotePicker(self.encoders), self.answerer, endpoints)
        self.filling = Filling(self.matrices, self._start_jobs("matrices", cells))
        self.transformations = Transformations(catalog)
        self.insights = Insights(catalog, sources, endpoints)
        writing = InsightQueue(self.insights, sources, index, self.answerer, endpoints)
        self.transforming = Transforming(self.insights, self._start_jobs("insights", writing))

    def _start_jobs(self, name: str, queue: Queue) -> Jobs:
        jobs = Jobs(name, queue, self.stores, self.sessions, self.encoders)
        self._parts.callback(jobs.close)
        jobs.start()
        return jobs
