"""Crossref, doi.org, PubMed, ORCID and arXiv: one function each, from an identifier to a record."""

import json
import os
import re
from dataclasses import dataclass, replace
from html import escape, unescape
from typing import Any, Literal
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from vault_audit.core.web.client import PoliteClient
from vault_audit.core.web.fetch import Fetched

Status = Literal["found", "missing", "retracted", "unverifiable"]

_JSON = "application/json"
_ATOM = {"atom": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_TAKEN_BACK = ("retraction", "withdrawal", "removal")
_WITHDRAWN = re.compile(
    r"^\W*withdrawn\b|\b(?:paper|article|submission|manuscript|preprint|work) (?:has been|is|was) withdrawn",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Record:
    status: Status
    text: str = ""
    """What came back, as text that evidence can be quoted from."""
    note: str = ""
    """Why it is missing or unverifiable, or what notice the work carries."""
    title: str = ""
    authors: str = ""
    """Their family names."""
    abstract: str = ""
    """As HTML or JATS."""
    version: str = ""
    """Of an arXiv paper, such as `v2`."""
    updated: str = ""
    """The day of that version."""


def doi(client: PoliteClient, value: str) -> Record:
    contact = client.settings.contact
    query = f"?{urlencode({'mailto': contact})}" if contact else ""
    url = f"{client.settings.crossref_url.rstrip('/')}/works/{doi_path(value)}{query}"
    reply = client.get("crossref", 0.1 if contact else 0.2, url, _JSON)
    if reply.status == 200:
        return _work(json.loads(reply.body)["message"])
    if reply.status != 404:
        return _no_answer("Crossref", reply)
    # Crossref is one agency of several. Only doi.org can say that a DOI does not exist.
    url = f"{client.settings.doi_url.rstrip('/')}/{doi_path(value)}"
    reply = client.get("doi.org", 0.2, url, "application/vnd.citationstyles.csl+json")
    redirected = reply.url.partition("/10.")[0] != url.partition("/10.")[0]
    if reply.status == 404 and not redirected:
        return Record("missing", note="doi.org knows no such DOI")
    if reply.status == 200 and "json" in reply.media_type:
        return _work(json.loads(reply.body))
    if reply.status == 200 or redirected:
        return Record("found", f"DOI: {value}\nThe DOI is registered.", "its agency gave no details")
    return _no_answer("doi.org", reply)


def pubmed(client: PoliteClient, value: str) -> Record:
    key = os.environ.get("NCBI_API_KEY", "")
    query = {"db": "pubmed", "retmode": "json", "id": value, "tool": "citewatch"}
    query |= {name: given for name, given in (("email", client.settings.contact), ("api_key", key)) if given}
    url = f"{client.settings.pubmed_url.rstrip('/')}/esummary.fcgi?{urlencode(query)}"
    reply = client.get("pubmed", 0.1 if key else 0.34, url, _JSON)
    if reply.status != 200:
        return _no_answer("PubMed", reply)
    paper = json.loads(reply.body)["result"][value.lstrip("0")]
    if "error" in paper:
        return Record("missing", note="PubMed has no such id")
    text = _lines(
        Title=paper.get("title"),
        Authors=[author["name"] for author in paper.get("authors", [])],
        Journal=paper.get("fulljournalname") or paper.get("source"),
        Published=paper.get("pubdate"),
        Volume=paper.get("volume"),
        Pages=paper.get("pages"),
        Type=paper.get("pubtype"),
    )
    # PubMed writes a name as "Reed AB".
    names = (re.sub(r" [A-Z]{1,3}$", "", author["name"]) for author in paper.get("authors", []))
    record = Record("found", text, title=_plain(paper.get("title")), authors="; ".join(names))
    if "Retracted Publication" in paper.get("pubtype", []):
        return replace(record, status="retracted", note="PubMed lists it as a retracted publication")
    return record


def orcid(client: PoliteClient, value: str) -> Record:
    if not client.settings.orcid:
        return Record("unverifiable", note="`web.orcid` is off")
    reply = client.get("orcid", 0.1, f"{client.settings.orcid_url.rstrip('/')}/{value.upper()}/record", _JSON)
    if reply.status == 404:
        return Record("missing", note="ORCID has no such iD")
    if reply.status != 200:
        return _no_answer("ORCID", reply)
    record = json.loads(reply.body)
    name, activities = _dig(record, "person", "name"), record["activities-summary"]
    works = _dig(activities, "works", "group") or []
    text = _lines(
        Name=" ".join(filter(None, (_dig(name, part, "value") for part in ("given-names", "family-name")))),
        Employment=_affiliations(activities, "employment"),
        Education=_affiliations(activities, "education"),
        Count=f"{len(works)} works listed",
        Works=[_dig(group["work-summary"][0], "title", "title", "value") for group in works[:50]],
    )
    return Record("found", text)


def arxiv(client: PoliteClient, value: str) -> Record:
    url = f"{client.settings.arxiv_url.rstrip('/')}/query?{urlencode({'id_list': value})}"
    reply = client.get("arxiv", 3.0, url, "application/atom+xml")
    if reply.status != 200:
        return _no_answer("arXiv", reply)
    feed = ElementTree.fromstring(reply.body)
    if not feed.tag.endswith("}feed"):
        raise ValueError("not an Atom feed")
    entry = feed.find("atom:entry", _ATOM)
    if entry is None or "/abs/" not in entry.findtext("atom:id", "", _ATOM):
        return Record("missing", note="arXiv has no such id")
    summary, comment = (entry.findtext(tag, "", _ATOM) for tag in ("atom:summary", "arxiv:comment"))
    title = " ".join(entry.findtext("atom:title", "", _ATOM).split())
    authors = [name.text or "" for name in entry.findall("atom:author/atom:name", _ATOM)]
    text = _lines(
        Title=title,
        Authors=authors,
        Published=entry.findtext("atom:published", "", _ATOM)[:10],
        Journal=entry.findtext("arxiv:journal_ref", "", _ATOM),
        Comment=comment,
        Abstract=summary,
    )
    record = Record(
        "found",
        text,
        title=title,
        authors="; ".join(name.rpartition(" ")[2] for name in authors),
        abstract=escape(" ".join(summary.split()), quote=False),
        version="".join(re.findall(r"v\d+$", entry.findtext("atom:id", "", _ATOM))),
        updated=entry.findtext("atom:updated", "", _ATOM)[:10],
    )
    if _WITHDRAWN.search(comment) or _WITHDRAWN.search(summary[:200]):
        return replace(record, status="retracted", note="its arXiv entry says that it was withdrawn")
    return record


def _work(work: dict[str, Any]) -> Record:
    """Read a work from Crossref's JSON or from CSL, which differ in little but lists for strings."""
    # `update-to` stands on a notice itself, which is not the retracted work.
    notices = [(update.get("type", ""), update.get("DOI", "")) for update in work.get("updated-by", [])]
    date = (_dig(work, "issued", "date-parts") or [[]])[0]
    note = "; ".join(f"{kind.replace('_', ' ')} notice {notice}" for kind, notice in notices)
    text = _lines(
        Title=work["title"] if "title" in work else work["DOI"],
        Authors=[
            " ".join(filter(None, map(author.get, ("given", "family", "name", "literal"))))
            for author in work.get("author", [])
        ],
        Journal=work.get("container-title"),
        Publisher=work.get("publisher"),
        Published="-".join(f"{part:0>2}" for part in date if part),
        Volume=work.get("volume"),
        Pages=work.get("page"),
        Notices=note,
        Abstract=re.sub(r"<[^>]+>", " ", work.get("abstract", "")),
    )
    names = (one.get("family") or one.get("name") or one.get("literal") for one in work.get("author", []))
    return Record(
        "retracted" if _is_retracted(work.get("updated-by", [])) else "found",
        text,
        note,
        title=_plain(work.get("title")),
        authors="; ".join(filter(None, names)),
        abstract=work.get("abstract", ""),
    )


def _plain(title: str | list[str] | None) -> str:
    if isinstance(title, list):
        title = " ".join(title)
    return " ".join(unescape(re.sub(r"</?[a-z][^<>]*>", "", title or "")).split())


def _is_retracted(updates: list[dict[str, Any]]) -> bool:
    """Tell whether the latest notice that retracts or reinstates a work is a retraction."""
    deciding = [update for update in updates if update.get("type") in (*_TAKEN_BACK, "reinstatement")]
    deciding.sort(key=lambda update: _dig(update, "updated", "date-time") or "")
    return bool(deciding) and deciding[-1]["type"] in _TAKEN_BACK


def _affiliations(activities: Any, kind: str) -> list[str]:
    posts = []
    for group in _dig(activities, f"{kind}s", "affiliation-group") or []:
        for summary in group["summaries"]:
            post = summary[f"{kind}-summary"]
            years = "-".join(_dig(post, end, "year", "value") or "" for end in ("start-date", "end-date"))
            parts = (post.get("role-title"), _dig(post, "organization", "name"), years.strip("-") and years)
            posts.append(", ".join(filter(None, parts)))
    return posts


def _dig(value: Any, *keys: str) -> Any:
    """Follow keys into JSON in which any level may be null, as ORCID's private fields are."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _lines(**fields: Any) -> str:
    texts = {
        name: "; ".join(filter(None, value)) if isinstance(value, list) else str(value or "")
        for name, value in fields.items()
    }
    return "\n".join(f"{name}: {' '.join(text.split())}" for name, text in texts.items() if text.strip())


def doi_path(value: str) -> str:
    """Escape a DOI for a URL, also dots between slashes, so that it cannot climb the path."""
    return re.sub(r"(?<=/)\.\.?(?=/|$)", lambda dots: "%2E" * len(dots[0]), quote(value))


def _no_answer(service: str, reply: Fetched) -> Record:
    return Record("unverifiable", note=f"{service} answered HTTP {reply.status}")
