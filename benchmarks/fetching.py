"""How long `citewatch fetch` takes for many URLs on many slow hosts, and whether it keeps to their pace.

    python -m benchmarks.fetching

Each host is a server on a port of its own, on loopback.
"""

import os
import tempfile
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import CITEWATCH, seconds

HOSTS, URLS_A_HOST, DELAY = 50, 4, 0.3
PAGE = b"<html>" + b"<p>The piers were set in the clay of the old river bed, where it is firm.</p>\n" * 600

asked: dict[object, list[float]] = defaultdict(list)


class SlowHost(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        asked[self.server].append(time.monotonic())
        time.sleep(DELAY)
        body = b"User-agent: *\nDisallow: /private\n" if self.path == "/robots.txt" else PAGE
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def main() -> None:
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), SlowHost) for _ in range(HOSTS)]
    for server in servers:
        threading.Thread(target=server.serve_forever, daemon=True).start()
    urls = [f"http://127.0.0.1:{one.server_port}/{page}" for one in servers for page in range(URLS_A_HOST)]
    with tempfile.TemporaryDirectory() as scratch:
        home, vault = Path(scratch, "home"), Path(scratch, "vault")
        os.environ["CITEWATCH_HOME"] = str(home)
        home.mkdir()
        (home / "config.toml").write_text("[web]\nallow_private = true\narchive = false\n")
        (vault / ".obsidian").mkdir(parents=True)
        claims = (f"The piers stand on clay.[^{n}]\n\n[^{n}]: {url}\n\n" for n, url in enumerate(urls))
        (vault / "report.md").write_text("".join(claims))
        elapsed = seconds([CITEWATCH, "fetch", "--all", "--yes"], vault)
        saved = len(list(vault.glob("assets/*.html")))
    gap = min(later - earlier for times in asked.values() for earlier, later in pairwise(times))
    print(f"{saved} of {len(urls)} URLs on {HOSTS} hosts saved in {elapsed:.1f} s")
    print(f"the shortest time between two requests to one host: {gap:.2f} s")


if __name__ == "__main__":
    main()
