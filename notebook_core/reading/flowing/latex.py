"""LaTeX source, as the prose that it typesets. Formulas stay as they were written."""

import re
from collections.abc import Iterator

from pylatexenc import latex2text, latexwalker, macrospec  # type: ignore[import-untyped]

from notebook_core.reading.authors import names_in
from notebook_core.reading.document import Document
from notebook_core.reading.flowing.blocks import Block, paginate, row
from notebook_core.reading.titles import plausible_title, year_in

# Private-use characters carry the structure through the conversion to text.
_HEADING, _ITEM, _CELL, _LINE_END = "\ue000", "\ue001", "\ue002", "\ue003"
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")
_CITATIONS = ("cite", "citep", "citet", "parencite", "textcite", "autocite", "citealp")
# For each macro: its arguments (* star, [ optional, { required), and the text it becomes.
_MACROS = {
    **dict.fromkeys(_SECTIONS, ("*[{", f"\n\n{_HEADING}%(3)s\n\n")),
    **dict.fromkeys(_CITATIONS, ("*[[{", "[%(4)s]")),
    **dict.fromkeys(("ref", "eqref", "cref", "Cref", "autoref", "pageref"), ("*{", "[%(2)s]")),
    **dict.fromkeys(("title", "author", "date", "thanks", "inst", "affiliation", "includegraphics"), ("[{", "")),
    **dict.fromkeys(("label", "bibliography", "bibliographystyle", "input", "include", "cline"), ("{", "")),
    **dict.fromkeys(("texttt", "textsf", "mbox", "url"), ("{", "%(1)s")),
    **dict.fromkeys(("multicolumn", "multirow", "resizebox"), ("{{{", "%(3)s")),
    "href": ("{{", "%(2)s"),
    "caption": ("*[{", "\n\n%(3)s\n\n"),
    "footnote": ("[{", " (%(2)s)"),
    "item": ("[", f"\n\n{_ITEM}%(1)s "),
    "bibitem": ("[{", f"\n\n{_ITEM}[%(2)s] "),
    "\\": ("*[", _LINE_END),
    "maketitle": ("", ""),
    "today": ("", ""),
    "and": ("", ", "),
}
_DEFINITION = re.compile(r"\\(?:(?:re|provide)?(?:new)?command\*?\{?|def)\\([A-Za-z]+)\}?\{((?:[^{}#]|\{[^{}#]*\})*)\}")


def read_latex(source: str) -> Document:
    source = _expand(re.sub(r"(?<!\\)%.*\n?[ \t]*(\n?)", lambda comment: comment[1] * 2, source))
    converter = _Converter()
    title = plausible_title(converter.text(_argument(source, "title")).replace(_LINE_END, " "))
    people = (part for byline in _arguments(source, "author") for part in re.split(r"\\(?:and|And|AND)\b", byline))
    groups = [names_in(converter.text(re.sub(r"\$[^$]*\$", "", person)).split(_LINE_END)[0]) for person in people]
    authors = tuple(name for group in groups for name in group) if all(groups) else ()
    body = source.partition(r"\begin{document}")[2].partition(r"\end{document}")[0] or source
    body = re.sub(
        r"\\begin\{abstract\}", r"\\section{Abstract}\g<0>", re.sub(r"\\cmidrule(\(\w*\))?\{[^}]*\}", "", body)
    )
    blocks = [Block(title or "", "heading"), *_blocks(converter.text(body))]
    return Document("latex", paginate(blocks), title, authors, year_in(_argument(source, "date")))


class _Converter:
    def __init__(self) -> None:
        self._grammar = latexwalker.get_default_latex_context_db()
        self._grammar.add_context_category(
            "prose",
            prepend=True,
            macros=[macrospec.MacroSpec(name, arguments) for name, (arguments, _) in _MACROS.items()],
            environments=[
                macrospec.EnvironmentSpec(name, "[{") for name in ("thebibliography", "longtable", "minipage")
            ],
        )
        wording = latex2text.get_default_latex_context_db()
        wording.add_context_category(
            "prose",
            prepend=True,
            macros=[latex2text.MacroTextSpec(name, text) for name, (_, text) in _MACROS.items()],
            environments=[latex2text.EnvironmentTextSpec("verbatim", lambda node: node.nodeargd.verbatim_text)],
            specials=[latex2text.SpecialsTextSpec("&", _CELL)],
        )
        self._writer = latex2text.LatexNodes2Text(wording, math_mode="verbatim")

    def text(self, source: str) -> str:
        return str(self._writer.latex_to_text(source, latex_context=self._grammar, tolerant_parsing=True))


def _blocks(text: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", text):
        paragraph = " ".join(paragraph.split())
        if _CELL in paragraph:
            yield from (row(line.split(_CELL)) for line in paragraph.split(_LINE_END))
        elif paragraph.startswith(_HEADING):
            yield Block(paragraph[1:].replace(_LINE_END, " "), "heading")
        elif paragraph.startswith(_ITEM):
            yield Block("• " + paragraph[1:].replace(_LINE_END, " "), "item")
        else:
            yield Block(paragraph.replace(_LINE_END, "\n"))


def _expand(source: str) -> str:
    """Write out the author's own macros that take no arguments: a paper's method is often named only by one."""
    definitions = {
        name: text.replace(r"\xspace", "") for name, text in _DEFINITION.findall(source) if name not in _MACROS
    }
    source = _DEFINITION.sub("", source)
    for _ in range(2):
        source = re.sub(r"\\([A-Za-z]+)", lambda macro: definitions.get(macro[1], macro[0]), source)
    return source


def _argument(source: str, macro: str) -> str:
    return next(_arguments(source, macro), "")


def _arguments(source: str, macro: str) -> Iterator[str]:
    for call in re.finditer(rf"\\{macro}\s*(\[[^\]]*\])?\s*\{{", source):
        depth = 1
        for brace in re.finditer(r"(?<!\\)[{}]", source[call.end() :]):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                yield source[call.end() : call.end() + brace.start()]
                break
