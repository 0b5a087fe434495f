"""RapidOCR's two models: one finds the lines in a picture, the other reads a line.

They are run directly. RapidOCR's own pipeline pads lines to a common width and looks for them at full size, which
takes several times as long, and it does not turn a page that was scanned sideways.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det.utils import DBPostProcess

Pixels = NDArray[np.uint8]
# The corners of a line, clockwise from its top left.
Corners = NDArray[np.float32]

_SEARCH_PIXELS = 1_300_000
_DOUBT = 0.1
_LINE_HEIGHT = 48
_MAX_LINE_WIDTH = 4000


@dataclass(frozen=True)
class Reading:
    """`places` has the middle of each character, as a fraction of the line's length."""

    text: str
    places: tuple[float, ...]
    confidence: float


class Engine:
    def __init__(self) -> None:
        self._finder = _load("_det_")
        self._reader = _load("_rec_")
        self._alphabet = ["", *self._reader.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
        self._outline = DBPostProcess(thresh=0.3, box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)

    def find_lines(self, picture: Pixels) -> list[Corners]:
        height, width = picture.shape[:2]
        scale = min(2.0, (_SEARCH_PIXELS / (height * width)) ** 0.5)
        size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
        small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        boxes, _ = self._outline(_run(self._finder, np.asarray(small, np.uint8)), (height, width))
        return [np.asarray(box, np.float32) for box in boxes]

    def read_line(self, picture: Pixels, corners: Corners) -> Reading:
        length, height = (max(2, round(side)) for side in sides(corners))
        flat = np.array([[0, 0], [length, 0], [length, height], [0, height]], np.float32)
        straighten = cv2.getPerspectiveTransform(corners, flat)
        strip = cv2.warpPerspective(picture, straighten, (length, height), borderMode=cv2.BORDER_REPLICATE)
        width = min(_MAX_LINE_WIDTH, max(32, round(length * _LINE_HEIGHT / height / 8) * 8))
        scores = _run(self._reader, np.asarray(cv2.resize(strip, (width, _LINE_HEIGHT)), np.uint8))[0]
        best = scores.argmax(axis=1)
        # The model gives a symbol for each slice of the line. Repeats and blanks stand for nothing.
        steps = np.flatnonzero((best != 0) & (best != np.concatenate([[0], best[:-1]])))
        return Reading(
            "".join(self._symbol(scores[step]) for step in steps),
            tuple(float(step + 0.5) / len(best) for step in steps),
            float(scores[steps, best[steps]].mean()) if len(steps) else 0.0,
        )

    def _symbol(self, scores: NDArray[np.float32]) -> str:
        """The likeliest symbol. Specks and the tails of the line above pass for accents, so those have to be sure."""
        symbol = self._alphabet[scores.argmax()][:1]
        plain = unicodedata.normalize("NFD", symbol)[0]
        if plain != symbol and plain.isascii() and scores[self._alphabet.index(plain)] > _DOUBT:
            return plain
        return symbol


@cache
def shared_engine() -> Engine:
    return Engine()


def sides(corners: Corners) -> tuple[float, float]:
    """The length and the height of a line."""
    return float(np.linalg.norm(corners[1] - corners[0])), float(np.linalg.norm(corners[3] - corners[0]))


def _load(kind: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Spinning threads would take the processor from a waiting question, and the arena would never give memory back.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = kind == "_rec_"
    options.enable_mem_pattern = False
    model = next(file for file in files("rapidocr").joinpath("models").iterdir() if kind in file.name)
    return onnxruntime.InferenceSession(model.read_bytes(), options, providers=["CPUExecutionProvider"])


def _run(session: onnxruntime.InferenceSession, picture: Pixels) -> NDArray[np.float32]:
    batch = picture.transpose(2, 0, 1)[np.newaxis].astype(np.float32) / 127.5 - 1
    return np.asarray(session.run(None, {session.get_inputs()[0].name: batch})[0])
