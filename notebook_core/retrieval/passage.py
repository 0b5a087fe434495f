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

    @property
    def searched_text(self) -> str:
        """The text under its heading, which often names what the text itself only calls "it"."""
        return self.text if self.heading in self.text else f"{self.heading}\n{self.text}"
