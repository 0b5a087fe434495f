"""PDFs made for tests, with the fonts that every PDF reader has built in."""

import io
from collections.abc import Callable

import pypdf
import pypdfium2
from PIL import Image
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 612, 792


def make_pdf(
    pages: list[str], title: str | None = None, author: str | None = None, password: str | None = None
) -> bytes:
    """One page for each text, wrapped at the margins. A blank line ends a paragraph."""
    data = draw(*(lambda canvas, text=text: write(canvas, text) for text in pages), title=title, author=author)
    return encrypt(data, password) if password else data


def make_scan(pages: list[str]) -> bytes:
    """Like `make_pdf`, but each page is only a picture of its text."""
    pictures = [ImageReader(picture) for picture in photograph(make_pdf(pages))]
    return draw(*(lambda canvas, p=picture: canvas.drawImage(p, 0, 0, WIDTH, HEIGHT) for picture in pictures))


def draw(*pages: Callable[[Canvas], object], title: str | None = None, author: str | None = None) -> bytes:
    """One page for each function, which draws it."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=(WIDTH, HEIGHT), invariant=True)
    canvas.setTitle(title or "")
    canvas.setAuthor(author or "")
    for page in pages:
        canvas.setFont("Helvetica", 11)
        page(canvas)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def write(canvas: Canvas, text: str, left: float = 72, top: float = 680, width: float = 468) -> None:
    for paragraph in text.split("\n"):
        for line in simpleSplit(paragraph, "Helvetica", 11, width) or [""]:
            if top < 0:
                raise ValueError("The text does not fit on one page.")
            canvas.drawString(left, top, line)
            top -= 14


def encrypt(data: bytes, password: str, algorithm: str = "AES-256") -> bytes:
    """With an empty password, the file is locked for its owner only."""
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    writer.encrypt(password, "owner", algorithm=algorithm)
    return save(writer)


def save(writer: pypdf.PdfWriter) -> bytes:
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()


def photograph(data: bytes) -> list[Image.Image]:
    with pypdfium2.PdfDocument(data) as pdf:
        return [page.render(scale=2).to_pil().convert("L") for page in pdf]
