"""Read a footnote as people write it: `target locator — "quote"`, and its many variants.

Links and quotations are found first and blanked out, so that nothing inside them is taken for a
locator. What is left is a head (sources and places) and, after a dash, a tail (quotes or prose).
"""

import re
from bisect import bisect_left

from link_styles.style import LinkStyle
from vault_adapter.citations.attach import attach
from vault_adapter.citations.locator import NOWHERE, Written, locators_in
from vault_adapter.citations.model import CitationBody, Reference
from vault_adapter.citations.quote_marks import Marked, quotations
from vault_adapter.citations.target import Target
from vault_adapter.citations.target_syntax import Mention, links_in, path_in_code, paths_in, spaced_names
from vault_adapter.citations.titles import is_reference, is_title, names_a_work
from vault_adapter.markdown.prose import blank
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy

_BLANK = "\0"
_TAG = lazy(r"[*_]{0,2}\\?[\[(](?:synthesis|synthesi[sz]ed|paraphrase)\\?[\])][*_]{0,2}", re.I)
_SEPARATOR = lazy(r"(?<=\s)(?:[-–−‒]{1,3})(?=\s|\0)|[—―]{1,2}|(?<=[\w\])\0])[:：](?=\s|\0)")
_LEAD_IN = lazy(r"[\s*_(]*(?:(?:sources?|from|via|per|in|refs?|источник|quelle|来源)[\s:：.*_]*)?", re.I)
_NAMES_HEADING = lazy(r"(?:§|\b(?:section|heading|chapter|under|titled?|slide|table|figure)):?\s?$", re.I)
_ENDS_LOCATOR = lazy(r"\s*(?:$|[\0)\];,.:—―]|[-–]{1,3}\s)")
_SLUG = lazy(r"[a-z0-9]+(?:[-_][a-z0-9]+)+(?=\s+(?:§|L\d|pp?\.|\[))")
_ONLY_FILE = lazy(r"[\w-][\w.-]{0,250}\.(?:md|txt|pdf)")
_IDEOGRAPH = lazy(r"[\u3040-\u9fff]")
_SCARE_QUOTE_WORDS = 3
_HEADING_WORDS = 8


def read_footnote(
    text: str, style: LinkStyle | None = None, inline: bool = False, known: tuple[Mention, ...] = ()
) -> CitationBody | None:
    """Return what `text` cites, or None for a remark. `known` adds targets that the caller found."""
    if _ONLY_FILE.fullmatch(text):
        return CitationBody("bare", (Reference(Target("path", text), (0, len(text)), NOWHERE, len(text)),))
    mentions, marked, blanked = _scan(text, style, inline, known)
    has_title = bool(marked) and is_title(text, marked[0], mentions)
    marked = marked[has_title:]
    tag = _TAG.search(blanked)
    if tag:
        blanked = _blank(blanked, [tag.span()], " ")
    mentions, head_end, tail = _split(blanked, mentions, marked, tag.end() if tag else None)
    marked, blanked = _without_headings(text, blanked, marked, mentions, head_end)
    places = _places(blanked, mentions, head_end, tail)
    quoted = [] if tag else _real_quotes(text, blanked, marked, tail)
    references, quotes = attach(text, blanked, mentions, places, quoted, head_end)

    leads = bool(mentions) and bool(_LEAD_IN.fullmatch(text, 0, mentions[0].start))
    is_entry = has_title or any(
        m.target.kind == "citekey" or (m.strong and is_reference(text)) for m in mentions[:1]
    )
    located = any(place.locator._replace(other=False).names_a_place for place in places)
    if not mentions and not tag:
        opens = bool(quoted) and quoted[0].mark != "`" and not text[tail : quoted[0].start].strip()
        if not quoted or not (located or (opens and not inline)):
            return None
        # It does name its source, though in a way that leads to no file. It is counted as unread.
        if names_a_work(blanked):
            return None
    if quotes:
        remark = not (is_entry or leads or located or tail or not text[: quoted[0].start].strip()) and bool(
            mentions
        )
        return CitationBody("quote", references, quotes, tentative=remark)
    start = len(text) - len(text[tail:].lstrip()) if tail else len(text)
    description = " ".join(_TAG.sub("", text[start:]).split())
    tentative = not (tag or is_entry or located or (leads and (tail or _only_names(blanked, places))))
    kind = "synthesis" if tag else "bare"
    return CitationBody(kind, references, (), description, (start, len(text)), tentative)  # type: ignore[arg-type]


