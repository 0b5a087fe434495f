"""Chat during a large import: errors, lost turns, answer times, and the server's memory and threads over time.

python -m benchmarks.load FOLDER [--users 8] [--minutes 10]

FOLDER holds long-report.pdf, and PDFs under */docs. First, one user's quoted answers are timed on an idle app and
while the report is being embedded.
"""

import argparse
import statistics
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, cycle
from pathlib import Path

import psutil

from benchmarks.heavy_folder import QUESTIONS, excerpts
from tests.support.model import ScriptedModel
from tests.support.server import Server
from tests.support.waiting import eventually

_TURNS_IN_A_CHAT = 20
_READING_PAUSE = 1.0


def embedded(server: Server, source: str) -> bool:
    return any(row["id"] == source and row["embedded"] for row in server.call("GET", "/api/sources"))


def quoted_seconds(server: Server, notebook: str) -> float:
    times = []
    for question in QUESTIONS * 2:
        session, start = server.session(notebook, model_override="quotes"), time.perf_counter()
        server.ask(session, question)
        times.append(time.perf_counter() - start)
        time.sleep(0.3)
    return statistics.median(times)


def chat(server: Server, notebook: str, ending: threading.Event) -> Counter[str]:
    tally: Counter[str] = Counter()
    questions = cycle(QUESTIONS)
    while not ending.is_set():
        session, answered = server.session(notebook), 0
        while answered < _TURNS_IN_A_CHAT and not ending.wait(_READING_PAUSE):
            response = server.http.post("/api/chat/execute", json={"session_id": session, "message": next(questions)})
            answered += response.is_success
            tally["errors"] += not response.is_success
        tally["turns"] += answered
        tally["lost messages"] += max(
            0, 2 * answered - len(server.call("GET", f"/api/chat/sessions/{session}")["messages"])
        )
    return tally


def keep_importing(server: Server, notebook: str, folder: Path, ending: threading.Event) -> Counter[str]:
    pdfs, numbers = excerpts(folder), count(1)
    while not ending.wait(2):
        server.upload(notebook, f"{next(numbers)}.pdf", next(pdfs))
    return Counter({"sources imported": next(numbers) - 1})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--users", type=int, default=8)
    parser.add_argument("--minutes", type=int, default=10)
    options, ending = parser.parse_args(), threading.Event()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(ScriptedModel()) as model,
        Server(Path(scratch), model.environment) as server,
    ):
        notebook, process = server.notebook(), psutil.Process(server.process.pid)
        first = server.upload(notebook, "first.pdf", next(excerpts(options.folder)))
        eventually(lambda: embedded(server, first), 300)
        idle = quoted_seconds(server, notebook)
        report = server.upload(server.notebook(), "report.pdf", (options.folder / "long-report.pdf").read_bytes())
        busy = quoted_seconds(server, notebook)
        assert not embedded(server, report), "The report was embedded before the timing ended."
        print(f"quoted answer: {idle:.2f} s idle, {busy:.2f} s during embedding ({busy / idle:.2f} times)", flush=True)
        eventually(lambda: time.sleep(1) or embedded(server, report), 900)
        family = [process, *process.children(recursive=True)]
        print(f"with the report embedded: {sum(p.memory_info().rss for p in family) / 1e6:.0f} MB", flush=True)
        with ThreadPoolExecutor(options.users + 1) as pool:
            jobs = [pool.submit(chat, server, notebook, ending) for _ in range(options.users)]
            jobs.append(pool.submit(keep_importing, server, notebook, options.folder, ending))
            for minute in range(1, options.minutes + 1):
                time.sleep(60)
                model.requests.clear()
                print(
                    f"minute {minute}: {process.memory_info().rss / 1e6:.0f} MB, {process.num_threads()} threads",
                    flush=True,
                )
            ending.set()
        tally: Counter[str] = Counter({"tracebacks logged": server.log.read_text().count("Traceback")})
        for job in jobs:
            tally.update(job.result())
    print(", ".join(f"{name} {number}" for name, number in tally.items()))


if __name__ == "__main__":
    main()
