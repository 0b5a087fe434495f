"""Rules for text that hold in every layer."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Drop NUL, which PostgreSQL rejects, and lone surrogates, which UTF-8 cannot encode."""
    return _UNSTORABLE.sub("", text)


def one_line(text: str, limit: int = 300) -> str:
    """Fit text on one line of at most `limit` characters, cutting at a word where there is one."""
    line = " ".join(storable(text).split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut) + "…"


def counted(number: int, noun: str) -> str:
    """Write "1 page" or "1,200 pages"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
