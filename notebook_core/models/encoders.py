"""The embedder and the reranker in use: loaded in the background, and absent until then."""

import logging
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

from notebook_core.errors import Cancelled, ModelError
from notebook_core.models.embedder import Embedder
from notebook_core.models.encoder_files import Role, build, built_folder
from notebook_core.models.endpoint_embedder import EndpointEmbedder
from notebook_core.models.local_encoders import LocalEmbedder, Reranker

__all__ = ["DEFAULT_EMBEDDER", "LOCAL_EMBEDDERS", "Embedder", "EmbedderChoice", "EncoderStatus", "Encoders", "Reranker"]

logger = logging.getLogger(__name__)
_Model = TypeVar("_Model")


@dataclass(frozen=True)
class EmbedderChoice:
    """A Hugging Face name or an absolute folder; with `base_url`, a model of an OpenAI-compatible endpoint."""

    model: str
    base_url: str | None = None
    api_key: str = field(default="", repr=False)


@dataclass(frozen=True)
class EncoderStatus:
    """ "loading" takes a second or two; "downloading" may take minutes."""

    state: Literal["loading", "downloading", "ready", "failed"]
    message: str


LOCAL_EMBEDDERS = {
    "English": "sentence-transformers/all-MiniLM-L6-v2",
    "Multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
DEFAULT_EMBEDDER = EmbedderChoice(LOCAL_EMBEDDERS["English"])
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_LOADING = EncoderStatus("loading", "Loading the search models.")
_DOWNLOADING = EncoderStatus("downloading", "Downloading the search models, once. Until then, search uses keywords.")
_READY = EncoderStatus("ready", "The search models are ready.")
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 15.0, 900.0
# Under a steady stream of questions, background work still takes a step this often.
_LONGEST_PAUSE_SECONDS = 2.0


class Encoders:
    def __init__(self, cache_dir: Path, choice: EmbedderChoice = DEFAULT_EMBEDDER) -> None:
        self._cache_dir = cache_dir
        self._choice = choice
        self._embedder: Embedder | None = None
        self._reranker: Reranker | None = None
        self._status = _LOADING
        self._listeners: list[Callable[[], None]] = []
        self._foreground = 0
        self._changed = threading.Condition()
        self._loader: threading.Thread | None = None
        # Each loader has its own event, set once it has been replaced. From then on it publishes nothing.
        self._superseded = threading.Event()
        self._closed = False

    @property
    def status(self) -> EncoderStatus:
        return self._status

    @property
    def choice(self) -> EmbedderChoice:
        return self._choice

    @property
    def embedder(self) -> Embedder | None:
        return self._embedder

    @property
    def reranker(self) -> Reranker | None:
        return self._reranker

    def start(self) -> None:
        with self._changed:
            if self._loader is None:
                self._restart()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until loading has ended. True if both models are there."""
        with self._changed:
            self._changed.wait_for(lambda: self._idle() or self._status.state in ("ready", "failed"), timeout)
            return self._status.state == "ready"

    def wait_while_loading(self, timeout: float) -> None:
        """Wait for models that are being read from the cache, but not for a download."""
        with self._changed:
            self._changed.wait_for(lambda: self._idle() or self._status.state != "loading", timeout)

    def choose(self, choice: EmbedderChoice) -> None:
        with self._changed:
            if choice != self._choice or self._status.state == "failed":
                self._choice, self._embedder = choice, None
                self._restart()

    def retry(self) -> None:
        """Load what failed, now. An endpoint is asked afresh what it serves."""
        with self._changed:
            if self._choice.base_url:
                self._embedder = None
            if self._choice.base_url or self._status.state == "failed":
                self._restart()

    def subscribe(self, listener: Callable[[], None]) -> None:
        """Call `listener`, which must not block, whenever the status or a model changes."""
        self._listeners.append(listener)

    def unsubscribe(self, listener: Callable[[], None]) -> None:
        with self._changed:
            self._listeners = [other for other in self._listeners if other != listener]

    @contextmanager
    def foreground(self) -> Iterator[None]:
        """While anyone holds this, background embedding leaves the processor to them."""
        with self._changed:
            self._foreground += 1
        try:
            yield
        finally:
            with self._changed:
                self._foreground -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        """Background work calls this between its steps."""
        with self._changed:
            self._changed.wait_for(lambda: not self._foreground, _LONGEST_PAUSE_SECONDS)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._superseded.set()
            self._changed.notify_all()
        if self._loader:
            # A request to an endpoint cannot be interrupted, and leaves nothing half done.
            self._loader.join(timeout=5)

    def _idle(self) -> bool:
        return self._closed or self._loader is None

    def _restart(self) -> None:
        if self._closed:
            return
        self._superseded.set()
        self._superseded = threading.Event()
        self._publish(self._superseded, _LOADING)
        arguments = (self._choice, self._superseded)
        self._loader = threading.Thread(target=self._keep_loading, args=arguments, name="encoder-loader", daemon=True)
        self._loader.start()

    def _keep_loading(self, choice: EmbedderChoice, superseded: threading.Event) -> None:
        delay = _FIRST_RETRY_SECONDS
        while True:
            failures = []
            for load in (self._load_reranker, self._load_embedder):
                try:
                    load(choice, superseded)
                except Cancelled:
                    return
                except ModelError as error:
                    logger.warning("%s", error, exc_info=logger.isEnabledFor(logging.DEBUG))
                    failures.append(error)
                except Exception as error:
                    logger.exception("A search model could not be loaded")
                    failures.append(ModelError(f"A search model could not be loaded: {error}"))
            if not failures:
                self._publish(superseded, _READY)
                return
            self._publish(superseded, EncoderStatus("failed", f"{failures[-1]} Keyword search still works."))
            if all(error.fault in ("model", "key") for error in failures) or superseded.wait(delay):
                return
            delay = min(2 * delay, _LAST_RETRY_SECONDS)

    def _load_reranker(self, _choice: EmbedderChoice, superseded: threading.Event) -> None:
        if self._reranker is None:
            self._reranker = self._open(RERANKER, "reranker", Reranker, superseded)

    def _load_embedder(self, choice: EmbedderChoice, superseded: threading.Event) -> None:
        if self._embedder is not None:
            return
        embedder: Embedder
        if choice.base_url:
            embedder = EndpointEmbedder(choice.model, choice.base_url, choice.api_key)
        else:
            embedder = self._open(choice.model, "embedder", LocalEmbedder, superseded)
        with self._changed:
            if not superseded.is_set():
                self._embedder = embedder

    def _open(self, model: str, role: Role, load: Callable[[Path], _Model], superseded: threading.Event) -> _Model:
        if superseded.is_set():
            raise Cancelled("Another model was chosen.")
        folder = built_folder(self._cache_dir, model, role)
        if folder.is_dir():
            try:
                return load(folder)
            except MemoryError:
                raise
            except Exception:
                # onnxruntime's and tokenizers' errors for a damaged file share no narrower base class.
                logger.exception("The cached copy of %s is damaged, and is built again", model)
                shutil.rmtree(folder, ignore_errors=True)
        self._publish(superseded, _DOWNLOADING)
        build(model, role, folder, superseded)
        return load(folder)

    def _publish(self, superseded: threading.Event, status: EncoderStatus) -> None:
        with self._changed:
            if not superseded.is_set():
                self._status = status
                self._changed.notify_all()
                for listener in self._listeners:
                    listener()
