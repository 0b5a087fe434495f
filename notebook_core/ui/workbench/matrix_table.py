"""A matrix as an HTML table. Streamlit's own tables can neither wrap long text around links nor report a click."""

from html import escape

from notebook_core.library.records import Source
from notebook_core.text import one_line
from notebook_core.ui.viewer import viewer_link
from notebook_core.workbench.matrix.records import NOT_REPORTED, Column, Matrix


def table_html(matrix: Matrix) -> str:
    head = "".join(f'<th scope="col">{escape(column.question)}</th>' for column in matrix.columns)
    rows = "".join(
        f"<tr>{_name(source)}{''.join(f'<td>{_cell(matrix, source, column)}</td>' for column in matrix.columns)}</tr>"
        for source in matrix.sources
    )
    table = f'<table><thead><tr><th scope="col">Source</th>{head}</tr></thead><tbody>{rows}</tbody></table>'
    return f'<div class="matrix" tabindex="0">{table}</div>'


def _name(source: Source) -> str:
    title = f"<small>{escape(one_line(source.title, 70))}</small>" if source.authors and source.year else ""
    return f'<th scope="row">{escape(source.short_name)}{title}</th>'


def _cell(matrix: Matrix, source: Source, column: Column) -> str:
    cell = matrix.cells.get((source.id, column.id))
    if cell is None:
        waiting = "Waiting…" if matrix.status == "running" else "Not filled"
        return _quiet(waiting if source.askable or source.in_progress else "The source could not be read")
    parts = [escape(cell.text) if cell.text else _quiet(NOT_REPORTED)]
    for citation in {citation.page: citation for citation in reversed(cell.citations)}.values():
        place = f"p. {citation.page_label}" if source.pictured else one_line(citation.page_label, 20) or "open"
        parts.insert(1, f'<a href="{viewer_link(citation)}" title="{escape(citation.quote)}">{escape(place)}</a>')
    if cell.doubt:
        link = viewer_link(next(iter(cell.citations), None), cell.doubt)
        parts.append(f'<a href="{link}" title="{escape(cell.doubt)}">?</a>')
    if cell.correction is not None:
        parts.append(_quiet("(corrected)"))
    return " ".join([*parts, f'<a href="#cell-{matrix.id}/{source.id}/{column.id}">Edit</a>'])


def _quiet(text: str) -> str:
    return f'<span class="quiet">{text}</span>'
