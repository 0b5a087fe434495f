"""Where OpenAI-compatible endpoints are found."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from notebook_core.errors import InvalidInput
from notebook_core.text import one_line

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    needs_key: bool = True


PROVIDERS = (
    Provider("OpenAI", OPENAI_URL),
    Provider("Anthropic", "https://api.anthropic.com/v1"),
    Provider("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    Provider("OpenRouter", "https://openrouter.ai/api/v1"),
    Provider("Groq", "https://api.groq.com/openai/v1"),
    Provider("Mistral", "https://api.mistral.ai/v1"),
    Provider("DeepSeek", "https://api.deepseek.com/v1"),
    Provider("Azure", "https://<resource>.openai.azure.com/openai/v1"),
    Provider("Ollama", "http://localhost:11434/v1", needs_key=False),
    Provider("LM Studio", "http://localhost:1234/v1", needs_key=False),
    Provider("llama.cpp", "http://localhost:8080/v1", needs_key=False),
    Provider("Other", "", needs_key=False),
)


@dataclass(frozen=True)
class Connection:
    """`timeout` is the longest silence, in seconds, before or within a reply."""

    name: str
    base_url: str
    key: str = field(repr=False)
    timeout: float


def checked_url(text: str) -> str:
    url = one_line(text, 2000).rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s<>]", url):
        raise InvalidInput("The base URL must be a full address, such as http://localhost:11434/v1.")
    if parts.username or parts.query:
        raise InvalidInput("The base URL must hold no user name, password or query. Put the key in its own field.")
    return url


def checked_key(text: str | None) -> str:
    key = (text or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput("The key has characters that no key has. Copy it again from your provider.")
    return key
