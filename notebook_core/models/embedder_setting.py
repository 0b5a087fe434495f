"""Which embedder the user has chosen."""

from notebook_core.errors import InvalidInput
from notebook_core.models.encoders import DEFAULT_EMBEDDER, EmbedderChoice, Encoders
from notebook_core.models.providers import checked_key, checked_url
from notebook_core.storage.catalog import Catalog
from notebook_core.storage.secrets import Secrets
from notebook_core.text import one_line

_NAME = "embedder"


def stored_embedder(catalog: Catalog, secrets: Secrets) -> EmbedderChoice:
    stored = catalog.preference(_NAME)
    if stored is None:
        return DEFAULT_EMBEDDER
    return EmbedderChoice(stored["model"], stored["base_url"], secrets.get(_NAME) or "")


class EmbedderSetting:
    def __init__(self, catalog: Catalog, secrets: Secrets, encoders: Encoders) -> None:
        self._catalog = catalog
        self._secrets = secrets
        self._encoders = encoders

    def get(self) -> EmbedderChoice:
        return stored_embedder(self._catalog, self._secrets)

    def set(self, model: str, base_url: str | None = None, key: str | None = None) -> EmbedderChoice:
        """Passages are embedded again in the background. With `key` None, the same endpoint keeps its saved key."""
        if not one_line(model):
            raise InvalidInput("Give the embedding model's name.")
        current, base_url = self.get(), checked_url(base_url) if base_url else None
        if key is None and base_url == current.base_url:
            key = current.api_key
        choice = EmbedderChoice(one_line(model), base_url, checked_key(key) if base_url else "")
        self._secrets.set(_NAME, choice.api_key)
        self._catalog.set_preference(_NAME, {"model": choice.model, "base_url": choice.base_url})
        self._encoders.choose(choice)
        return choice
