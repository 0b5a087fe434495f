"""Two servers on PostgreSQL and a Chroma server, both started here on loopback.

python -m benchmarks.team chat [--users 20] [--turns 10]     one server is killed midway: lost and doubled messages
python -m benchmarks.team search FOLDER [--sets NAME ...]    search quality, beside the embedded stores
"""

import argparse
import re
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import httpx

from benchmarks import retrieval
from benchmarks.question_sets import load_sets
from benchmarks.retrieval_systems import Ours, RememberingEncoders
from notebook_core.settings import Settings
from tests.support.back_ends import ChromaProcess, PostgresServer, postgres_programs
from tests.support.model import ScriptedModel
from tests.support.server import Server
from tests.support.waiting import eventually

_SOURCE = b"The trial enrolled 412 patients in Oslo. Mortality fell by 18% in the treated group."
_MODEL_SECONDS = 0.5
_MOST_TRIES = 50


class User:
    """Asks on each server in turn. After a failure it does as a person would: look, then resume or ask again."""

    def __init__(self, number: int, servers: list[Server], session: str, turns: int) -> None:
        self.number, self.servers, self.session = number, servers, session
        self.questions = [f"How many patients did the trial enrol? Ticket {number}-{turn}." for turn in range(turns)]
        self.acknowledged: dict[str, str] = {}
        self.seconds: list[float] = []
        self.tally: Counter[str] = Counter()

    def chat(self) -> None:
        for turn, question in enumerate(self.questions):
            server = self.servers[(self.number + turn) % 2]
            start = time.perf_counter()
            try:
                messages = (server if server.process.poll() is None else self.servers[1]).ask(self.session, question)
                self.seconds.append(time.perf_counter() - start)
            except httpx.HTTPError as error:
                self.tally["requests cut off" if isinstance(error, httpx.TransportError) else "requests refused"] += 1
                messages = self._recover(question)
            self.acknowledged |= {message["id"]: message["content"] for message in messages}

    def audit(self) -> Counter[str]:
        stored = self._stored()
        wanted = Counter(text for question in self.questions for text in (question, _reply_to(question)))
        found, by_id = Counter(m["content"] for m in stored["messages"]), {m["id"]: m for m in stored["messages"]}
        tally = Counter(self.tally)
        tally["messages"] = found.total()
        tally["lost"] = (wanted - found).total()
        tally["doubled"] = (found - wanted).total()
        tally["changed after being shown"] = sum(
            by_id.get(key, {}).get("content") != text for key, text in self.acknowledged.items()
        )
        tally["chats out of order"] = int(list(found) != list(wanted))
        tally["wrong counts"] = int(stored["message_count"] != found.total())
        return tally

    def _recover(self, question: str) -> list[dict[str, str]]:
        survivor = self.servers[1]
        for _ in range(_MOST_TRIES):
            said = [message["content"] for message in self._stored()["messages"]]
            try:
                if question not in said:
                    messages = survivor.ask(self.session, question)
                    self.tally["asked again"] += 1
                else:
                    messages = survivor.call("POST", f"/api/chat/sessions/{self.session}/resume")["messages"]
                    self.tally["resumed" if said[-1] == question else "found answered"] += 1
                return messages
            except httpx.HTTPStatusError:
                time.sleep(0.2)
        return []

    def _stored(self) -> dict:
        return self.servers[1].call("GET", f"/api/chat/sessions/{self.session}")


def _reply_to(text: str) -> str:
    return f"It enrolled 412 patients, says reply {re.findall(r'Ticket ([0-9-]+)', text)[-1]} [1]."


def _slow_reply(request: dict) -> str:
    time.sleep(_MODEL_SECONDS)
    return _reply_to(request["messages"][-1]["content"])


def chat(folder: Path, shared: dict[str, str], user_count: int, turns: int) -> None:
    with ExitStack() as stack:
        model = stack.enter_context(closing(ScriptedModel()))
        model.reply = _slow_reply
        servers = [stack.enter_context(Server(folder / name, shared | model.environment)) for name in ("one", "two")]
        notebook = servers[0].notebook()
        servers[0].upload(notebook, "trial.txt", _SOURCE)
        for server in servers:
            server.ask(server.session(notebook), "How many patients? Ticket 0.")
        users = [User(number, servers, servers[0].session(notebook), turns) for number in range(user_count)]
        with ThreadPoolExecutor(user_count) as pool:
            chats = [pool.submit(user.chat) for user in users]
            eventually(lambda: sum(len(user.acknowledged) for user in users) >= user_count * turns, 900)
            servers[0].kill()
            for finished in chats:
                finished.result()
        tally: Counter[str] = Counter()
        for user in users:
            tally.update(user.audit())
    times = sorted(seconds for user in users for seconds in user.seconds)
    print(f"{user_count} users, {turns} turns each, with a model that takes {_MODEL_SECONDS} s")
    print(f"seconds a turn: median {statistics.median(times):.2f}, 95th percentile {times[int(0.95 * len(times))]:.2f}")
    print("\n".join(f"{name}: {count}" for name, count in tally.items()))
    if tally["lost"] or tally["doubled"]:
        raise SystemExit(1)


def search(folder: Path, shared: dict[str, str], data: Path, names: list[str] | None) -> None:
    sets = [found for found in load_sets(data) if not names or found.name in names]
    with ExitStack() as stack:
        encoders = stack.enter_context(closing(RememberingEncoders(Settings.from_environment().model_cache_dir)))
        encoders.start()
        if not encoders.wait():
            raise SystemExit(encoders.status.message)
        systems = []
        for name, environment in {"Embedded": {}, "PostgreSQL and Chroma server": shared}.items():
            systems.append(stack.enter_context(closing(Ours(folder / name, encoders, environment))))
            systems[-1].name = name
        retrieval.run(systems, sets, ("pages", "answers", "corpus"), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = parser.add_subparsers(dest="part", required=True)
    chatting, searching = parts.add_parser("chat"), parts.add_parser("search")
    chatting.add_argument("--users", type=int, default=20)
    chatting.add_argument("--turns", type=int, default=10)
    searching.add_argument("folder", type=Path, help="a question set, or a folder of them")
    searching.add_argument("--sets", nargs="+", metavar="NAME", help="only the sets with these folder names")
    options = parser.parse_args()
    if not postgres_programs():
        parser.error("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as folder, PostgresServer(durable=True) as postgres, ChromaProcess() as chroma:
        shared = {"NOTEBOOK_DATABASE_URL": postgres.url, "NOTEBOOK_CHROMA_URL": chroma.url}
        if options.part == "chat":
            chat(Path(folder), shared, options.users, options.turns)
        else:
            search(Path(folder), shared, options.folder, options.sets)


if __name__ == "__main__":
    main()
