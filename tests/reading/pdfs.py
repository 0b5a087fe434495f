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


def lines(*placed: tuple) -> Callable[[Canvas], None]:
    """A page for `draw`, from (x, y, text) or (x, y, text, font, size), drawn in the order given."""

    def page(canvas: Canvas) -> None:
        for x, y, text, *font in placed:
            canvas.setFont(*(font or ("Helvetica", 11)))
            canvas.drawString(x, y, text)

    return page


def column(x: float, top: float, *texts: str) -> list[tuple]:
    """Lines for `lines`, one under another."""
    return [(x, top - 14 * index, text) for index, text in enumerate(texts)]


def with_glyphs(content: str, meanings: dict[str, str]) -> bytes:
    """A page drawn by raw operators in font /F, where the glyph for each key stands for its value.

    This gives text in any script, or with a broken mapping, without needing a font for it.
    """
    pairs = "".join(
        f"<{ord(code):02x}> <{text.encode('utf-16-be', 'surrogatepass').hex()}>\n" for code, text in meanings.items()
    )
    mapping = "begincmap 1 begincodespacerange <00> <ff> endcodespacerange "
    mapping += f"{len(meanings)} beginbfchar\n{pairs}endbfchar endcmap"
    widths = " ".join(["600"] * 256)
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {WIDTH} {HEIGHT}] /Contents 4 0 R"
        " /Resources << /Font << /F 5 0 R >> >> >>",
        f"<< /Length {len(content)} >> stream\n{content}\nendstream",
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Courier /FirstChar 0 /Widths [{widths}] /ToUnicode 6 0 R >>",
        f"<< /Length {len(mapping)} >> stream\n{mapping}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer << /Root 1 0 R >>\n%%EOF".encode("latin-1")


def in_any_script(*placed: tuple[float, float, str]) -> bytes:
    """A page from (x, y, text), with each text's characters in the order they stand from left to right."""
    characters = sorted({character for _, _, text in placed for character in text} - {" "})
    codes = {" ": " "} | {character: chr(0x30 + index) for index, character in enumerate(characters)}
    shown = (f"BT /F 12 Tf {x} {y} Td <{''.join(map(codes.get, text)).encode().hex()}> Tj ET" for x, y, text in placed)
    return with_glyphs("\n".join(shown), {code: character for character, code in codes.items()})


def edit(data: bytes, change: Callable[[pypdf.PdfWriter], object]) -> bytes:
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    change(writer)
    return save(writer)
