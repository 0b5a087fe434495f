"""The signed cookie that keeps a browser signed in."""

import hashlib
import hmac
import json
import secrets
import threading
import time

from notebook_core.storage.secrets import Secrets

LIFETIME_SECONDS = 30 * 24 * 3600
_SECRET, _SIGNED_OUT = "cookie_secret", "signed_out"


class Cookies:
    """The key comes from a stored secret and the password: a cookie outlives a restart, but not a new password."""

    def __init__(self, stored: Secrets, password: str) -> None:
        self._stored = stored
        self._lock = threading.Lock()
        secret = stored.get(_SECRET) or secrets.token_hex(32)
        stored.set(_SECRET, secret)
        self._key = hmac.digest(secret.encode(), password.encode(errors="surrogateescape"), "sha256")
        self._signed_out: set[str] = set(json.loads(stored.get(_SIGNED_OUT) or "[]"))
        # Browsers share cookies between ports, so two data folders on one machine need two names.
        self.name = f"notebook_{hashlib.sha256(secret.encode()).hexdigest()[:8]}"

    def issue(self) -> str:
        claim = f"{int(time.time()) + LIFETIME_SECONDS}.{secrets.token_hex(8)}"
        return f"{claim}.{self._signature(claim)}"

    def is_valid(self, cookie: str) -> bool:
        claim, _, signature = cookie.rpartition(".")
        signed = hmac.compare_digest(signature.encode(), self._signature(claim).encode())
        return signed and _is_current(claim) and claim not in self._signed_out

    def revoke(self, cookie: str) -> None:
        with self._lock:
            if self.is_valid(cookie):
                self._signed_out = {*filter(_is_current, self._signed_out), cookie.rpartition(".")[0]}
                self._stored.set(_SIGNED_OUT, json.dumps(sorted(self._signed_out)))

    def _signature(self, claim: str) -> str:
        return hmac.digest(self._key, claim.encode(), "sha256").hex()


def _is_current(claim: str) -> bool:
    return int(claim.partition(".")[0]) > time.time()
