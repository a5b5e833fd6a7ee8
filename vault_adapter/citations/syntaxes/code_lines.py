"""Lines of code: `src/a.py:12-30` in a code span, a `:44` after it, and a link to `a.py#L12`."""

import re
from collections.abc import Iterator

from vault_adapter.citations.locator import Locator, from_fragment, suffix_at
from vault_adapter.citations.model import Citation, CitationBody, Reference
from vault_adapter.citations.scan import Scan, Syntax
from vault_adapter.citations.target import Target
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy

_MAY_CITE = lazy(r":L?\d[\dL,:– -]*`|#L\d")
_RANGES = r"L?\d{1,7}(?:[-–]L?\d{1,7})?(?:, ?L?\d{1,7}(?:[-–]L?\d{1,7})?)*"
_IN_CODE = lazy(rf"(?P<path>[\w@.~+$()\[\]/\\-]{{1,300}})?(?P<lines>(?::|#(?=L)){_RANGES})(?::\d+)?")
_ONLY_LINES = lazy(_RANGES)
_AN_EXAMPLE = lazy(r"\b(?:e\.g\.|for example|such as|like|say),?\s\(?\Z", re.I)
_HAS_A_NAME = lazy(r"[^\W\d]")
_IN_LINK = lazy(r"L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_BETWEEN = lazy(r"[\s,;]*(?:and\s+)?")
_OPENING = lazy(r"\((?:see |cf\. )?\Z")
_GOVERNED = lazy(r"\b(?:in|at|from|of|by|to|on|see|is|are|and|or)\s\Z", re.I)
_ENDS_CLAUSE = lazy(r"[*_]*[ \t\r]*(?:[.,;:|]|$)", re.M)


def _find(scan: Scan) -> Iterator[Citation]:
    group: list[tuple[Reference, int, int]] = []
    for one in sorted([*_in_code_spans(scan), *_in_links(scan)], key=lambda one: one[1]):
        if group and not _BETWEEN.fullmatch(scan.page.text, group[-1][2], one[1]):
            yield _citation(scan.page, group)
            group = []
        group.append(one)
    if group:
        yield _citation(scan.page, group)


def _in_code_spans(scan: Scan) -> Iterator[tuple[Reference, int, int]]:
    page = scan.page
    cited: list[str] = []
    last_end = -1
    for span in page.verbatim:
        if span.kind != "code" or not scan.is_free(span.start):
            continue
        follows = cited and _BETWEEN.fullmatch(page.text, last_end, span.start)
        if follows and _ONLY_LINES.fullmatch(page.text, span.start + 1, span.end - 1):
            inside = span.start + 1, span.end - 1
            place = suffix_at(f":{page.text[slice(*inside)]}", 0)
            if place:
                last_end = span.end
                locator = place.locator._replace(lines_at=inside)
                yield Reference(Target("code", cited[-1]), inside, locator, span.end), span.start, span.end
            continue
        written = _IN_CODE.fullmatch(page.text, span.start + 1, span.end - 1)
        if not written or any(link.end > span.start for link in scan.links(span.start - 1, span.start)):
            continue
        path = (written["path"] or "").replace("\\", "/")
        if path:
            # A page gives a file's whole path once, and then only its name.
            path = next((whole for whole in reversed(cited) if f"/{whole}".endswith(f"/{path}")), path)
        elif follows:
            path = cited[-1]
        place = suffix_at(page.text[: written.end("lines")], written.start("lines"))
        target = Target("code", path)
        if place and _HAS_A_NAME.search(path) and _may_be_a_file(path) and scan.vault.is_known(target):
            cited.append(path)
            last_end = span.end
            at = (written.start(), written.start("lines")) if written["path"] else written.span()
            yield Reference(target, at, place.locator, span.end), span.start, span.end


def _in_links(scan: Scan) -> Iterator[tuple[Reference, int, int]]:
    page = scan.page
    for link in page.links:
        if link.external or not link.target or not _IN_LINK.fullmatch(link.fragment):
            continue
        target = Target("code", link.target)
        # A link into a source folder, or to a page, is read as any other link is.
        is_other = scan.vault.link_kind(link.target) in ("source-folder", "note")
        if not is_other and scan.is_free(link.start) and scan.vault.is_known(target):
            at = page.text.rfind(f"#{link.fragment}", link.start, link.end) + 1
            locator = _of_fragment(link.fragment, at)
            yield Reference(target, (link.start, link.end), locator, link.end), link.start, link.end


def _of_fragment(fragment: str, at: int) -> Locator:
    lines = re.sub(r"C\d+", "", fragment)
    locator = from_fragment(lines, at)
    # The numbers can be rewritten only where they stand in the link, with no columns among them.
    return locator if at and lines == fragment else locator._replace(lines_at=None)


def _may_be_a_file(path: str) -> bool:
    """Rule out `localhost:3000` and `node:18` without a look at the disk. `Makefile:12` is one."""
    return "." in path or "/" in path or path.endswith("file")


def _citation(page: Page, group: list[tuple[Reference, int, int]]) -> Citation:
    start, end = group[0][1], group[-1][2]
    text = page.text
    opening = _OPENING.search(text, max(0, start - 6), start)
    if opening and text[end : end + 1] == ")":
        start, end, in_text = opening.start(), end + 1, False
    else:
        is_named = any(link.start == start and not re.search(r"[:#]L?\d", link.text) for link in page.links)
        governed = _GOVERNED.search(text, max(0, start - 6), start)
        in_text = bool(is_named or governed or not _ENDS_CLAUSE.match(text, end))
    is_example = bool(_AN_EXAMPLE.search(text, max(0, start - 16), start))
    reading = CitationBody("bare", tuple(reference for reference, _, _ in group), tentative=is_example)
    return Citation("", start, end, 0, reading, ((start, end),), "code", in_text)


SYNTAX = Syntax(lambda page: (page.verbatim or page.links) and _MAY_CITE.search(page.text), _find)
