"""What a citation says of the work that it cites: its title and authors, and when it was read."""

import re
from contextlib import suppress
from datetime import date, datetime

from vault_adapter.citations.model import Citation, Reference
from vault_adapter.citations.target import Resolution, Target
from vault_adapter.citations.titles import is_reference
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.tracking.tracked_vault import TrackedVault

_ACCESSED = lazy(
    r"\b(?:accessed|retrieved|visited)(?: on)?:? "
    r"(?P<day>\w+\.? \d{1,2},? \d{4}|\d{1,2} \w+\.?,? \d{4}|\d{4}-\d\d-\d\d)?",
    re.IGNORECASE,
)
_DAY_FORMS = ("%Y-%m-%d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_DATE_KEYS = ("accessed", "created", "date", "date_created", "ingested", "updated", "modified")
_ADDRESS = lazy(r"https?://\S+|\b10\.\d{4,9}/\S+|\b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b")
_LONGEST = 2000


def look_for(target: Target, also: tuple[Target, ...], page: Page, view: TrackedVault) -> list[Resolution]:
    """Follow a source's names, up to the first that leads to a file."""
    found = []
    for name in (target, *also):
        if name.kind == "citekey":
            found.append(view.locate_key(name.value, page))
        else:
            found.append(view.locate(name, page.path))
        if found[-1].paths:
            break
    return found


def description(page: Page, citation: Citation, reference: Reference, view: TrackedVault) -> str:
    """Return the words in which a reference gives its work's title and authors, if it does."""
    target = reference.target
    if target and target.kind == "citekey":
        entry = view.sources.citekeys(page).get(target.value)
        return f"{entry.author} {entry.title}" if entry and entry.title else ""
    if target and target.kind == "work" and len(citation.extent) == len(citation.reading.references):
        start, end = citation.extent[citation.reading.references.index(reference)]
        return _ACCESSED.sub(" ", _ADDRESS.sub(" ", page.text[start : min(end, start + _LONGEST)]))
    if not target or target.kind != "url" or citation.reading.kind != "bare":
        return ""
    text = _text_of(page, citation)
    if len(citation.reading.references) > 1 or not (is_reference(text) or citation.syntax == "numbered"):
        return ""
    return _ACCESSED.sub(" ", _ADDRESS.sub(" ", text))


def day_cited(page: Page, citation: Citation | None = None) -> str:
    """Return the day on which a source was read, by the citation or else the page. It may be unknown."""
    accessed = _ACCESSED.search(_text_of(page, citation)) if citation else None
    if accessed and accessed["day"] and (day := _day(accessed["day"])):
        return day
    days = (_day(page.frontmatter.text(key)[:10]) for key in _DATE_KEYS)
    return min(filter(None, days), default="")


def _text_of(page: Page, citation: Citation) -> str:
    start = max(citation.body_start, citation.start)
    return page.text[start : min(citation.end, start + _LONGEST)]


def _day(written: str) -> str:
    for form in _DAY_FORMS:
        with suppress(ValueError):
            return date.isoformat(datetime.strptime(re.sub("[.,]", "", written), form))
    return ""
