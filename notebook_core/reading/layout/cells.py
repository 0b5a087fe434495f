"""Rows of a table in which some cell wraps over several lines. Such a row is drawn cell by cell, not line by line."""

from collections.abc import Iterator
from dataclasses import replace

from notebook_core.reading.layout.lines import Fragment
from notebook_core.reading.layout.vocabulary import is_broken

_Cell = list[Fragment]

_MOST_LINES = 6
_FEWEST_CELLS = 3
_LONGEST_FIGURE = 24


def unwrap_cells(fragments: list[Fragment]) -> list[Fragment]:
    """The fragments in drawn order, with each such row put on one baseline and each of its cells in one fragment."""
    unwrapped: list[Fragment] = []
    for row in _rows(_cells(fragments)):
        if _wraps(row):
            baseline = min(cell[0].baseline for cell in row)
            unwrapped += [_joined(cell, baseline) for cell in row]
        else:
            unwrapped += [fragment for cell in row for fragment in cell]
    return unwrapped


def _cells(fragments: list[Fragment]) -> list[_Cell]:
    cells: list[_Cell] = []
    for fragment in fragments:
        above = cells[-1][-1] if cells else fragment
        under = 0.8 * fragment.size < fragment.baseline - above.baseline < 1.5 * fragment.size
        if under and fragment.left < above.right and above.left < fragment.right:
            cells[-1].append(fragment)
        else:
            cells.append([fragment])
    return cells


def _rows(cells: list[_Cell]) -> Iterator[list[_Cell]]:
    row: list[_Cell] = []
    for cell in cells:
        if row and not _is_beside(row[-1], cell):
            yield row
            row = []
        row.append(cell)
    yield row


def _is_beside(before: _Cell, cell: _Cell) -> bool:
    """Cells are aligned at the top, middle or bottom, so the lines of one lie within those of the other."""
    slack = 0.3 * cell[0].size
    top, bottom = cell[0].baseline - before[0].baseline, cell[-1].baseline - before[-1].baseline
    nested = (top > -slack and bottom < slack) or (top < slack and bottom > -slack)
    return nested and max(part.right for part in before) < min(part.left for part in cell)


def _wraps(row: list[_Cell]) -> bool:
    """Columns of prose, bylines and tables drawn column by column also stand side by side, but not with one figure."""
    if len(row) < _FEWEST_CELLS or not 1 < max(map(len, row)) <= _MOST_LINES:
        return False
    if not any(len(cell) == 1 and _is_figure(cell[0]) for cell in row):
        return False
    wrapped = [cell for cell in row if len(cell) > 1]
    # A numbered formula stacks its indices in smaller type, and a subheading above a row is followed by a capital.
    alike = all(abs(part.size - row[0][0].size) < 0.1 * part.size for cell in row for part in cell)
    goes_on = any(cell[1].text[0].islower() and sum(map(str.isalpha, cell[0].text)) > 4 for cell in wrapped)
    return alike and goes_on and not any(_is_figure(cell[0]) or cell[0].text.endswith(":") for cell in wrapped)


def _is_figure(fragment: Fragment) -> bool:
    text = fragment.text
    return len(text) <= _LONGEST_FIGURE and sum(map(str.isdecimal, text)) > sum(map(str.isalpha, text))


def _joined(cell: _Cell, baseline: float) -> Fragment:
    text, glyphs = cell[0].text, list(cell[0].glyphs)
    for part in cell[1:]:
        if not is_broken(text):
            text, glyphs = text + " ", glyphs + glyphs[-1:]
        text, glyphs = text + part.text, [*glyphs, *part.glyphs]
    left, right = min(part.left for part in cell), max(part.right for part in cell)
    return replace(cell[0], text=text, glyphs=glyphs, left=left, right=right, baseline=baseline)
