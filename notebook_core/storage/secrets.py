"""Endpoint keys and PDF passwords, in one owner-only file that no export or backup includes."""

import json
import threading
from pathlib import Path

from notebook_core.errors import StorageError
from notebook_core.storage.faults import storage_faults
from notebook_core.storage.files import write_atomically


class Secrets:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()

    def get(self, name: str) -> str | None:
        return self._load().get(name)

    def set(self, name: str, value: str | None) -> None:
        """An empty value removes the secret."""
        with self._lock:
            secrets = self._load()
            if secrets.get(name) == (value or None):
                return
            secrets.pop(name, None)
            write_atomically(self._path, json.dumps(secrets | ({name: value} if value else {})).encode())

    def _load(self) -> dict[str, str]:
        if not self._path.exists():
            return {}
        try:
            with storage_faults(self._path):
                return dict(json.loads(self._path.read_bytes()))
        except (ValueError, TypeError):
            raise StorageError(f"{self._path} is damaged. Delete it, then enter your keys again.") from None