def _only_names(blanked: str, places: list[Written]) -> bool:
    rest = _blank(blanked, [(place.start, place.end) for place in places])
    return len(re.findall(r"\w+", re.sub(r"\([^()]*\)|,[^\0]*", "", rest))) <= 1


def _blank(text: str, spans: list[Span], filler: str = _BLANK) -> str:
    return blank(text, spans, filler)


def _scan(
    text: str, style: LinkStyle | None, inline: bool, known: tuple[Mention, ...]
) -> tuple[list[Mention], list[Marked], str]:
    """Find the possible targets and the quotations, and blank both out of the text."""
    links = links_in(text, style, known)
    marked = quotations(_blank(text, [(link.start, link.end) for link in links], "x"))
    starts = [mark.start for mark in marked]
    mentions = [
        link for link in links if not (at := bisect_left(starts, link.start)) or marked[at - 1].end < link.end
    ]
    blanked = _blank(text, [(m.start, m.end) for m in mentions] + [(m.start, m.end) for m in marked])
    spaced = spaced_names(blanked)
    if inline:
        mentions += spaced + paths_in(_blank(blanked, [(name.start, name.end) for name in spaced]))
    else:
        # In a definition the words before a name are more often prose, so the longer name is tried second.
        longer = {name.name_end: (name.target,) for name in spaced}
        paths = [path._replace(also=longer.get(path.name_end, ())) for path in paths_in(blanked)]
        # No bare path ends where a name such as `Report (final).pdf` does.
        mentions += paths or spaced
    blanked = _blank(blanked, [(mention.start, mention.end) for mention in mentions])
    first = min((mention.start for mention in mentions), default=len(text))
    quoted = []
    for mark in marked:
        path = path_in_code(text, mark.start, mark.end, len(mark.mark)) if mark.mark[0] == "`" else None
        after_dash = first < mark.start and re.search(
            r"[-–—:]\s*$", text[max(0, mark.start - 4) : mark.start]
        )
        if path and not after_dash:
            mentions.append(path)
            first = min(first, path.start)
        else:
            quoted.append(mark)
    if not mentions and (slug := _SLUG.match(text)):
        mentions.append(Mention(*slug.span(), Target("page", slug[0]), NOWHERE, slug.end()))
    return sorted(mentions), quoted, _blank(blanked, [(mention.start, mention.end) for mention in mentions])


def _split(
    blanked: str, mentions: list[Mention], marked: list[Marked], tag_end: int | None
) -> tuple[list[Mention], int, int]:
    """Return the mentions that are sources, the end of the head, and the start of the tail (0 for none)."""
    if any(mention.strong for mention in mentions):
        first = next(index for index, mention in enumerate(mentions) if mention.strong)
        mentions = mentions if _LEAD_IN.fullmatch(blanked, 0, mentions[0].start) else mentions[first:]
    separators = list(_SEPARATOR.finditer(blanked, mentions[0].end if mentions else 0))
    # A colon may belong to a section's name, so a dash is the better separator.
    separator = next(
        (one for one in separators if one[0] not in ":："), separators[0] if separators else None
    )
    head_end, tail = separator.span() if separator else (len(blanked), 0)
    if tag_end is not None:
        after = tag_end
        for place in locators_in(
            blanked, tag_end, next((s.start() for s in separators if s.start() >= tag_end), len(blanked))
        ):
            if blanked[after : place.start].strip(" \t\r\n,\0"):
                break
            after = place.end
        closing = re.compile(r"[\s,\0]*?(?:[-–−‒—―]{1,3}|[:：])").match(blanked, after)
        if closing or (head_end >= after and blanked[after:head_end].strip()):
            head_end, tail = after, closing.end() if closing else after
    starts = [mark.start for mark in marked]
    kept = []
    for index, mention in enumerate(mentions):
        until = mentions[index + 1].start if index + 1 < len(mentions) else len(blanked)
        quote_follows = bisect_left(starts, mention.end) < bisect_left(starts, until)
        if mention.start < head_end or _is_further_source(blanked, mention, until, quote_follows):
            kept.append(mention)
    return kept, head_end, tail


