"""The steps of one answer: gather evidence, then either quote it, or prompt a model and ground its reply."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from notebook_core.answering import grounding, prompts
from notebook_core.answering.evidence import Conversation, Evidence, Exchange, Scope
from notebook_core.answering.excerpts import Excerpt
from notebook_core.answering.markers import MARKER
from notebook_core.answering.overview import byline, key_passages, key_sentences
from notebook_core.answering.prompts import Prompt
from notebook_core.answering.questions import asks_for_authors, asks_for_more, carried_topic, is_follow_up, read_request
from notebook_core.answering.quoted import (
    LOOSE_MATCH,
    coverage_note,
    declined_answer,
    quoted_answer,
    search_note,
    unreadable_answer,
    unreadable_note,
)
from notebook_core.answering.quotes import RERANKED_CHARACTERS, QuotePicker, fingerprint
from notebook_core.answering.records import Answer
from notebook_core.answering.reply import finished_text
from notebook_core.answering.support import ClaimChecker
from notebook_core.answering.traces import trace_of, with_use
from notebook_core.library.records import Source
from notebook_core.models.encoders import Encoders
from notebook_core.retrieval.index import PassageIndex
from notebook_core.retrieval.passage import Passage
from notebook_core.text import one_line

_PASSAGES = 16
_MOST_NAMED_SOURCES = 6
_MOST_SURVEYED_SOURCES = 16
_MOST_OVERVIEWED_SOURCES = 30
_LONGEST_REWRITE = 200
_TOKENS_PER_PASSAGE = 350


class Answerer:
    def __init__(self, index: PassageIndex, encoders: Encoders) -> None:
        self._index = index
        self._encoders = encoders
        self._picker = QuotePicker(encoders)
        self._checker = ClaimChecker(encoders)

    def gather(
        self, question: str, scope: Scope, earlier: Sequence[Exchange] = (), *, rewritten: str | None = None
    ) -> Evidence:
        """`rewritten` is a model's raw reply to `rewrite_prompt`. It adds to the question and never replaces it."""
        request = read_request(question, scope.sources, earlier)
        rewritten = one_line(finished_text(rewritten or "").partition("\n")[0], _LONGEST_REWRITE)
        follows = bool(earlier) and request.kind != "overview" and is_follow_up(question)
        shown = MARKER.split(earlier[-1].answer)[::2] if follows and asks_for_more(question) else []
        named = request.sources if len(request.sources) <= _MOST_NAMED_SOURCES else ()
        evidence = Evidence(
            kind=request.kind,
            source_ids=tuple(source.id for source in named),
            rewritten="" if rewritten == one_line(question, _LONGEST_REWRITE) else rewritten,
            carried=carried_topic(question, earlier) if follows else "",
            seen=tuple(fingerprint(quote) for quote in shown[:6] if quote),
        )
        sources = list(_readable(evidence, scope))
        if request.kind == "overview" or not sources:
            return evidence

        if bylines := self._bylines(request.topic, evidence, scope):
            return evidence.model_copy(update={"passage_ids": tuple(excerpt.passage.id for excerpt in bylines)})

        extra = [
            query for query in (evidence.rewritten, evidence.carried and f"{request.topic} {evidence.carried}") if query
        ]
        groups = [[key] for key in sources[-_MOST_SURVEYED_SOURCES:]] if request.kind == "survey" else [sources]
        limit = max(2, _PASSAGES // len(groups))
        found = [
            self._index.search(scope.notebook_id, group, request.topic, limit=limit, extra_queries=extra)
            for group in groups
        ]
        ids = tuple(passage.id for passage in _in_turn(found))
        return evidence.model_copy(update={"passage_ids": ids, "keywords_only": self._encoders.embedder is None})

    def quote(self, question: str, evidence: Evidence, scope: Scope) -> Answer:
        """Answer in the sources' own sentences, with no model."""
        sources = _readable(evidence, scope)
        if not sources:
            answer = unreadable_answer(evidence.concerned(scope))
        elif evidence.kind == "overview":
            answer = self._overview(question, evidence, scope)
        elif bylines := self._bylines(read_request(question, scope.sources).topic, evidence, scope):
            answer = quoted_answer(bylines, sources, by_source=len(scope.sources) > 1)
        elif evidence.kind == "survey":
            answer = self._survey(_query(question, evidence, scope), evidence, scope)
        else:
            answer = self._lookup(_query(question, evidence, scope), evidence, scope)
        trace = with_use(trace_of(question, evidence, scope), answer.citations, sources)
        return answer.model_copy(update={"trace": trace})

    def prompt(
        self,
        question: str,
        evidence: Evidence,
        scope: Scope,
        conversation: Conversation,
        budget: int,
        *,
        guidance: str = "",
    ) -> Prompt:
        """The messages for a chat model, within `budget` tokens."""
        sources = _readable(evidence, scope)
        if evidence.kind == "overview":
            passages = self._key_passages(question, list(sources)[-_MOST_OVERVIEWED_SOURCES:], budget)
        else:
            passages = self._passages(evidence, sources)
        each = evidence.kind != "lookup" and len(sources) > 1
        guidance = guidance or (prompts.COVER_EACH.format(total=len(sources)) if each else prompts.CITE)
        prompt = prompts.answer_prompt(question, passages, sources, conversation, budget, guidance=guidance)
        return replace(prompt, trace=trace_of(question, evidence, scope))

    def ground(self, reply: str, prompt: Prompt, *, stopped: bool = False) -> Answer:
        """Check a model's reply against the passages that it was shown."""
        return grounding.ground(reply, prompt, self._checker, stopped=stopped)

    def passages(self, passage_ids: Sequence[int]) -> list[Passage]:
        """Those that still exist."""
        return self._index.get(passage_ids)

    def _passages(self, evidence: Evidence, sources: dict[str, Source]) -> list[Passage]:
        """A source may have been removed or unticked between the search and a resumed turn."""
        found = {passage.id: passage for passage in self._index.get(evidence.passage_ids)}
        return [found[key] for key in evidence.passage_ids if key in found and found[key].source_id in sources]

    def _bylines(self, topic: str, evidence: Evidence, scope: Scope) -> list[Excerpt]:
        """Nothing unless `topic` asks who wrote the sources."""
        if not asks_for_authors(topic):
            return []
        credited = [source for source in _readable(evidence, scope).values() if source.authors]
        found = (byline(self._index.passages_of(s.id), s.authors) for s in credited[-_MOST_NAMED_SOURCES:])
        return [excerpt for excerpt in found if excerpt]

    def _lookup(self, query: str, evidence: Evidence, scope: Scope) -> Answer:
        sources = _readable(evidence, scope)
        quotes = self._picker.pick(query, self._passages(evidence, sources), seen=evidence.seen)
        if quotes.answered:
            return quoted_answer(quotes.excerpts, sources, note="" if quotes.sure else LOOSE_MATCH)
        note = unreadable_note(evidence.concerned(scope)) or search_note(query, quotes.excerpts, evidence, scope)
        return declined_answer(quotes.excerpts, sources, note)

    def _survey(self, query: str, evidence: Evidence, scope: Scope) -> Answer:
        sources = _readable(evidence, scope)
        passages = self._passages(evidence, sources)
        surveyed = list(sources)[-_MOST_SURVEYED_SOURCES:]
        effort = 2 * RERANKED_CHARACTERS // len(surveyed)
        found = {
            key: self._picker.pick(
                query, [p for p in passages if p.source_id == key], most=1, reranked_characters=effort
            )
            for key in surveyed
        }
        excerpts = [excerpt for quotes in found.values() if quotes.answered for excerpt in quotes.excerpts]
        if not excerpts:
            closest = [excerpt for quotes in found.values() for excerpt in quotes.excerpts][: grounding.CLOSEST]
            return declined_answer(closest, sources, unreadable_note(evidence.concerned(scope)))
        silent = [sources[key] for key, quotes in found.items() if not quotes.answered]
        note = coverage_note(evidence.concerned(scope), len(surveyed), silent)
        return quoted_answer(excerpts, sources, by_source=True, note=note)

    def _overview(self, question: str, evidence: Evidence, scope: Scope) -> Answer:
        sources = _readable(evidence, scope)
        recent = list(sources)[-_MOST_OVERVIEWED_SOURCES:]
        count = 4 if len(recent) == 1 else 2 if len(recent) <= 6 else 1
        excerpts = [e for key in recent for e in key_sentences(self._index.passages_of(key), question, count)]
        if not excerpts:
            return declined_answer((), sources)
        quoted = {excerpt.passage.source_id for excerpt in excerpts}
        note = coverage_note(evidence.concerned(scope), len(recent), [sources[k] for k in recent if k not in quoted])
        return quoted_answer(excerpts, sources, by_source=len(scope.sources) > 1, note=note)

    def _key_passages(self, question: str, source_ids: Sequence[str], budget: int) -> list[Passage]:
        """Where there is no room for a whole passage of each source, each is represented by its key sentences."""
        crowded = len(source_ids) * _TOKENS_PER_PASSAGE > budget // 2
        rankings = []
        for passages in map(self._index.passages_of, source_ids):
            if crowded:
                rankings.append([excerpt.as_passage() for excerpt in key_sentences(passages, question, 3)])
            else:
                rankings.append(key_passages(passages, question))
        return _in_turn(rankings)


def _query(question: str, evidence: Evidence, scope: Scope) -> str:
    """What the quotes are to answer: the question without its sources' names, and with what it leans on."""
    if evidence.rewritten:
        return evidence.rewritten
    topic = "" if evidence.carried and asks_for_more(question) else read_request(question, scope.sources).topic
    return f"{topic} {evidence.carried}".strip()


def _readable(evidence: Evidence, scope: Scope) -> dict[str, Source]:
    return {source.id: source for source in evidence.concerned(scope) if source.askable}


def _in_turn(rankings: Sequence[Sequence[Passage]]) -> list[Passage]:
    """The best of each ranking, then the second best of each, and so on."""
    return [passage for row in zip_longest(*rankings) for passage in row if passage]
