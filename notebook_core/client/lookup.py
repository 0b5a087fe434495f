"""Finding a notebook by what a person calls it, and listing its sources."""

from typing import Any

from notebook_core.client.connection import Connection
from notebook_core.client.records import Notebook
from notebook_core.errors import InvalidInput, NotFound
from notebook_core.text import one_line

_FIRST_NAME = "My notebook"
_PAGE = 100


def list_notebooks(api: Connection) -> list[Notebook]:
    return [Notebook.model_validate(notebook) for notebook in api.get("/notebooks")]


def find_notebook(api: Connection, wanted: str | None, *, create: bool = False) -> Notebook:
    """By id or name. With neither, the only one: a guess among several could put a paper in the wrong place."""
    notebooks = list_notebooks(api)
    if wanted is None:
        found = [notebook for notebook in notebooks if not notebook.archived] or notebooks
    else:
        name = one_line(wanted, 120)
        found = [notebook for notebook in notebooks if name in (notebook.id, notebook.name)]
        found = found or [notebook for notebook in notebooks if notebook.name.casefold() == name.casefold()]
    if len(found) == 1:
        return found[0]
    if found and wanted is None:
        raise InvalidInput(f"There are several notebooks. Name one: {_names(found)}.")
    if found:
        raise InvalidInput(f"Several notebooks have that name. Give an id: {', '.join(n.id for n in found)}.")
    if create and not (wanted or "").startswith("notebook:"):
        return Notebook.model_validate(api.post("/notebooks", name=_FIRST_NAME if wanted is None else wanted))
    if not notebooks:
        raise NotFound("There is no notebook yet. Add a source first.")
    raise NotFound(f"There is no notebook “{wanted}”. Choose from {_names(notebooks)}.")


def list_sources(api: Connection, notebook_id: str) -> dict[str, dict[str, Any]]:
    """By id."""
    rows: list[dict[str, Any]] = []
    order = {"sort_by": "created", "sort_order": "asc"}
    while True:
        rows += (page := api.get("/sources", notebook_id=notebook_id, limit=_PAGE, offset=len(rows), **order))
        if len(page) < _PAGE:
            return {row["id"]: row for row in rows}


def _names(notebooks: list[Notebook]) -> str:
    names = [notebook.name for notebook in notebooks]
    shown = [f"“{n.name}”" + (f" ({n.id})" if names.count(n.name) > 1 else "") for n in notebooks[:10]]
    return ", ".join(shown) + (" and others" if len(notebooks) > 10 else "")
