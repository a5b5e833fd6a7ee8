"""Find the pages, files and URLs that a footnote names."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from link_styles.style import LinkStyle
from vault_adapter.citations.locator import NOWHERE, Locator, from_fragment, suffix_at
from vault_adapter.citations.target import Target
from vault_adapter.patterns import lazy

_EXTENSION = (
    r"\.(?:md|markdown|mdx|txt|text|pdf|html?|xhtml|vtt|srt|csv|tsv|jsonl?|ya?ml|toml|xml|rst|tex|org|adoc|"
    r"log|ini|cfg|eml|epub|docx?|pptx?|xlsx?|odt|rtf|png|jpe?g|gif|svg|webp|mp[34]|wav|m4a|ipynb|"
    r"py|[jt]sx?|rs|go|rb|java|kt|swift|[ch]|cpp|hpp|cc|cs|php|sh|sql|lua|description)"
)
_ENDS = r"(?![\w/]|[.-]\w)"
_FOLDER = r"(?:\.{1,2}/){0,9}(?:wiki/)?(?:raw|assets|sources|references)/"
_DRIVE = r"(?:[A-Za-z]:(?=[\\/]))?"
_NAME = r"[^\s\0\"“”«»`()\[\]<>|,;:#§*—]"
URL = r"(?:https?|zotero)://(?:[^\s\0<>\"“”«»`()\[\]—，。「（）]|\([^()\s]{0,100}\))+"
_LINK = lazy(
    r"!?\[\[(?P<wiki>[^\[\]\n]{1,400})\](?:\]|\((?P<twin>[^()\n]{0,400})\)\])"
    r"|\[(?!synthesis\])[^\[\]\n]{0,400}\]\((?:<(?P<angled>[^<>\n]{1,2000})>"
    r"|(?P<dest>(?:[^()\n\"]|\([^()\s]{0,100}\)){1,2000}?))(?:\s\"[^\"\n]{0,200}\")?\)"
    rf"|<?(?P<url>{URL})>?"
    r"|\b(?i:doi):\s?(?P<doi>10\.\d{4,9}/[^\s\0\"]+)"
)
_PATH = lazy(
    # Under a source folder a name may hold spaces, and then it ends at its extension.
    rf"(?<![\w/.-])(?P<rooted>{_FOLDER}(?:(?!\sL\d|\spp?\.|\s{_FOLDER})[^\0\n\"“«`§—;]){{1,200}}?"
    rf"(?i:{_EXTENSION}){_ENDS}|{_FOLDER}{_NAME}{{0,300}}[\w/])"
    rf"|(?<!{_NAME}){_DRIVE}"
    rf"(?:{_NAME}{{1,300}}?(?i:{_EXTENSION})|{_NAME}{{1,200}}/{_NAME}{{1,100}}\.[a-z]{{2,8}}){_ENDS}"
)
_WHOLE_PATH = lazy(
    rf"{_FOLDER}[^\n]{{1,300}}|[^\n=(){{}}\"]{{1,300}}?(?i:{_EXTENSION})(?:[:#][\w ,-]{{1,60}})?"
    r"|[\w.@-]+(?:/[\w.@-]+)+"
)
_SPACED_NAME = lazy(
    rf"{_DRIVE}[^\s\0\[\]\"“«`§—;:,][^\0\n\[\]\"“«`§—:]{{0,200}}?(?i:{_EXTENSION}){_ENDS}"
    r"(?=[*_]*\.?$|[:#,;，、；]|\s+(?:L\d|pp?\.|§|—))"
)
_BEFORE_NAMES = lazy(r"(?i:sources?: )?[*_]*")
_NEXT_NAME = lazy(r"\s*[,;，、；]\s*")
_WIDE_COMMA = lazy(rf"((?i:{_EXTENSION})(?::[\d-]+)?)[，、；]")
_DOCUMENT = lazy(r"\.(?:md|txt|pdf|html?|epub|docx)$", re.I)
_FRAGMENT = lazy(r"#([^\s,;\0]+)")


class Mention(NamedTuple):
    start: int
    end: int
    target: Target
    locator: Locator
    """What the link itself says: a heading, `#L4`, `#page=2`."""
    name_end: int
    """Where the target ends and a suffix such as `:10-20` starts."""
    strong: bool = True
    """False for a file name that may be just a word, such as Node.js."""
    also: tuple[Target, ...] = ()
    """Other ways to read the name."""


def links_in(text: str, style: LinkStyle | None, known: Sequence[Mention] = ()) -> list[Mention]:
    """Find links and URLs in text order, also those that Markdown rejects, such as a path with spaces."""
    found = [mention for match in _LINK.finditer(text) if (mention := _link(match))]
    own = [
        Mention(start, end, Target("page", slug), NOWHERE, end)
        for slug, start, end in (style.parse(text) if style else ())
    ]
    apart: list[Mention] = []
    for mention in sorted([*known, *found, *own], key=lambda mention: mention.start):
        if not apart or mention.start >= apart[-1].end:
            apart.append(mention)
    return apart


def paths_in(text: str) -> list[Mention]:
    """Find paths that stand bare. Links and quotations must have been blanked out of `text`."""
    found: list[Mention] = []
    for match in _PATH.finditer(_WIDE_COMMA.sub(r"\1,", text)):
        if not found or match.start() >= found[-1].end:
            found.append(_path(text, *match.span(), strong=bool(match["rooted"])))
    return found


def spaced_names(text: str) -> list[Mention]:
    """Find the files in `^[Field Notes.md, Pumps, valves.md]`. Words that run on make it a remark."""
    lead = _BEFORE_NAMES.match(text)
    found, position = [], lead.end() if lead else 0
    while match := _SPACED_NAME.match(text, position):
        name, words = match[0], match[0].split()
        is_sentence = words[0].lower() in ("see", "from", "in", "cf.", "per") or "/" in words[-1]
        if (is_sentence and len(words) > 1) or re.search(rf"(?i:{_EXTENSION})[\s,;]", name):
            break
        if re.search("[,;]", name) and not _DOCUMENT.search(name):
            break
        mention = _path(text, *match.span(), strong=False)
        if " " in name or "," in name:
            # What comes before a comma may be an author.
            last = re.split("[,;]", name)[-1].strip()
            also = (Target("path", last),) if last != name else ()
            found.append(mention._replace(also=also))
        if not (separator := _NEXT_NAME.match(text, mention.end)):
            break
        position = separator.end()
    return found


def path_in_code(text: str, start: int, end: int, width: int) -> Mention | None:
    """Find the path or URL in the code span `text[start:end]`, whose backticks are `width` wide."""
    inner = text[start + width : end - width]
    if (link := _LINK.fullmatch(inner)) and (mention := _link(link)):
        return Mention(start, end, mention.target, mention.locator._replace(lines_at=None), end)
    if not _WHOLE_PATH.fullmatch(inner):
        return None
    cut = re.search(r":L?\d|#", inner)
    within = _path(
        text[: end - width], start + width, start + width + (cut.start() if cut else len(inner)), True
    )
    after = None if cut else suffix_at(text, end)
    locator = after.locator if after else within.locator
    rooted = bool(re.match(_FOLDER, inner))
    return Mention(start, after.end if after else end, within.target, locator, end, rooted)


def _path(text: str, start: int, end: int, strong: bool) -> Mention:
    target = Target("path", text[start:end].strip())
    if suffix := suffix_at(text, end):
        return Mention(start, suffix.end, target, suffix.locator, end, strong)
    if fragment := _FRAGMENT.match(text, end):
        return Mention(start, fragment.end(), target, from_fragment(fragment[1], end + 1), end, strong)
    return Mention(start, end, target, NOWHERE, end, strong)


def _link(match: re.Match[str]) -> Mention | None:
    start, end = match.span()
    group = "wiki" if match["wiki"] else match.lastgroup or ""
    written = match[group]
    if group in ("url", "doi"):
        address = written.rstrip(".,;:!?*_'")
        end -= len(written) - len(address) if end == match.end(group) else 0
        written = address if group == "url" else f"https://doi.org/{address}"
    if group == "wiki" and match["twin"] and re.search(r"\s", re.split("[|#]", written)[0].strip()):
        slug = unquote(match["twin"].partition("#")[0]).rpartition("/")[2].removesuffix(".md")
        mention = mention_of(written, start, end, match.start(group), wiki=True)
        return mention._replace(target=Target("page", slug)) if mention and slug else mention
    return mention_of(written, start, end, match.start(group), wiki=group == "wiki")


def mention_of(address: str, start: int, end: int, at: int = -1, *, wiki: bool = False) -> Mention | None:
    """Read a link's destination, which is written at offset `at`, or elsewhere if that is negative."""
    if address.startswith(("http://", "https://")):
        fragment = address.partition("#")[2]
        locator = from_fragment(fragment, 0)._replace(lines_at=None, pages_at=None, section="")
        return Mention(start, end, Target("url", address), locator._replace(other=bool(fragment)), end)
    if address.startswith("zotero://"):
        name, _, fragment = address.partition("?")
        locator = from_fragment(fragment, at + len(name) + 1)._replace(section="")
        target = Target("url", address)
    else:
        name, _, fragment = address.partition("|")[0].rstrip("\\").partition("#")
        locator = from_fragment(fragment, at + len(name) + 1) if fragment else NOWHERE
        name = name.strip() if wiki else unquote(name.strip())
        is_file = not wiki and (re.match(_FOLDER, name) or re.search(r"\.(?!md$)\w{1,8}$", name))
        target = Target("path" if is_file else "page", name)
    locator = locator if at >= 0 else locator._replace(lines_at=None, pages_at=None)
    return Mention(start, end, target, locator, end) if name else None
