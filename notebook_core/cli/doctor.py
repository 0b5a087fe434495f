"""doctor."""

from typing import Annotated

import typer

from notebook_core.cli.terminal import AsJson, note, open_client, progress, say_json, say_table
from notebook_core.errors import StorageError


def doctor(
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="First rebuild the keyword index, vectors, chat search and counts.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the stores, the search models and the chat model.

    The chat model is sent one short request.
    """
    try:
        checks = _examine(rebuild)
    except StorageError as error:
        checks = [{"name": "Data folder", "state": "failed", "message": str(error)}]
    if as_json:
        say_json(checks)
    else:
        say_table([(check["state"], check["name"], check["message"]) for check in checks])
    if any(check["state"] == "failed" for check in checks):
        raise typer.Exit(1)


def _examine(rebuild: bool) -> list[dict[str, str]]:
    from notebook_core.client.adding import finish_vectors

    with open_client().connected() as api:
        if rebuild:
            with progress() as show:
                outcome = api.follow("/indexes/rebuild", show)
                finish_vectors(api, None, show)
            note(outcome["message"])
        with progress() as show:
            show("Checking", 0, 0)
            return list(api.post("/checks"))
