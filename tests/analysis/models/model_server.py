"""A server on this machine that publishes models, and misbehaves when asked to."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {}
        self.requests = []  # (path, first byte asked for)
        self.announced = {}  # path: hash, given in a redirect as the hub does
        self.ranges = True
        self.break_after = None  # bytes of each answer
        self.stall_at = None  # offset in the file
        self.released = threading.Event()
        self.address = f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if self.path in server.announced:
            self._answer(
                302, {"Location": f"/large{self.path}", "X-Linked-ETag": server.announced[self.path]}
            )
            return
        path = self.path.removeprefix("/large")
        first = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        server.requests.append((path, first))
        content = server.files.get(path)
        if content is None or first >= len(content):
            self._answer(404 if content is None else 416, {})
            return
        headers = {"Content-Length": len(content) - first, "ETag": hashlib.md5(content).hexdigest()}
        self._answer(206 if first else 200, headers)
        stall = server.stall_at if server.stall_at and server.stall_at < len(content) else None
        with suppress(OSError):
            self.wfile.write(content[first:stall][: server.break_after])
            if stall:
                server.released.wait(20)
                self.wfile.write(content[max(stall, first) :])

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": 0} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(monkeypatch):
    """Every model's address leads to this server."""
    with ModelServer() as server:
        monkeypatch.setenv("RITORNELLO_MODEL_MIRROR", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


def publish(server, prefix, telltale="feature_projection.projection.weight", seed=0):
    """A model of 1 MB in the hub's layout. Returns its weights."""
    import numpy as np
    from safetensors.numpy import save

    weights = save({telltale: np.random.default_rng(seed).random(1 << 17)})
    server.files |= {
        f"{prefix}/config.json": b'{"model_type": "hubert"}',
        f"{prefix}/preprocessor_config.json": b'{"sampling_rate": 16000}',
        f"{prefix}/model.safetensors": weights,
    }
    return weights
