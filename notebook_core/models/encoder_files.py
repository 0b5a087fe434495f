"""The cache of built encoders: one folder a model, which is either whole or absent."""

import hashlib
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from notebook_core.errors import Cancelled, ModelError

Role = Literal["embedder", "reranker"]

# Raise this when built files, or the vectors that they give, change. Models are then built and applied anew.
BUILD_FORMAT = 1
GRAPH, WORDS, TOKENIZER, CARD = "graph.onnx", "words.npy", "tokenizer.json", "card.json"
# The builder's exit status when trying again cannot help.
UNSUPPORTED = 3


@dataclass(frozen=True)
class Card:
    """What must be known to use a built model."""

    max_tokens: int
    multilingual: bool
    query_prefix: str = ""
    passage_prefix: str = ""


def built_folder(cache_dir: Path, model: str, role: Role) -> Path:
    readable = re.sub(r"[^A-Za-z0-9-]+", "-", model)[-48:].strip("-")
    digest = hashlib.sha256(f"{BUILD_FORMAT} {role} {model}".encode(errors="replace")).hexdigest()[:10]
    return cache_dir / "encoders" / f"{readable}-{digest}"


def build(model: str, role: Role, folder: Path, unwanted: threading.Event) -> None:
    """Download and convert a model in a process of its own, which can be stopped and gives its memory back."""
    package_root = str(Path(__file__).resolve().parents[2])
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [package_root, os.environ.get("PYTHONPATH")])),
        "PYTHONIOENCODING": "utf-8",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    }
    command = [sys.executable, "-P", "-m", "notebook_core.models.encoder_build", model, role, str(folder)]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as builder:
        while True:
            try:
                message, log = builder.communicate(timeout=0.2)
                break
            except subprocess.TimeoutExpired:
                if unwanted.is_set():
                    builder.kill()
                    raise Cancelled("The download was stopped.") from None
    if builder.returncode:
        error = ModelError(
            message.strip() or f"{model} could not be downloaded and prepared. Check the connection and the disk.",
            "model" if builder.returncode == UNSUPPORTED else "unreachable",
        )
        error.add_note(log[-2000:])
        raise error
