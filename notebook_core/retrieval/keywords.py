"""BM25 over the sources being searched, from their term counts held in memory."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from notebook_core.retrieval.passage_store import batches
from notebook_core.retrieval.term_blocks import ENTRY, FORMAT, POSTING, term_codes
from notebook_core.storage.schema.retrieval import term_blocks

Scores = NDArray[np.float64]
Rows = NDArray[np.intp]

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
# About 50 MB: twice a 10,000-page notebook.
_CACHED_POSTINGS = 7_000_000
_CACHED_SCOPES = 32


@dataclass(frozen=True)
class Block:
    source_id: str
    entries: bytes
    postings: bytes


@dataclass(frozen=True)
class Matches:
    """Passage `rows[i]` holds the query's term number `terms[i]`, `counts[i]` times."""

    rows: Rows
    terms: Rows
    counts: Scores
    weights: Scores


class Corpus:
    """The passages of some sources, one row each, in reading order. Statistics cover these sources only."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        entries = np.frombuffer(b"".join(block.entries for block in blocks), ENTRY)
        postings = np.frombuffer(b"".join(block.postings for block in blocks), POSTING)
        numbers = {source: number for number, source in enumerate(dict.fromkeys(b.source_id for b in blocks))}
        sizes = [len(block.entries) // ENTRY.itemsize for block in blocks]
        self.source_ids = list(numbers)
        self.ids: NDArray[np.int64] = entries["id"].copy()
        self.english: NDArray[np.bool_] = entries["english"].copy()
        # For each row, a running number of its source and of its page.
        self.sources: Rows = np.repeat(np.array([numbers[block.source_id] for block in blocks], np.intp), sizes)
        turns = (np.diff(entries["page"], prepend=-1) != 0) | (np.diff(self.sources, prepend=-1) != 0)
        self.pages: Rows = np.cumsum(turns) - 1
        self.posting_count = len(postings)
        self._by_id = np.argsort(self.ids)
        self._lengths = entries["length"].astype(np.float64)
        self._ends = np.cumsum(entries["size"], dtype=np.int64)
        self._terms, self._counts = postings["term"].copy(), postings["count"].copy()
        self._short_terms = self._terms.astype(np.uint16)

    def __len__(self) -> int:
        return len(self.ids)

    def rows_of(self, passage_ids: Sequence[int]) -> Rows:
        """The row of each passage, or -1 for one that is not here."""
        places = np.searchsorted(self.ids, passage_ids, sorter=self._by_id)
        rows = self._by_id[np.minimum(places, len(self) - 1)]
        return np.where(self.ids[rows] == passage_ids, rows, -1)

    def match(self, weights: Mapping[str, float]) -> Matches:
        """One pass over all postings takes a few milliseconds, which spares building an inverted index."""
        codes, first = np.unique(term_codes(weights), return_index=True)
        wanted = np.zeros(1 << 16, np.bool_)
        wanted[codes.astype(np.uint16)] = True
        likely = np.flatnonzero(wanted[self._short_terms])
        found = likely[np.isin(self._terms[likely], codes)]
        return Matches(
            rows=np.searchsorted(self._ends, found, side="right"),
            terms=np.searchsorted(codes, self._terms[found]),
            counts=self._counts[found].astype(np.float64),
            weights=np.array(list(weights.values()), np.float64)[first],
        )

    def bm25(self, matches: Matches, groups: Rows | None = None) -> Scores:
        """A score for each row: its own, or that of its group (`pages` or `sources`) taken as one text."""
        groups = np.arange(len(self)) if groups is None else groups
        lengths = np.bincount(groups, self._lengths)
        pairs, pair_of_match = np.unique(matches.terms * len(lengths) + groups[matches.rows], return_inverse=True)
        terms, texts = np.divmod(pairs, len(lengths))
        counts = np.bincount(pair_of_match, matches.counts)
        holders = np.bincount(terms, minlength=len(matches.weights))
        rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5)) * matches.weights
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[texts] / max(lengths.mean(), 1))
        scores = np.bincount(texts, rarity[terms] * counts / (counts + damping), minlength=len(lengths))
        return scores.astype(np.float64)[groups]


@dataclass
class _Cached:
    revision: tuple[int, int]
    block_ids: list[int]
    corpus: Corpus


class CorpusCache:
    """Recently searched sets of sources. Each use is checked against the catalog, which other servers may change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scopes: OrderedDict[frozenset[str], _Cached] = OrderedDict()

    def corpus(self, connection: Connection, source_ids: Sequence[str]) -> Corpus:
        scope = frozenset(source_ids)
        # A replaced block has a higher id, so the sum changes in whatever order transactions commit.
        count, total = connection.execute(select(func.count(), func.sum(term_blocks.c.id))).one()
        revision = (count, total)
        with self._lock:
            cached = self._scopes.pop(scope, None)
            if cached is None or cached.revision != revision:
                block_ids = _block_ids(connection, scope)
                corpus = cached.corpus if cached and cached.block_ids == block_ids else _load(connection, block_ids)
                cached = _Cached(revision, block_ids, corpus)
            self._scopes[scope] = cached
            while len(self._scopes) > (_CACHED_SCOPES if self._size() <= _CACHED_POSTINGS else 1):
                self._scopes.popitem(last=False)
            return cached.corpus

    def _size(self) -> int:
        return sum(cached.corpus.posting_count for cached in self._scopes.values())


def _block_ids(connection: Connection, scope: frozenset[str]) -> list[int]:
    query = select(term_blocks.c.source_id, term_blocks.c.number, term_blocks.c.id)
    query = query.where(term_blocks.c.format == FORMAT)
    parts = (connection.execute(query.where(term_blocks.c.source_id.in_(part))) for part in batches(list(scope)))
    return [block_id for _, _, block_id in sorted(tuple(row) for part in parts for row in part)]


def _load(connection: Connection, block_ids: Sequence[int]) -> Corpus:
    query = select(term_blocks.c.id, term_blocks.c.source_id, term_blocks.c.entries, term_blocks.c.postings)
    blocks = {
        block_id: Block(source_id, entries, postings)
        for part in batches(block_ids)
        for block_id, source_id, entries, postings in connection.execute(query.where(term_blocks.c.id.in_(part)))
    }
    return Corpus([blocks[block_id] for block_id in block_ids if block_id in blocks])
