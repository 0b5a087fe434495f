"""What kind of question was asked, about which sources, and whether it leans on the conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from notebook_core.answering.evidence import Exchange, QuestionKind
from notebook_core.answering.mentions import DOCUMENT, DOCUMENTS, find_mentions, of_kind, sources_called
from notebook_core.library.records import Source
from notebook_core.retrieval.terms import content_terms

# What is asked is at the start or the end of a long paste, and the encoders read no more than this anyway.
_LONGEST_QUESTION = 600

_OVERVIEW = re.compile(
    r"\b(?:summar\w+|sum up|overview|tl;?dr|gist|synopsis|recap|abstract|takeaways?|themes?|contributions?|findings"
    r"|conclu\w+|limitations|(?:key|main|major|central|core) (?:\w+ )?(?:points?|ideas?|results?|finding|topics?|"
    r"arguments?|insights?|claims?|messages?)|differ\w*|compar\w+|contrast|in common|similarities|about\W*$"
    rf"|what(?:['’]s| is) in (?:this|these|the|my) (?:notebook|{DOCUMENTS}|{DOCUMENT})"
    rf"|(?:explain|describe|about) (?:this|these|the|my) (?:{DOCUMENT}|{DOCUMENTS})|(?:say|find|show|propose|cover)\W*$"
    r"|zusammenfass\w+|fasse|worum geht|r[eé]sum\w+|riassum\w+|de qué trata|резюм\w+|кратко\w*|о ч[её]м|لخص|ملخص)"
    r"|总结|概括|摘要|概述|主要内容|要約",
    re.IGNORECASE,
)
# Words that ask for an overview without giving it a topic.
_NO_TOPIC = re.compile(
    rf"\b(?:{DOCUMENTS}|{DOCUMENT}|notebook|texts?|works?|authors?|please|give|write|provide|tell|list|make|want|need|"
    r"explain|describe|brief\w*|short\w*|quick\w*|simpl\w+|plain|terms|words|sentences?|paragraphs?|bullets?|points?|"
    r"key|main|major|most|important|overall|whole|entire|each|every|all|both|other|one|two|three|four|five|few|"
    r"approach\w*|methods?|results?|common|across|between|uploaded|added|(?<!page )(?<!section )(?<!chapter )\d{1,3}|"
    r"zusammen|die|bitte|dies\w+|artikel|dokument\w*|quellen|est[ea]s?|artículos?|documentos?|cet(?:te)?|ces?|haz|"
    r"эт\w+|стать\w+|документ\w*|сделай|содержание|هذ[اه]|المقال\w*|المستند|الوثيقة)\b"
    r"|请|一下|这[篇个些份]|本文|论文|文章|文档|的|是什么|この|論文|を|して|ください",
    re.IGNORECASE,
)
_EACH = re.compile(
    rf"\b(?:(?:each|every) (?:of (?:the|these|my) )?{DOCUMENT}s?"
    r"|(?:these|both|all(?: of)?(?: the| my)?|across(?: the| my)?|the(?= two| three| four| five)) "
    rf"(?:\w+ )?{DOCUMENTS}|(?:the|my) {DOCUMENTS} (?:differ|compare|agree|disagree))\b",
    re.IGNORECASE,
)
_LIST_BREAK = re.compile(r",| (?:and|with|to|from|vs\.?) ")
_PLURAL = re.compile(rf"\b(?:{DOCUMENTS}|notebook|these|they|them|both|all|each|differ\w*|compar\w+)\b", re.IGNORECASE)
_THIS_SOURCE = re.compile(rf"\b(?:this|that|the same) {DOCUMENT}\b", re.IGNORECASE)
_ONE_SOURCE = re.compile(rf"\b(?:(?:this|that|the) {DOCUMENT}|it|its|this|that)\b", re.IGNORECASE)
_CONTINUES = re.compile(
    r"^\W*(?:and|but|also|so|then|what about|how about|what else|anything else|tell me more|go on|continue|"
    r"elaborate|und|y|et|а|и)\b|\b(?:you (?:just )?(?:said|mentioned)|the (?:former|latter|same|other one)|"
    r"(?:first|second|third|last) one|more detail|instead\W*$)|^那|呢[？?]?$",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:(?-i:[Ii]t)(?! (?:is )?(?:true|possible)\b)|its|they|them|their|theirs|he|him|his|she|her|those|"
    rf"(?:this|these)(?! (?:\w+ )?(?:{DOCUMENT}|{DOCUMENTS}|notebook)\b)|"
    r"(?:is|was|does|did|do|of|for|to|about|with|than|in|on|explain|mean) that|that(?=\W*$)|there(?=\W*$)|"
    r"dies|davon|dazu|er|eso|ello|él|ella|cela|ça|он|она|они|его|её|их|это)\b|[它他她]",
    re.IGNORECASE,
)
_AUTHORSHIP = re.compile(
    r"\W*(?:who (?:wrote|authored|(?:is|are|was|were) (?:the|its) authors?)|(?:list|name) (?:the|its) authors)"
    rf"(?: of| in)?(?: it| this| (?:this|that|the) {DOCUMENT})?\W*",
    re.IGNORECASE,
)
_MORE = re.compile(r"\b(?:tell|more|else|go|continue|elaborate|details?|explain|expand|please|examples?|mean)\b", re.I)
# A question with this many words of its own before a pronoun supplies what the pronoun stands for.
_OWN_SUBJECT_TERMS = 3
_CARRIED_WORDS = 10


@dataclass(frozen=True)
class Request:
    """`sources` is empty where the question singles none out. `topic` is what to search for."""

    kind: QuestionKind
    sources: tuple[Source, ...]
    topic: str


def is_follow_up(question: str) -> bool:
    """Whether the question needs the conversation to be understood."""
    question = _bounded(question)
    if _CONTINUES.search(question) or asks_for_more(question):
        return True
    pointer = _POINTS_BACK.search(question)
    return pointer is not None and len(content_terms(question[: pointer.start()])) < _OWN_SUBJECT_TERMS


def asks_for_more(question: str) -> bool:
    """ "Why?" and "Tell me more" have no topic of their own."""
    return not content_terms(_MORE.sub(" ", question))


def asks_for_authors(topic: str) -> bool:
    """Whether it asks who wrote a source, and not who wrote something that a source speaks of."""
    return bool(_AUTHORSHIP.fullmatch(topic))


def read_request(question: str, sources: Sequence[Source], earlier: Sequence[Exchange] = ()) -> Request:
    question = _bounded(question)
    mentions = find_mentions(question, sources)
    named, topic = mentions.sources, mentions.rest
    cited = next((exchange.source_ids for exchange in reversed(earlier) if exchange.source_ids), ())
    discussed = tuple(source for source in sources if source.id in cited[:1])

    if named and not content_terms(topic):
        return Request("overview", named, topic)
    if _OVERVIEW.search(topic):
        # What is left must be nothing, or the names of sources. Otherwise it is a topic to look up.
        subjects = filter(content_terms, _LIST_BREAK.split(_NO_TOPIC.sub(" ", _OVERVIEW.sub(" ", topic))))
        called = [sources_called(subject, sources) for subject in subjects]
        if all(len(found) == 1 for found in called):
            named = tuple(dict.fromkeys([*named, *(found[0] for found in called)]))
            if not named and _ONE_SOURCE.search(topic) and not _PLURAL.search(topic):
                named = discussed or tuple(of_kind(topic, sources)[-1:])
            return Request("overview", named, topic)
    if len(named) > 1 or (not named and len(sources) > 1 and _EACH.search(topic)):
        return Request("survey", named, " ".join(_EACH.sub(" ", topic).split()))
    if not named and _THIS_SOURCE.search(topic):
        named = discussed
    return Request("lookup", named, topic)


def carried_topic(question: str, earlier: Sequence[Exchange]) -> str:
    """The words of earlier questions that a follow-up leans on.

    A pronoun stands for a name, if one was used. Otherwise it is all the telling words of the last question that
    stood alone, and of the follow-up before this one.
    """
    recent = [_bounded(exchange.question) for exchange in earlier[-6:]]
    anchor = next((asked for asked in reversed(recent) if not is_follow_up(asked)), "")
    words = re.findall(r"\w+(?:[-.]\w+)*", " ".join([anchor, *recent[-1:]]))
    telling = list(dict.fromkeys(word for word in words if content_terms(_MORE.sub("", word))))
    names = [word for word in telling if word != word.lower() and not anchor.startswith(f"{word.capitalize()} ")]
    if names and _POINTS_BACK.search(question) and not _CONTINUES.search(question) and not asks_for_more(question):
        telling = names
    return " ".join(telling[:_CARRIED_WORDS])[:120]


def _bounded(question: str) -> str:
    line = " ".join(question.split())
    half = _LONGEST_QUESTION // 2
    return line if len(line) <= _LONGEST_QUESTION else f"{line[:half]} {line[-half:]}"
