"""Build the questions that a page's claims put to a judge."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vault_adapter.citations.model import Reference
from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import SOURCE_LIMIT, read_bytes
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.core.document.cut import introduces
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.words import finder
from vault_audit.judges.protocols import Excerpt, SupportQuestion

_OPENS_CONDITIONS = finder("opens_conditions")


class Asked(NamedTuple):
    question: SupportQuestion
    claim: int | None
    """Its number. None for a synthesis that is asked about alone."""
    citation: int | None = None
    """The citation whose description is part of the question."""
    complete: bool = True
    """The judge sees all that covers the claim."""
    span: Span = (-1, -1)
    """Where the claim stands on the page, if there is one."""


def questions_for(cover: Cover, claims: Sequence[Claim]) -> Iterator[Asked]:
    """Ask about these claims, and about each description of a source, with its claim where that is asked."""
    builder = QuestionBuilder(cover)
    described = {}
    for number, citation in enumerate(cover.citations):
        if citation.reading.description and not citation.reading.quotes:
            parts = [part for one in citation.reading.references for part in cover.parts(one, one.locator)]
            if parts:
                described[number] = tuple(parts)
    alone = set(described)

    for claim in claims:
        # A scan has no text, but a judge that reads images sees all of it.
        leads = [cover.cited.lead(one) for one in cover.references(claim)]
        complete = all(one.is_complete or (one.sources and not one.sources[0].has_text) for one in leads)
        own = [number for number in claim.carried if number in described]
        alone.difference_update(own)
        for synthesis in (*own,) or (None,):
            question = builder.about(claim, cover.excerpts(claim), synthesis, jointly=not complete)
            yield Asked(question, claim.number, synthesis, complete, claim.span)
    for number in sorted(alone):
        yield Asked(builder.about(None, described[number], number, jointly=False), None, number)


class QuestionBuilder:
    def __init__(self, cover: Cover) -> None:
        self._cover = cover
        self._title = cover.page.title
        self._evidence: dict[tuple[Excerpt, ...], str] = {}

    def about(
        self, claim: Claim | None, excerpts: tuple[Excerpt, ...], synthesis: int | None, *, jointly: bool
    ) -> SupportQuestion:
        citations = self._cover.citations
        if excerpts not in self._evidence:
            self._evidence[excerpts] = "\n\n".join(text for one in excerpts if (text := one.text).strip())
        evidence = self._evidence[excerpts]
        scan = None if evidence else self._scan(excerpts)
        cited = [*(claim.citations if claim else ()), *(() if synthesis is None else (synthesis,))]
        references = [
            one for at in dict.fromkeys(cited) if at >= 0 for one in citations[at].reading.references
        ]
        sentence = claim.sentence if claim else None
        return SupportQuestion(
            claim=sentence.statement if sentence else "",
            description="" if synthesis is None else citations[synthesis].reading.description,
            title=self._title,
            source=excerpts[0].source.path,
            evidence=evidence,
            scan=scan,
            place=_pages_of(references) if scan else "",
            jointly=jointly,
            excerpts=excerpts,
            heading=sentence.section if sentence else "",
            before=_leans_on(sentence) if sentence else "",
            is_condition=sentence is not None and is_condition(sentence),
            page=self._cover.page.path,
            links=self._links_in(sentence) if sentence else "",
        )

    def _links_in(self, sentence: Sentence) -> str:
        links = self._cover.page.links
        own = (link for link in links if sentence.start <= link.start < sentence.end and not link.external)
        return "\n".join(link.text or link.target for link in own)

    def _scan(self, excerpts: Sequence[Excerpt]) -> tuple[bytes, int] | None:
        for source in (one.source for one in excerpts if one.source.pages):
            try:
                data = read_bytes(self._cover.view.vault.file(source.path), SOURCE_LIMIT)
            except UnreadableError:
                continue
            return data, len(source.pages)
        return None


def is_condition(sentence: Sentence) -> bool:
    """Tell whether an item is a listed case, as under "Use it when:"."""
    above = sentence.lead_in.text if sentence.lead_in else sentence.section
    return sentence.kind == "item" and bool(_OPENS_CONDITIONS.search(above))


def _leans_on(sentence: Sentence) -> str:
    """Return the sentence before it, or the lead-in of its list."""
    if sentence.before:
        return sentence.before.text
    if sentence.lead_in and sentence.kind != "row" and introduces(sentence.lead_in.text):
        return sentence.lead_in.text
    return ""


def _pages_of(references: Sequence[Reference]) -> str:
    pages = [name for reference in references for name in reference.locator.pages]
    return f"at p.{', '.join(pages)}" if pages else ""
