"""Measure passage search beside a textbook baseline: python -m benchmarks.retrieval DATA_FOLDER"""

import argparse
import math
import statistics
import tempfile
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path

from benchmarks.question_sets import Entry, Hit, Kind, Question, QuestionSet, load_sets
from benchmarks.retrieval_systems import Documents, Ours, RememberingEncoders, Textbook
from notebook_core.models.encoders import DEFAULT_EMBEDDER, EmbedderChoice
from notebook_core.settings import Settings

System = Ours | Textbook

_PARTS = ("pages", "answers", "corpus", "speed")
_LIMITS: dict[Kind, int] = {"pages": 20, "answers": 5, "corpus": 30}
_TIMED_QUESTIONS = 100


@dataclass(frozen=True)
class Outcome:
    measures: dict[str, float]
    seconds: float


def judge(kind: Kind, question: Question, hits: Sequence[Hit]) -> dict[str, float]:
    if kind == "corpus":
        ranked = list(dict.fromkeys(hit.document for hit in hits))[:10]
        gain = sum(1 / math.log2(rank + 2) for rank, name in enumerate(ranked) if name in question.relevant)
        return {"nDCG@10": gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(question.relevant))))}
    if kind == "pages":
        right = [page in question.pages for page in dict.fromkeys(hit.page for hit in hits)]
    else:
        right = [hit.document == question.document and _squeeze(question.answer) in _squeeze(hit.text) for hit in hits]
    return {"first": any(right[:1]), "top five": any(right[:5])}


def measure(system: System, questions: QuestionSet, notebook_names: Iterator[str]) -> list[Outcome]:
    documents = {document.name: document for document in questions.documents}
    scopes: list[Documents] = [{n: d} for n, d in documents.items()] if questions.kind == "pages" else [documents]
    outcomes = []
    for scope, notebook in zip(scopes, notebook_names, strict=False):
        system.add_notebook(notebook, scope)
        for question in questions.questions:
            if question.document in scope:
                start = time.perf_counter()
                hits = system.search(notebook, question.text, _LIMITS[questions.kind])
                seconds = time.perf_counter() - start
                outcomes.append(Outcome(judge(questions.kind, question, hits), seconds))
    return outcomes


def measure_speed(system: System, documents: Documents, questions: Sequence[Question]) -> list[Outcome]:
    system.add_notebook("large", documents)
    outcomes = []
    for question in questions[:: max(1, len(questions) // _TIMED_QUESTIONS)]:
        start = time.perf_counter()
        system.search("large", question.text, 10)
        outcomes.append(Outcome({}, time.perf_counter() - start))
    return outcomes


def large_notebook(ours: Ours, sets: Sequence[QuestionSet], page_count: int) -> Documents:
    """The sets' PDFs, repeated until they reach `page_count` pages."""
    documents: dict[str, Path | Entry] = {}
    for document in cycle(document for found in sets for document in found.documents):
        if page_count <= 0:
            break
        documents[f"{len(documents)}-{document.name}"] = document
        page_count -= len(ours.read(document).pages)
    return documents


def report(title: str, system: System, outcomes: Sequence[Outcome]) -> None:
    means = [f"{name} {statistics.fmean(o.measures[name] for o in outcomes):.3f}" for name in outcomes[0].measures]
    times = sorted(outcome.seconds * 1000 for outcome in outcomes)
    speed = f"{statistics.median(times):.0f} | {times[int(0.95 * len(times))]:.0f}"
    print(f"| {title} | {system.name} | {len(outcomes)} | {', '.join(means)} | {speed} |", flush=True)


def run(systems: Sequence[System], sets: Sequence[QuestionSet], parts: Sequence[str], page_count: int) -> None:
    print("| Set | System | Questions | Quality | Median ms | 95th percentile ms |\n|---|---|---|---|---|---|")
    notebook_names = (f"notebook-{number}" for number in count())
    for kind in [kind for kind in _LIMITS if kind in parts]:
        totals: dict[System, list[Outcome]] = {system: [] for system in systems}
        chosen = [found for found in sets if found.kind == kind]
        for questions in chosen:
            for system in systems:
                outcomes = measure(system, questions, notebook_names)
                report(questions.name, system, outcomes)
                totals[system] += outcomes
        if kind == "pages" and len(chosen) > 1:
            for system, outcomes in totals.items():
                report("All PDF questions", system, outcomes)
    pdf_sets = [found for found in sets if found.kind == "pages"]
    if "speed" in parts and pdf_sets and isinstance(systems[0], Ours):
        documents = large_notebook(systems[0], pdf_sets, page_count)
        asked = [question for found in pdf_sets for question in found.questions]
        for system in systems:
            report(f"{page_count:,} pages", system, measure_speed(system, documents, asked))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a question set, or a folder of them")
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS, help="the measurements to run")
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="only the sets with these folder names")
    parser.add_argument("--no-baseline", action="store_true", help="leave out the textbook baseline")
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER.model, help="a local model for both systems")
    parser.add_argument("--pages", type=int, default=10_000, help="the size of the notebook that is timed")
    options = parser.parse_args()
    found = load_sets(options.folder) if options.folder.is_dir() else []
    sets = [questions for questions in found if not options.sets or questions.name in options.sets]
    if not sets:
        parser.error(f"{options.folder} holds no such question set (a folder with a questions.jsonl)")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cache_dir = Settings.from_environment().model_cache_dir
        encoders = stack.enter_context(closing(RememberingEncoders(cache_dir, EmbedderChoice(options.embedder))))
        encoders.start()
        if not encoders.wait() or encoders.embedder is None:
            raise SystemExit(encoders.status.message)
        systems: list[System] = [stack.enter_context(closing(Ours(folder, encoders)))]
        if not options.no_baseline:
            systems.append(stack.enter_context(closing(Textbook(folder, encoders.embedder))))
        run(systems, sets, options.parts, options.pages)


def _squeeze(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


if __name__ == "__main__":
    main()
