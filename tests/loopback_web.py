"""A loopback server that stands for web sites and the scholarly registries.

    web.serve("/paper", "<html>…</html>")                     # one reply, given again and again
    web.serve("/busy", answer(429), answer(200, "at last"))   # replies in turn; the last one stays

Any other path is a 404. The fixture points every registry at the server.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from vault_audit.core.web.settings import WebSettings

REGISTRIES = (
    *("crossref", "doi", "pubmed", "orcid", "arxiv"),
    *("unpaywall", "openalex", "europepmc", "pmc", "wikipedia", "github", "wayback"),
)


def answer(status=200, body="", **headers):
    kind = "application/json" if isinstance(body, dict | list) else "text/html"
    data = json.dumps(body) if isinstance(body, dict | list) else body
    headers = {"content-type": kind} | {name.replace("_", "-"): value for name, value in headers.items()}
    return status, data if isinstance(data, bytes) else data.encode(), headers


class LoopbackWeb:
    def __init__(self):
        self.routes = {}
        self.asked = []
        """(path, query, headers) of each request."""
        self.times = []
        """When each request came."""
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, *replies):
        """A reply is an `answer`, a body, or a function that writes to the handler itself."""
        self.routes[path] = [r if isinstance(r, tuple) or callable(r) else answer(200, r) for r in replies]
        return self.url + path

    def settings(self, **others):
        return WebSettings(**{f"{name}_url": f"{self.url}/{name}" for name in REGISTRIES}, **others)

    @property
    def config(self):
        urls = "".join(f'{name}_url = "{self.url}/{name}"\n' for name in REGISTRIES)
        return f"[web]\nallow_private = true\npace = 0\n{urls}"

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def web(home):
    server = LoopbackWeb()
    (home / "config.toml").write_text(server.config)
    yield server
    server.close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, owner = urlsplit(self.path), self.server.owner
        path = unquote(url.path)
        owner.asked.append((path, {key: v[0] for key, v in parse_qs(url.query).items()}, self.headers))
        owner.times.append(time.monotonic())
        replies = owner.routes.get(path, [answer(404, "Resource not found.")])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        try:
            if callable(reply):
                return reply(self)
            status, data, headers = reply
            self.send_response(status)
            for name, value in {"content-length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            return self.wfile.write(data)
        except ConnectionError:
            return None  # The client gave up, which the tests of its limits intend.

    def log_message(self, *_):
        pass
