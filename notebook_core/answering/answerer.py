"""The steps of one answer: gather evidence, then either quote it, or prompt a model and ground its reply."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from notebook_core.answering import grounding, prompts
from notebook_core.answering.evidence import Conversation, Evidence, Exchange, Scope
from notebook_core.answering.excerpts import Excerpt
from notebook_core.answering.markers import MARKER
from notebook_core.answering.overview import key_passages, key_sentences
from notebook_core.answering.prompts import Prompt
from notebook_core.answering.questions import asks_for_more, carried_topic, is_follow_up, read_request
from notebook_core.answering.quoted import declined_answer, quoted_answer, unreadable_answer, unreadable_note
from notebook_core.answering.quotes import QuotePicker, fingerprint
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
        evidence = Evidence(
            kind=request.kind,
            source_ids=tuple(source.id for source in request.sources[:_MOST_NAMED_SOURCES]),
            rewritten="" if rewritten == one_line(question, _LONGEST_REWRITE) else rewritten,
            carried=carried_topic(earlier) if follows else "",
            seen=tuple(fingerprint(quote) for quote in shown[:6] if quote),
        )
        sources = list(_readable(evidence, scope))
        if request.kind == "overview" or not sources:
            return evidence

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
            answer = self._overview(question, sources)
        else:
            answer = self._lookup(question, evidence, scope)
        trace = with_use(trace_of(question, evidence, scope), answer.citations, sources)
        return answer.model_copy(update={"trace": trace})

    def prompt(
        self, question: str, evidence: Evidence, scope: Scope, conversation: Conversation, budget: int
    ) -> Prompt:
        """The messages for a chat model, within `budget` tokens."""
        sources = _readable(evidence, scope)
        if evidence.kind == "overview":
            recent = list(sources)[-_MOST_OVERVIEWED_SOURCES:]
            passages = _in_turn([key_passages(self._index.passages_of(key), question) for key in recent])
        else:
            passages = self._passages(evidence, sources)
        each = evidence.kind != "lookup" and len(sources) > 1
        guidance = prompts.COVER_EACH if each else prompts.CITE
        prompt = prompts.answer_prompt(question, passages, sources, conversation, budget, guidance=guidance)
        return replace(prompt, trace=trace_of(question, evidence, scope))

    def ground(self, reply: str, prompt: Prompt, *, stopped: bool = False) -> Answer:
        """Check a model's reply against the passages that it was shown."""
        return grounding.ground(reply, prompt, self._checker, stopped=stopped)

    def _passages(self, evidence: Evidence, sources: dict[str, Source]) -> list[Passage]:
        """A source may have been removed or unticked between the search and a resumed turn."""
        found = {passage.id: passage for passage in self._index.get(evidence.passage_ids)}
        return [found[key] for key in evidence.passage_ids if key in found and found[key].source_id in sources]

    def _lookup(self, question: str, evidence: Evidence, scope: Scope) -> Answer:
        sources = _readable(evidence, scope)
        topic = read_request(question, scope.sources).topic
        passages = self._passages(evidence, sources)
        quotes = self._picker.pick(evidence.rewritten or topic, passages, context=evidence.carried, seen=evidence.seen)
        if quotes.answered:
            return quoted_answer(quotes.excerpts, sources)
        return declined_answer(quotes.excerpts, sources, unreadable_note(evidence.concerned(scope)))

    def _overview(self, question: str, sources: dict[str, Source]) -> Answer:
        recent = list(sources)[-_MOST_OVERVIEWED_SOURCES:]
        count = 4 if len(recent) == 1 else 2 if len(recent) <= 6 else 1
        excerpts: list[Excerpt] = []
        for key in recent:
            excerpts += key_sentences(self._index.passages_of(key), question, count)
        if not excerpts:
            return declined_answer((), sources)
        return quoted_answer(excerpts, sources, by_source=len(sources) > 1)


def _readable(evidence: Evidence, scope: Scope) -> dict[str, Source]:
    return {source.id: source for source in evidence.concerned(scope) if source.askable}


def _in_turn(rankings: Sequence[Sequence[Passage]]) -> list[Passage]:
    """The best of each ranking, then the second best of each, and so on."""
    return [passage for row in zip_longest(*rankings) for passage in row if passage]
