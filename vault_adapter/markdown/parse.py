"""Parse a page's text into the page model. No text makes it raise."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from link_styles.style import LinkStyle
from vault_adapter.files.read import Encoding
from vault_adapter.markdown.blocks import outline
from vault_adapter.markdown.frontmatter import read_frontmatter
from vault_adapter.markdown.page import Block, Footnote, Heading, Link, Marker, Page, Verbatim
from vault_adapter.markdown.prose import blank
from vault_adapter.patterns import lazy

_UTF8 = Encoding()
_COMMENT_ENDS = {"%%": "%%", "<!--": "-->"}
_COMMENT = re.compile("%%|<!--")
_DEFINITION = re.compile(r"[ \t]*\[\^(.+?)\]:[ \t]*", re.S)
_LOOSE_BODY = re.compile(r":[ \t]*([^\r\n]*(?:\r?\n[ \t]+[^\s\[][^\r\n]*)*+)")
_MARKER = re.compile(r"\[\^([^\[\]\r\n]{1,200})\]")
_INLINE = re.compile(r"\^\[((?:[^\[\]\n]++|\n(?![ \t\r]*\n)|\[(?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+\])++)\]")
_WITHIN_TEX = r"(?:[^\\\n]|\\\\|\\[^\[\]\n]|\\?\n(?![ \t\r>]*\n))"
_TEX_MATHS = lazy(
    rf"""(?mx)^[ \t>]*+(?:[-*+]\ )?(?P<maths>
        \\\((?=[^\n]{{0,200}}?(?:\\[A-Za-z]|[=^]))(?:[^\\\n]|\\[^)\n])*+\\\)
      | \\\[(?=[ \t\r]*\n|[^\n]{{0,200}}?(?:\\[A-Za-z]|[=^])){_WITHIN_TEX}*+\\\]
      | \\begin\{{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}}
        {_WITHIN_TEX}{{0,5000}}?\\end\{{(?P=name)\}}
    )(?=[.,]?[ \t\r]*$)"""
)
"""Display maths as chatbots and papers write it, on lines of its own. Markdown sees only escaped brackets."""


def parse_page(path: str, text: str, encoding: Encoding = _UTF8, style: LinkStyle | None = None) -> Page:
    frontmatter = read_frontmatter(text)
    start = frontmatter.body_start
    found = outline(text, start)
    comments: list[Verbatim] = []
    if "%%" in text or "<!--" in text:
        code = [(0, start), *found.code, *(one.span for one in found.verbatim if one.kind == "code")]
        comments = list(_comments(blank(text, code)))
    if comments:
        # A comment may hold a footnote or half a list, which must not shape what is around it.
        found = outline(_without_comments(text, comments), start)
    verbatim = sorted([*found.verbatim, *comments], key=lambda span: span.start)
    prose = blank(text, [(0, start), *found.code, *(one.span for one in verbatim)])
    if any(ending in prose for ending in ("\\]", "\\)", "\\end{")):
        maths = [Verbatim("display-math", *one.span("maths")) for one in _TEX_MATHS.finditer(prose)]
        prose = blank(prose, [one.span for one in maths])
        verbatim = _outermost([*verbatim, *maths])
    footnotes = [_definition(text, block) for block in found.blocks if block.kind == "footnote"]
    markers = _markers(prose, footnotes) if "[^" in prose else []
    footnotes += [
        Footnote("", *note.span(), *note.span(1))
        for note in _INLINE.finditer(prose)
        if prose[note.start() - 1 : note.start()] not in ("\\", "[")
    ]
    return Page(
        path=path,
        text=text,
        encoding=encoding,
        frontmatter=frontmatter,
        prose=prose,
        blocks=tuple(found.blocks),
        headings=tuple(_heading(text, block) for block in found.blocks if block.kind == "heading"),
        links=tuple(_with_styled(found.links, style, prose) if style else found.links),
        footnotes=tuple(sorted(footnotes, key=lambda footnote: footnote.start)),
        markers=tuple(markers),
        verbatim=tuple(verbatim),
        block_quotes=tuple(found.block_quotes),
        emphasis=tuple(found.emphasis),
    )


def _outermost(spans: list[Verbatim]) -> list[Verbatim]:
    kept: list[Verbatim] = []
    for span in sorted(spans, key=lambda span: span.start):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return kept


def _comments(text: str) -> Iterator[Verbatim]:
    """Find closed comments only: a stray `%%` must not hide the rest of a page from the audit."""
    position, unclosed = 0, set()
    while opening := _COMMENT.search(text, position):
        closing = _COMMENT_ENDS[opening[0]]
        end = -1 if closing in unclosed else text.find(closing, opening.end())
        if end < 0:
            unclosed.add(closing)
            position = opening.end()
        else:
            position = end + len(closing)
            yield Verbatim("comment", opening.start(), position)


def _without_comments(text: str, comments: Sequence[Verbatim]) -> str:
    blanked = list(blank(text, (comment.span for comment in comments)))
    for _, start, end in comments:
        # Spaces in front of text would make an indented code block of it.
        if text[end : end + 80].partition("\n")[0].strip():
            blanked[max(start, text.rfind("\n", start, end) + 1)] = "%"
    return "".join(blanked)


def _heading(text: str, block: Block) -> Heading:
    written = text[block.start : block.end]
    if written.startswith("#"):
        written = written.lstrip("#")
        closed = written.rstrip("#")
        written = closed if closed.endswith((" ", "\t")) else written
    else:
        written = written.rpartition("\n")[0]
    return Heading(int(block.info), " ".join(written.split()), block.start, block.end)


def _definition(text: str, block: Block) -> Footnote:
    head = _DEFINITION.match(text, block.start, block.end)
    label, body_start = (head[1], head.end()) if head else ("?", block.end)
    return Footnote(label, block.start, block.end, body_start, block.end)


def _markers(prose: str, footnotes: list[Footnote]) -> list[Marker]:
    """Find the markers. A definition that Markdown misses, as inside an HTML block, joins `footnotes`."""
    defined = {footnote.body_start - 1 for footnote in footnotes} | {footnote.start for footnote in footnotes}
    labels = {footnote.label.casefold() for footnote in footnotes}
    markers = []
    for marker in _MARKER.finditer(prose):
        start, label = marker.start(), marker[1]
        before = prose[max(start - 4, 0) : start]
        if start in defined or before.endswith("\\") or (" " in label and label.casefold() not in labels):
            continue
        begins_line = start == 0 or before.rstrip(" ").endswith("\n")
        if begins_line and (body := _LOOSE_BODY.match(prose, marker.end())):
            footnotes.append(Footnote(label, start, body.end(), *body.span(1)))
        else:
            markers.append(Marker(label, *marker.span()))
    return markers


def _with_styled(links: list[Link], style: LinkStyle, prose: str) -> list[Link]:
    """Add the links in the vault's own form. One takes the place of the plain link that it wraps."""
    styled = sorted((start, end, slug) for slug, start, end in style.parse(prose))
    if not styled:
        return links

    def wrapped(link: Link) -> bool:
        index = bisect_right(styled, link.start, key=lambda found: found[0]) - 1
        return index >= 0 and link.start < styled[index][1]

    exact = {(link.start, link.end): link for link in links}
    own = [exact.get((start, end), Link(slug, "", slug, start, end)) for start, end, slug in styled]
    return sorted([*own, *(link for link in links if not wrapped(link))], key=lambda link: link.start)
