"""Text as people save it, in whatever encoding, to the same string."""

import codecs
import re
from contextlib import suppress

import charset_normalizer

from notebook_core.reading.formats import unsupported

# UTF-32 comes first, as its little-endian mark starts with UTF-16's.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_SAMPLE_BYTES = 200_000
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")


def decode(data: bytes, file_name: str, declared: str | None = None) -> str:
    """Decode a text file, with "\\n" for line ends. `declared` is the encoding that the file claims to be in."""
    text = data.decode(guess_encoding(data, declared=declared), "replace")
    sample = text[:_SAMPLE_BYTES].rstrip("\x00")
    if len(_CONTROL.findall(sample)) > 3 + len(sample) / 25:
        raise unsupported(file_name)
    return re.sub("\r*\n|[\r\x85\u2028]", "\n", text.replace("\x00", "").replace("\ufeff", ""))


def guess_encoding(data: bytes, *, declared: str | None = None, western: str = "cp1252") -> str:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return encoding
    with suppress(UnicodeDecodeError):
        data.decode()
        if b"\x00" not in data:
            return "utf-8"
    match = charset_normalizer.from_bytes(data[:_SAMPLE_BYTES]).best()
    return match.encoding if match else western
