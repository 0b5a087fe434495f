"""What search needs from an embedding model, wherever it runs."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    """Both methods give one unit row a text, and raise ModelError if the model cannot be reached."""

    # Differs between any two embedders whose vectors cannot be compared.
    name: str
    multilingual: bool
    # How many passages to hand over at once. Background work can give way only between batches.
    batch_size: int

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...

    def embed_queries(self, texts: Sequence[str]) -> Vectors: ...


def unit_rows(rows: Vectors) -> Vectors:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-12), dtype=np.float32)
