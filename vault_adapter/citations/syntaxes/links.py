"""Links that cite: into a source folder, to a page of a PDF, to Zotero, or to a URL set after a claim."""

import re
from collections.abc import Iterator

from vault_adapter.citations.link_groups import LinkGroup, Role, link_groups
from vault_adapter.citations.model import Citation, CitationBody
from vault_adapter.citations.quoted_text import highlight_after, highlight_before, with_quotes
from vault_adapter.citations.scan import Scan, Syntax
from vault_adapter.citations.target_syntax import mention_of
from vault_adapter.markdown.page import Block, Link
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_WORD = lazy(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_]+")
_LABEL = lazy(r"(?:\A|\n)\W*(?:[\w-]+ ){0,2}[\w-]+[*_]*[:：]{1,2}[\s*_]*\Z")
_AFTER_STOP = lazy(r"[.!?。！？][”\"’*_)]*\s*\Z")
_ENDS_LINE = lazy(r"[*_.。 \t\r]*(?:$|\||\^[\w-]+\s*$)", re.M)
_ENDS_SENTENCE = lazy(r"[*_]*(?:[.!?](?!\w)|[。！？])")
_GOVERNS_LINK = lazy(
    r"(?:\b(?:in|by|from|of|to|at|on|with|per|see|and|or|as|is|the|an?|read|also|via|visit)|[在见据于])[\s*_]*\Z",
    re.I,
)
_CITES_BEFORE = lazy(
    r"(?:\b(?:according to|per|citing|as (?:\w+ed|shown) (?:in|by))(?: the)?|根据|据)\s*\Z", re.I
)
_CITES_AFTER = lazy(
    r"""[*_]*(?:\ \w+)?\ (?:says?|said|(?:report|show|count|claim|record|list|put|find|add)(?:s|ed)?|found
      |(?:state|note|argue|estimate|conclude|observe|describe|measure)[sd]?|writes?|wrote|gives?)\b""",
    re.X,
)
_NO_SOURCE_NAME = lazy(
    r"""(?:\w+\ )?(?:here|link|docs?|documentation|(?:web)?site|home\ ?page|demo|download|repo|code|github
      |video|map|buy|more|details|slides|example|mirror|archived?|tickets|menu|recipe)""",
    re.I | re.X,
)
_TOUCHES = lazy(r"(?<=[A-Za-z\d%)”\",;])|(?<=\w\*\*)")
_LINK_TO_THE_WORK = lazy(r"[ ,]*\(?\[[^\[\]\n]{1,200}\]\(zotero://select/[^()\s]*\)\)?")
_POINTS = lazy(r".\s*(?:see|cf|e\.g)", re.I)
_CITE_ANYWHERE: set[Role] = {"page", "key", "source-folder"}
_FEWEST_WORDS = 3


def _find(scan: Scan) -> Iterator[Citation]:
    for group, block in link_groups(scan):
        if not scan.is_free(group.start):
            continue
        before = scan.page.masked[max(block.start, group.start - 200) : group.start]
        is_marker = (
            group.enclosed or all(map(_is_number, group.links)) or _is_site_marker(scan, group, before)
        )
        highlight, extent = _highlight(scan, block, group) if group.is_annotation else (None, None)
        in_text = not (is_marker or highlight or _trails(scan, group, before))
        cites = _in_sentence(scan, group, before) if in_text else _set_apart(scan, group, block, before)
        reading = _read(scan, group) if highlight or cites else None
        if not reading:
            continue
        whole, syntax = (group.start, group.end), "zotero" if group.is_zotero else "link"
        if group.roles == {"url"}:
            reading = reading._replace(tentative=not _is_surely_cited(scan, group, before))
        citation = Citation("", *whole, group.start, reading, (whole,), syntax, in_text)
        yield with_quotes(scan, citation, [highlight], extent) if highlight and extent else citation


def _highlight(scan: Scan, block: Block, group: LinkGroup) -> tuple[Span | None, Span | None]:
    """Find the words that an annotation's link stands after or before, and the extent of both together."""
    words = highlight_before(scan, block, group.start)
    if words:
        return words, (words[0], group.end)
    words = highlight_after(scan, block, group.start, group.end)
    if not words:
        return None, None
    # The link to the work, after the words, belongs to the same annotation.
    work = _LINK_TO_THE_WORK.match(scan.page.text, words[1], block.end)
    return words, (group.start, work.end() if work else words[1])


def _is_site_marker(scan: Scan, group: LinkGroup, before: str) -> bool:
    """Tell whether links that only name their sites are set into a sentence as a report's markers are."""
    if group.roles != {"url"} or not all(map(_names_its_site, group.links)) or not _WORD.search(before):
        return False
    is_domain = all("." in link.text for link in group.links)
    if is_domain and _TOUCHES.match(scan.page.text, group.start):
        return True
    names_a_page = is_domain and all(re.search(r"//[^/]+/\w", link.target) for link in group.links)
    ends_a_claim = names_a_page and _ENDS_SENTENCE.match(scan.page.prose, group.end)
    return bool(ends_a_claim or all(map(_is_from_chatbot, group.links))) and not _GOVERNS_LINK.search(before)


