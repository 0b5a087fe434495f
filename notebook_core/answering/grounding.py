"""From a model's reply to an answer whose citations and claims the code has checked."""

import re
from collections.abc import Mapping, Sequence

from notebook_core.answering.excerpts import LONGEST_EXCERPT, Excerpt, sentences_of
from notebook_core.answering.markers import marker_numbers, renumber_markers
from notebook_core.answering.prompts import Prompt
from notebook_core.answering.records import Answer, AnswerStatus, Citation, Claim
from notebook_core.answering.reply import finished_text, visible_text
from notebook_core.answering.statements import Statement, statements
from notebook_core.answering.support import ClaimChecker, Support
from notebook_core.answering.traces import with_use
from notebook_core.library.records import Source
from notebook_core.retrieval.passage import Passage
from notebook_core.retrieval.terms import content_terms

CLOSEST = 3
_REFERENCE_LIST = re.compile(
    r"\n[#*_ ]*(?:references|sources|citations|bibliography|sources used|works cited)[*_: ]*"
    r"(?:\n+[ \t]*(?:[-*] |\d+\. )?\[\d+\][^\n]*)+\Z",
    re.IGNORECASE,
)
# Markers on a line of their own cite the sentence before them.
_STRAY_MARKERS = re.compile(r"(?<=[.!?。])\s*\n *(?:Sources?: ?)?((?:\[\d+\])+)\.? *$", re.MULTILINE)
_PASSAGES_TRIED_FOR_A_SUGGESTION = 2


def ground(reply: str, prompt: Prompt, checker: ClaimChecker, *, stopped: bool = False) -> Answer:
    """The content is empty if the reply held nothing but reasoning."""
    text = _without_reference_list(visible_text(reply) if stopped else finished_text(reply))
    text = renumber_markers(text, lambda number: number if number <= len(prompt.passages) else None).strip()
    text = _STRAY_MARKERS.sub(r" \1", text)
    sentences = statements(text)
    supports = {
        sentence: _check(sentence.plain, [prompt.passages[n - 1] for n in sentence.numbers], prompt.sources, checker)
        for sentence in sentences
        if sentence.numbers
    }

    # One passage cited for two different facts becomes two citations, so that each opens on its own words.
    numbers: dict[Excerpt, int] = {}
    pieces: list[str] = []
    claims: list[Claim] = []
    position = 0
    for sentence in sentences:
        pieces.append(renumber_markers(text[position : sentence.start], lambda _: None))
        support = supports.get(sentence)
        new = {
            old: numbers.setdefault(_quote(sentence, prompt.passages[old - 1], support), len(numbers) + 1)
            for old in sentence.numbers
            if support
        }
        written = renumber_markers(text[sentence.start : sentence.end], new.get)
        start = sum(map(len, pieces)) + len(written) - len(written.lstrip())
        pieces.append(written)
        position = sentence.end
        if sentence.is_claim:
            claims.append(_claim(written.strip(), start, sentence, support, prompt, checker))
    pieces.append(renumber_markers(text[position:], lambda _: None))

    citations = tuple(excerpt.cite(n, prompt.sources[excerpt.passage.source_id]) for excerpt, n in numbers.items())
    status = "stopped" if stopped else _status(sentences, claims)
    # An answer with nothing to click would leave the reader no way to check it.
    unsourced = bool(claims) and not citations and not any(claim.suggested for claim in claims)
    return Answer(
        content="".join(pieces),
        status=status,
        citations=citations,
        claims=tuple(claims),
        closest=_closest(prompt) if status == "no_evidence" or unsourced else (),
        trace=with_use(prompt.trace, citations, prompt.sources),
    )


def _without_reference_list(text: str) -> str:
    """A model's own list of references repeats or invents ours. It stays only if nothing else is cited."""
    body = _REFERENCE_LIST.sub("", text)
    return body if marker_numbers(body) else text


def _check(claim: str, passages: Sequence[Passage], sources: Mapping[str, Source], checker: ClaimChecker) -> Support:
    names = []
    for passage in passages:
        source = sources[passage.source_id]
        names += [source.title, *source.authors, str(source.year or "")]
        if re.search(rf"\b(?:p\.|page) ?{re.escape(passage.page_label)}\b", claim, re.IGNORECASE):
            names.append(passage.page_label)
    return checker.check(claim, passages, names="\n".join(names))


def _quote(sentence: Statement, passage: Passage, support: Support) -> Excerpt:
    return support.quote_in(passage) or _nearest(frozenset(content_terms(sentence.plain)), passage)


def _nearest(words: frozenset[str], passage: Passage) -> Excerpt:
    whole = Excerpt(passage, 0, min(len(passage.text), LONGEST_EXCERPT))
    return max(sentences_of(passage), key=lambda s: (len(words & s.terms), s.is_prose), default=whole)


def _claim(
    text: str, start: int, sentence: Statement, support: Support | None, prompt: Prompt, checker: ClaimChecker
) -> Claim:
    claim = Claim(text=text, citations=marker_numbers(text), verdict="uncited", start=start, end=start + len(text))
    if support:
        return claim.model_copy(
            update={"verdict": "matched" if support.matched else "unmatched", "reason": support.reason}
        )
    suggested, finding = _suggestion(sentence.plain, prompt, checker)
    return claim.model_copy(update={"suggested": suggested, "reason": f"No source is cited for this. {finding}"})


def _suggestion(claim: str, prompt: Prompt, checker: ClaimChecker) -> tuple[Citation | None, str]:
    """A citation for an uncited claim, numbered 0 as no marker refers to it, and what was found in plain words."""
    words = frozenset(content_terms(claim))
    ranked = sorted(prompt.passages, key=lambda passage: -len(words & _nearest(words, passage).terms))
    conflict = ""
    for passage in ranked[:_PASSAGES_TRIED_FOR_A_SUGGESTION]:
        source = prompt.sources[passage.source_id]
        support = _check(claim, [passage], prompt.sources, checker)
        if support.matched:
            return support.excerpts[0].cite(0, source), f"It matches {source.cite(passage.page_label)}."
        if support.conflicts and not conflict:
            conflict = f"The closest is {source.cite(passage.page_label)}. {support.reason}"
    return None, conflict or "No passage that was found seems to say it."


def _status(sentences: Sequence[Statement], claims: Sequence[Claim]) -> AnswerStatus:
    silent = any(sentence.admits_silence for sentence in sentences)
    return "no_evidence" if silent and not any(claim.citations or claim.suggested for claim in claims) else "complete"


def _closest(prompt: Prompt) -> tuple[Citation, ...]:
    words = frozenset(content_terms(" ".join(prompt.trace.queries)))
    return tuple(
        _nearest(words, passage).cite(number, prompt.sources[passage.source_id])
        for number, passage in enumerate(prompt.passages[:CLOSEST], 1)
    )
