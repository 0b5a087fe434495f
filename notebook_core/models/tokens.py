"""How many tokens a text may take, without knowing the model's tokenizer."""

import math
import re
from bisect import bisect_right
from functools import lru_cache

_PIECE = re.compile(r"[A-Za-z]{1,64}|[^\x00-\x7f]{1,64}|[^ ]| (?![A-Za-z])")

# The letters that commonly follow each letter in English. Tokenizers merge such pairs and split at the others,
# which is why random letters, identifiers and other languages cost more than English of the same length.
_FOLLOWERS = {
    "a": "bcdgilmnprstuvy", "b": "aeilouy", "c": "acehiklortu", "d": "aeiosu", "e": "acdeflmnpqrstvwx",
    "f": "aefiortu", "g": "aehiru", "h": "aeio", "i": "acdefglmnoprstvz", "k": "e", "l": "adeilostuy",
    "m": "abeimopsu", "n": "acdegiostu", "o": "bcdflmnoprstuvw", "p": "aehloprtu", "q": "u",
    "r": "acdegikmnorsty", "s": "acehiopstu", "t": "aehiorstuy", "u": "acdeglmnprst", "v": "aei",
    "w": "aehio", "x": "pt", "y": "s", "z": "e",
}  # fmt: skip


def estimate_tokens(text: str) -> int:
    """An estimate that errs high, even for the small vocabularies of local models."""
    return math.ceil(sum(map(_piece_tokens, _PIECE.findall(text))))


def clip_to_tokens(text: str, tokens: int) -> str:
    """An opening of `text` that fits in `tokens`."""
    spent = 0.0
    for match in _PIECE.finditer(text):
        piece = match.group()
        if spent + (cost := _piece_tokens(piece)) > tokens:
            fitting = bisect_right(range(1, len(piece)), tokens - spent, key=lambda end: _piece_tokens(piece[:end]))
            # A space costs nothing only while a word follows it.
            return text[: match.start() + fitting].rstrip(" ")
        spent += cost
    return text


def _piece_tokens(piece: str) -> float:
    if not piece.isascii():
        return 0.5 + sum(map(_character_tokens, piece))
    return _word_tokens(piece) if len(piece) > 1 else 1


@lru_cache(maxsize=20_000)
def _word_tokens(word: str) -> float:
    breaks = sum(word[i + 1] not in _FOLLOWERS.get(word[i].lower(), "") for i in range(len(word) - 1))
    return max(1, len(word) / 4) + 0.75 * breaks


def _character_tokens(character: str) -> float:
    """A script that the vocabulary lacks takes a token for each byte of UTF-8."""
    if "\u0410" <= character <= "\u044f":
        return 0.875
    if "\u0370" <= character <= "\u06ff":
        return 1.375
    if "\u3000" <= character <= "\u9fff":
        return 2.375
    return len(character.encode("utf-8", "surrogatepass"))
