"""Running headers, footers and printed page numbers: what repeats at the edges of pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from notebook_core.reading.layout.lines import Line, Sheet, level

_MARGIN = 0.125
_OUTER_MARGIN = 0.09
_EDGE_LINES = 4
_NEARBY_PAGES = 4
_NUMERAL = r"(\d{1,5}|[ivxl]{1,7})"
_BARE_NUMBER = re.compile(rf"[-–—\[(| ]*(?:page |p\. |seite )?{_NUMERAL}(?: ?(?:of|/|von) ?\d+)?[-–—\])|. ]*", re.I)
_NUMBER_AT_AN_END = re.compile(r"^(\d{1,5}) |\bpage (\d{1,5})\b| (\d{1,5})$", re.I)
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = [tens + ones for tens in ("", "x", "xx", "xxx", "xl", "l") for ones in _ONES]


@dataclass(frozen=True)
class _Numbering:
    """A run of pages whose printed number is the page's index plus `offset`."""

    roman: bool
    offset: int

    def label(self, index: int) -> str | None:
        value = index + self.offset
        if value < 1 or (self.roman and value >= len(_ROMAN)):
            return None
        return _ROMAN[value] if self.roman else str(value)


def remove_furniture(sheets: list[Sheet], body_size: float) -> list[str | None]:
    """Take the furniture off the sheets, and return each one's printed page number where that is known."""
    edges = [[line for line in _edge_lines(sheet) if line.size < 1.3 * body_size] for sheet in sheets]
    numberings, numbered_lines = _page_numbers(sheets, edges)
    places: defaultdict[str, list[float]] = defaultdict(list)
    for lines in edges:
        for line in lines:
            places[_pattern(line)].append(line.baseline)
    counts = {pattern: Counter(round(place / 4) for place in found) for pattern, found in places.items()}
    asides = Counter(pattern for sheet in sheets for pattern in {_pattern(line) for line in sheet.asides})
    for sheet, lines in zip(sheets, edges, strict=True):
        furniture = {
            line
            for line in lines
            if line in numbered_lines or _repeats(line, sheet, counts[_pattern(line)], len(sheets))
        }
        body = [line for line in sheet.lines if line not in furniture]
        if body:
            # A table's repeated header row is not furniture: it has the table right under it.
            kept = {line for line in furniture - numbered_lines if _touches(line, body)}
            sheet.lines = [line for line in sheet.lines if line not in furniture or line in kept]
        else:
            sheet.lines = [line for line in sheet.lines if not _in_margin(line, sheet, _OUTER_MARGIN)]
        sheet.asides = [line for line in sheet.asides if asides[_pattern(line)] < max(3, len(sheets) / 2)]
    return _labels(numberings)


def is_marginal(sheet: Sheet) -> bool:
    """Whether all its text is in the margins, like a library's stamp on a scan."""
    return all(_in_margin(line, sheet, _OUTER_MARGIN) for line in sheet.lines)


def _edge_lines(sheet: Sheet) -> list[Line]:
    lines = sorted(sheet.lines, key=lambda line: line.baseline)
    edge = lines if len(lines) <= 2 * _EDGE_LINES else lines[:_EDGE_LINES] + lines[-_EDGE_LINES:]
    # A page number can follow a short page's last line, far from the margin.
    return [
        line
        for line in edge
        if _in_margin(line, sheet, _MARGIN) or (line in lines[-2:] and _BARE_NUMBER.fullmatch(line.text))
    ]


def _in_margin(line: Line, sheet: Sheet, margin: float) -> bool:
    return not margin * sheet.height < line.baseline - line.size / 2 < (1 - margin) * sheet.height


def _pattern(line: Line) -> str:
    return re.sub(r"\d+", "#", line.text.replace(" ", ""))


def _repeats(line: Line, sheet: Sheet, places: Counter[int], page_count: int) -> bool:
    place = round(line.baseline / 4)
    count = places[place - 1] + places[place] + places[place + 1]
    if len(line.fragments) > 3 and line.is_row and sum(map(str.isdigit, line.text)) > len(line.text) / 3:
        return False
    if _in_margin(line, sheet, _OUTER_MARGIN):
        return count >= max(2, min(3, page_count))
    return count >= max(3, 0.3 * page_count)


def _touches(line: Line, body: list[Line]) -> bool:
    return any(abs(other.baseline - line.baseline) < 1.6 * line.size and not level(line, other) for other in body)


def _page_numbers(sheets: list[Sheet], edges: list[list[Line]]) -> tuple[list[_Numbering | None], set[Line]]:
    """A number at the edge is the page's own when the pages nearby count along with it."""
    claims = [dict(_claims(index, sheets[index], lines)) for index, lines in enumerate(edges)]
    numberings: list[_Numbering | None] = []
    lines = set()
    for index, claimed in enumerate(claims):
        nearby = claims[max(0, index - _NEARBY_PAGES) : index + _NEARBY_PAGES + 1]
        support = Counter({numbering: sum(numbering in other for other in nearby) for numbering in claimed})
        best = next(
            (n for n, count in support.most_common(1) if count >= (2 if n.roman or len(sheets) < 4 else 3)), None
        )
        numberings.append(best)
        if best:
            lines.add(claimed[best])
    return numberings, lines


def _claims(index: int, sheet: Sheet, lines: list[Line]) -> Iterator[tuple[_Numbering, Line]]:
    # A bare number comes last, so that it wins over a line that happens to hold the same one.
    for line in sorted(lines, key=lambda line: -len(line.text)):
        if bare := _BARE_NUMBER.fullmatch(line.text):
            numerals = [bare[1].lower()]
        elif len(line.text) < 160 and not _touches(line, sheet.lines):
            numerals = ["".join(groups) for groups in _NUMBER_AT_AN_END.findall(line.text)]
        else:
            continue
        for numeral in numerals:
            if numeral.isdecimal():
                yield _Numbering(False, int(numeral) - index), line
            elif numeral in _ROMAN:
                yield _Numbering(True, _ROMAN.index(numeral) - index), line


def _labels(numberings: list[_Numbering | None]) -> list[str | None]:
    """Title pages, chapter openings and full-page figures print no number, but are counted."""
    known = [(index, numbering) for index, numbering in enumerate(numberings) if numbering]
    labels: list[str | None] = [None] * len(numberings)
    if len(known) < len(numberings) / 4:
        return labels
    previous_index, previous = -1, None
    for index, numbering in known:
        start = previous_index + 1 if numbering == previous else max(previous_index + 1, index - 2)
        for between in range(start, index + 1):
            labels[between] = numbering.label(between)
        previous_index, previous = index, numbering
    if previous and previous_index == len(labels) - 2:
        labels[-1] = previous.label(len(labels) - 1)
    return labels
