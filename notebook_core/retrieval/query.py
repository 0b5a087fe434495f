"""What a question asks the index for."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from notebook_core.retrieval.places import places_named
from notebook_core.retrieval.sentences import sentence_spans
from notebook_core.retrieval.terms import content_terms, terms
from notebook_core.text import storable

_LONGEST = 4000
_CITING = re.compile(r"\b(cit(e|es|ed|ing|ations?)|referenc\w+|bibliograph\w+|published)\b", re.IGNORECASE)
# A later sentence on how to word the answer: "Round to two decimals.", "Please give it as a list."
_INSTRUCTION = re.compile(
    r"((please|directly|just|only) )*"
    r"((answer|reply|respond) (in|with|as|using|only|briefly|yes|['\"])|round (to|it|up|down|off)\b|be (brief|concise)"
    r"|(answer|round|write|give|list|format|return|provide|represent|express|keep|put)\b"
    r".*\b(answers?|reply|response|format|list|integer|bullets?)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Query:
    """One or more wordings of a question. A term weighs more the more wordings use it."""

    texts: tuple[str, ...]
    weights: dict[str, float]
    places: tuple[str, ...]
    wants_references: bool


def parse_query(wordings: Sequence[str]) -> Query:
    """Wordings without a single word or number are left out."""
    cut = dict.fromkeys(_without_instructions(storable(wording[:_LONGEST])) for wording in wordings)
    # "To be or not to be" is all stop words, and should still be found.
    worded = {text: found for text in cut if (found := content_terms(text) or terms(text))}
    uses = Counter(term for found in worded.values() for term in dict.fromkeys(found))
    return Query(
        texts=tuple(worded),
        weights={term: count / len(worded) for term, count in uses.items()},
        places=tuple(dict.fromkeys(place for text in worded for place in places_named(text))),
        wants_references=any(_CITING.search(text) for text in worded),
    )


def _without_instructions(wording: str) -> str:
    # People often type on after the question mark without a space or a capital.
    text = re.sub(r"\?\s*", "?\n", wording)
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    return " ".join([*sentences[:1], *(sentence for sentence in sentences[1:] if not _INSTRUCTION.match(sentence))])
