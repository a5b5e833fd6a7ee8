"""Run the code checks on a document and gather evidence for its claims, for both deep checks."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from vault_adapter.citations.find import Citation
from vault_adapter.errors import UnreadableError
from vault_adapter.files.read import MB
from vault_adapter.formats.registry import may_hold_text
from vault_adapter.formats.source import Source
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.catalog import all_codes
from vault_audit.citations import places
from vault_audit.citations.audit import audit_citations
from vault_audit.citations.cited import PageSources, real_citations
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.evidence import RetrievedText, excerpted
from vault_audit.core.quotes.matcher import rarest_words
from vault_audit.core.text.terms import terms
from vault_audit.core.web.references import references_in
from vault_audit.core.web.registries import Record
from vault_audit.facts.arithmetic import check_arithmetic
from vault_audit.facts.claims import Fact
from vault_audit.facts.codes import REFERENCE_BAD
from vault_audit.facts.document import Draft
from vault_audit.facts.faults import CodeFault, fault
from vault_audit.facts.markup import check_markup
from vault_audit.facts.project_files import check_counts, file_exhibits
from vault_audit.facts.statistics import check_statistics, check_wording
from vault_audit.facts.timeline import check_dates
from vault_audit.facts.totals import check_totals

_LONGEST_SENTENCE = 2000
_SOURCES_READ = 64 * MB
_SOURCES_A_CLAIM = 3
_BEARS_ON = 0.35


@dataclass(frozen=True)
class AuditInput:
    document: Draft
    view: TrackedVault
    today: date
    records: Mapping[str, Record] = field(default_factory=dict)
    """What each reference's look-up gave, by its URL. Empty without the web."""

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Those that are reviewed, headings and footnotes too."""
        shown = self.document.frozen
        return [
            one
            for one in self.document.cut.sentences
            if one.kind != "code" and shown[one.start] != " " and any(map(str.isalnum, one.text))
        ]

    @cached_property
    def faults(self) -> list[CodeFault]:
        """What the code checks found, in order, at the lines of the file."""
        found = list(check_totals(self.sentences))
        for sentence in self.sentences:
            found += self._in_sentence(sentence)
        found += self._in_citations()
        found = [
            one._replace(finding=one.finding._replace(line=self.line_of(one.finding.line))) for one in found
        ]
        found += map(CodeFault, check_markup(self.document))
        found = [one._replace(finding=self.document.with_range(one.finding)) for one in found]
        off = self.view.vault.conventions.disable
        return sorted(
            (one for one in dict.fromkeys(found) if one.finding.code not in off), key=lambda f: f.finding.line
        )

    @property
    def notes(self) -> list[str]:
        """What could not be looked at."""
        left = len(self._source_paths) - len(self._sources)
        blocked = [
            f"{url} is unverifiable: {one.note}."
            for url, one in self.records.items()
            if one.status == "unverifiable"
        ]
        return [*([f"{left:,} of the vault's sources could not be searched."] if left else []), *blocked]

    def line_of(self, line: int) -> int:
        return self.document.place_of(line)

    def faults_in(self, claim: Fact) -> list[CodeFault]:
        return [one for one in self.faults if one.words == claim.words]

    def exhibits(self, claim: Fact) -> list[RetrievedText]:
        """Gather what the claim cites, what it names, and what the sources say, but never another page."""
        page = self.document.page
        block = page.block_at(claim.start)
        # A footnote at the end of a paragraph is for all of it.
        end = block.end if block else claim.start + len(claim.words)
        found, texts = [], [claim.words]
        for citation in self._citations:
            if any(claim.start <= at < end for at, _ in citation.anchors):
                texts.append(page.text[citation.start : citation.end])
                for reference in citation.reading.references:
                    for source in places.best_suited(self._cited.lead(reference).sources, reference.locator)[
                        :1
                    ]:
                        cited = excerpted(
                            source.path, places.cited_text(source, reference.locator), [claim.text]
                        )
                        found.append(replace(cited, cited=True, whole=""))
        for named in references_in("\n".join(texts)):
            if (record := self.records.get(named.url)) and record.text:
                found.append(replace(excerpted(named.url, record.text, [claim.text]), cited=True))
        found += [*file_exhibits(claim.words, self.view.vault, page.path), *self._searched(claim.text)]
        return [one for one in dict.fromkeys(found) if one.text and one.source != self.document.name]

    def _in_sentence(self, sentence: Sentence) -> Iterator[CodeFault]:
        if len(sentence.written) > _LONGEST_SENTENCE:
            return
        references = references_in(sentence.written) if self.records else ()
        for reference in references:
            record = self.records.get(reference.url)
            if record and record.status in ("missing", "retracted"):
                said = (
                    "has been retracted" if record.status == "retracted" else f"was not found ({record.note})"
                )
                yield fault(
                    REFERENCE_BAD,
                    sentence,
                    f"{reference.url} {said}.",
                    severity="warning" if reference.kind == "link" else None,
                )
        # A footnote's words are its source's.
        if sentence.kind != "footnote":
            yield from (*check_arithmetic(sentence), *check_statistics(sentence), *check_wording(sentence))
            yield from check_dates(sentence, self.today)
            counts = check_counts(sentence, self.view.vault, self.document.page.path)
            yield from (CodeFault(finding, sentence.written) for finding in counts)

    def _in_citations(self) -> Iterator[CodeFault]:
        """Count a false quote or a missing source against the sentence that cites it."""
        page = self.document.page
        anchors = {page.line_of(citation.start): citation.anchors for citation in self._citations}
        for finding in audit_citations(page, self._citations, self.view, literal=False, judge=None).findings:
            if all_codes()[finding.code].verdict and finding.code != "quote-moved":
                places_cited = [at for at, _ in anchors.get(finding.line, ())]
                citing = (
                    s.written
                    for s in self.sentences
                    for at in places_cited
                    if s.start <= at <= s.start + len(s.written)
                )
                yield CodeFault(finding, next(citing, ""))

    def _searched(self, claim: str) -> Iterable[RetrievedText]:
        words = [word[:6] for word in rarest_words(claim)]
        ranked = sorted(self._sources, key=lambda entry: -sum(word in entry[1] for word in words))
        for source, _ in ranked[:_SOURCES_A_CLAIM]:
            document = Document.of_source(source)
            for hit in document.index.best(terms(claim)):
                if hit.share >= _BEARS_ON:
                    start, end = document.around(hit.sentence)
                    yield RetrievedText(
                        source.path, source.text[start:end], places.place_of(source, [(start, end)])
                    )

    @cached_property
    def _cited(self) -> PageSources:
        return PageSources(self.document.page, self.view)

    @cached_property
    def _citations(self) -> Sequence[Citation]:
        page, shown = self.document.page, self.document.frozen
        return [
            citation
            for citation in real_citations(page, self.view)
            if shown[citation.start : citation.end].strip()
        ]

    @cached_property
    def _source_paths(self) -> list[str]:
        return [
            path
            for path in self.view.vault.source_paths()
            if may_hold_text(path) and path != self.document.name
        ]

    @cached_property
    def _sources(self) -> list[tuple[Source, str]]:
        read, room = [], _SOURCES_READ
        for path in self._source_paths:
            with contextlib.suppress(UnreadableError):
                if room > 0:
                    source = self.view.sources.read(path)
                    read.append((source, source.text.lower()))
                    room -= len(source.text)
        return read
