"""What reading a file gives."""

from dataclasses import dataclass
from typing import Literal

# "waiting": a picture of a page that OCR has yet to read. "unreadable": something is on it, but no text came out.
PageState = Literal["read", "waiting", "unreadable"]

# Formats whose pages are shown as pictures. The others are shown as their text.
PICTURED_FORMATS = frozenset({"pdf", "image"})


@dataclass(frozen=True)
class Heading:
    """A section heading that starts at `offset` in the page's text."""

    offset: int
    text: str


@dataclass(frozen=True)
class TextBox:
    """Where OCR saw `text[start:end]`, in fractions of the displayed page from its top left corner."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Page:
    """A physical page or slide, or a part of a text that has no pages.

    `label` is what a citation shows: the printed page number ("7", "xii") in a pictured format, and otherwise a
    short place name ("slide 3", a sheet, a heading), which is empty for a one-page text. In `text` a blank line
    ends a paragraph, and a single line break ends a table row, a list item or a heading.
    """

    number: int
    label: str
    text: str
    state: PageState = "read"
    headings: tuple[Heading, ...] = ()
    boxes: tuple[TextBox, ...] = ()


@dataclass(frozen=True)
class Document:
    format: str
    pages: tuple[Page, ...]
    title: str | None = None
    authors: tuple[str, ...] = ()
    year: int | None = None
    doi: str | None = None
    arxiv_id: str | None = None


@dataclass(frozen=True)
class Rectangle:
    """An area in fractions of the displayed page, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class PageImage:
    """A picture of a page with the quotes painted over it, and where they are."""

    png: bytes
    highlights: tuple[Rectangle, ...]
