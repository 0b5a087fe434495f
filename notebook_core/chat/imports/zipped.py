"""The conversation files within a ZIP: a ChatGPT export, or a checkpoint file with its log."""

import io
import re
import zipfile
import zlib

from notebook_core.errors import InvalidInput, TooLarge

LARGEST_UNPACKED = 1_000_000_000
_WANTED = re.compile(r"(^|/)(conversations(-\d+)?\.json|[^/.][^/]*\.sqlite(-wal)?)$", re.I)


def members(file_name: str, content: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            wanted = sorted((m for m in archive.infolist() if _WANTED.search(m.filename)), key=lambda m: m.filename)
            if sum(member.file_size for member in wanted) > LARGEST_UNPACKED:
                raise TooLarge(f"{file_name} unpacks to more than 1 GB. Unpack it and import its files one at a time.")
            return {member.filename: archive.read(member) for member in wanted}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise InvalidInput(f"{file_name} is a damaged or encrypted ZIP. Download it again, or unpack it.") from None
