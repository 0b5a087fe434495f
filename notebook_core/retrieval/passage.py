"""The unit that search returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    """`text` is exactly `start:end` of its page's text. An id is never used twice."""

    id: int
    source_id: str
    page: int
    page_label: str
    start: int
    end: int
    text: str
    heading: str = ""
    score: float = 0.0
