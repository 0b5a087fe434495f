"""Which format a file is in. Its content decides where it can, because extensions are often wrong."""

import re
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO

from notebook_core.errors import UnreadableFile
from notebook_core.reading.limits import check_unpacked_size

_EXTENSIONS_BY_FORMAT = {
    "pdf": ("pdf",),
    "docx": ("docx",),
    "pptx": ("pptx",),
    "xlsx": ("xlsx", "xlsm"),
    "odt": ("odt",),
    "epub": ("epub",),
    "html": ("html", "htm", "xhtml"),
    "mhtml": ("mhtml", "mht"),
    "markdown": ("md", "markdown", "qmd", "rmd"),
    "text": ("txt", "text", "rst", "org", "log", "bib", "json"),
    "csv": ("csv", "tsv"),
    "latex": ("tex", "ltx"),
    "rtf": ("rtf",),
    "jupyter": ("ipynb",),
    "python": ("py",),
    "subtitles": ("srt", "vtt"),
    "image": ("png", "jpg", "jpeg", "tif", "tiff", "webp", "bmp", "gif"),
    "zip": ("zip",),
}
_FORMAT_BY_EXTENSION = {extension: name for name, group in _EXTENSIONS_BY_FORMAT.items() for extension in group}
EXTENSIONS: tuple[str, ...] = tuple(_FORMAT_BY_EXTENSION)

# What a file of each binary format is called when it turns out not to be one.
_BINARY_FORMATS = {
    "pdf": "PDF",
    "docx": "Word document",
    "pptx": "PowerPoint deck",
    "xlsx": "Excel workbook",
    "odt": "OpenDocument text",
    "epub": "EPUB book",
    "image": "image",
    "zip": "ZIP archive",
}
_PACKAGE_FOLDERS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II[*+]\x00|MM\x00[*+]|GIF8[79]a|RIFF....WEBP|BM....\x00{4}", re.DOTALL)
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)
_TEXT_SIGNATURES = {
    "html": _HTML,
    "rtf": re.compile(r"\{\\rtf"),
    "subtitles": re.compile(r"WEBVTT\b|\s*\d+\s+\d\d:\d\d:\d\d,\d{3} --> "),
    "jupyter": re.compile(r'\s*\{\s*"cells"\s*:'),
    "latex": re.compile(r"(%[^\n]*\n|\s)*\\documentclass\b"),
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")


def extension_of(file_name: str) -> str:
    return PurePosixPath(file_name.strip()).suffix.lower().removeprefix(".")


def is_pdf(head: bytes) -> bool:
    """Viewers accept a little junk before the header, but a text that merely mentions it is no PDF."""
    return head.startswith(b"%PDF-") or bool(re.search(rb"%PDF-\d\.\d\s*[\r\n]\s*(%|\d+ \d+ obj)", head[:1024]))


def is_image(head: bytes) -> bool:
    return bool(_IMAGE.match(head))


def head_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def package_format(archive: zipfile.ZipFile) -> str:
    """The format of a ZIP container: "zip" for a plain archive, "other" for a document of an unsupported kind."""
    names = archive.namelist()
    if "[Content_Types].xml" in names:
        found = (kind for folder, kind in _PACKAGE_FOLDERS.items() if any(name.startswith(folder) for name in names))
        return next(found, "other")
    if "META-INF/container.xml" in names:
        return "epub"
    if "mimetype" in names and "content.xml" in names:
        with archive.open("mimetype") as declared:
            return "odt" if b"opendocument.text" in declared.read(100) else "other"
    return "zip"


def detect_binary(path: Path, file_name: str) -> str | None:
    """The binary format that the content is in, or None if it may be text."""
    head = head_of(path)
    if head.startswith(ZIP_SIGNATURES):
        with path.open("rb") as file:
            return _detect_package(file, file_name)
    if is_pdf(head):
        return "pdf"
    if is_image(head):
        return "image"
    if head.startswith(_OLD_OFFICE):
        raise UnreadableFile(
            f"“{file_name}” is an Office file that has a password or is in the old binary format. "
            "Save it without a password as DOCX, PPTX, XLSX or PDF."
        )
    expected = _BINARY_FORMATS.get(_FORMAT_BY_EXTENSION.get(extension_of(file_name), ""))
    if expected:
        # Usually a failed download. Reading it as text would pass a sign-in page off as the paper.
        found = "a web page, perhaps a sign-in page" if _HTML.match(head.decode("latin-1")) else "something else"
        raise UnreadableFile(
            f"“{file_name}” is not a real {expected}: it is damaged or holds {found}. "
            "Download it again, or rename it to .txt if it is text."
        )
    return None


def detect_text(text: str, file_name: str) -> str:
    named = _FORMAT_BY_EXTENSION.get(extension_of(file_name), "text")
    if named not in ("text", "csv"):
        return named
    return next((kind for kind, signature in _TEXT_SIGNATURES.items() if signature.match(text[:4096])), named)


def unsupported(file_name: str) -> UnreadableFile:
    return UnreadableFile(f"“{file_name}” is not a kind of file that can be read. Export it as PDF, DOCX or text.")


def damaged(file_name: str) -> UnreadableFile:
    return UnreadableFile(f"“{file_name}” is damaged or incomplete. Download or export it again.")


def _detect_package(file: IO[bytes], file_name: str) -> str:
    try:
        with zipfile.ZipFile(file) as archive:
            check_unpacked_size(file_name, sum(entry.file_size for entry in archive.infolist()))
            kind = package_format(archive)
    except zipfile.BadZipFile as error:
        raise damaged(file_name) from error
    if kind == "zip":
        raise UnreadableFile(f"“{file_name}” is an archive, not a document. Unpack it and add the files.")
    if kind == "other":
        raise unsupported(file_name)
    return kind
