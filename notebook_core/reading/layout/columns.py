"""Reading order by position alone, for OCR and for PDFs that draw straight across their columns."""

from itertools import pairwise

from notebook_core.reading.layout.lines import WIDE_GAP, Fragment, Line, rows_of
from notebook_core.reading.writing import UNSPACED

_MIN_ROWS = 3


def order_by_position(fragments: list[Fragment]) -> list[Line]:
    """Top to bottom, except that where prose stands on both sides of a gutter, the left side is read first."""
    rows = rows_of(fragments)
    found = _longest_gutter(rows)
    if not found:
        return rows
    gutter, start, end = found
    beside = _fragments(rows[start:end])
    parts = (
        _fragments(rows[:start]),
        [fragment for fragment in beside if fragment.left < gutter],
        [fragment for fragment in beside if fragment.left >= gutter],
        _fragments(rows[end:]),
    )
    return [line for part in parts for line in order_by_position(part)]


def cross_a_gutter(lines: list[Line]) -> bool:
    """Whether lines, as drawn, run from one column of prose into the next."""
    pairs = [
        after
        for line in lines
        for before, after in pairwise(line.fragments)
        if after.left - before.right > WIDE_GAP * line.size and before.is_prose and after.is_prose
    ]
    return any(_is_column([other for other in pairs if abs(other.left - one.left) < one.size]) for one in pairs[:20])


def _is_column(fragments: list[Fragment]) -> bool:
    """Lines of a column often start mid-sentence, and the cells of a table seldom do."""
    continuing = sum(fragment.text[0].islower() or bool(UNSPACED.match(fragment.text)) for fragment in fragments)
    return len(fragments) >= _MIN_ROWS and continuing >= 0.3 * len(fragments)


def _longest_gutter(rows: list[Line]) -> tuple[float, int, int] | None:
    """The gutter's position, and the range of rows that it runs through."""
    edges = {round(part.left - 0.4 * part.size) for part in _fragments(rows) if part.is_prose}
    best, best_count = None, 0
    for gutter in sorted(edges):
        crossing = [
            index for index, row in enumerate(rows) if any(part.left < gutter < part.right for part in row.fragments)
        ]
        for above, end in pairwise([-1, *crossing, len(rows)]):
            if end - above <= _MIN_ROWS:
                continue
            start = _first_beside(rows, above + 1, end, gutter)
            end -= _heads_what_follows(rows, end, gutter)
            beside = _fragments(rows[start:end])
            left = [part for part in beside if part.left < gutter and part.is_prose]
            right = [part for part in beside if 0 <= part.left - gutter < 3 * part.size and part.is_prose]
            count = min(len(left), len(right))
            if count > best_count and _is_column(left) and _is_column(right):
                best, best_count = (gutter, start, end), count
    return best


def _first_beside(rows: list[Line], start: int, end: int, gutter: float) -> int:
    """Skip what stands well above the columns on the right only, such as a date or a page number."""
    while start + 1 < end and rows[start].left >= gutter:
        if rows[start + 1].baseline - rows[start].baseline < 2.5 * rows[start].size:
            break
        start += 1
    return start


def _heads_what_follows(rows: list[Line], end: int, gutter: float) -> bool:
    """Whether the last row is a short heading of the full-width text below, and no part of the left column."""
    if end == len(rows) or rows[end - 1].right > gutter:
        return False
    above, last, below = (row.baseline for row in rows[end - 2 : end + 1])
    return last - above > below - last


def _fragments(rows: list[Line]) -> list[Fragment]:
    return [fragment for row in rows for fragment in row.fragments]
