"""Excel workbooks and delimited text. A long table repeats its header on every page."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from pathlib import Path

import openpyxl  # type: ignore[import-untyped]

from notebook_core.reading import limits
from notebook_core.reading.document import Document, Page
from notebook_core.reading.flowing.blocks import FULL_PAGE, Block, make_page, pieces, row, tidy
from notebook_core.reading.titles import plausible_title

_DELIMITERS = "\t;|,"
_MAX_HEADER_CHARACTERS = 1000


def read_delimited(text: str) -> Document:
    csv.field_size_limit(limits.MAX_CHARACTERS)
    if hint := re.match(r'"?sep=(.)"?\n', text):
        text = text[hint.end() :]
    rows = _rows(text, hint[1] if hint else _delimiter(text))
    return Document("csv", tuple(_pages("", list(rows), 1)))


def read_workbook(path: Path, file_name: str) -> Document:
    pages: list[Page] = []
    characters = 0
    with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                continue
            # Many programs write a wrong size, which would cut rows off or pad each to 16,384 cells.
            sheet.reset_dimensions()
            rows = []
            for cells in sheet.iter_rows():
                rows.append(["" if cell.value is None else _shown(cell.value, cell.number_format) for cell in cells])
                characters += sum(map(len, rows[-1]))
                limits.check_characters(file_name, characters)
            pages += _pages(sheet.title, rows, len(pages) + 1)
        return Document("xlsx", tuple(pages), plausible_title(workbook.properties.title))


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    # In a file where quotes do not pair up they are inch marks, and one would swallow the lines after it.
    quote = None if _has_open_quote(text, delimiter) else '"'
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, quotechar=quote)


def _has_open_quote(text: str, delimiter: str) -> bool:
    if text.count('"') % 2 == 0:
        return False
    last = list(csv.reader(io.StringIO(text + "\nend"), delimiter=delimiter, skipinitialspace=True))[-1]
    return last != ["end"]


def _delimiter(text: str) -> str:
    header, *values = text[:2000].splitlines() or [""]
    # Under a header of one cell, "1,5" is one and a half.
    if "," not in header and all(re.fullmatch(r"-?\d*,?\d*", value) for value in values) and any(values):
        return ";"
    return max(_DELIMITERS, key=lambda delimiter: _regularity(text, delimiter))


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter cuts into the same number of cells."""
    rows = csv.reader(io.StringIO(text[:200_000]), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(cells) for cells in islice(rows, 200) if len(cells) > 1)
    return max(widths.values(), default=0)


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, int | float) and "%" in re.sub(r'"[^"]*"|\\.', "", number_format or ""):
        return f"{value * 100:.12g}%"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _pages(sheet: str, rows: list[list[str]], first_number: int) -> Iterator[Page]:
    filled = [(number, cells) for number, cells in enumerate(rows, 1) if any(cell.strip() for cell in cells)]
    used = {column for _, cells in filled for column, cell in enumerate(cells) if cell.strip()}
    numbered = [
        (number, block)
        for number, cells in filled
        for block in tidy([row(cell for column, cell in enumerate(cells) if column in used)])
    ]
    header = _header(block for _, block in numbered[:10])
    title = tidy([Block(sheet, "heading")])
    groups = list(_groups(numbered))
    for index, group in enumerate(groups):
        place = f"rows {group[0][0]}–{group[-1][0]}" if len(groups) > 1 else ""
        blocks = [block for _, block in group]
        repeated = [header] if header and index and header not in blocks else []
        yield make_page(first_number + index, ", ".join(filter(None, (sheet, place))), title + repeated + blocks)


def _groups(numbered: list[tuple[int, Block]]) -> Iterator[list[tuple[int, Block]]]:
    group: list[tuple[int, Block]] = []
    size = 0
    for number, whole in numbered:
        for block in pieces(whole):
            if group and size + len(block.text) > FULL_PAGE:
                yield group
                group, size = [], 0
            group.append((number, block))
            size += len(block.text) + 1
    if group:
        yield group


def _header(first_rows: Iterable[Block]) -> Block | None:
    """The first row that is about as wide as the table, if it holds names and not figures. A title may precede it."""
    rows = [(block, [cell for cell in block.text.split("|") if cell.strip()]) for block in first_rows]
    width = max((len(cells) for _, cells in rows), default=0)
    for block, cells in rows:
        if len(cells) > width / 2:
            named = sum(any(map(str.isalpha, cell)) or bool(re.fullmatch(r" ?(19|20)\d\d ?", cell)) for cell in cells)
            return block if named > 0.7 * len(cells) and len(block.text) < _MAX_HEADER_CHARACTERS else None
    return None
