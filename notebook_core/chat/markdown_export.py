"""The branch shown, as a Markdown document with its references."""

import re

from notebook_core.answering.records import Answer, Citation
from notebook_core.chat.records import History
from notebook_core.text import one_line

_SPECIAL = re.compile(r"([\\`*_<>\[\]$|#])")


def to_markdown(history: History) -> str:
    parts = [f"# {_literal(history.session.name)}"]
    for turn in history.turns:
        if turn.question:
            parts += ["## Question", _literal(turn.question.content).replace("\n", "  \n")]
        if turn.answer and turn.answer.answer:
            parts += _answer(turn.answer.answer)
        else:
            parts.append("*Not answered.*")
    return "\n\n".join(parts) + "\n"


def _answer(answer: Answer) -> list[str]:
    # An image would be fetched by whichever viewer opens the file, so it is left as a link.
    content = _literal(answer.content) if answer.quoted else answer.content.replace("![", "!\\[")
    parts = ["## Answer, quoted from the sources" if answer.quoted else "## Answer", content.replace("<img", "\\<img")]
    if answer.status == "stopped":
        parts.append("*Stopped before it was finished.*")
    for heading, citations in (("References", answer.citations), ("Closest passages", answer.closest)):
        if citations:
            parts += [f"**{heading}**", "\n".join(map(_reference, citations))]
    if doubtful := [claim for claim in answer.claims if claim.verdict != "matched"]:
        parts.append("**Not matched to a cited passage**")
        parts.append("\n".join(f"- {_literal(one_line(claim.text, 1000))}" for claim in doubtful))
    return parts


def _reference(citation: Citation) -> str:
    title = "" if citation.label.startswith(citation.source_title[:40]) else f" *{_literal(citation.source_title)}*."
    return f"- [{citation.number}] {_literal(citation.label)}.{title} “{_literal(' '.join(citation.quote.split()))}”"


def _literal(text: str) -> str:
    return re.sub(r"\\\[(\d+)\\\]", r"[\1]", _SPECIAL.sub(r"\\\1", text))
