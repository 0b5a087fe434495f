"""Question sets on disk.

A set is a folder with `questions.jsonl`, and either `docs/` or a `corpus.jsonl` of `doc`, `title` and `text`.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

# "pages": each question is asked of its own PDF, and has gold pages. "answers": all documents are searched for a
# passage that holds the answer. "corpus": all entries are searched for the relevant ones.
Kind = Literal["pages", "answers", "corpus"]


@dataclass(frozen=True)
class Question:
    text: str
    document: str
    pages: frozenset[int]
    answer: str
    relevant: frozenset[str]


@dataclass(frozen=True)
class Entry:
    """A document of a corpus."""

    name: str
    title: str
    text: str


@dataclass(frozen=True)
class QuestionSet:
    name: str
    kind: Kind
    questions: tuple[Question, ...]
    documents: tuple[Path | Entry, ...]


@dataclass(frozen=True)
class Hit:
    """A search result, as both systems give it."""

    document: str
    page: int
    text: str


def load_sets(folder: Path) -> list[QuestionSet]:
    """The folder itself if it is a set, and otherwise the sets directly inside it."""
    folders = [folder, *sorted(folder.iterdir())]
    sets = [_load(inner) for inner in folders if (inner / "questions.jsonl").is_file()]
    return [found for found in sets if found.questions]


def _load(folder: Path) -> QuestionSet:
    rows = list(_lines(folder / "questions.jsonl"))
    if (folder / "corpus.jsonl").is_file():
        # As in BEIR, unanswerable claims count too: they still have a relevant entry.
        entries = tuple(Entry(row["doc"], row["title"], row["text"]) for row in _lines(folder / "corpus.jsonl"))
        return QuestionSet(folder.name, "corpus", tuple(map(_question, rows)), entries)
    questions = tuple(_question(row) for row in rows if row["answerable"])
    if all(question.pages for question in questions):
        names = sorted({question.document for question in questions})
        return QuestionSet(folder.name, "pages", questions, tuple(folder / "docs" / name for name in names))
    return QuestionSet(folder.name, "answers", questions, tuple(sorted((folder / "docs").iterdir())))


def _question(row: dict[str, Any]) -> Question:
    relevant = (row.get("meta") or {}).get("relevant_docs") or [row["doc"]]
    return Question(row["question"], row["doc"], frozenset(row["pages"] or ()), str(row["answer"]), frozenset(relevant))


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from (json.loads(line) for line in lines if line.strip())
