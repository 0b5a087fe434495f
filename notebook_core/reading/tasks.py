"""What the child processes do."""

import io
from collections.abc import Callable
from pathlib import Path

import pypdfium2  # type: ignore[import-untyped]

from notebook_core.errors import PasswordNeeded, UnreadableFile
from notebook_core.reading import formats
from notebook_core.reading.document import Document, Page, PageImage, Rectangle
from notebook_core.reading.encoding import decode


def read(path: Path, file_name: str, password: str | None, report: Callable[[int, int], None]) -> Document:
    if formats.detect_binary(path, file_name) != "pdf":
        text = decode(path.read_bytes(), file_name).strip()
        if not text:
            raise UnreadableFile(f"“{file_name}” has no text in it. Check that it is the right file.")
        return Document("text", (Page(1, "", text),))
    try:
        pdf = pypdfium2.PdfDocument(path, password=password)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error):
            raise PasswordNeeded(f"“{file_name}” needs a password. Enter it to read the file.") from error
        raise formats.damaged(file_name) from error
    with pdf:
        pages = []
        for number, page in enumerate(pdf, 1):
            text = " ".join(page.get_textpage().get_text_range().replace("\ufffe", "").split())
            pages.append(Page(number, str(number), text, "read" if text else "waiting"))
            report(number, len(pdf))
        return Document("pdf", tuple(pages), pdf.get_metadata_value("Title") or None)


def render(path: Path, page: Page, quotes: tuple[str, ...], password: str | None) -> PageImage:
    with pypdfium2.PdfDocument(path, password=password) as pdf:
        sheet = pdf[page.number - 1]
        width, height = sheet.get_size()
        text = sheet.get_textpage()
        found = [hit for quote in quotes if quote and (hit := text.search(quote).get_next())]
        boxes = [text.get_rect(index) for hit in found for index in range(text.count_rects(*hit))]
        png = io.BytesIO()
        sheet.render(scale=1400 / width).to_pil().save(png, "PNG")
    areas = (Rectangle(x0 / width, 1 - y1 / height, x1 / width, 1 - y0 / height) for x0, y0, x1, y1 in boxes)
    return PageImage(png.getvalue(), tuple(areas))
