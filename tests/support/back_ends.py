"""A real PostgreSQL and a real Chroma server, each on a loopback port and in a folder of its own."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx

from tests.support.server import free_port
from tests.support.waiting import eventually

# With the characters that a URL must escape, and a word to look for in messages and logs.
PASSWORD = "hush@word/%#1"


def postgres_programs():
    """The folder with initdb. Debian keeps it off the PATH."""
    on_path = [Path(found).resolve() for found in [shutil.which("initdb")] if found]
    return next((path.parent for path in [*on_path, *Path("/usr/lib/postgresql").glob("*/bin/initdb")]), None)


class _Process:
    stop_signal = signal.SIGTERM

    def __init__(self):
        # Not under pytest's folder, which another user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="back-end-"))
        self.port = free_port()
        self.process = None
        self.owner = {}

    def __enter__(self):
        with ExitStack() as failing:
            failing.push(self)
            self.prepare()
            self.start()
            failing.pop_all()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=output, stderr=output, **self.owner)
        eventually(lambda: self.process.poll() is not None or self.answers(), 120)
        assert self.process.poll() is None, log.read_text(errors="replace")

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


class PostgresServer(_Process):
    stop_signal = signal.SIGINT

    def __init__(self, *, durable=False):
        super().__init__()
        self.url = f"postgresql://notebook:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/postgres"
        self.programs = postgres_programs()
        self.options = ["-c", "listen_addresses=127.0.0.1", "-k", "", *([] if durable else ["-F"])]

    def prepare(self):
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            self.owner = {"user": "nobody"}
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "nobody")
        options = ["-D", "data", "-U", "notebook", "--pwfile=password", "-A", "md5", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(
            [self.programs / "initdb", *options], cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.owner
        )

    def command(self):
        return [self.programs / "postgres", "-D", "data", "-p", str(self.port), *self.options]

    def answers(self):
        return subprocess.call([self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]) == 0


class ChromaProcess(_Process):
    def __init__(self):
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"

    def command(self):
        chroma = shutil.which("chroma", path=Path(sys.executable).parent) or "chroma"
        return [chroma, "run", "--path", "data", "--host", "127.0.0.1", "--port", str(self.port)]

    def answers(self):
        try:
            return httpx.get(f"{self.url}/api/v2/heartbeat", trust_env=False, verify=False).is_success
        except httpx.TransportError:
            return False


def execute(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def own_schema(url):
    """The URL of an empty workspace in this database. Nothing else in the database is touched."""
    name = f"test_{secrets.token_hex(6)}"
    execute(url, f"CREATE SCHEMA {name}")
    try:
        yield f"{url}{'&' if '?' in url else '?'}application_name={name}&options=-csearch_path%3D{name}"
    finally:
        execute(url, f"DROP SCHEMA {name} CASCADE")
