"""serve and mcp."""

import errno
import os
import socket
from typing import Annotated

import typer

from notebook_core.errors import Busy, InvalidInput
from notebook_core.listening import check_exposure
from notebook_core.settings import Settings


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default, the first free from 8501.")] = None,
    allow_unprotected: Annotated[
        bool, typer.Option("--allow-unprotected", help="Listen beyond this machine even with no password.")
    ] = False,
) -> None:
    """Run the app and its REST API."""
    from notebook_core.storage.folder_lock import already_running, has_server

    if allow_unprotected:
        os.environ["NOTEBOOK_ALLOW_UNPROTECTED"] = "1"
    settings = Settings.from_environment()
    check_exposure(host, settings)
    if has_server(settings.data_dir):
        raise already_running(settings.data_dir)
    _check_address(host, port or 0)
    # The server runs in the app's own folder, where a relative path would mean something else.
    os.environ["NOTEBOOK_DATA_DIR"] = str(settings.data_dir)
    os.environ["LANGGRAPH_CHECKPOINT_FILE"] = str(settings.checkpoint_file)
    os.environ["NOTEBOOK_MODEL_CACHE"] = str(settings.model_cache_dir)

    from notebook_core.ui.launch import launch

    launch(host, port)


def mcp() -> None:
    """Offer the notebooks to an assistant, over MCP on stdio."""
    from notebook_core.mcp_server import create_server

    create_server(Settings.from_environment()).run()


def _check_address(host: str, port: int) -> None:
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        # As the server's own socket has it, or a port just left by an earlier run would seem taken.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
        try:
            probe.bind((host, port))
        except OSError as error:
            kind = Busy if error.errno == errno.EADDRINUSE else InvalidInput
            raise kind(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host.") from None
