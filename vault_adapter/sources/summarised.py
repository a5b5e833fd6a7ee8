"""Find the file that a summary page is about, where the page does not name it."""

import re
from collections.abc import Callable, Sequence

from vault_adapter.citations.target import Resolution
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.sources.fuzzy_names import SourceNames, slug_of, words_of
from vault_adapter.sources.library.authors import AuthorYear, family_name
from vault_adapter.sources.urls import arxiv_id, doi_of

_IDENTIFIER = lazy(
    r"arxiv(?:\.org/(?:abs|pdf)/|(?:[ _]id)?\W{1,5})(?P<arxiv>\d{4}\.\d{4,5}(?:v\d+)?)"
    r"|\b(?P<doi>10\.\d{4,9}/[^\s\"'<>\])*`]+)",
    re.IGNORECASE,
)
_AUTHORS_LINE = lazy(r"^[-*> ]{0,4}authors?\**:\**(.+)", re.I | re.M)
_BEFORE_TITLE = lazy(r"^(?:(?:source|summary|paper|notes?)(?: of| on)?:? |.{0,60}\(\d{4}\w?\)\W+)", re.I)
_AFTER_TITLE = lazy(r"\s*(?:\([^()]*\)|[-–—] (?:summary|notes))$", re.I)
_TOP = 1500
"""How far into a page it speaks of the work itself. Further on, an id may be that of another."""
_TITLE_WITHIN = 400
_SHORTEST_TITLE = 16
_FEWEST_WORDS = 3


def own_addresses(page: Page) -> list[str]:
    """Return the URLs of the one arXiv id and the one DOI at the top of a page."""
    start = page.frontmatter.body_start
    top = f"{page.frontmatter.yaml}\n{page.text[start : start + _TOP]}"
    papers, dois = set(), set()
    for found in _IDENTIFIER.finditer(top):
        if found["arxiv"]:
            papers.add(f"https://arxiv.org/abs/{found['arxiv']}")
        else:
            dois.add(f"https://doi.org/{found['doi'].rstrip('.,;').lower()}")
    return [url for urls in (papers, dois) if len(urls) == 1 for url in urls]


def file_summarised(page: Page, names: SourceNames) -> Resolution | None:
    """Try the surest signs first. A sign that fits several files settles nothing."""
    ways: tuple[tuple[Callable[[Page, SourceNames], Sequence[str]], str], ...] = (
        (_by_identifier, "from the id on its first page"),
        (_by_title, "from the title on its first page"),
        (_by_name, "from the words of its name"),
        (_by_author_and_year, "from the author and year in its name"),
        (_by_authors, "from the authors on its first page"),
    )
    for way, how in ways:
        if paths := way(page, names):
            found = names.one_of(paths, page.path, how)
            if found.paths:
                return found
    return None


def _by_identifier(page: Page, names: SourceNames) -> list[str]:
    wanted = [arxiv_id(url)[0] or doi_of(url) for url in own_addresses(page)]
    if not wanted:
        return []
    # A work's own id is the first that it prints.
    firsts = {path: _IDENTIFIER.search(opening) for path, opening in names.openings.items()}
    return [
        path
        for path, first in firsts.items()
        if first and re.sub(r"v\d+$", "", first["arxiv"] or first["doi"].rstrip(".,;").lower()) in wanted
    ]


def _by_title(page: Page, names: SourceNames) -> list[str]:
    titles = ["".join(words_of(title)) for title in _titles(page)]
    titles = [title for title in titles if len(title) >= _SHORTEST_TITLE]
    if not titles:
        return []
    return [
        path
        for path, letters in names.opening_letters.items()
        if any(0 <= letters.find(title) < _TITLE_WITHIN for title in titles)
    ]


def _by_name(page: Page, names: SourceNames) -> list[str]:
    """`source-stone-tide-2029` is about `stone-tide-millconf-2029.pdf`, and the other way round."""
    slug = set(words_of(slug_of(page.slug)))
    said = slug.union(*map(words_of, _titles(page)))
    return [
        path
        for path, words in names.name_words.items()
        if (_is_telling(slug) and slug <= set(words)) or (_is_telling(set(words)) and set(words) <= said)
    ]


def _by_author_and_year(page: Page, names: SourceNames) -> list[str]:
    authors, year = _authors(page), page.frontmatter.text("year")
    if not authors or not year:
        return []
    work = AuthorYear((authors[0],), others=True, year=year, letter="")
    return [path for path, words in names.name_words.items() if work.fits_name(words)]


def _by_authors(page: Page, names: SourceNames) -> list[str]:
    """The same people write many papers, so most of the title's words must be there too."""
    authors = set(_authors(page))
    title = {word for one in _titles(page) for word in words_of(one) if len(word) > 3} - authors
    if not authors:
        return []
    found = []
    for path, opening in names.openings.items():
        # Splitting every opening into words, for each summary, would take most of an audit's time.
        if not all(author in names.opening_letters[path] for author in authors):
            continue
        words = set(words_of(opening))
        if authors <= words and (len(authors) >= _FEWEST_WORDS or 2 * len(title & words) >= len(title)):
            found.append(path)
    return found


def _is_telling(words: set[str]) -> bool:
    """Two words may name a mere subject. A year makes them a work's name, and so does one more."""
    has_year = any(re.fullmatch(r"(?:19|20)\d\d", word) for word in words)
    return len({word for word in words if len(word) > 2}) >= _FEWEST_WORDS + (not has_year)


def _titles(page: Page) -> list[str]:
    written = [page.frontmatter.text("title"), *(one.text for one in page.headings[:1])]
    return [_AFTER_TITLE.sub("", _BEFORE_TITLE.sub("", title[:500])) for title in written if title]


def _authors(page: Page) -> list[str]:
    written = [*page.frontmatter.items("authors"), *page.frontmatter.items("author")]
    if len(written) < 2:
        start = page.frontmatter.body_start
        line = "".join(written) or "".join(_AUTHORS_LINE.findall(page.text[start : start + _TOP])[:1])
        written = re.split(r"[,;&]| and ", re.sub(r"\([^()]*\)|et al\.?", "", line))
    return [name for name in map(family_name, written) if len(name) > 1]
