"""A matrix as a spreadsheet or as Markdown. Whatever a source says, a spreadsheet reads it as text."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from notebook_core.answering.records import Citation
from notebook_core.library.records import Source
from notebook_core.workbench.matrix.records import NOT_REPORTED, Cell, Matrix
from notebook_core.workbench.prose import literal

_DETAILS = ("Source", "Title", "Authors", "Year", "DOI")
_CORRECTED = "Corrected"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Row = list[str]


def to_csv(matrix: Matrix) -> bytes:
    """A row for each source, and four columns for each question. The byte order mark makes Excel read UTF-8."""
    header = [f"{column.question}{part}" for column in matrix.columns for part in ("", ": page", ": quote", ": remark")]
    rows = [[*_DETAILS, *header]]
    rows += [_details(s) + [part for cell in _cells(matrix, s) for part in _evidence(cell)] for s in matrix.sources]
    out = io.StringIO()
    csv.writer(out).writerows([f"'{text}" if _FORMULA.match(text) else text for text in row] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def to_xlsx(matrix: Matrix) -> bytes:
    """One sheet laid out as the page is, and one with a row of evidence for each cell."""
    from openpyxl import Workbook  # type: ignore[import-untyped]
    from openpyxl.styles import Alignment, Font  # type: ignore[import-untyped]

    table = [[*_DETAILS[:2], *(column.question for column in matrix.columns)]]
    evidence = [[*_DETAILS, "Question", "Answer", "Page", "Quote", "Remark"]]
    for source in matrix.sources:
        cells = [_evidence(cell) for cell in _cells(matrix, source)]
        mark = "p. " if source.pictured else ""
        table.append(_details(source)[:2] + [_in_brief(cell, mark) for cell in cells])
        evidence += [[*_details(source), c.question, *cell] for c, cell in zip(matrix.columns, cells, strict=True)]
    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in (("Matrix", table), ("Evidence", evidence)):
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "B2"
        for row_number, row in enumerate(rows, 1):
            for column_number, text in enumerate(row, 1):
                cell = sheet.cell(row_number, column_number, _NOT_IN_XML.sub("", text))
                cell.data_type, cell.number_format = "s", "@"
                cell.font, cell.alignment = Font(bold=row_number == 1), Alignment(wrap_text=True, vertical="top")
        for heading, texts in zip(sheet[1], zip(*rows, strict=True), strict=True):
            sheet.column_dimensions[heading.column_letter].width = min(55, max(map(len, texts)) + 3)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def to_markdown(matrix: Matrix, cite: Callable[[Sequence[Citation]], str]) -> str:
    """A pipe table. `cite` writes a cell's citations."""

    def written(cell: Cell | None) -> str:
        if cell is None or cell.text is None:
            return "" if cell is None else f"*{NOT_REPORTED}*"
        text = f"“{literal(cell.text)}”" if cell.quoted else literal(cell.text)
        remark = "*(corrected)*" if cell.correction is not None else cell.doubt and "*(to check)*"
        return " ".join(filter(None, (text, cite(cell.citations) if cell.citations else "", remark)))

    rows = [["Source", *(literal(column.question) for column in matrix.columns)]]
    # Pandoc takes the columns' relative widths from the dashes.
    rows.append(["---", *["------"] * len(matrix.columns)])
    rows += [[literal(source.short_name), *map(written, _cells(matrix, source))] for source in matrix.sources]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cells(matrix: Matrix, source: Source) -> list[Cell | None]:
    return [matrix.cells.get((source.id, column.id)) for column in matrix.columns]


def _details(source: Source) -> Row:
    return [source.short_name, source.title, "; ".join(source.authors), str(source.year or ""), source.doi or ""]


def _in_brief(evidence: Row, mark: str) -> str:
    text, page, _, remark = evidence
    aside = ", ".join(filter(None, (page and mark + page, "corrected" if remark == _CORRECTED else "")))
    return f"{text} ({aside})" if aside else text


def _evidence(cell: Cell | None) -> Row:
    if cell is None:
        return ["", "", "", "Not filled"]
    pages = ", ".join(dict.fromkeys(citation.page_label for citation in cell.citations))
    quotes = " … ".join(" ".join(citation.quote.split()) for citation in cell.citations)
    return [cell.text or NOT_REPORTED, pages, quotes, cell.doubt if cell.correction is None else _CORRECTED]
