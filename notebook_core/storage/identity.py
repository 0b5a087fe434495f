"""Ids and timestamps for new records."""

import secrets
import string
from datetime import UTC, datetime

_ALPHABET = string.ascii_lowercase + string.digits


def new_id(kind: str) -> str:
    return f"{kind}:{''.join(secrets.choice(_ALPHABET) for _ in range(20))}"


def now() -> datetime:
    return datetime.now(UTC)
