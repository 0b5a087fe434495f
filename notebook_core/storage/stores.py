"""Everything that a workspace stores in, opened together."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from notebook_core.settings import Settings
from notebook_core.storage.catalog import Catalog
from notebook_core.storage.checkpoints import Checkpoints
from notebook_core.storage.folder_lock import FolderLock
from notebook_core.storage.locks import Locks
from notebook_core.storage.originals import Originals
from notebook_core.storage.secrets import Secrets


@dataclass(frozen=True)
class Stores:
    """`poll_seconds` is how often workers look for jobs that another server left; None where there is no other."""

    folder_lock: FolderLock
    catalog: Catalog
    checkpoints: Checkpoints
    originals: Originals
    secrets: Secrets
    locks: Locks
    poll_seconds: float | None

    @property
    def shared(self) -> bool:
        """Whether other servers may be working on the same data."""
        return self.poll_seconds is not None


@contextmanager
def open_stores(settings: Settings) -> Iterator[Stores]:
    folder, databases = settings.data_dir, settings.data_dir / "sqlite-db"
    with ExitStack() as opened:
        folder_lock = opened.enter_context(closing(FolderLock(folder)))
        catalog = opened.enter_context(closing(Catalog(databases / "catalog.sqlite")))
        checkpoints = opened.enter_context(
            closing(Checkpoints(catalog, settings.checkpoint_file, databases / "memory.sqlite"))
        )
        originals = Originals(folder / "originals")
        originals.discard_partial()
        yield Stores(folder_lock, catalog, checkpoints, originals, Secrets(folder / "secrets.json"), Locks(), None)
