"""Kill the real server at random moments of chat and ingestion, and audit it after each start.

python -m benchmarks.crashes [--kills 100] [--seed 0]
"""

import argparse
import json
import random
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import httpx

from tests.reading.pdfs import make_pdf
from tests.support.model import ScriptedModel
from tests.support.server import Server
from tests.support.waiting import eventually

FAULTS = ("lost", "doubled", "wrong count", "stuck turn", "stuck source")
CHATS = 3


class Trial:
    """What the server has acknowledged, and what it should therefore still have."""

    def __init__(self, server: Server, chance: random.Random) -> None:
        self.server, self.chance, self.numbers = server, chance, count()
        self.notebook = server.notebook()
        server.upload(self.notebook, "trial.txt", b"The trial enrolled 412 patients in Oslo.")
        self.said: dict[str, list[str]] = {server.session(self.notebook): [] for _ in range(CHATS)}
        self.sources: list[str] = []
        self.tally: Counter[str] = Counter()

    def work_until_killed(self) -> None:
        answering = threading.Event()
        with ThreadPoolExecutor(CHATS + 1) as pool:
            jobs = [pool.submit(self._chat, session, answering) for session in self.said]
            # The first model call after a start is slow. Most kills should fall among turns, not all before them.
            if self.chance.random() < 0.8:
                answering.wait(60)
            jobs.append(pool.submit(self._upload))
            time.sleep(self.chance.uniform(0, 0.8))
            self.server.kill()
        for job in jobs:
            job.result()

    def audit(self, *, resume: bool) -> None:
        listed = self.server.call("GET", "/api/chat/sessions", params={"notebook_id": self.notebook})
        for session in listed:
            path = f"/api/chat/sessions/{session['id']}"
            messages = self.server.call("GET", path)["messages"]
            stored = Counter(message["content"] for message in messages)
            self.tally["lost"] += sum(text not in stored for text in self.said[session["id"]])
            self.tally["doubled"] += sum(times > 1 for times in stored.values())
            self.tally["wrong count"] += session["message_count"] != len(messages)
            unanswered = bool(messages) and messages[-1]["type"] == "human"
            self.tally["stuck turn"] += session["pending"] != ("interrupted" if unanswered else None)
            self.tally["turns interrupted"] += unanswered
            if unanswered and resume:
                self.said[session["id"]].append(self.server.call("POST", f"{path}/resume")["messages"][-1]["content"])
                self.tally["turns resumed"] += 1

    def audit_sources(self) -> None:
        def status(source: str) -> str:
            return str(self.server.call("GET", f"/api/sources/{source}/status")["status"])

        with suppress(AssertionError):
            eventually(lambda: all(self.server.call("GET", f"/api/sources/{s}")["embedded"] for s in self.sources), 300)
        embedded = [self.server.call("GET", f"/api/sources/{source}")["embedded"] for source in self.sources]
        self.tally["stuck source"] = sum(
            not done or status(s) != "completed" for s, done in zip(self.sources, embedded, strict=True)
        )
        self.tally["sources acknowledged"] = len(self.sources)
        self.tally["messages acknowledged"] = sum(map(len, self.said.values()))

    def _chat(self, session: str, answering: threading.Event) -> None:
        with suppress(httpx.TransportError):
            while True:
                question = f"How many patients did trial number {next(self.numbers)} enrol?"
                body = {"session_id": session, "message": question}
                with self.server.http.stream("POST", "/api/chat/stream", json=body) as response:
                    for line in filter(None, response.raise_for_status().iter_lines()):
                        event = json.loads(line.removeprefix("data: "))
                        assert event["type"] != "error", event
                        if event["type"] == "started":
                            self.said[session].append(question)
                        elif event["type"] == "message":
                            self.said[session].append(event["message"]["content"])
                            answering.set()

    def _upload(self) -> None:
        with suppress(httpx.TransportError):
            for _ in range(2):
                number = next(self.numbers)
                pdf = make_pdf([f"Page {page} of report {number} is about ferns." for page in range(5)])
                self.sources.append(self.server.upload(self.notebook, f"{number}.pdf", pdf, async_processing="true"))
                time.sleep(0.3)


def run(folder: Path, kills: int, seed: int) -> Counter[str]:
    replies, chance = count(), random.Random(seed)
    with closing(ScriptedModel()) as model, Server(folder, model.environment) as server:
        model.reply = lambda _: f"Reply {next(replies)} says that the trial enrolled patients [1]."
        trial = Trial(server, chance)
        for _ in range(kills):
            trial.work_until_killed()
            server.start()
            # Otherwise the next question is asked on top of the interrupted one.
            trial.audit(resume=chance.random() < 0.5)
        trial.audit_sources()
        return trial.tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tally = run(Path(folder), options.kills, options.seed)
    print(f"{options.kills} kills: " + ", ".join(f"{name} {number}" for name, number in tally.items()))
    raise SystemExit(any(tally[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
