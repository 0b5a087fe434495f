"""One process at a time owns a data folder, because two on one embedded Chroma lose vectors silently."""

from pathlib import Path

from filelock import FileLock, Timeout

from notebook_core.errors import Busy
from notebook_core.storage.faults import storage_faults


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._lock = FileLock(folder / "folder.lock", thread_local=False)
        try:
            with storage_faults(folder):
                folder.mkdir(parents=True, exist_ok=True)
                self._lock.acquire(timeout=0)
        except Timeout:
            raise Busy(
                f"Research Notebook is already running on {folder}. "
                "Use that one, stop it, or set NOTEBOOK_DATA_DIR to another folder."
            ) from None

    def close(self) -> None:
        self._lock.release()
