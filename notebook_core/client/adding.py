"""Adding files, folders and addresses, and following them until they can be asked."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from notebook_core.client.connection import Connection, Progress
from notebook_core.client.lookup import list_sources
from notebook_core.client.records import Added
from notebook_core.errors import InvalidInput, NotFound, UnreadableFile
from notebook_core.reading.address import arxiv_id_in, doi_in, normalise_address
from notebook_core.reading.formats import EXTENSIONS, extension_of
from notebook_core.reading.limits import check_size
from notebook_core.text import storable

_POLL_SECONDS = 0.1


def expand(items: Sequence[str | os.PathLike[str]], data_dir: Path) -> list[Path | str]:
    """Files as paths, and addresses as text. A mistyped file name is never taken for a web address."""
    found: list[Path | str] = []
    for item in [os.fspath(given) for given in items]:
        path = Path(os.path.expanduser(item))  # noqa: PTH111 - Path.expanduser raises on an unknown ~name
        if os.path.isdir(path) and item:  # noqa: PTH112 - Path.is_dir raises on a URL too long for a file name
            files = list(_files_in(path, data_dir))
            if not files:
                raise InvalidInput(f"The folder {item} holds no file of a kind that can be read.")
            found += files
        elif os.path.isfile(path):  # noqa: PTH113
            found.append(path)
        elif item.lower().startswith(("http://", "https://")) or _is_identifier(item):
            normalise_address(item)
            found.append(item)
        else:
            raise NotFound(f"There is no file or folder “{item}”. A web address starts with https://.")
    return list(dict.fromkeys(found))


def _is_identifier(item: str) -> bool:
    """2004.04906.pdf is more likely a file that is not here than a request to download it."""
    return bool(arxiv_id_in(item) or doi_in(item)) and not item.lower().endswith(".pdf")


def _files_in(folder: Path, data_dir: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and Path(parent, n).resolve() != data_dir)
        for name in sorted(names):
            if not name.startswith((".", "~$")) and extension_of(name) in EXTENSIONS and Path(parent, name).is_file():
                yield Path(parent, name)


def unwatched(what: str, done: int, total: int) -> None:
    """Progress that nobody follows."""


class Adder:
    def __init__(self, api: Connection, notebook_id: str, pdf_password: str | None) -> None:
        self._api = api
        self._notebook_id = notebook_id
        self._password = pdf_password
        sources = list_sources(api, notebook_id)
        self._had = {source_id for source_id, row in sources.items() if row["status"] == "completed"}

    def add(self, item: Path | str, on_progress: Progress = unwatched) -> list[Added]:
        """One result, or for a ZIP one for each file in it. Returns once their text is searchable."""
        name = storable(str(item))
        on_progress(f"Reading {item.name if isinstance(item, Path) else name}", 0, 0)
        try:
            first = self._send(item)
        except (UnreadableFile, InvalidInput) as error:
            return [Added(name=name, status="failed", error=str(error))]
        except OSError as error:
            return [Added(name=name, status="failed", error=f"{name} cannot be opened: {error.strerror}.")]
        results = [Added(name=name, status="failed", error=problem) for problem in first["problems"]]
        for source in (first, *(self._api.get(f"/sources/{other}") for other in first["other_sources"])):
            member = f"{name}/{source['asset']['file_path']}" if first["other_sources"] else name
            results.append(self._follow(source, member, on_progress))
        return results

    def _send(self, item: Path | str) -> Any:
        form = {"notebook_id": self._notebook_id}
        if isinstance(item, str):
            return self._api.post("/sources/json", type="link", url=item, **form)
        name = storable(item.name)
        check_size(name, item.stat().st_size)
        form |= {"type": "upload", "async_processing": "true", "password": self._password or ""}
        with item.open("rb") as file:
            return self._api.call("POST", "/sources", data=form, files={"file": (name, file)})

    def _follow(self, source: dict[str, Any], name: str, on_progress: Progress) -> Added:
        source_id, state = source["id"], source["processing_info"]
        while state["status"] in ("queued", "running"):
            on_progress(f"Reading {source['asset']['file_path']}", state["pages_done"], state["pages_total"])
            time.sleep(_POLL_SECONDS)
            state = self._api.get(f"/sources/{source_id}/status")["processing_info"]
        if state["error"]:
            if source.get("new"):
                self._api.call("DELETE", f"/sources/{source_id}")
            return Added(name=name, status="failed", error=state["error"])
        had = source_id in self._had
        self._had.add(source_id)
        return Added(name=name, status="skipped" if had else "added", source_id=source_id)


def finish_vectors(
    api: Connection, notebook_id: str | None, on_progress: Progress = unwatched, *, wait: bool = True
) -> str | None:
    """Returns why some vectors are still to come, or None if all are there."""
    scope = {"notebook_id": notebook_id} if notebook_id else {}
    while (vectors := api.get("/vectors", **scope))["state"] == "working" and wait:
        on_progress(vectors["message"] or "Embedding passages", vectors["done"], vectors["total"])
        time.sleep(3 * _POLL_SECONDS)
    if vectors["state"] == "working":
        when = "in the background" if api.served else "when the app or `add` next runs"
        return f"Keyword search works now. Search by meaning follows {when}."
    return vectors["message"] or None
