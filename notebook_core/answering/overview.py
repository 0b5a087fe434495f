"""The sentences and passages that best stand for a whole source."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from notebook_core.answering.excerpts import Excerpt, overlap, sentences_of
from notebook_core.retrieval.passage import Passage


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})", re.IGNORECASE)


_AIM = _pattern(
    r"(?:we|this (?:paper|study|work|report|article|document|survey)),? (?:\w+ ){0,2}(?:propos|present|introduc|"
    r"describ|develop|investigat|examin|explor|stud|review|address)|in this (?:paper|study|work|report|article)|"
    r"(?:aim|purpose|goal|objective) of this|our (?:main )?contribution"
)
_FINDING = _pattern(
    r"we (?:\w+ )?(?:show|f[io]u?nd|demonstrat|conclud|observ)|(?:results?|experiments?|findings|analys[ie]s) "
    r"(?:\w+ ){0,8}(?:show|suggest|indicat|demonstrat|reveal)|outperform|achiev|state.of.the.art|in conclusion"
)
_LIMITATION = _pattern(r"limitation|future (?:work|research)|drawback|shortcoming|weakness|caveat|we leave|fails? to")
_ASKS_FOR_FINDINGS = _pattern(r"find|result|conclu|takeaway|show")
_KEY_SECTION = _pattern(r"abstract|summary|conclu|highlights|key (?:findings|points)|overview")
_OTHERS_WORK = _pattern(r"related work|background|previous work|prior work|appendix")
_NOT_ALONE = _pattern(
    r"(?:table|figure|fig\.|section|appendix|equation|eq\.) ?\(?\d|et al|https?:|www\.|copyright|all rights|licen[sc]e|"
    r"check mark|forward-looking|equal contribution|corresponding author|is organi[sz]ed as|as follows|\w+@\w"
)
_LEANS_BACK = re.compile(
    r"(?:However|Thus|Therefore|Then|Also|But|And|Moreover|Furthermore|It|They|These|Such|He|She|Second|Third|Finally|"
    r"For example|In contrast|This(?! (?:paper|study|work|report|article|document|survey)))\b"
)
_REPEATS = 0.6
# Enough for the whole of a paper. Of a book, the opening, the key sections and an even sample are read.
_MOST_PASSAGES = 120


def key_sentences(passages: Sequence[Passage], question: str, count: int) -> list[Excerpt]:
    """Up to `count` sentences of one source that do not repeat each other, in reading order."""
    chosen: list[Excerpt] = []
    for sentence in _ranked(passages, question):
        if all(overlap(sentence.terms, other.terms) < _REPEATS for other in chosen):
            chosen.append(sentence)
        if len(chosen) == count:
            break
    return sorted(chosen, key=lambda s: (s.passage.page, s.passage.start + s.start))


def key_passages(passages: Sequence[Passage], question: str) -> list[Passage]:
    """The passages of one source, the most telling first, taking one from every page before a second from any."""
    ranked = list(dict.fromkeys(sentence.passage for sentence in _ranked(passages, question)))
    taken: Counter[int] = Counter()
    rounds = {}
    for passage in ranked:
        rounds[passage] = taken[passage.page]
        taken[passage.page] += 1
    return ranked[:2] + sorted(ranked[2:], key=rounds.__getitem__)


def _ranked(passages: Sequence[Passage], question: str) -> list[Excerpt]:
    sentences = [sentence for passage in _sampled(passages) for sentence in sentences_of(passage)]
    sentences = [s for s in sentences if s.is_prose and not s.is_back_matter] or sentences
    frequency = Counter(term for sentence in sentences for term in sentence.terms)
    top = math.log1p(max(frequency.values(), default=1))
    wants_limitations = bool(_LIMITATION.search(question))
    wants_findings = bool(_ASKS_FOR_FINDINGS.search(question))

    def score(position: int, sentence: Excerpt) -> float:
        text, heading = sentence.text, sentence.passage.heading
        typical = sum(math.log(frequency[term]) for term in sentence.terms) / top / max(len(sentence.terms), 12)
        return (
            3 * typical
            + 1.5 / (1 + position / 6)
            + 1.2 * bool(_KEY_SECTION.search(heading))
            + (0.6 if wants_findings else 1.6) * bool(_AIM.search(text))
            + (2.0 if wants_findings else 1.1) * bool(_FINDING.search(text))
            + 5.0 * bool(wants_limitations and _LIMITATION.search(f"{heading} {text}"))
            - 1.5 * bool(_OTHERS_WORK.search(heading))
            - 2.0 * bool(_NOT_ALONE.search(text))
            - 0.7 * bool(_LEANS_BACK.match(text))
            - 0.7 * (len(text) > 380)
        )

    return [sentence for _, sentence in sorted(enumerate(sentences), key=lambda pair: -score(*pair))]


def _sampled(passages: Sequence[Passage]) -> list[Passage]:
    if len(passages) <= _MOST_PASSAGES:
        return list(passages)
    third = _MOST_PASSAGES // 3
    key = [i for i, passage in enumerate(passages) if _KEY_SECTION.search(passage.heading)][:third]
    return [passages[i] for i in sorted({*range(third), *key, *range(0, len(passages), len(passages) // third)})]
