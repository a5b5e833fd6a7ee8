"""Check that a search finds the page, and rate how well the vault covers a query."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Protocol

from vault_adapter.markdown.page import Page
from vault_audit.core.finding import Finding
from vault_audit.gates.codes import COVERAGE_LOW, NOT_RETRIEVED
from vault_audit.gates.metadata import summary_of
from vault_audit.gates.settings import GateSettings, SearchSettings

Method = Literal["hybrid", "text"]


@dataclass(frozen=True, slots=True)
class SearchResult:
    path: str
    title: str
    heading: str
    line_start: int
    line_end: int
    score: float
    """For ordering the hits of one search, from 0 to 1."""
    text: str


@dataclass(frozen=True, slots=True)
class SearchCoverage:
    level: Literal["strong", "partial", "weak"]
    measure: Literal["cosine", "terms"]
    best: float
    sections: int
    """How many sections bear on the query."""
    rule: str


@dataclass(frozen=True, slots=True)
class Results:
    query: str
    hits: tuple[SearchResult, ...]
    pages: tuple[str, ...]
    """The pages in the order of their best sections. It goes on past the last hit."""
    coverage: SearchCoverage
    method: Method
    notes: tuple[str, ...] = ()
    """What the search had to do without."""

    def to_json(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "method": self.method,
            "coverage": self.coverage.level,
            "coverage_basis": {key: value for key, value in asdict(self.coverage).items() if key != "level"},
            "results": [asdict(hit) for hit in self.hits],
            "notes": list(self.notes),
        }


class Search(Protocol):
    def __call__(self, query: str, limit: int) -> Results: ...


def coverage_of(closeness: Sequence[float], method: Method, settings: SearchSettings) -> SearchCoverage:
    """Rate coverage from each section's cosine or, by text alone, its share of the query's terms."""
    hybrid = method == "hybrid"
    strong = settings.strong_cosine if hybrid else settings.strong_terms
    partial = settings.partial_cosine if hybrid else settings.partial_terms
    best = max(closeness, default=0.0)
    sections = sum(value >= partial for value in closeness)
    rule = (
        f"by {'cosine' if hybrid else 'the share of query words in a section'}: strong needs a best of "
        f"{strong:.2f} and {settings.strong_sections} sections at {partial:.2f}, partial a best "
        f"of {partial:.2f}"
    )
    is_strong = best >= strong and sections >= settings.strong_sections
    return SearchCoverage(
        "strong" if is_strong else "partial" if sections else "weak",
        "cosine" if hybrid else "terms",
        round(best, 3),
        sections,
        rule,
    )


def target_query(page: Page, settings: GateSettings) -> str:
    return page.frontmatter.text(settings.query_key) or summary_of(page)


def check_retrieval(page: Page, results: Results | None, settings: GateSettings) -> list[Finding]:
    """Check the results of the page's target query. They are None where it has none."""
    if results is None:
        message = (
            f"The page has no `{settings.query_key}` or summary to search for; add one, or pass --query."
        )
        return [NOT_RETRIEVED.at(1, message)]
    findings = []
    query, top = results.query, results.pages[: settings.top_rank]
    if page.path not in top:
        found = page.path in results.pages
        place = f"in place {results.pages.index(page.path) + 1}" if found else "nowhere near the top"
        ahead = f" First come {', '.join(top)}." if top else ""
        message = f"A search for its target query shows the page {place}.{ahead}"
        findings.append(NOT_RETRIEVED.at(1, message, claim=query))
    coverage = results.coverage
    if coverage.level != "strong":
        message = (
            f"Its target query has {coverage.level} coverage: best {coverage.best:.2f}, "
            f"{coverage.sections} section{'' if coverage.sections == 1 else 's'} ({coverage.rule})."
        )
        findings.append(COVERAGE_LOW.at(1, message, claim=query))
    return findings
