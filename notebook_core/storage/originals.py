"""Original files, named by the SHA-256 of their content."""

import hashlib
from pathlib import Path

from notebook_core.errors import NotFound
from notebook_core.storage.files import PARTIAL_SUFFIX, write_atomically


def hash_content(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Originals:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, content_hash: str, content: bytes) -> None:
        if not self.has(content_hash):
            write_atomically(self._folder / content_hash, content)

    def has(self, content_hash: str) -> bool:
        return (self._folder / content_hash).is_file()

    def path(self, content_hash: str) -> Path:
        if not self.has(content_hash):
            raise NotFound("The original file is not in the data folder. Add the same file again to put it back.")
        return self._folder / content_hash

    def delete(self, content_hash: str) -> None:
        (self._folder / content_hash).unlink(missing_ok=True)

    def discard_partial(self) -> None:
        """Remove the half-written files that a crash leaves."""
        for path in self._folder.glob(f"*{PARTIAL_SUFFIX}"):
            path.unlink()
