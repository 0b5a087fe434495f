"""The environment, read once into a frozen object."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

APP_NAME = "research-notebook"
_CHECKOUT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    checkpoint_file: Path
    model_cache_dir: Path
    chat_model: str = ""
    openai_base_url: str = ""
    openai_api_key: str = field(default="", repr=False)
    allow_private_urls: bool = False
    database_url: str = field(default="", repr=False)
    chroma_url: str = field(default="", repr=False)
    checkpoint_url: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        def text(name: str) -> str:
            return environment.get(name, "").strip()

        def path(name: str, default: Path) -> Path:
            return Path(text(name) or default).expanduser().resolve()

        data_dir = path("NOTEBOOK_DATA_DIR", _default_data_dir())
        return cls(
            data_dir=data_dir,
            checkpoint_file=path("LANGGRAPH_CHECKPOINT_FILE", data_dir / "sqlite-db" / "checkpoints.sqlite"),
            model_cache_dir=path("NOTEBOOK_MODEL_CACHE", platformdirs.user_cache_path(APP_NAME, appauthor=False)),
            chat_model=text("NOTEBOOK_CHAT_MODEL"),
            openai_base_url=text("OPENAI_BASE_URL"),
            openai_api_key=text("OPENAI_API_KEY"),
            allow_private_urls=text("NOTEBOOK_ALLOW_PRIVATE_URLS").lower() in {"1", "true", "yes", "on"},
            database_url=text("NOTEBOOK_DATABASE_URL"),
            chroma_url=text("NOTEBOOK_CHROMA_URL"),
            checkpoint_url=text("NOTEBOOK_CHECKPOINT_URL"),
        )


def _default_data_dir() -> Path:
    if (_CHECKOUT / "app.py").is_file() and (_CHECKOUT / "pyproject.toml").is_file():
        return _CHECKOUT / "data"
    return platformdirs.user_data_path(APP_NAME, appauthor=False)
