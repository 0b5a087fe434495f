"""How the evidence for a passage adds up to its score. docs/retrieval.md gives the reasons."""

import numpy as np

from notebook_core.retrieval.corpus import Corpus, Rows, Scores
from notebook_core.retrieval.query import Query
from notebook_core.retrieval.term_blocks import heading_term

# Keyword signals are shares of the best passage's BM25. Meaning is a difference in cosine similarity.
_PASSAGE_WORDS = 0.5
_PAGE_WORDS = 0.5
_HEADING_WORDS = 0.2
_NAMED_PLACE = 1.5
_PASSAGE_MEANING = 1.25
_PAGE_MEANING = 1.25
_REFERENCES_DAMPING = 0.6

# The weights suit similarities that deviate by about this much. Some embedders, such as E5, keep all of theirs
# within a far narrower band, which is stretched when there are enough candidates to measure it.
_USUAL_DEVIATION, _MOST_STRETCH, _FEWEST_TO_MEASURE = 0.07, 4.0, 20


def keyword_scores(corpus: Corpus, query: Query) -> Scores:
    """A score for every row; 0 where nothing of the query is on its page."""
    in_heading = {heading_term(term): weight for term, weight in query.weights.items()}
    matches = corpus.match(query.weights | in_heading | dict.fromkeys(query.places, 1.0))
    words = [matches[term] for term in query.weights]
    scores = _PASSAGE_WORDS * _relative(corpus.bm25(words)) + _PAGE_WORDS * _relative(corpus.bm25(words, by_page=True))
    scores += _HEADING_WORDS * _relative(corpus.heading_bm25(matches, query.weights))
    if query.places:
        scores[np.concatenate([matches[place].rows for place in query.places])] += _NAMED_PLACE
    return scores


def with_meaning(corpus: Corpus, keywords: Scores, rows: Rows, similarities: Scores) -> Scores:
    """Scores for the candidate `rows`. A similarity is NaN where a passage has no vector that can be trusted."""
    measured = similarities[~np.isnan(similarities)]
    if not len(measured):
        return keywords[rows]
    # Such a passage is taken to be as near in meaning as it is in words, so a source still being embedded can win.
    assumed = np.ptp(measured) * _relative(keywords[rows])
    meaning = np.where(np.isnan(similarities), assumed, similarities - measured.min())
    if len(measured) >= _FEWEST_TO_MEASURE:
        meaning *= max(1.0, _USUAL_DEVIATION / max(float(measured.std()), _USUAL_DEVIATION / _MOST_STRETCH))
    _, pages = np.unique(corpus.pages[rows], return_inverse=True)
    page_meaning = (np.bincount(pages, meaning) / np.bincount(pages))[pages]
    scores: Scores = keywords[rows] + _PASSAGE_MEANING * meaning + _PAGE_MEANING * page_meaning
    # The farthest candidate is still a result.
    return np.where(np.isnan(similarities), scores, np.maximum(scores, 1e-9))


def without_citation_noise(corpus: Corpus, query: Query, scores: Scores) -> Scores:
    """A reference list is dense with a topic's words, and says nothing about it."""
    return scores if query.wants_references else np.where(corpus.references, _REFERENCES_DAMPING * scores, scores)


def best(scores: Scores, count: int) -> Rows:
    """The places of the highest scores above 0. Ties go to the earlier place."""
    scored = np.flatnonzero(scores > 0)
    return scored[np.argsort(-scores[scored], kind="stable")[:count]]


def _relative(scores: Scores) -> Scores:
    return scores / max(float(scores.max()), 1e-12)
