"""add, notebooks and sessions."""

from collections import Counter
from typing import Annotated

import typer

from notebook_core.cli.terminal import AsJson, Which, note, open_client, progress, say, say_json, say_table
from notebook_core.text import counted


def add(
    items: Annotated[list[str], typer.Argument(help="Files, folders, URLs, arXiv ids or DOIs.")],
    notebook: Which = None,
    pdf_password: Annotated[str | None, typer.Option(help="The password of locked PDFs.")] = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Leave the vectors for later.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add sources to a notebook.

    The notebook is made if need be, and what it has already is skipped.
    """
    from notebook_core.client.adding import Adder, expand, finish_vectors
    from notebook_core.client.lookup import find_notebook

    client = open_client()
    found, results = expand(items, client.settings.data_dir), []
    with client.connected() as api:
        target = find_notebook(api, notebook, create=True)
        adder = Adder(api, target.id, pdf_password)
        for position, item in enumerate(found, 1):
            with progress(f"{position}/{len(found)} ") as show:
                outcomes = adder.add(item, show)
            results += outcomes
            for result in () if as_json else outcomes:
                say(f"{result.status:8} {result.name}" + (f": {result.error}" if result.error else ""))
        with progress() as show:
            to_come = finish_vectors(api, target.id, show, wait=not (no_wait or api.served))
    counts = Counter(result.status for result in results)
    if as_json:
        say_json(results)
    else:
        note(f"{target.name}: {', '.join(f'{count} {status}' for status, count in counts.items())}.")
    if any("password" in (result.error or "") for result in results):
        note("Give a PDF's password with --pdf-password.")
    if to_come:
        note(to_come)
    if counts["failed"]:
        raise typer.Exit(1)


def notebooks(as_json: AsJson = False) -> None:
    """List the notebooks."""
    found = open_client().notebooks()
    if as_json:
        say_json(found)
    elif found:
        say_table([(n.id, counted(n.source_count, "source"), n.name + " (archived)" * n.archived) for n in found])
    else:
        note("There is no notebook yet. `research-notebook add FILE` makes one.")


def sessions(notebook: Which = None, as_json: AsJson = False) -> None:
    """List a notebook's chats.

    Pinned ones come first, then the most recently used. Give an id to `ask --session` to continue one.
    """
    found = open_client().sessions(notebook)
    if as_json:
        say_json(found)
    elif found:
        say_table(
            [
                (
                    session.id,
                    f"{session.updated.astimezone():%Y-%m-%d %H:%M}",
                    counted(session.message_count, "message"),
                    session.title + (f" ({session.pending})" if session.pending else ""),
                )
                for session in found
            ]
        )
    else:
        note("This notebook has no chats yet. `research-notebook ask QUESTION` starts one.")
