"""Every service is the loopback server. The cited addresses of real sites only choose which one is asked."""

import socket

import pytest

from vault_audit.core.web.client import PoliteClient


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    real = socket.getaddrinfo

    def look_up(host, *rest, **options):
        assert host == "127.0.0.1", f"a test would have asked {host}"
        return real(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.fixture
def waits(monkeypatch):
    """The seconds that fetching would have slept."""
    slept = []
    monkeypatch.setattr(
        "vault_workflows.sources.fetching.PoliteClient",
        lambda settings: PoliteClient(settings, sleep=slept.append),
    )
    return slept


@pytest.fixture
def fetch(wiki, web, cli, waits):
    """Cite a URL with a quote, fetch it, and give its record."""

    def run(url, quote="The deck carries 340 walkers a day", before=""):
        wiki.page("p", f'{before}The bridge is busy.[^1]\n\n[^1]: {url} — "{quote}"\n')
        done = cli("fetch", "p", "--yes", "--vault", wiki.root, "--format", "json")
        assert done.code == 0, done.err
        return next(iter(done.json["sources"]), None)

    return run
