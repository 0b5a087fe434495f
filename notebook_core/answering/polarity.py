"""Whether a claim says the opposite of a sentence that shares its words. English only."""

import re
from dataclasses import dataclass
from functools import cache

from notebook_core.retrieval.terms import content_terms, terms

_OPPOSITES = (
    (
        "increase rise rose risen raise grow grew grown gain higher highest greater larger largest more elevate "
        "enhance boost promote stimulate upregulate accelerate exceed augment",
        "decrease reduce reduction fall fell fallen drop decline lower lowest less fewer smaller smallest diminish "
        "shrink shrank inhibit suppress downregulate attenuate prevent impair",
    ),
    ("activate induce", "inhibit suppress block prevent inactivate"),
    ("induce", "reduce decrease impair abolish"),
    ("promote promoter enhancer activator agonist", "suppressor inhibitor repressor antagonist"),
    (
        "better best improve outperform superior beneficial favorable favourable",
        "worse worst worsen underperform inferior poor poorer harmful degrade hurt",
    ),
    ("high", "low"),
    ("faster quicker", "slower"),
    ("longer", "shorter"),
    ("earlier", "later"),
    ("older", "younger"),
    ("stronger strengthen", "weaker weaken"),
    ("positive", "negative inversely"),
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
    ("similar", "different"),
)
_NEGATION = re.compile(
    r"\b(?:not(?! only| just| least)|no(?!\. ?\d)|never|neither|nor|none|cannot|without|lack(?:s|ed|ing)?|"
    r"fail(?:s|ed)? to|unable|absence of|rather than|instead of|\w+n['’]t)\b",
    re.IGNORECASE,
)
_NEGATING_PREFIX = re.compile(r"(?:un|non|in|im|ir|dis)(?=\w{5})")
_CLAUSE_BREAK = re.compile(r"[,;:()]|\. | (?:but|whereas|while|although|because|and|which|that|when) ", re.IGNORECASE)
_COMPARISON = re.compile(r"\b(?:than|(?:out|under)perform\w*|beats?|surpass\w*|compared (?:to|with))\b", re.IGNORECASE)
# Words after a negation that it is taken to govern, and words on each side of a direction that say what it is about.
_NEGATED_WORDS = 3
_CONTEXT_WORDS = 4


@dataclass(frozen=True)
class _Direction:
    word: str
    term: str
    context: frozenset[str]


def directions_like(term: str) -> frozenset[str]:
    """The terms on the same scale, either way: "fell" and "higher" for "increased"."""
    return frozenset(other for one, opposite in _sides() if term in one for other in one | opposite)


def reversal(claim: str, evidence: str) -> str:
    """In plain words, how the claim turns the evidence around. Empty if it does not."""
    opposed = _opposed_words(claim, evidence)
    # "A is higher than B" and "B is lower than A" agree.
    if _sides_swapped(claim, evidence):
        return "" if opposed else "The passage makes this comparison the other way round."
    return f"The passage says “{opposed[1]}” where this says “{opposed[0]}”." if opposed else ""


def negation_differs(claim: str, evidence: str) -> bool:
    """Whether one of the two denies something that the other states."""
    claim = re.sub(r"^\W*no[,.:]", "", claim, flags=re.IGNORECASE)
    denied_by_claim, denied_by_evidence = _denied(claim, evidence), _denied(evidence, claim)
    if denied_by_claim:
        return not denied_by_evidence and (not _NEGATION.search(evidence) or _affirms(evidence, denied_by_claim))
    return bool(denied_by_evidence) and not _NEGATION.search(claim)


def _opposed_words(claim: str, evidence: str) -> tuple[str, str] | None:
    """A direction of the claim for which the evidence, speaking of the same thing, has only the opposite one."""
    stated, own = _directions(evidence), set(terms(claim))
    for claimed in _directions(claim):
        for same, opposite in _sides():
            if claimed.term not in same:
                continue
            agreeing = max((len(claimed.context & other.context) for other in stated if other.term in same), default=0)
            for other in stated:
                if other.term in opposite - own and len(claimed.context & other.context) > agreeing:
                    return claimed.word, other.word
    return None


def _sides_swapped(claim: str, evidence: str) -> bool:
    def sides(text: str) -> tuple[set[str], set[str]]:
        parts = _COMPARISON.split(text)
        if len(parts) != 2:
            return set(), set()
        left, right = set(content_terms(parts[0])), set(content_terms(parts[1])[:_CONTEXT_WORDS])
        return left - right, right - left

    (left, right), (stated_left, stated_right) = sides(claim), sides(evidence)
    return len(left & stated_right) > 0 and len(right & stated_left) > len(right & stated_right)


def _denied(text: str, other: str) -> set[str]:
    """The terms of `other` that `text` holds only under a negation."""
    denied: set[str] = set()
    affirmed: set[str] = set()
    for clause in _CLAUSE_BREAK.split(text):
        before, *negated = _NEGATION.split(clause)
        affirmed.update(content_terms(before))
        for part in negated:
            denied.update(content_terms(part)[:_NEGATED_WORDS])
    stated = set(content_terms(other))
    for term in affirmed - stated:
        if prefix := _NEGATING_PREFIX.match(term):
            denied.add(term[prefix.end() :])
    stated |= {like for term in stated for like in directions_like(term)}
    return (denied - affirmed) & stated


def _affirms(text: str, wanted: set[str]) -> bool:
    """Whether a clause with no negation holds several terms, all that are `wanted`."""
    clauses = (clause for clause in _CLAUSE_BREAK.split(text) if not _NEGATION.search(clause))
    return len(wanted) > 1 and any(wanted <= set(content_terms(clause)) for clause in clauses)


def _directions(text: str) -> list[_Direction]:
    found = []
    for clause in re.split(r"\. |;| (?:but|whereas|while) ", re.sub(r"\b(up|down)-(?=regul)", r"\1", text)):
        for word in re.finditer(r"[A-Za-z]+", clause):
            term = terms(word.group())[0]
            if directions_like(term):
                before, after = content_terms(clause[: word.start()]), content_terms(clause[word.end() :])
                context = frozenset([*before[-_CONTEXT_WORDS:], *after[:_CONTEXT_WORDS]])
                found.append(_Direction(word.group(), term, context))
    return found


@cache
def _sides() -> list[tuple[frozenset[str], frozenset[str]]]:
    pairs = [(frozenset(terms(one)), frozenset(terms(other))) for one, other in _OPPOSITES]
    return [*pairs, *((other, one) for one, other in pairs)]
