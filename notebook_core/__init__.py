"""Research Notebook: ask your papers, and open the page behind every claim."""

import os
from typing import TYPE_CHECKING

from notebook_core.errors import NotebookError

if TYPE_CHECKING:
    from notebook_core.client.client import Client

__all__ = ["NotebookError", "open_workspace"]


def open_workspace(data_dir: str | os.PathLike[str] | None = None) -> "Client":
    """The notebooks in a data folder, by default the app's own. It works whether or not the app is running."""
    # Imported here so that importing any part of the package stays quick.
    from notebook_core.client.client import Client
    from notebook_core.settings import Settings

    chosen = {} if data_dir is None else {"NOTEBOOK_DATA_DIR": os.fspath(data_dir)}
    return Client(Settings.from_environment({**os.environ, **chosen}))
