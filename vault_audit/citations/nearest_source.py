"""Offer the file that a citation of a missing source most likely means."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from vault_adapter.citations.find import citations_of
from vault_adapter.citations.target import Target
from vault_adapter.files.listing import fold_name
from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_adapter.sources.source_page import declared_sources
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.codes import SOURCE_MISSING
from vault_audit.citations.surroundings import surroundings
from vault_audit.core.finding import Finding, Fix

_ALIKE = 88
"""The likeness of two names, in percent, from which one may be a misspelling of the other."""
_ALIKE_WORDS = 65
_NUMBERING = lazy(r"\d+|\b(?:[ivx]+|[a-z])$")
_OFFERED = 3
_SUFFIXES = lazy(r"(?:\.[a-z][a-z\d]{0,4})+$")
_HASH = lazy(r"[-_.](?=[a-f]*\d)[0-9a-f]{8,64}$")


def with_nearest_sources(findings: Sequence[Finding], page: Page, view: TrackedVault) -> list[Finding]:
    """Give each missing source the fixes that correct its name, wherever the page cites it."""
    names = {one.source for one in findings if one.code == SOURCE_MISSING.name and not one.fixes}
    if not names or not view.may_search:
        return list(findings)
    uses: dict[Target, list[Span]] = {}
    for target, (start, end) in _targets(page, view):
        at = page.text.find(target.value, start, end)
        if target.value in names and target.kind in ("page", "path") and at >= 0:
            uses.setdefault(target, []).append((at, at + len(target.value)))
    fixes = {target.value: tuple(_fixes(page, view, target, spans)) for target, spans in uses.items()}
    mended = []
    for finding in findings:
        if finding.code == SOURCE_MISSING.name and fixes.get(finding.source):
            finding = finding._replace(fixes=fixes[finding.source])
        mended.append(finding)
    return mended


def _targets(page: Page, view: TrackedVault) -> Iterator[tuple[Target, Span]]:
    for citation in citations_of(page, surroundings(page, view)):
        for reference in citation.reading.references:
            if reference.target:
                yield reference.target, citation.on_page(reference.at)
    for declared in declared_sources(page):
        yield declared.target, declared.span


def _fixes(page: Page, view: TrackedVault, target: Target, spans: list[Span]) -> Iterator[Fix]:
    # A source page that names a missing file is what has to be corrected, and not the link to it.
    if view.locate(target, page.path).via:
        return
    vault = view.vault
    candidates = [*vault.files.named(posixpath.basename(target.value)), *view.source_names()]
    if target.kind == "page":
        candidates += vault.pages()
    for path in _nearest(target.value, candidates):
        for name in _spellings(target, path):
            edits = tuple(Edit(start, end, name) for start, end in sorted(set(spans)))
            if path != page.path and _leads_to(page, view, edits, path):
                yield Fix(f"Cite {path}", edits)
                break


def _nearest(written: str, paths: Sequence[str]) -> list[str]:
    """Return the paths whose names are most like the one written."""
    from rapidfuzz import fuzz, process

    wanted = _words_of(written)
    if not wanted:
        return []
    names = {path: _words_of(path) for path in paths}
    found = process.extract(wanted, names, scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=20)
    alike = [(score, path) for name, score, path in found if not _is_another_work(wanted, name)]
    return [path for score, path in alike if score == alike[0][0]][:_OFFERED]


def _is_another_work(wanted: str, name: str) -> bool:
    """Two works of one series differ by a number, a letter or a whole word, and not by a misspelling."""
    from rapidfuzz import fuzz

    if _NUMBERING.findall(wanted) != _NUMBERING.findall(name):
        return True
    only_wanted = "".join(word for word in wanted.split() if word not in name.split())
    only_found = "".join(word for word in name.split() if word not in wanted.split())
    if only_wanted.startswith(only_found) or only_found.startswith(only_wanted):
        return False
    return fuzz.ratio(only_wanted, only_found) < _ALIKE_WORDS


@lru_cache(maxsize=20_000)
def _words_of(path: str) -> str:
    stem = _HASH.sub("", _SUFFIXES.sub("", fold_name(posixpath.basename(path))))
    return " ".join(re.findall(r"[^\W_]+", stem))


def _spellings(target: Target, path: str) -> list[str]:
    """List the ways to name a file, first the one that is most like the way in which it was named."""
    names = [path, f"`{path}`"]
    if "/" not in target.value:
        names.insert(0, posixpath.basename(path))
    if target.kind == "page" and not target.value.endswith(".md"):
        return [name.removesuffix(".md") for name in names[:-1]]
    return names


def _leads_to(page: Page, view: TrackedVault, edits: Sequence[Edit], path: str) -> bool:
    """Read the page as the edits would leave it. A sign in a name may end it early, or break YAML."""
    after = parse_page(page.path, apply_edits(page.text, edits), page.encoding, view.vault.link_style)
    if after.frontmatter.error and not page.frontmatter.error:
        return False
    name = edits[0].text.strip("`")
    named = [target for target, _ in _targets(after, view) if target.value == name]
    if not named:
        return False
    found = view.locate(named[0], page.path)
    return bool(found.paths) and path in (*found.paths, found.via)
