"""The catalog's tables, one module for each package that writes them."""

from notebook_core.storage.schema import chat, library, retrieval, workbench
from notebook_core.storage.schema.base import metadata

__all__ = ["chat", "library", "metadata", "retrieval", "workbench"]