def _read(scan: Scan, group: LinkGroup) -> CitationBody | None:
    """Read the group's links and places, and leave out any ordinary link among them."""
    # The grammar would take `[[1]](url)` and `[[1](url)]` for wikilinks.
    text, numbered = scan.page.text, []
    for link in filter(_is_number, group.links):
        start = max(group.start, link.start - (text[link.start - 1] == "["))
        numbered.append(mention_of(link.target, start - group.start, link.end - group.start))
    reading = scan.read(group.start, group.end, known=tuple(filter(None, numbered)))
    references = tuple(
        reference
        for reference in (reading.references if reading else ())
        if any(link.start - 1 <= group.start + reference.at[0] < link.end for link in group.links)
    )
    return CitationBody("bare", references) if references else None


def _trails(scan: Scan, group: LinkGroup, before: str) -> bool:
    """Tell whether links without brackets come after their sentence, and are not a part of it."""
    text = scan.page.prose
    if _AFTER_STOP.search(before) or not before.strip():
        is_between = before.strip() and re.match(r" [A-ZА-Я][a-zа-я ]", text[group.end : group.end + 3])
        return bool(is_between or _ENDS_LINE.match(text, group.end)) or all(map(_names_its_site, group.links))
    ends = _ENDS_SENTENCE.match(text, group.end) or _ENDS_LINE.match(text, group.end)
    return bool(ends and (group.roles & _CITE_ANYWHERE or group.is_zotero)) and not _GOVERNS_LINK.search(
        before
    )


def _in_sentence(scan: Scan, group: LinkGroup, before: str) -> bool:
    text = scan.page.prose
    if _LABEL.search(before) or (
        not _WORD.search(before) and not re.match(r"[*_]*(?:'s|,)? ?[^\W\d]", text[group.end : group.end + 9])
    ):
        return False
    is_reported = _CITES_BEFORE.search(before) or _CITES_AFTER.match(text, group.end)
    return bool(group.roles & _CITE_ANYWHERE or (is_reported and "source" in group.roles))


def _set_apart(scan: Scan, group: LinkGroup, block: Block, before: str) -> bool:
    page = scan.page
    if not _WORD.search(page.plain((max(block.start, group.start - 1000), group.start))):
        # Alone in a paragraph it cites the block above. In a list it is only a link.
        is_alone = block.kind == "paragraph" and not _WORD.search(page.masked, group.end, block.end)
        return is_alone and (group.enclosed or bool(group.roles & {"page", "key"}))
    if _LABEL.search(before) and not group.enclosed:
        return False
    if group.roles != {"url"} or all(map(_is_number, group.links)):
        return True
    link = group.links[0]
    is_titled = link.text != link.target and not _names_its_site(link)
    if page.text[group.start - 2 : group.start] == ")]" or (
        is_titled and _POINTS.match(page.text, group.start, link.start)
    ):
        return False
    says_something = len(_WORD.findall(before)) >= _FEWEST_WORDS or re.search(r"\d", before)
    follows_claim = bool(says_something) or any(map(_is_from_chatbot, group.links))
    return follows_claim and (group.enclosed or all(map(_names_its_site, group.links)))


def _is_surely_cited(scan: Scan, group: LinkGroup, before: str) -> bool:
    """Tell whether a URL is a citation even with no saved copy. `the shop (https://…)` may only point."""
    link = group.links[0]
    if _is_number(link) or _is_from_chatbot(link):
        return True
    ends = _AFTER_STOP.search(before) or _ENDS_SENTENCE.match(scan.page.prose, group.end)
    is_named = link.text != link.target and not _NO_SOURCE_NAME.fullmatch(link.text)
    return bool(ends and is_named and re.search(r"//[^/]+/\w", link.target))


def _is_number(link: Link) -> bool:
    return (
        link.external
        and not link.label
        and bool(re.fullmatch(r"[\\\[(^]*[\d⁰¹²³⁴-⁹]{1,3}[\\\])]*", link.text))
    )


def _is_from_chatbot(link: Link) -> bool:
    return link.label.isdecimal() or bool(
        re.search(r"utm_source=(?:chatgpt|openai|perplexity)|#:~:text=", link.target)
    )


def _names_its_site(link: Link) -> bool:
    host = link.target.partition("//")[2].partition("/")[0].lower()
    return link.external and len(link.text) > 1 and link.text.lower().partition("+")[0] in host


SYNTAX = Syntax(lambda page: page.links or "://" in page.prose, _find)
