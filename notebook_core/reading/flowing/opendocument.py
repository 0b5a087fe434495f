"""OpenDocument text, as LibreOffice saves it."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from notebook_core.errors import UnreadableFile
from notebook_core.reading.document import Document
from notebook_core.reading.flowing.blocks import Block, paginate, row
from notebook_core.reading.flowing.package import Element, local_name, parse_xml
from notebook_core.reading.titles import plausible_title

_UNSHOWN = frozenset({"tracked-changes", "annotation", "note-body", "binary-data"})
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n", "p": " "}


def read_opendocument(path: Path, file_name: str) -> Document:
    with zipfile.ZipFile(path) as package:
        content = package.read("content.xml")
        if not content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
            raise UnreadableFile(f"“{file_name}” has a password. Save a copy without it, or export it as PDF.")
        title = (
            parse_xml(package.read("meta.xml")).findtext(".//{*}title") if "meta.xml" in package.namelist() else None
        )
    return Document("odt", paginate(_blocks(parse_xml(content).find("{*}body"))), plausible_title(title))


def _blocks(container: Element) -> Iterator[Block]:
    for element in container:
        name = local_name(element)
        if name == "table-row":
            yield row(_text(cell) for cell in element)
        elif name == "h":
            yield Block(_text(element), "heading")
        elif name == "p":
            listed = local_name(container) == "list-item"
            yield Block("• " + _text(element), "item") if listed else Block(_text(element))
        else:
            yield from () if name in _UNSHOWN else _blocks(element)
            continue
        for note in element.iterfind(".//{*}note"):
            yield Block(_text(note) + " " + " ".join(_text(part) for part in note.iterfind("{*}note-body/*")))


def _text(element: Element) -> str:
    name = local_name(element)
    if name in _UNSHOWN:
        return ""
    if name == "note":
        return f"[{element.findtext('{*}note-citation')}]"
    inner = "".join(_text(child) + (child.tail or "") for child in element)
    return _CHARACTERS.get(name, "") + (element.text or "") + inner
