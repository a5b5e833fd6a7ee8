"""An HTTP client that keeps to each host's pace and robots.txt. Threads may share one."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from vault_audit.core.web.fetch import BUSY, Fetched, FetchError, request
from vault_audit.core.web.settings import WebSettings

if TYPE_CHECKING:
    from protego import Protego

_AGENT = "citewatch"
_TRIES = 3
_LONGEST_WAIT = 30.0
_LONGEST_CRAWL_DELAY = 120.0
_ALSO_BUSY = {"arxiv": 406}
_UNSTATED_WAIT = {"wayback": 60.0}
_ROBOTS_READ = 512 * 1024
_DOCUMENTS = "text/html, application/pdf, text/*;q=0.9, */*;q=0.5"


@dataclass
class _Lane:
    """The requests to one service or host, which go one at a time."""

    gap: float
    answered_at: float = float("-inf")
    closed: Fetched | None = None
    """The reply that asked for a longer wait than is worth it. It answers for the rest of the run."""
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass
class _Robots:
    rules: "Protego | None" = None
    failure: FetchError | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class PoliteClient:
    """One request at a time to each service or host, spaced as it asks, and tried again when it is busy."""

    def __init__(
        self,
        settings: WebSettings,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.settings = settings
        self._clock = clock
        self._sleep = sleep
        self._lanes: dict[str, _Lane] = {}
        self._robots: dict[str, _Robots] = {}

    def get(self, service: str, gap: float, url: str, accept: str = "*/*", trusted: bool = True) -> Fetched:
        """Ask a service. `gap` is the seconds between requests to it, until it states its own limit."""

        def gate(hop: str, send: Callable[[], Fetched]) -> Fetched:
            if host_of(hop) == host_of(url):
                return self._in_turn(service, gap, send)
            return self._at_its_pace(hop, send)

        return request(url, self.settings, accept=accept, trusted=trusted, gate=gate)

    def get_document(self, url: str) -> Fetched:
        """Fetch what a site offers to readers, if the robots.txt of each host on the way allows it."""
        return request(url, self.settings, accept=_DOCUMENTS, gate=self._if_allowed)

    def _if_allowed(self, url: str, send: Callable[[], Fetched]) -> Fetched:
        rules = self._rules_for(url)
        delay = rules.crawl_delay(_AGENT) or 0.0
        if not rules.can_fetch(url, _AGENT) or delay > _LONGEST_CRAWL_DELAY:
            raise FetchError(
                "robots", f"The robots.txt of {host_of(url)} does not allow it.", "Save a copy by hand."
            )
        lane = self._lanes.setdefault(host_of(url), _Lane(self.settings.pace))
        lane.gap = max(lane.gap, delay)
        return self._at_its_pace(url, send)

    def _rules_for(self, url: str) -> "Protego":
        origin = f"{urlsplit(url).scheme}://{host_of(url)}"
        robots = self._robots.setdefault(origin, _Robots())
        with robots.lock:
            if robots.failure:
                raise robots.failure
            if robots.rules is None:
                try:
                    robots.rules = self._read_robots(origin)
                except FetchError as error:
                    robots.failure = error
                    raise
            return robots.rules

    def _read_robots(self, origin: str) -> "Protego":
        """By RFC 9309, a site with no such file allows everything, and one that fails allows nothing."""
        from protego import Protego

        reply = request(f"{origin}/robots.txt", self.settings, gate=self._at_its_pace)
        if reply.status >= 500 or reply.status in BUSY:
            raise FetchError(
                "unreachable", f"{origin}/robots.txt answered HTTP {reply.status}.", "Try it later."
            )
        if reply.status != 200:
            return Protego.parse("")
        return Protego.parse(reply.body[:_ROBOTS_READ].decode("utf-8-sig", errors="replace"))

    def _at_its_pace(self, url: str, send: Callable[[], Fetched]) -> Fetched:
        return self._in_turn(host_of(url), self.settings.pace, send)

    def _in_turn(self, name: str, gap: float, send: Callable[[], Fetched]) -> Fetched:
        lane = self._lanes.setdefault(name, _Lane(gap))
        with lane.lock:
            if lane.closed:
                return lane.closed
            asked = 0.0
            for attempt in range(_TRIES):
                wait = lane.answered_at + max(lane.gap, asked) - self._clock()
                if wait > 0:
                    self._sleep(wait)
                try:
                    reply = send()
                finally:
                    lane.answered_at = self._clock()
                lane.gap = _stated_gap(reply) or lane.gap
                if reply.status not in (*BUSY, _ALSO_BUSY.get(name)):
                    return reply
                asked = retry_after(reply) or _UNSTATED_WAIT.get(name, 2.0**attempt)
                if asked > _LONGEST_WAIT:
                    break
            lane.closed = reply
            return reply


def host_of(url: str) -> str:
    """Return a URL's host, with its port if it names one."""
    return re.split(r"[/?#]", url.partition("//")[2], maxsplit=1)[0].rpartition("@")[2].lower()


def retry_after(reply: Fetched) -> float:
    """Return the seconds for which a reply asks to be left alone. It may give them as a date."""
    asked = reply.headers.get("retry-after", "").strip()
    if asked.isdecimal():
        return float(asked[:9])
    date = parsedate_tz(asked)
    if date is None or not 1970 < date[0] < 9999:
        return 0.0
    return max(mktime_tz(date) - time.time(), 0.0)


def _stated_gap(reply: Fetched) -> float:
    """Read Crossref's rate limit, which is so many requests in an interval such as `1s`."""
    limit = reply.headers.get("x-rate-limit-limit", "")
    interval = re.fullmatch(r"(\d+)s", reply.headers.get("x-rate-limit-interval", ""))
    if not interval or not limit.isdecimal() or not int(limit):
        return 0.0
    return min(int(interval[1]) / int(limit), _LONGEST_WAIT)
