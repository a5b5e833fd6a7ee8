"""Fetch from the web. A URL from a vault is untrusted, so each redirect is checked first."""

import ipaddress
import re
import socket
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote

from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import MB
from vault_audit.core.web.settings import WebSettings

if TYPE_CHECKING:
    import ssl

    import httpx2

Resolver = Callable[[str, int], Sequence[str]]
Gate = Callable[[str, Callable[[], "Fetched"]], "Fetched"]
"""It gets each URL of a chain of redirects, and the function that requests it. It may wait, or refuse."""
Failure = Literal["refused", "robots", "no-host", "too-large", "unreachable", "status"]

BUSY = (429, 503)
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_HOPS = 10
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class FetchError(CitewatchError):
    def __init__(self, failure: Failure, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.failure = failure


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str
    """Where the redirects ended."""
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def suffix(self) -> str:
        """The file extension that the body should be saved under, or "" for what no reader takes."""
        start = self.body[:1024].lstrip().lower()
        if start.startswith(b"%pdf-"):
            return ".pdf"
        if "html" in self.media_type or start.startswith((b"<!doctype html", b"<html")):
            return ".html"
        if "markdown" in self.media_type or self.url.partition("?")[0].lower().endswith(".md"):
            return ".md"
        if self.media_type == "text/vtt":
            return ".vtt"
        textual = self.media_type.startswith("text/") or self.media_type.endswith(("json", "xml"))
        return ".txt" if textual or not self.media_type else ""


def is_public(address: str) -> bool:
    """Tell whether an IP address is on the open internet, also for IPv4 wrapped in IPv6."""
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        if parsed in _NAT64:
            return is_public(str(ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF)))
        if wrapped := parsed.ipv4_mapped or parsed.sixtofour:
            return is_public(str(wrapped))
        if parsed.is_site_local:
            return False
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved


def _resolve(host: str, port: int) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def check_address(url: str, allow_private: bool = False, resolve: Resolver = _resolve) -> list[str]:
    """Return the IP addresses that `url` may be fetched from, without opening a connection."""
    parsed = _parse(url)
    host = parsed.raw_host.decode("ascii")
    try:
        addresses = list(dict.fromkeys(resolve(host, parsed.port or 443)))
    except (OSError, UnicodeError) as error:
        raise FetchError(
            "no-host", f"The host {host} was not found.", "Check the URL and your connection."
        ) from error
    if not allow_private and (private := [address for address in addresses if not is_public(address)]):
        raise FetchError(
            "refused",
            f"{url} leads to the private address {private[0]}.",
            "If you trust it, set `allow_private = true` under [web] in config.toml.",
        )
    return addresses


def fetch(url: str, settings: WebSettings) -> Fetched:
    """Return the document at `url`. Any answer but success is a FetchError."""
    fetched = request(url, settings)
    if not 200 <= fetched.status < 300:
        raise FetchError(
            "status", f"{url} answered HTTP {fetched.status}.", "Check the URL, or save a copy by hand."
        )
    return fetched


def _at_once(url: str, send: Callable[[], Fetched]) -> Fetched:
    return send()


def request(
    url: str,
    settings: WebSettings,
    *,
    accept: str = "*/*",
    trusted: bool = False,
    gate: Gate = _at_once,
    resolve: Resolver = _resolve,
    transport: "httpx2.BaseTransport | None" = None,
) -> Fetched:
    """GET `url`, whatever the status. A `trusted` URL is the user's own, so its host may be private."""
    import httpx2

    # Some sites set a cookie and redirect until they get it back. None outlives this one fetch.
    cookies = httpx2.Cookies()
    seconds_left = settings.timeout

    def send(here: httpx2.URL, addresses: Sequence[str]) -> Fetched:
        nonlocal seconds_left
        deadline = time.monotonic() + seconds_left
        try:
            fetched = _get(here, addresses, accept, cookies, settings, deadline, transport)
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            why = re.sub(r"^\[\w+ -?\d+\] ", "", str(error)).rstrip(".") or type(error).__name__
            if isinstance(error, httpx2.TimeoutException) or time.monotonic() >= deadline:
                why = f"no full answer in {settings.timeout:g} s"
            what = f"{url} could not be fetched"
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                what = f"{here.netloc.decode('ascii')} could not be reached"
            raise FetchError("unreachable", f"{what}: {why}.", "Try it later.") from error
        if fetched.status not in BUSY:
            seconds_left = deadline - time.monotonic()
        return fetched

    first = here = _parse(url)
    for _ in range(_MOST_HOPS):
        allowed = settings.allow_private or (trusted and here.netloc == first.netloc)
        addresses = check_address(str(here), allowed, resolve)
        fetched = gate(str(here), partial(send, here, addresses))
        if fetched.status not in _REDIRECTS or "location" not in fetched.headers:
            return fetched
        here = _parse(fetched.headers["location"], here)
    raise FetchError("unreachable", f"{url} redirects more than {_MOST_HOPS} times.", "Save a copy by hand.")


