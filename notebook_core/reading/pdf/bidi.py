"""Lines with Arabic or Hebrew in them, from the order on the page to the order they are read in.

PDFium's own attempt turns ligatures inside out, misplaces the spaces around Latin words and detaches vowel marks.
"""

import re
import unicodedata
from dataclasses import dataclass

from notebook_core.reading.layout.lines import WIDE_GAP
from notebook_core.reading.writing import RIGHT_TO_LEFT

_LAM_ALEF = re.compile("ل[اأإآ]")
# Over one letter a glyph: Right-to-left, Left-to-right, Digit, Separator inside a number, Neutral.
_LEFT_TO_RIGHT_RUN = re.compile("(?:D+(?:SD+)*N?)?L(?:[LDSN]*[LD])?|D+(?:SD+)*")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[RDSN]*R)?")


@dataclass(frozen=True)
class Glyph:
    character: str
    index: int
    left: float
    right: float


def logical_runs(glyphs: list[Glyph], size: float) -> list[list[Glyph]]:
    """The line's runs, cut at wide gaps. Both the runs and the glyphs in them are in reading order."""
    runs: list[list[list[Glyph]]] = []
    spaces = [(glyph.left + glyph.right) / 2 for glyph in glyphs if glyph.character == " " and glyph.right > glyph.left]
    for cluster in _clusters(glyphs):
        edge = runs[-1][-1][0] if runs else None
        if not edge or cluster[0].left - edge.right > WIDE_GAP * size:
            runs.append([])
        elif cluster[0].left - edge.right > 0.15 * size or any(edge.right < x < cluster[0].left for x in spaces):
            runs[-1].append([Glyph(" ", -1, edge.right, cluster[0].left)])
        runs[-1].append(cluster)
    kinds = [_kind(glyph.character) for glyph in glyphs]
    if 2 * kinds.count("R") >= kinds.count("L"):
        ordered = [_reverse_within(run[::-1], _LEFT_TO_RIGHT_RUN) for run in reversed(runs)]
    else:
        ordered = [_reverse_within(run, _RIGHT_TO_LEFT_RUN) for run in runs]
    return [[glyph for cluster in run for glyph in cluster] for run in ordered]


def _clusters(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """From left to right, each letter or ligature with its marks."""
    clusters: list[list[Glyph]] = []
    marks = []
    for glyph in glyphs:
        if unicodedata.combining(glyph.character):
            marks.append(glyph)
        elif glyph.character.isspace():
            continue
        elif clusters and (clusters[-1][0].left, clusters[-1][0].right) == (glyph.left, glyph.right):
            clusters[-1].append(glyph)
        else:
            clusters.append([glyph])
    for cluster in clusters:
        letters = "".join(glyph.character for glyph in cluster)
        if RIGHT_TO_LEFT.match(letters) and not _LAM_ALEF.fullmatch(letters):
            cluster.reverse()
    clusters.sort(key=lambda cluster: cluster[0].left + cluster[0].right)
    for mark in marks if clusters else ():
        middle = (mark.left + mark.right) / 2
        min(clusters, key=lambda cluster: max(cluster[0].left - middle, middle - cluster[0].right)).append(mark)
    return clusters


def _reverse_within(clusters: list[list[Glyph]], run: re.Pattern[str]) -> list[list[Glyph]]:
    for match in run.finditer("".join(_kind(cluster[0].character) for cluster in clusters)):
        clusters[match.start() : match.end()] = clusters[match.start() : match.end()][::-1]
    return clusters


def _kind(character: str) -> str:
    if character.isdigit():
        return "D"
    if character.isalpha():
        return "R" if RIGHT_TO_LEFT.match(character) else "L"
    return "S" if character in ".,:/-٫٬" else "N"
