"""An OpenAI-compatible embedding endpoint on loopback."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np


class EmbeddingServer:
    """Vectors are bags of words, in which "car" means "automobile". Each model puts words in other places."""

    def __init__(self) -> None:
        self.widths = {"a": 32, "b": 48, "c": 32}
        self.most_texts = 10_000
        self.most_characters = 100_000
        self.failures: list[int] = []
        self.garbage = False
        self.texts: list[str] = []
        self.keys: list[str | None] = []
        self.asked = threading.Event()
        self.may_answer = threading.Event()
        self.may_answer.set()
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                endpoint.keys.append(self.headers["Authorization"])
                status, reply = endpoint.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, request: dict) -> tuple[int, object]:
        model, texts = request["model"], request["input"]
        self.asked.set()
        self.may_answer.wait()
        if self.failures:
            return self.failures.pop(0), {"error": f"No luck with {self.keys[-1]}"}
        if model not in self.widths:
            return 404, {"error": "No such model"}
        if len(texts) > self.most_texts or not all(0 < len(text) <= self.most_characters for text in texts):
            return 400, {"error": "Too much"}
        self.texts += texts
        rows = [{"index": at, "embedding": self._vector(model, text)} for at, text in enumerate(texts)]
        return 200, "<html>" if self.garbage else {"data": rows[::-1]}

    def close(self) -> None:
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()

    def _vector(self, model: str, text: str) -> list[float]:
        vector = np.zeros(self.widths[model])
        for word in text.lower().split():
            word = "automobile" if word == "car" else word
            vector += np.random.default_rng(zlib.crc32(f"{model} {word}".encode())).normal(size=len(vector))
        return vector.tolist()
