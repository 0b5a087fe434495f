"""A scripted chat model, served over HTTP as a real one is."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"


class ScriptedModel(ThreadingHTTPServer):
    """Streams `reply`: text, a list of deltas, or a function of the request.

    While `gate` is clear it stalls halfway. `fault` is (status, message), "cut" or "garbage".
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = "The sources cover this [1]."
        self.models = ["scripted", "other"]
        self.fault = None
        self.finish_reason = "stop"
        self.longest_prompt = None
        self.requests, self.keys = [], []
        self.gate, self.stalled = threading.Event(), threading.Event()
        self.gate.set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "NOTEBOOK_CHAT_MODEL": "scripted"}
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def last_prompt(self):
        return prompt_of(self.requests[-1])

    def hold(self):
        """Stall the next replies until `release`."""
        self.stalled = threading.Event()
        self.gate = threading.Event()

    def release(self):
        self.gate.set()

    def close(self):
        self.release()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are stopped and killed mid-stream on purpose."""


def prompt_of(request):
    return "\n".join(str(message["content"]) for message in request["messages"])


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.keys.append(self.headers["Authorization"])
        if not self._refused():
            self._send(200, {"object": "list", "data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        model, gate, stalled = self.server, self.server.gate, self.server.stalled
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request)
        model.keys.append(self.headers["Authorization"])
        if self._refused():
            return
        if model.longest_prompt and len(prompt_of(request)) > model.longest_prompt:
            self._send(400, {"error": {"message": "the request exceeds the available context size"}})
            return
        reply = model.reply(request) if callable(model.reply) else model.reply
        size = max(3, len(reply) // 20)
        pieces = reply if isinstance(reply, list) else [reply[i : i + size] for i in range(0, len(reply), size)]
        self._begin(200, "text/event-stream")
        for index, piece in enumerate(pieces):
            if index == len(pieces) // 2:
                if model.fault == "cut":
                    return
                if not gate.is_set():
                    stalled.set()
                    gate.wait(60)
            self._event({"choices": [{"index": 0, "delta": {"role": "assistant", "content": piece}}]})
        self._event({"choices": [{"index": 0, "delta": {}, "finish_reason": model.finish_reason}]})
        self._event({"choices": [], "usage": {"prompt_tokens": 321, "completion_tokens": 12, "total_tokens": 333}})
        self.wfile.write(b"data: [DONE]\n\n")

    def _refused(self):
        fault = self.server.fault
        if fault == "garbage":
            self._begin(200, "text/html")
            self.wfile.write(b"<html>Welcome</html>")
        elif isinstance(fault, tuple):
            self._send(fault[0], {"error": {"message": fault[1]}})
        return fault not in (None, "cut")

    def _begin(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def _send(self, status, body):
        self._begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def _event(self, fields):
        chunk = {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "scripted", **fields}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
