"""Pandoc Markdown, with the .bib file that its citations need."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass

from notebook_core.answering.markers import MARKER, MARKER_RUN, in_prose
from notebook_core.answering.records import Citation
from notebook_core.library.records import Source
from notebook_core.storage.identity import now
from notebook_core.text import file_stem, one_line
from notebook_core.workbench.bibliography.entries import Entry
from notebook_core.workbench.bibliography.store import Bibliography
from notebook_core.workbench.prose import literal

BIB_FILE = "references.bib"
_KEY = re.compile(r"(?<![\w\\])@(\w+(?:[-:./+]\w+)*)")


@dataclass(frozen=True)
class Manuscript:
    stem: str
    markdown: str
    bibtex: str

    def zipped(self) -> bytes:
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{self.stem}.md", self.markdown)
            archive.writestr(BIB_FILE, self.bibtex)
        return out.getvalue()


class Citer:
    """Writes the given citations under a notebook's keys. A source that is gone is cited by the title it had."""

    def __init__(self, bibliography: Bibliography, notebook_id: str | None, citations: Sequence[Citation]) -> None:
        self._citations = {citation.number: citation for citation in citations}
        cited = {citation.source_id: citation for citation in citations}
        sources = [bibliography.sources.find(key) or _as_remembered(citation) for key, citation in cited.items()]
        self._entries = bibliography.citable(notebook_id, sources)
        self._keys = {entry.source_id: entry.key for entry in self._entries}
        # A match with an entry may just have changed a source's authors and year.
        self._sources = {source.id: bibliography.sources.find(source.id) or source for source in sources}

    def pandoc(self, citations: Sequence[Citation]) -> str:
        """Such as `[@karpukhin2020dense, p. 7]`."""
        return f"[{'; '.join(dict.fromkeys(f'@{self._keys[c.source_id]}{self._locator(c)}' for c in citations))}]"

    def author_year(self, citations: Sequence[Citation]) -> str:
        """Such as "(Karpukhin 2020, p. 7)"."""
        return f"({'; '.join(dict.fromkeys(self._sources[c.source_id].cite(c.page_label) for c in citations))})"

    def resolved(self, markdown: str) -> str:
        """With Pandoc's citations in place of `[n]` markers. A number that is no citation stays as it is."""

        def resolve(run: re.Match[str]) -> str:
            numbers = [int(number) for number in MARKER.findall(run[2])]
            known = [self._citations[number] for number in numbers if number in self._citations]
            if not known:
                return run.group()
            unknown = "".join(f" [{number}]" for number in numbers if number not in self._citations)
            return f"{run[1] or ' '}{self.pandoc(known)}{unknown}"

        return in_prose(markdown, lambda prose: MARKER_RUN.sub(resolve, prose))

    def manuscript(self, title: str, body: str) -> Manuscript:
        """The .bib file holds the entries that `body` cites, those whose keys the writer typed included."""
        keys = set(_KEY.findall(body))
        cited = [entry for entry in self._entries if entry.key in keys]
        front = f"---\ntitle: {json.dumps(literal(one_line(title)), ensure_ascii=False)}\nbibliography: {BIB_FILE}\n---"
        markdown = "\n\n".join([front, body.strip(), *(["## References"] if cited else [])])
        return Manuscript(file_stem(title), markdown + "\n", to_bibtex(cited))

    def _locator(self, citation: Citation) -> str:
        if not citation.page_label:
            return ""
        place = literal(one_line(citation.page_label, 40).translate(str.maketrans(";[]", ",()")))
        return f", p. {place}" if self._sources[citation.source_id].pictured else f", {place}"


def to_bibtex(entries: Sequence[Entry]) -> str:
    return "".join(f"{entry.as_bibtex()}\n\n" for entry in entries)


def _as_remembered(citation: Citation) -> Source:
    paged = citation.label.endswith(f", p. {citation.page_label}")
    title = citation.source_title or citation.label or "Removed source"
    return Source(citation.source_id, title, "", now(), now(), format="pdf" if paged else "")
