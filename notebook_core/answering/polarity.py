"""Whether a claim says the opposite of a sentence that shares its words. English only."""

import re
from functools import cache

from notebook_core.retrieval.terms import content_terms, terms

_UP = (
    "increase rise rose risen raise grow grew grown gain higher highest greater larger largest more elevate enhance "
    "boost promote stimulate upregulate accelerate exceed induce activate augment"
)
_DOWN = (
    "decrease reduce reduction fall fell fallen drop decline lower lowest less fewer smaller smallest diminish shrink "
    "shrank inhibit suppress downregulate attenuate prevent impair block cut"
)
_OPPOSITES = (
    (_UP, _DOWN),
    ("better best improve outperform superior beneficial favorable favourable", "worse worst worsen underperform inferior poor poorer harmful degrade hurt"),
    ("high", "low"),
    ("faster quicker", "slower"),
    ("longer", "shorter"),
    ("earlier", "later"),
    ("older", "younger"),
    ("stronger strengthen", "weaker weaken"),
    ("positive positively", "negative negatively inversely"),
    ("majority", "minority"),
    ("maximum", "minimum"),
    ("above", "below"),
    ("before", "after"),
    ("include", "exclude"),
    ("accept approve", "reject"),
    ("succeed success", "fail failure"),
    ("won win", "lost lose"),
    ("profit", "loss"),
    ("presence", "absence"),
    ("common frequent", "rare"),
    ("sensitive susceptible", "resistant"),
    ("similar same", "different"),
)  # fmt: skip
_NEGATION = re.compile(
    r"\b(?:not(?! only| just| least)|no(?!\. ?\d)|never|neither|nor|none|cannot|without|lack(?:s|ed|ing)?|"
    r"fail(?:s|ed)? to|unable|absence of|\w+n['’]t)\b",
    re.IGNORECASE,
)
_NEGATING_PREFIX = re.compile(r"(?:un|non|in|im|ir|dis)(?=\w{5})")
_CLAUSE_BREAK = re.compile(r"[,;:()]| (?:but|whereas|while|although|because|and|which|that|when) ", re.IGNORECASE)
# Words after a negation that it is taken to govern, and words around a direction that say what it is about.
_NEGATED_WORDS = 3
_CONTEXT_WORDS = 4


def reversal(claim: str, evidence: str) -> tuple[str, str] | None:
    """A word of the claim, and its opposite in the evidence, where both are said of the same thing."""
    claimed, stated = _words(claim), _words(evidence)
    claimed_terms, stated_terms = {term for _, term in claimed}, {term for _, term in stated}
    for position, (word, term) in enumerate(claimed):
        if term in stated_terms:
            continue
        for same, opposite in _sides():
            if term not in same:
                continue
            context = _context(claimed, position)
            agreeing = [len(context & _context(stated, i)) for i, (_, other) in enumerate(stated) if other in same]
            for i, (other_word, other) in enumerate(stated):
                shared = len(context & _context(stated, i))
                if other in opposite and other not in claimed_terms and shared > max(agreeing, default=0):
                    return word, other_word
    return None


def negation_differs(claim: str, evidence: str) -> bool:
    """Whether one of the two denies something that the other states."""
    claimed, stated = frozenset(content_terms(claim)), frozenset(content_terms(evidence))
    denied_by_claim, denied_by_evidence = _denied(claim, stated), _denied(evidence, claimed)
    if denied_by_claim:
        return not _NEGATION.search(evidence) and not denied_by_evidence
    return bool(denied_by_evidence) and not _NEGATION.search(claim)


def _denied(text: str, other: frozenset[str]) -> set[str]:
    """The terms of `other` that `text` holds only under a negation."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    for clause in _CLAUSE_BREAK.split(text):
        before, *negated = _NEGATION.split(clause)
        affirmed.update(content_terms(before))
        for part in negated:
            denied.update(list(content_terms(part))[:_NEGATED_WORDS])
    for term in affirmed - other:
        if prefix := _NEGATING_PREFIX.match(term):
            denied.add(term[prefix.end() :])
    return (denied - affirmed) & other


def _words(text: str) -> list[tuple[str, str]]:
    words = re.findall(r"\w+", re.sub(r"\b(up|down)-(?=regul)", r"\1", text))
    return [(word, term) for word in words for term in list(terms(word))[:1]]


def _context(words: list[tuple[str, str]], position: int) -> set[str]:
    before = list(content_terms(" ".join(word for word, _ in words[:position])))
    after = list(content_terms(" ".join(word for word, _ in words[position + 1 :])))
    return {*before[-_CONTEXT_WORDS:], *after[:_CONTEXT_WORDS]}


@cache
def _sides() -> list[tuple[frozenset[str], frozenset[str]]]:
    pairs = [(frozenset(terms(one)), frozenset(terms(other))) for one, other in _OPPOSITES]
    return [*pairs, *((other, one) for one, other in pairs)]
