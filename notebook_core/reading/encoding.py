"""Text as people save it, in whatever encoding, to the same string.

General detectors go wrong on short files and on mostly-ASCII ones, which are the usual kinds. So the common legacy
encodings are told apart here by whether the result is plausible writing, and charset-normalizer takes the rest.
"""

import codecs
import re
from contextlib import suppress

import charset_normalizer

from notebook_core.reading.formats import unsupported
from notebook_core.reading.writing import TERMINAL_COLOURS

# UTF-32 comes first, as its little-endian mark starts with UTF-16's.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8-sig"),
)
_SAMPLE = 100_000
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_DECLARATION = re.compile(rb"<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
# Files that claim the first of each pair are in practice written in the second.
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "gbk": "gb18030"}

# The first bytes of punctuation, kana and everyday characters. Text in the wrong encoding is full of rare ones.
_EVERYDAY_LEAD_BYTES = {
    "cp932": {0x81, 0x82, 0x83, *range(0x88, 0x99)},
    "gb18030": {0xA1, 0xA3, *range(0xB0, 0xD8)},
    "cp949": {0xA1, *range(0xB0, 0xC9)},
    "cp950": {0xA1, *range(0xA4, 0xC7)},
    "euc_jp": {0xA1, 0xA4, 0xA5, *range(0xB0, 0xD0)},
}
_LATIN_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúüªº", "áàâãçéêíóôõúªº", "àèéìíòóù", "åäöæøé", "áðéíóúýþæö", "äöõüšž",
    "ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž", "çğıi̇öşüâ",
)  # fmt: skip
_LATIN_ENCODINGS = ("cp1252", "cp1250", "cp1254", "mac_roman", "iso8859_2", "cp850")
_PUNCTUATION = frozenset("‘’“”„–—…«»°€£§©®™±×µ·•²³½¼¿¡\xa0\xad")


def decode(data: bytes, file_name: str) -> str:
    """Decode a text file, with "\\n" for line ends. Refuse what is not text at all."""
    text = TERMINAL_COLOURS.sub("", data.decode(guess_encoding(data), "replace"))
    sample = text[:_SAMPLE].rstrip("\x00")
    if len(_CONTROL.findall(sample)) > 3 + len(sample) / 25:
        raise unsupported(file_name)
    return re.sub("\r*\n|[\r\x85\u2028]", "\n", text.replace("\x00", "").replace("\ufeff", ""))


def guess_encoding(data: bytes, *, western: str = "cp1252") -> str:
    """`western` is the code page that wins a tie."""
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return encoding
    if wide := _unmarked_utf16(data[:_SAMPLE]):
        return wide
    # Only lines with something beyond ASCII tell encodings apart, and they may come late in the file.
    sample = b"" if data.isascii() else b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    as_utf8 = sample.decode(errors="replace")
    if _is_valid(sample, "utf-8") or 4 * as_utf8.count("\ufffd") < len(_beyond_ascii(as_utf8)):
        return "utf-8"
    if known := _declared(data[:4096], sample) or _east_asian(sample) or _latin(sample, western):
        return known
    match = charset_normalizer.from_bytes(
        sample, cp_isolation=["cp1251", "koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874", *_EVERYDAY_LEAD_BYTES]
    ).best()
    return match.encoding if match else western


def _unmarked_utf16(sample: bytes) -> str | None:
    """Spaces, digits and line ends each have a zero byte, always on the same side."""
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    if abs(even - odd) <= len(sample) / 400 or not _is_valid(sample, encoding):
        return None
    if max(even, odd) < len(sample) / 20 and _is_valid(sample, "utf-8"):
        return None
    return encoding


def _declared(head: bytes, sample: bytes) -> str | None:
    if match := _DECLARATION.search(head):
        with suppress(LookupError):
            name = codecs.lookup(match[1].decode()).name
            name = _SUPERSETS.get(name, name)
            if not name.startswith("utf") and b"a".decode(name) == "a" and _is_valid(sample, name):
                return name
    return None


def _east_asian(sample: bytes) -> str | None:
    scores = {}
    for encoding, everyday in _EVERYDAY_LEAD_BYTES.items():
        if _is_valid(sample, encoding):
            text = sample.decode(encoding, "ignore")
            wide = _beyond_ascii(text)
            # Accented Latin letters also pair up into valid characters, but those stand alone among ASCII ones.
            if 2 * sum(map(len, re.findall("[^\x00-\x7f]{2,}", text))) > len(wide):
                scores[encoding] = sum(
                    character.encode(encoding, "replace")[0] in everyday for character in wide
                ) / len(wide)
    # All Korean is also valid everyday Chinese, but little Chinese of any length is all everyday Korean.
    if scores.get("cp949", 0) > 0.97 and len(_beyond_ascii(sample.decode("cp949", "ignore"))) >= 8:
        return "cp949"
    best = max(scores, key=lambda encoding: scores[encoding], default=None)
    return best if best and scores[best] >= 0.7 else None


def _latin(sample: bytes, western: str) -> str | None:
    """The code page under which the accented letters all belong to one language."""
    if 2 * sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample))) > len(re.findall(rb"[\x80-\xff]", sample)):
        return None

    def fit(encoding: str) -> float:
        text = sample.decode(encoding, "replace")
        found = _beyond_ascii(text).lower()
        letters = max(sum(map(found.count, set(alphabet) - {"i"})) for alphabet in _LATIN_ALPHABETS)
        marks = sum(map(found.count, _PUNCTUATION))
        # A capital or a symbol in the middle of a word is the mark of a wrong guess.
        misplaced = len(re.findall("[a-z][À-ÖØ-ÞŠŽŒŸ]|[A-Za-z][‘“”„…«»°€£§©®™±·•²³½¼¿¡][a-z]", text))
        # Western text quotes names from many languages, so another code page has to fit clearly better.
        return (letters + marks - misplaced) / len(found) + (0.15 if encoding == western else 0)

    return max((western, *_LATIN_ENCODINGS), key=fit)


def _beyond_ascii(text: str) -> str:
    return re.sub("[\x00-\x7f]+", "", text)


def _is_valid(sample: bytes, encoding: str) -> bool:
    try:
        # Only a sample that was cut may end inside a character.
        codecs.getincrementaldecoder(encoding)().decode(sample, final=len(sample) < _SAMPLE)
    except UnicodeError:
        return False
    return True
