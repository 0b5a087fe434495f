"""Where sentences begin and end."""

# ruff: noqa: SIM905

import re

_CLOSERS = "\"'”’»)\\]」』）"
_BOUNDARY = re.compile(
    rf"\n|[。！？؟۔।]+[{_CLOSERS}]*"
    # A reference mark after the stop, as in "rose.[12] Then", stays with its sentence.
    rf"|(?<![.!?…])(?P<stop>[.!?…]++)[{_CLOSERS}]*+(?:\[\d{{1,3}}(?:–\d{{1,3}})?\])*+(?=[^\S\n]+(?P<next>\S))"
)
_LAST_WORD = re.compile(r"[\w.'’]+$")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
_LIST_MARK = re.compile(r"\s*(?:\d{1,2}(?:\.\d{1,2})*|[ivxIVX]{1,4})")

_NEVER_LAST = frozenset(
    "mr mrs ms dr prof st mt rev gen sen gov lt col capt vs cf viz approx ca resp incl e.g i.e bzw vgl sra".split()
)
_BEFORE_NUMBER = frozenset(
    "al fig figs eq eqs eqn tab sec sect ch chap no nos nr vol p pp art ref refs app thm def ed eds est inc corp co "
    "ltd jr sr etc jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
_OPENERS = re.compile(r"(?:The|This|These|That|It|In|We|They|He|She|Our|However|But|For|As|There)\b")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The `start:end` of each sentence, without the space around it. A line break always ends one."""
    spans = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if boundary["stop"] is None or _ends_sentence(text, start, boundary):
            spans.append(trimmed(text, start, boundary.end()))
            start = boundary.end()
    spans.append(trimmed(text, start, len(text)))
    return [(start, end) for start, end in spans if start < end]


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Narrow a span past the space at its ends."""
    piece = text[start:end].lstrip()
    start = end - len(piece)
    return start, start + len(piece.rstrip())


def _ends_sentence(text: str, start: int, boundary: re.Match[str]) -> bool:
    following, stop = boundary["next"], boundary.start()
    if following in ".,;:":
        return False
    # Names such as "mRNA" and "p53" open sentences in lower case.
    if following.islower() and not re.match(r"[a-z]{1,3}[A-Z\d]", text[boundary.start("next") : stop + 12]):
        return False
    if boundary[0] != ".":
        return True
    if _LIST_MARK.fullmatch(text, start, stop):
        return False
    last = _LAST_WORD.search(text, max(start, stop - 12), stop)
    word = last[0] if last else ""
    if word.lower() in _NEVER_LAST and not word.isupper() and word != "ms":
        return False
    if _INITIALS.fullmatch(word) or word == "al":
        # "J. Smith" and "U.S. Army" go on, while "vitamin D. The" ends.
        return _OPENERS.match(text, boundary.start("next")) is not None
    if word.lower() in _BEFORE_NUMBER:
        return following.isalpha() and not re.match(r"[A-Z](?:\d|\b(?! [a-z]))", text[stop + 2 : stop + 6])
    return True
