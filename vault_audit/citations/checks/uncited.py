"""Report the factual claims that no citation covers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from vault_adapter.citations.target import Resolution, Target
from vault_adapter.errors import UnreadableError
from vault_adapter.markdown.page import Page
from vault_adapter.patterns import lazy
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.page_sources import needs_markers
from vault_audit.citations.observation import Observation
from vault_audit.core.document.document import Document
from vault_audit.core.document.stance import is_an_open_question
from vault_audit.core.finding import Code, Example
from vault_audit.core.reasons import Reason
from vault_audit.core.text.checkworthy import chief_claim
from vault_audit.core.text.terms import terms
from vault_audit.judges.protocols import CitationJudge, Claims

UNCITED_CLAIM = Code(
    "uncited-claim",
    "warning",
    finds="A factual claim beyond common knowledge that no citation covers.",
    matters="Nothing can be checked against a claim that names no source, so an invented one stays unseen.",
    remedy="Cite a source, or drop the claim. If it is your own or common knowledge, mark it as yours.",
    example=Example("The dam was built in 1931."),
)

PLAIN_RULE = (
    "No model looked for uncited claims: a plain rule did, which cannot tell what is common knowledge."
)
_LINKED = lazy(r"\[\[([^\]|#]+)")
_LIKELY = 0.3
"""The share of a claim's terms that a passage must hold for its source to be suggested."""
_SOURCES_SEARCHED = 20


def check_uncited(cover: Cover, judge: CitationJudge | None) -> Iterator[Observation]:
    """Of the claims that no marker covers, report those that need a source. One for each block is enough."""
    blocks = list(_uncovered(cover)) if needs_markers(cover.cited, cover.declared) else []
    if not blocks:
        return
    page = cover.page
    own = [cover.claims[number].span for number in cover.own]
    texts = [page.plain((claims[0].span[0], claims[0].sentence.block.end), own) for claims in blocks]
    if judge is None:
        answers = [Claims(chief_claim(text), "code") for text in texts]
    else:
        answers = judge.claims(texts, page.title, cover.view.vault.citation_rules)

    found = []
    for claims, answer in zip(blocks, answers, strict=True):
        yield Observation(None, not_run=_not_run(answer), retry=answer.retry)
        if answer.stood_in:
            yield Observation(
                None, not_run=f"The local judge stood in for the large model: {answer.stood_in}"
            )
        for quote in answer.quotes:
            found.append((next((one for one in claims if quote[:60] in one.sentence.text), claims[0]), quote))
    sources = _likeliest_sources(page, cover.view, [quote for _, quote in found])
    for (claim, quote), source in zip(found, sources, strict=True):
        message = f"This claim has no citation. Likeliest source: {source}."
        finding = UNCITED_CLAIM.at(claim.sentence.line, message, claim=quote, span=claim.span)
        yield Observation("unchecked", finding=finding, reason=Reason.NO_CITATION, claim=claim.number)


def _uncovered(cover: Cover) -> Iterator[list[Claim]]:
    """Yield the uncovered claims of each block."""
    uncovered = [claim for claim in cover.claims if not claim.citations and not claim.excused]
    uncovered = [claim for claim in uncovered if claim.number not in cover.own]
    uncovered = [claim for claim in uncovered if not is_an_open_question(claim.sentence)]
    for block, claims in groupby(uncovered, key=lambda claim: claim.sentence.block):
        if cover.view.vault.layout != "other" or block.kind == "paragraph":
            yield list(claims)


def _not_run(answer: Claims) -> str:
    if answer.unchecked:
        return f"Some text was not checked for uncited claims: {answer.unchecked}"
    return PLAIN_RULE if answer.judge == "code" else ""


def listed_sources(page: Page, view: TrackedVault) -> Iterator[tuple[str, Resolution]]:
    """Each entry of the page's `sources:`, and where it leads."""
    # Finding the key is far quicker than loading the YAML.
    listed = page.frontmatter.items("sources") if page.frontmatter.key_span("sources") else []
    for written in listed[:_SOURCES_SEARCHED]:
        name = linked[1] if (linked := _LINKED.match(written)) else written
        yield name, view.locate(Target("url" if "://" in name else "page", name), page.path)


def _likeliest_sources(page: Page, view: TrackedVault, claims: Sequence[str]) -> list[str]:
    best = [(_LIKELY, "unknown")] * len(claims)
    if claims:
        for name, found in listed_sources(page, view):
            document = _document_of(found, page, view)
            for at, claim in enumerate(claims):
                # A slug in the claim's plain text is a link to that source.
                if "-" in name and name in claim:
                    best[at] = (1, name)
                for hit in document.index.best(terms(claim)):
                    if hit.share > best[at][0]:
                        best[at] = (hit.share, name)
    return [name for _, name in best]


def _document_of(found: Resolution, page: Page, view: TrackedVault) -> Document:
    """Read a listed source. Where its file is absent, the page that summarises it is the best guide."""
    with suppress(UnreadableError):
        if found.paths:
            return Document.of_source(view.source(found.paths[0]))
        if found.via and found.via != page.path:
            return Document.of_page(view.page(found.via))
    return Document.of_text("")
