"""Decide when two URLs are the same document, and name its cached copy."""

import hashlib
import re
from functools import lru_cache
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from vault_adapter.patterns import lazy

_TRACKING = lazy(r"utm_.*|fbclid|gclid|mc_[ce]id")
_SHARING = lazy(r"(?:ref|ref_src|referrer|source|si|igshid|msockid|srsltid|smid|share|trk)=")
_VIDEO = lazy(
    r"(?:youtu\.be/|youtube(?:-nocookie)?\.com/(?:watch\?(?:\S*?&)?v=|shorts/|embed/|live/))([\w-]{6,})"
    r"|vimeo\.com/(\d{6,})",
    re.ASCII,
)
_ARXIV = lazy(
    r"(?:arxiv\.org/(?:abs|pdf|html|src|e-print)/|10\.48550/arxiv\.)"
    r"(?:(?P<new>\d{4}\.\d{4,5})|(?P<archive>[a-z-]+)(?:\.[a-z]{2})?/(?P<old>\d{7}))(?P<version>v\d+)?",
    re.IGNORECASE,
)
_DOI = lazy(r"https?://(?:dx\.|www\.)?doi\.org/(10\.\d{4,9}(?:/|%2F)[^?#]+)", re.IGNORECASE)


def canonical(url: str) -> str:
    """Return `url` without scheme, `www.`, fragment, tracking parameters or a closing slash."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return url
    host = parts.netloc.rpartition("@")[2].lower().removeprefix("www.")
    pairs = parse_qsl(parts.query, keep_blank_values=True)
    query = "&".join(f"{key}={value}" for key, value in pairs if not _TRACKING.fullmatch(key))
    return host + unquote(parts.path).rstrip("/") + (f"?{query}" if query else "")


def identity(url: str) -> str:
    """Return a looser form than `canonical`, which must stay as it is because copies are named after it."""
    if known := document_id(url):
        return " ".join(known)
    address, _, query = canonical(url).partition("?")
    address = re.sub(r"^(?:m|mobile|amp|dx)\.|(?<=\.)m\.(?=wikipedia)|/(?:index\.html?|amp)$", "", address)
    kept = sorted(pair for pair in query.split("&") if not _SHARING.match(pair))
    return f"{address.lower() if address.startswith('doi.org/') else address}?{'&'.join(kept)}"


def cached_stem(url: str) -> str:
    """Return the name of a URL's copy under assets/, before its extension.

    The hash keeps apart the URLs that the readable part does not.
    """
    address = canonical(url)
    readable = re.sub(r"[^a-z0-9]+", "-", address.lower())[:80].strip("-") or "page"
    return f"{readable}-{hashlib.sha256(address.encode(errors='replace')).hexdigest()[:8]}"


def work_url(url: str) -> str:
    """Return the one URL under which a work is fetched, however a citation spells it."""
    # Markdown may escape any punctuation in a link, as in `Schema_\(psychology\)`.
    url = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", url).replace("&amp;", "&")
    if any(paper := arxiv_id(url)) and "web.archive.org/" not in url:
        return f"https://arxiv.org/abs/{''.join(paper)}"
    if doi := doi_of(url):
        return f"https://doi.org/{quote(doi, safe='/():;')}"
    return url.partition("#")[0]


def document_id(url: str) -> tuple[str, str] | None:
    """Return the kind and value of an id that download tools put in a file's name."""
    if video := video_id(url):
        return "video id", video
    if any(paper := arxiv_id(url)):
        return "arXiv id", "".join(paper)
    return None


def video_id(url: str) -> str:
    video = _VIDEO.search(url)
    return video[1] or video[2] if video else ""


def arxiv_id(url: str) -> tuple[str, str]:
    """Return a paper's id, and its version if the URL names one. Both are empty for any other URL."""
    paper = _ARXIV.search(url)
    if not paper:
        return "", ""
    return paper["new"] or f"{paper['archive']}/{paper['old']}", paper["version"] or ""


def doi_of(url: str) -> str:
    """Return the DOI in a link to doi.org, in lower case."""
    doi = _DOI.match(url)
    return unquote(doi[1]).lower().rstrip("/") if doi else ""


@lru_cache(maxsize=16)
def name_pattern(identifier: str) -> re.Pattern[str]:
    """Match an id in a file's name. A name that gives no version fits any, and so does such an id."""
    bare, version = arxiv_id(f"arxiv.org/abs/{identifier}")
    archive, _, number = (bare or identifier).rpartition("/")
    start = rf"(?:^|{re.escape(archive)}[-_. ]?)" if archive else "(?<![A-Za-z0-9])"
    return re.compile(rf"{start}{re.escape(number)}(?:{version or 'v[0-9]+'})?(?![A-Za-z0-9])")
