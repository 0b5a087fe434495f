"""Pick the few sentences that answer a question, or find that none does."""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from notebook_core.answering.excerpts import Excerpt, overlap, sentences_of
from notebook_core.models.encoders import Encoders
from notebook_core.retrieval.passage import Passage
from notebook_core.retrieval.terms import content_terms, is_english


@dataclass(frozen=True)
class Quotes:
    """`excerpts` are best first. Unless `answered`, they are only the closest that there are."""

    answered: bool
    excerpts: tuple[Excerpt, ...] = ()


def fingerprint(sentence: str) -> int:
    return zlib.crc32("".join(filter(str.isalpha, sentence))[:30].encode()) % 1_000_000


class QuotePicker:
    def __init__(self, encoders: Encoders | None = None) -> None:
        self._encoders = encoders

    def pick(
        self,
        question: str,
        passages: Sequence[Passage],
        *,
        most: int = 3,
        context: str = "",
        seen: Collection[int] = (),
    ) -> Quotes:
        sentences = [s for passage in passages[:8] for s in sentences_of(passage) if fingerprint(s.text) not in seen]
        query = f"{question} {context}".strip()
        words = set(content_terms(query))
        if not sentences or not words:
            return Quotes(False)
        frequency = Counter(term for s in sentences for term in s.terms & words)
        weight = {term: math.log(1 + len(sentences) / (1 + frequency[term])) for term in words}
        share = {s: sum(weight[t] for t in s.terms & words) / sum(weight.values()) for s in sentences}
        ranked = sorted(sentences, key=lambda s: -share[s] - 0.1 * s.is_prose)[:24]
        answered = share[ranked[0]] >= 0.25
        if self._encoders and (reranker := self._encoders.reranker) and is_english(passages[0].text):
            with self._encoders.foreground():
                logits = dict(zip(ranked, reranker.score(query, [s.text for s in ranked]), strict=True))
            ranked.sort(key=lambda s: -logits[s])
            answered = logits[ranked[0]] > -2 or share[ranked[0]] >= 0.5
        chosen: list[Excerpt] = []
        for sentence in ranked:
            if len(chosen) < most and all(overlap(sentence.terms, other.terms) < 0.8 for other in chosen):
                chosen.append(sentence)
        return Quotes(bool(answered), tuple(chosen))
