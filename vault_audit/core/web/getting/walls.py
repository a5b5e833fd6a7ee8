"""Tell a document from what stands in its place: a login page, a browser check, an empty shell, a teaser."""

import re
import tomllib
from collections import Counter
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from vault_adapter.patterns import lazy

Wall = Literal["login", "check", "paywall", "shell", "absent"]

WALLS: dict[Wall, str] = {
    "check": "a browser check",
    "login": "a login page",
    "paywall": "a paywall",
    "absent": "a page that says that nothing is there",
    "shell": "an empty shell, which a script would fill",
}

# Sizes are in letters of prose, outside links and menus.
_NOTICE = 400
_TEASER = 2500
_ABSTRACT = 6000
_FEWEST_LETTERS = 12
_FEWEST_IN_AN_APP = 120
_FEWEST_IN_A_SENTENCE = 25
_A_LINE = 80

_CHUNK = 16_384
_NOT_PROSE = ("script", "style", "template", "noscript", "nav", "footer", "svg", "title", "a", "select")
_BESIDE_THE_TEXT = ("header", "aside", "dialog", *_NOT_PROSE)
_PARAGRAPHS = ("p", "div", "li", "table", "pre", "h1", "h2", "h3", "h4", "section", "form")
_CHALLENGE = lazy(
    r"cf[-_]chl|cf-turnstile|captcha-delivery|px-captcha|awswaf|_Incapsula_|anubis_challenge", re.I
)
_MOUNT = lazy(r"""<(div|main|app-root)\b[^<>]{0,200}\bid=["']?(?:root|app|__next|__nuxt)\b""", re.I)
_NOT_FREE = lazy(r"""isAccessibleForFree["']?\s*:\s*["']?false""", re.I)
_LOGIN_ADDRESS = lazy(
    r"(?:^|[/.])(?:log-?in|log_in|logon|sign[-_]?in|sso|auth|authorize|authwall|idp|consent|subscribe|paywall"
    r"|captcha|cookieabsent)(?:[/.]|$)",
    re.I,
)


class WebPage(HTMLParser):
    """The outward signs of a page. Its text, for checking against, is the HTML reader's business."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._markup = markup
        self._meta: dict[str, str] = {}
        self._asks_for_password = False
        self._opens_with_password = False
        self._open: Counter[str] = Counter()
        self._title = self._heading = ""
        self._pieces: list[str] = []
        self._shown: list[str] = []
        self._size = 0
        # The standard parser raises on a marked section that it does not know.
        markup = markup.replace("<![", "<!x")
        for start in range(0, len(markup), _CHUNK):
            self.feed(markup[start : start + _CHUNK])
            if self._size > _ABSTRACT:
                break  # With this much prose it is the document, whatever follows.
        else:
            self.close()
        self._blocks = "".join(self._pieces).split("\0")
        self._words = " ".join("".join(self._shown).split())

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._open[tag] += 1
        if tag in _PARAGRAPHS:
            self._open["a"] = 0
            self._pieces.append("\0")
            self._shown.append(" ")
        elif tag == "meta":
            name = given.get("name") or given.get("property") or given.get("http-equiv", "")
            self._meta[name.lower()] = given.get("content", "")
        elif tag == "input" and given.get("type", "").lower() == "password":
            self._asks_for_password = True
            # A site's own login box stands above the heading, beside the text, or after it.
            is_beside = any(self._open[name] for name in _BESIDE_THE_TEXT)
            if self._heading and self._size < _NOTICE and not is_beside:
                self._opens_with_password = True

    def handle_endtag(self, tag: str) -> None:
        self._open[tag] = max(self._open[tag] - 1, 0)

    def handle_data(self, data: str) -> None:
        within = {tag for tag in _NOT_PROSE if self._open[tag]}
        if within == {"title"}:
            self._title += data
        if within <= {"a"}:
            self._shown.append(data)
        if not within:
            self._pieces.append(data)
            self._size += _letters(data)
            if self._open["h1"]:
                self._heading += data

    @property
    def pdf_url(self) -> str:
        """Where the page of a paper says that its whole text is."""
        return self._meta.get("citation_pdf_url", "")

    @property
    def is_abstract(self) -> bool:
        return self._size < _ABSTRACT and bool(self.pdf_url or "citation_title" in self._meta)

    @property
    def is_teaser(self) -> bool:
        """Whether it is the free beginning of a text that must be paid for or signed in for."""
        if _NOT_FREE.search(self._markup) or self._meta.get("article:content_tier") == "locked":
            return True
        if self._opens_with_password or self._opens_with_a_paywall():
            return True
        if self._size > _ABSTRACT:
            return False
        if self._size < _TEASER and (self._asks_for_password or _says("login", self._words)):
            return True
        return _says("paywall", self._words)

    def wall(self) -> Wall | None:
        """Say what stands in the document's place. A long text that only speaks of such things is none."""
        if self._opens_with_password and self._has_title_of("login"):
            return "login"
        if self._size > _TEASER:
            return None
        for kind in WALLS:
            if self._has_title_of(kind):
                return kind
        if self._size > _NOTICE:
            return None
        if _CHALLENGE.search(self._markup):
            return "check"
        if self._asks_for_password:
            return "login"
        for kind in WALLS:
            if _says(kind, self._words):
                return kind
        if self._is_shell():
            return "shell"
        return None

    def _has_title_of(self, kind: Wall) -> bool:
        return _is_titled(kind, self._title) or _is_titled(kind, self._heading)

    def _opens_with_a_paywall(self) -> bool:
        """Look for a notice on a line of its own, where a teaser would end. Any amount of text may follow."""
        size = 0
        for block in self._blocks:
            if size > _TEASER:
                break
            if _letters(block) < _A_LINE and _says("paywall", " ".join(block.split())):
                return True
            size += _letters(block)
        return False

    def _is_shell(self) -> bool:
        if self._size < _FEWEST_LETTERS:
            return True
        if "url=" in self._meta.get("refresh", "").lower():
            return True
        if "<script" not in self._markup.lower():
            return False
        if _MOUNT.search(self._markup) and self._size < _FEWEST_IN_AN_APP:
            return True
        return all(_letters(block) < _FEWEST_IN_A_SENTENCE for block in self._blocks)


def is_login_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN_ADDRESS.search(f"{parts.hostname}{parts.path}"))


def _letters(text: str) -> int:
    """Measure a text. A character of Chinese, Japanese or Korean says as much as three letters."""
    return len(re.findall(r"\w", text)) + 2 * len(re.findall(r"[\u3040-\u9fff\uac00-\ud7af]", text))


def _says(kind: Wall, text: str) -> bool:
    folded = text.lower().replace("’", "'")
    return any(phrase in folded for phrase in _words()[kind]["phrases"])


def _is_titled(kind: Wall, title: str) -> bool:
    """Compare each part of a title such as "Sign in | The Courier"."""
    parts = re.split(r" [-–—·•] |[|:]", " ".join(title.lower().split()))
    return any(part.strip(" .…!?") in _words()[kind]["titles"] for part in parts)


@cache
def _words() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("walls.toml").read_text(encoding="utf-8"))
