"""Endpoint keys and PDF passwords, which no export or backup of ours includes."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from notebook_core.errors import StorageError
from notebook_core.storage.faults import storage_faults
from notebook_core.storage.files import write_atomically


class Secrets(ABC):
    @abstractmethod
    def all(self) -> dict[str, str]: ...

    @abstractmethod
    def change(self, name: str, change: Callable[[str | None], str | None]) -> str | None:
        """Replace a value by what `change` makes of it, with no other change in between. Returns the new value."""

    def get(self, name: str) -> str | None:
        return self.all().get(name)

    def set(self, name: str, value: str | None) -> None:
        """An empty value removes the secret."""
        self.change(name, lambda _: value)


class SecretFile(Secrets):
    """Readable by its owner only."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()

    def all(self) -> dict[str, str]:
        if not self._path.exists():
            return {}
        try:
            with storage_faults(self._path):
                return dict(json.loads(self._path.read_bytes()))
        except (ValueError, TypeError):
            raise StorageError(f"{self._path} is damaged. Delete it, then enter your keys again.") from None

    def change(self, name: str, change: Callable[[str | None], str | None]) -> str | None:
        with self._lock:
            secrets = self.all()
            old = secrets.pop(name, None)
            if (value := change(old) or None) != old:
                write_atomically(self._path, json.dumps(secrets | ({name: value} if value else {})).encode())
        return value
