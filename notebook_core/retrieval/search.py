"""One search: gather evidence from keywords and vectors, and rank by it."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from notebook_core.errors import ModelError
from notebook_core.models.encoders import Encoders
from notebook_core.retrieval import passage_store
from notebook_core.retrieval.keywords import CorpusCache
from notebook_core.retrieval.passage import Passage
from notebook_core.retrieval.terms import content_terms, is_english, terms
from notebook_core.retrieval.vector_store import VectorFault, VectorKey
from notebook_core.retrieval.vector_sync import VectorSync
from notebook_core.retrieval.vectors import VectorIndex, collection_name
from notebook_core.storage.catalog import Catalog

logger = logging.getLogger(__name__)


class Searcher:
    def __init__(self, catalog: Catalog, encoders: Encoders, vectors: VectorIndex, sync: VectorSync) -> None:
        self._catalog = catalog
        self._encoders = encoders
        self._vectors = vectors
        self._sync = sync
        self._corpora = CorpusCache()

    def search(
        self, notebook_id: str | None, source_ids: Sequence[str], queries: Sequence[str], limit: int
    ) -> list[Passage]:
        with self._catalog.read() as connection:
            corpus = self._corpora.corpus(connection, source_ids)
        weights = {term: 1.0 for query in queries for term in content_terms(query) or terms(query)}
        if not len(corpus) or not weights:
            return []
        matches = corpus.match(weights)
        scores = np.zeros(len(corpus))
        for level in (corpus.bm25(matches), corpus.bm25(matches, corpus.pages)):
            scores += level / max(level.max(), 1e-9) / 4
        embedder = self._encoders.embedder
        if embedder and (embedder.multilingual or is_english(queries[0])):
            homes = self._vectors.homes(collection_name(embedder, notebook_id or ""), corpus.source_ids)
            try:
                points = embedder.embed_queries(queries)
                best = np.argsort(-scores, kind="stable")[:50]
                keys = self._vectors.nearest(homes, points, 50)
                keys |= {VectorKey(corpus.source_ids[corpus.sources[row]], int(corpus.ids[row])) for row in best}
                for key, vector in self._vectors.vectors(homes, keys).items():
                    if (row := corpus.rows_of([key.passage_id])[0]) >= 0:
                        scores[row] += max(0, (points @ vector).mean())
            except ModelError as error:
                logger.warning("Searching by keywords only: %s", error)
            except VectorFault:
                self._sync.report_fault()
        ranked = {int(corpus.ids[r]): float(scores[r]) for r in np.argsort(-scores, kind="stable")[:limit] if scores[r]}
        with self._catalog.read() as connection:
            return [replace(found, score=ranked[found.id]) for found in passage_store.by_ids(connection, list(ranked))]
