"""Starting Streamlit on the app, and learning where it listens."""

import os
from contextlib import suppress

import click
import streamlit as st
from streamlit.web import cli

from notebook_core.listening import Listening
from notebook_core.settings import app_folder


def listening() -> Listening:
    """Streamlit's own welcome, which may look up the machine's public address, can be turned off for ours."""
    return Listening(
        host=st.get_option("server.address") or "",
        port=st.get_option("server.port"),
        https=bool(st.get_option("server.sslCertFile")),
        welcomed=not st.get_option("logger.hideWelcomeMessage"),
    )


def launch(host: str, port: int | None) -> None:
    """Returns when the server has stopped. With no port, it takes the first free one from 8501."""
    # Streamlit also reads .streamlit/ in the working directory, which may be another project's.
    os.chdir(app_folder())
    options = {
        "server.address": host,
        "server.headless": "true",
        "server.baseUrlPath": "",
        "logger.hideWelcomeMessage": "true",
        "logger.level": "warning",
    } | ({} if port is None else {"server.port": str(port)})
    # Abort is Ctrl+C, the usual way to stop a server.
    with suppress(click.Abort):
        cli.main(["run", "app.py", *(f"--{name}={value}" for name, value in options.items())], standalone_mode=False)
