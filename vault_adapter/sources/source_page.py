"""Read what a page says of its own sources: its `sources:` or `source:` key, or its `Source:` line."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from vault_adapter.citations.target import Target
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_adapter.sources.source_lines import (
    LONGEST,
    files_in,
    is_file_name,
    own_source_lines,
    source_lines,
    urls_at,
    urls_in,
)

SOURCE_KEYS = ("source", "source_file", "source_path", "source_url", "raw", "raw_file", "raw_path", "url")
"""The keys by which a source page or a clipping names its one origin."""

_ATTACHMENT_KEYS = ("file", "pdf", "attachment", "attachments", "original", "source_files", "raw_source")
_KEY = lazy(
    r"^[\"']?(?P<key>sources?(?:[_ -]?(?:file|path|url|document)s?)?"
    r"|raw(?:[_-](?:file|path|source)s?)?)[\"']? *:"
    r"(?P<value>.*(?:\n(?:[ \t\r#\]-].*)?$)*)",
    re.IGNORECASE | re.MULTILINE,
)
_URL_LINE = lazy(r"^[ \t>*+_-]*(?:url|link)[*_]*:.*", re.IGNORECASE | re.MULTILINE)
_QUOTED = r"\"(?P<double>(?:[^\"\\]|\\.)*)\"|'(?P<single>(?:[^']|'')*)'"
_FLOW_ITEM = lazy(
    r"(?P<dash>\{\s*)?(?:(?P<field>[a-z_]+): +)?"
    rf"(?:{_QUOTED}|(?P<bare>\[\[(?!\[)[^\[\]]+\]\]|[^\s,\[\]{{}}][^,\[\]{{}}\n]*))"
)
_BLOCK_ITEM = lazy(
    rf"^[ \t]*(?P<dash>-[ \t]+)?(?:(?P<field>[a-z_]+):[ \t]+)?(?:{_QUOTED}|(?P<bare>[^\s#].*))", re.MULTILINE
)
_NAMING_FIELDS = (None, "path", "file", "url", "source", "raw", "resource", "link", "href", "page", "slug")
_NOTHING = ("", "~", "null", "none", "n/a", "[]", "-", ">", ">-", "|", "|-")
_SLUG = lazy(r"[^\W_][\w.@-]*")
_PLAIN_FILE = lazy(r"[^\W_][\w-]{0,240}\.(?:md|txt|pdf)")
# One document's name may hold any stop, bracket or dash, but no second such ending.
_DOCUMENT = r"\.(?:md|txt|pdf|html?|epub|docx)"
_WHOLE_FILE = lazy(rf"(?:(?!{_DOCUMENT}\b|\[\[|: )[^/`\n])+{_DOCUMENT}", re.I)
_SLUG_LIST = lazy(r"[a-z0-9]+(?:[-_][a-z0-9]+)+(?:, *[a-z0-9]+(?:[-_][a-z0-9]+)+)+")
_SOURCES_HEADING = lazy(r"sources?|source (?:files?|documents?)|raw sources?", re.IGNORECASE)
_SOURCE_TYPE = lazy(r"^(?:type|category): *[\"']?(?:source|summary|literature)", re.I | re.M)
_SOURCE_NAME = lazy(r"(?:^|/)(?:(?:sources|summaries)/|(?:source|src)[-_])[^/]*$", re.IGNORECASE)
_NOT_SOURCES = ("concept", "entit", "analys", "synthes", "comparison", "overview")
_OWN_REFERENCES = lazy(r"^references:.*?\bid:", re.M | re.S)
_MOST = 200


class DeclaredSource(NamedTuple):
    """One source that a page names for all of its text."""

    target: Target
    also: tuple[Target, ...]
    """Other names for the same source, such as its URL."""
    span: Span
    """Where it is written."""
    tentative: bool = False
    """It may be no more than a description, as in `source: Wikipedia`, so it is never called missing."""


class Named(NamedTuple):
    files: tuple[tuple[str, ...], ...]
    """For each file, the ways to read its name."""
    urls: tuple[str, ...]
    declared: bool
    """The page has such a line or key, even if that names neither a file nor a URL."""


def declared_sources(page: Page) -> list[DeclaredSource]:
    """Return the sources that cover whatever no marker on the page does. It does not load the YAML."""
    listed: list[DeclaredSource] = []
    single: list[DeclaredSource] = []
    for is_list, names in _frontmatter_entries(page):
        (listed if is_list else single).extend(names)
    for line in own_source_lines(page):
        single += _names_in(page.text[slice(*line.span)], line.span[0])
    if not listed and not single:
        listed = list(_under_heading(page))
    itself = Target("page", page.path.removesuffix(".md"))
    if not listed and not single and is_source_page(page):
        return [DeclaredSource(itself, (), (page.frontmatter.body_start,) * 2, tentative=True)]
    files = [one for one in (*listed, *single) if one.target.kind != "url" and not one.tentative]
    urls = [one for one in single if one.target.kind == "url"]
    if files:
        # Beside a file, the URL or the description in a Source line tells where that file came from.
        found = [*listed, *(one for one in single if one in files)]
        if len({_identity(one.target) for one in files}) == 1:
            origins = tuple(one.target for one in urls)
            found = [one._replace(also=one.also + origins) if one in files else one for one in found]
    else:
        found = [*listed, *(one._replace(also=(*one.also, itself)) for one in urls or single)]
    return list({_identity(one.target): one for one in reversed(found[:_MOST])}.values())[::-1]


def named_sources(page: Page) -> Named:
    """Return the files and URLs that a source page gives as its source."""
    values = [page.text[slice(*line.span)] for line in source_lines(page) if line.bold or line.own]
    values += [item[:LONGEST] for key in SOURCE_KEYS for item in page.frontmatter.items(key) if item]
    declared = bool(values)
    values += [item[:LONGEST] for key in _ATTACHMENT_KEYS for item in page.frontmatter.items(key)]
    values += [f"arXiv:{page.frontmatter.text(key)}" for key in ("arxiv", "arxiv_id")]
    values += [page.frontmatter.text(key) for key in ("arxiv", "zotero")]
    doi = re.search(r"10\.\d{4,9}/\S+", page.frontmatter.text("doi") or page.frontmatter.text("DOI"))
    files = [named.readings for text in values[:50] for named in files_in(text)]
    urls = [url for text in values[:50] for url in urls_in(text)]
    if doi and not urls:
        urls.append(f"https://doi.org/{doi[0]}")
    if not files and not is_synthesis(page):
        listed = [one for is_list, names in _frontmatter_entries(page) if is_list for one in names]
        files = [
            tuple(name.value for name in (one.target, *one.also) if name.kind != "url") for one in listed
        ]
        # A source page often lists its own slug, which says nothing.
        files = [readings for readings in files if readings and readings[0] != page.slug]
        urls += [one.target.value for one in listed if one.target.kind == "url"]
    if not files and not urls and is_source_page(page):
        start = page.frontmatter.body_start
        lines = _URL_LINE.findall(page.text, start, start + LONGEST)
        urls = [url for line in lines for url in urls_in(line)]
    return Named(tuple(dict.fromkeys(files)), tuple(dict.fromkeys(urls)), declared)


def is_sources_key(key: str) -> bool:
    return bool(_KEY.match(f"{key}:"))


def named_bibliographies(page: Page) -> str:
    """Return the files under `bibliography:`, one to a line. A page with `references:` is one itself."""
    names = [item.strip("[]").partition("|")[0] for item in page.frontmatter.items("bibliography")]
    if "references" in page.frontmatter.yaml and _OWN_REFERENCES.search(page.frontmatter.yaml):
        names.insert(0, posixpath.basename(page.path))
    return "\n".join(names).replace("\0", "")


def is_source_page(page: Page) -> bool:
    """Say whether a page calls itself the summary of a source, by its name, folder or type."""
    return is_source_path(page.path) or bool(_SOURCE_TYPE.search(page.frontmatter.yaml))


def is_source_path(path: str) -> bool:
    return bool(_SOURCE_NAME.search(path))


def is_synthesis(page: Page) -> bool:
    """Say whether a page is a concept, an entity or an analysis, by its keys, its folder or its footnotes."""
    kinds = [*map(page.frontmatter.text, ("type", "category")), *page.path.split("/")[:-1]]
    kinds = [kind.lower() for kind in (*kinds, *page.frontmatter.items("tags"))]
    if is_source_page(page) or any(kind in ("source", "sources") for kind in kinds):
        return False
    return bool(page.footnotes) or any(kind.startswith(_NOT_SOURCES) for kind in kinds)


def own_citekey(page: Page) -> str:
    """Return the key of the work that a literature note is about."""
    keys = (page.frontmatter.text(name) for name in ("citekey", "citation-key", "citationKey", "bibtex_key"))
    return next(filter(None, keys), page.slug if page.slug.startswith("@") else "").removeprefix("@")


def _frontmatter_entries(page: Page) -> Iterator[tuple[bool, list[DeclaredSource]]]:
    for entry in _KEY.finditer(page.frontmatter.yaml):
        value, at = entry["value"], page.frontmatter.start + entry.start("value")
        opening = value.lstrip()
        flow = opening.startswith("[") and not re.match(r"\[[^\[\]]*\]\(", opening)
        names: list[DeclaredSource] = []
        in_mapping = False
        for item in (_FLOW_ITEM if flow else _BLOCK_ITEM).finditer(value, 0, 50 * LONGEST):
            group, parts = item.lastgroup or "bare", item.groupdict()
            text = item[group] if group != "bare" else re.sub(r"\s+#\s.*|\s+$", "", item[group])
            in_mapping &= bool(parts["field"]) and not parts["dash"]
            if parts["field"] not in _NAMING_FIELDS or text.lower() in _NOTHING or "{{" in text:
                continue
            if parts["field"] == "page" and re.fullmatch(r"[\d\s,–-]+|[ivx]+", text):
                continue
            if group != "bare":
                text = text.replace("''", "'") if group == "single" else re.sub(r"\\([\\\"])", r"\1", text)
            more = _names_in(text[:LONGEST], at + item.start(group), whole=True)
            if flow and group == "bare" and more and names and names[-1].tentative:
                # A comma in a file's name, without quotes, parts it in two.
                joined = Target("path", f"{names[-1].target.value}, {text}")
                more[0] = more[0]._replace(also=(*more[0].also, joined))
            if in_mapping and names:
                names[-1] = names[-1]._replace(also=(*names[-1].also, *(one.target for one in more)))
            else:
                names += more
            in_mapping = bool(parts["field"])
        yield entry["key"].lower().endswith("s"), names


def _names_in(text: str, at: int, whole: bool = False) -> list[DeclaredSource]:
    """Read one value. With `whole` it is an item of YAML, so that all of it may be one name."""
    name = text.strip(" \t\r\n*_" if not whole else None)
    start = at + text.find(name)
    span = start, start + len(name)
    if _PLAIN_FILE.fullmatch(name):
        return [DeclaredSource(Target("path", name), (), span)]
    found = [DeclaredSource(Target("url", url), (), (at + a, at + b)) for (a, b), url in urls_at(text)]
    if not found and _SLUG.fullmatch(name) and not is_file_name(name):
        # A capitalised word or a site's name is more likely a description than a slug.
        tentative = name != name.lower() or not re.search(r"[-_]", name) or "." in name
        return [DeclaredSource(Target("page", name), (Target("path", name),), span, tentative)]
    if whole and not found and _SLUG_LIST.fullmatch(name):
        return [one for slug in _SLUG.finditer(text) for one in _names_in(slug[0], at + slug.start())]
    if name.startswith("@") and _SLUG.fullmatch(name[1:]):
        return [DeclaredSource(Target("citekey", name[1:]), (), span)]
    if whole and not found and _WHOLE_FILE.fullmatch(name):
        return [DeclaredSource(Target("path", name), (), span)]
    files = files_in(text)
    bare = whole or (len(name.split()) < 6 and "/" not in name)
    if (
        bare
        and len(files) == 1
        and files[0].span[1] == len(text.rstrip())
        and not re.search(r"[\]`)]$", name)
    ):
        files = [files[0]._replace(span=(start - at, files[0].span[1]), readings=(name, *files[0].readings))]
    for (a, b), readings, link in files:
        first = readings[0] if link or bare or "/" in readings[0] else readings[-1]
        others = tuple(Target("path", other) for other in dict.fromkeys(readings[:12]) if other != first)
        if link or is_file_name(first) or not found:
            target = Target("page" if link else "path", first)
            found.append(DeclaredSource(target, others, (at + a, at + b), not (link or is_file_name(first))))
    if not found and name:
        found = [DeclaredSource(Target("page", name.partition("\n")[0][:200]), (), span, tentative=True)]
    return sorted(found, key=lambda one: one.span)


def _under_heading(page: Page) -> Iterator[DeclaredSource]:
    """Read the bullets under a `Sources` heading. A numbered list there holds references instead."""
    heading = next((one for one in page.headings if _SOURCES_HEADING.fullmatch(one.text.strip("*: "))), None)
    if heading is None:
        return
    end = next((one.start for one in page.headings if one.start > heading.start), len(page.text))
    for item in re.compile(r"^[-*+] (?!\[\d)(.*)", re.MULTILINE).finditer(page.text, heading.end, end):
        if names := _names_in(item[1][:LONGEST], item.start(1)):
            yield names[0]._replace(also=(*names[0].also, *(one.target for one in names[1:])), tentative=True)


def _identity(target: Target) -> str:
    """Return what two spellings of one file's name have in common."""
    return target.value if target.kind == "url" else posixpath.basename(target.value.rstrip("/")).lower()