def _parse(url: str, base: "httpx2.URL | None" = None) -> "httpx2.URL":
    import httpx2

    try:
        parsed = base.join(url) if base else httpx2.URL(url)
    except (httpx2.InvalidURL, ValueError) as error:
        raise FetchError("refused", f"{url} is not a valid URL ({error}).", "Correct it.") from error
    if parsed.scheme not in ("http", "https") or not parsed.raw_host or (parsed.port or 0) > 65535:
        raise FetchError("refused", f"{url} is not an http or https URL.", "Save a copy by hand.")
    return parsed


def _get(
    url: "httpx2.URL",
    addresses: Sequence[str],
    accept: str,
    cookies: "httpx2.Cookies",
    settings: WebSettings,
    deadline: float,
    transport: "httpx2.BaseTransport | None",
) -> Fetched:
    import httpx2

    # Cookies belong to the host's name, and the connection is made to its address.
    named = httpx2.Request("GET", url, headers={"Accept": accept, "User-Agent": _agent(settings.contact)})
    cookies.set_cookie_header(named)
    proxy = None if transport else _proxy_for(url, addresses)
    # Connecting to the address that was checked keeps a second DNS answer from swapping it.
    routes = [url] if proxy else [url.copy_with(host=address) for address in addresses]
    for number, route in enumerate(routes):
        left = max(deadline - time.monotonic(), 0.001)
        timeout = httpx2.Timeout(left, connect=left / min(len(routes) - number, 3))
        client = httpx2.Client(
            transport=transport, proxy=proxy, timeout=timeout, trust_env=False, verify=_certificates()
        )
        with client:
            # A timeout is per read, so a server that drips its headers would never meet it.
            cutoff = threading.Timer(left, client.close)
            cutoff.daemon = True
            cutoff.start()
            try:
                extensions = {"sni_hostname": url.raw_host.decode("ascii")}
                with client.stream("GET", route, headers=named.headers, extensions=extensions) as response:
                    cookies.extract_cookies(httpx2.Response(200, headers=response.headers, request=named))
                    body = b"" if response.status_code in _REDIRECTS else _body(response, url, settings)
                    return Fetched(str(url), response.status_code, dict(response.headers), body)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if route is routes[-1]:
                    raise
            finally:
                cutoff.cancel()
    raise httpx2.ConnectError("its host has no address")


@cache
def _agent(contact: str) -> str:
    from importlib.metadata import version

    if not contact:
        return f"citewatch/{version('citewatch')}"
    return f"citewatch/{version('citewatch')} (mailto:{quote(contact, safe='@+')})"


@cache
def _certificates() -> "ssl.SSLContext":
    """Load them once, since that takes longer than most requests."""
    import httpx2

    return httpx2.create_ssl_context(trust_env=False)


def _proxy_for(url: "httpx2.URL", addresses: Sequence[str]) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    if not all(map(is_public, addresses)) or proxy_bypass(url.host):
        return None
    return getproxies().get(url.scheme)


def _body(response: "httpx2.Response", url: "httpx2.URL", settings: WebSettings) -> bytes:
    """Read the body up to the limit, counted after decompression, since a small reply can unpack big."""
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > settings.max_mb * MB:
            raise FetchError(
                "too-large",
                f"{url} is over the limit of {settings.max_mb:g} MB.",
                "Raise `max_mb` under [web] in config.toml, or save a copy by hand.",
            )
    return bytes(body)