def _is_further_source(blanked: str, mention: Mention, until: int, quote_follows: bool) -> bool:
    """Tell whether a link in the tail comes with a place or a quote of its own."""
    place = next(locators_in(blanked, mention.end, min(until, mention.end + 80)), None)
    placed = mention.locator.lines or (place and not blanked[mention.end : place.start].strip(" ,("))
    if placed or not mention.strong:
        return bool(placed)
    dashed = re.match(r"\s*[-–—:]+\s*\0", blanked[mention.end : mention.end + 12])
    opens_clause = re.search(
        r"(?:[;.]|\0\W*(?:and|also|cf\.|see)?(?: also)?)\s*$",
        blanked[max(0, mention.start - 20) : mention.start],
    )
    return quote_follows and bool(dashed or opens_clause)


def _without_headings(
    text: str, blanked: str, marked: list[Marked], mentions: list[Mention], head_end: int
) -> tuple[list[Marked], str]:
    """Drop the headings and titles, which stand in quotation marks too but are not quotes."""
    quotes, pieces, done = [], [], 0
    first = mentions[0].start if mentions else 0
    more = bool(marked) and marked[-1].start > head_end
    for mark in marked:
        lead = blanked[max(0, mark.start - 40) : mark.start]
        words = text[mark.inner_start : mark.inner_end].split()
        named = _NAMES_HEADING.search(lead) and (mark.start < head_end or lead.rstrip().endswith("§"))
        if mark.end <= first:
            titled = sum(word[0].isupper() for word in words) * 2 > len(words) or lead.endswith((", ", ". "))
        else:
            titled = len(words) <= _HEADING_WORDS and not re.search(r"\bL\d[\dL-]*\W*$", lead)
        if named or (titled and more and mark.start < head_end):
            if "§" in lead:
                # Its digits and dashes must not be read as a locator, so the name is put back word by word.
                name = re.sub(r"[;§:]|(?<=\bL)(?=\d)", " ", text[mark.start : mark.end])
                pieces += [
                    blanked[done : mark.start],
                    name if len(name) == mark.end - mark.start else name.replace("L ", "l"),
                ]
                done = mark.end
        else:
            quotes.append(mark)
    restored = "".join(pieces) + blanked[done:]
    return quotes, restored if len(restored) == len(blanked) else blanked


def _places(blanked: str, mentions: list[Mention], head_end: int, tail: int) -> list[Written]:
    places = list(locators_in(blanked, 0, head_end))
    start = tail
    for cut in [*_SEPARATOR.finditer(blanked, tail), None] if tail else []:
        run: list[Written] = []
        for place in locators_in(blanked, start, cut.start() if cut else len(blanked)):
            if run and blanked[run[-1].end : place.start].strip(" ,"):
                run = []
            run.append(place)
            # In prose, "L2 cache" and "at 10:30 the" are not places.
            if _ENDS_LOCATOR.match(blanked, place.end) and not place.locator.other:
                places += run
                run = []
        start = cut.end() if cut else start
    return places


def _real_quotes(text: str, blanked: str, marked: list[Marked], tail: int) -> list[Marked]:
    """Leave out the code spans and scare quotes of a remark."""
    blanked = blanked.replace("（", "(").replace("）", ")")
    quotes: list[Marked] = []
    depth, done = 0, tail
    prose = len(re.findall(r"\w", re.sub(r"\([^()]*\)", "", blanked[tail:]))) if tail else 0
    code = sum(mark.end - mark.start for mark in marked if mark.mark[0] == "`")
    for mark in marked:
        between = blanked[done : mark.start]
        depth = max(0, depth + between.count("(") - between.count(")"))
        done = max(done, mark.end)
        inner = text[mark.inner_start : mark.inner_end]
        direct = not re.search(
            r"[^\W\d]{2}", re.sub(r"\b(?:and|also|then|lines?)\b", "", between, flags=re.I)
        )
        words = max(len(inner.split()), len(_IDEOGRAPH.findall(inner)) // 2)
        short = words <= _SCARE_QUOTE_WORDS and len(inner) < 30
        if mark.mark[0] == "`":
            real = (direct or not tail) and not depth and (code >= prose or not short)
        elif mark.mark in "'‘’‚":
            real = direct or not short
        else:
            real = not (quotes and depth and short)
        if real and inner.strip():
            quotes.append(mark)
    return quotes
