"""What a page cites: its citations, the sentences that make them, and the sources that they lead to."""

from typing import Literal, NamedTuple

from vault_adapter.citations.find import Citation, citations_of
from vault_adapter.citations.model import Reference
from vault_adapter.citations.target import Resolution, Target
from vault_adapter.errors import UnreadableError
from vault_adapter.formats.source import NoTextError, Source
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_adapter.sources.fetch_records import FetchRecord
from vault_adapter.sources.source_lines import is_file_name
from vault_adapter.sources.source_page import DeclaredSource
from vault_adapter.sources.urls import video_id
from vault_adapter.tracking.tracked_vault import TrackedVault
from vault_audit.citations.cited_works import look_for
from vault_audit.citations.surroundings import surroundings
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.reasons import Reason
from vault_audit.core.result import Verdict

_BARE_ADDRESS = lazy(r"(?:[a-z\d-]+\.)+(?:com|org|net|edu|gov|io)/")


class ResolvedReference(NamedTuple):
    """Where one reference leads."""

    name: str
    """The target as written."""
    sources: tuple[Source, ...] = ()
    note: str = ""
    """With sources, how they were inferred. Without, the cause and the remedy."""
    temporary: bool = False
    status: Literal["found", "missing", "no-text", "unknown-key"] = "missing"
    """`no-text` is a known work or URL whose text is not at hand. What rests on it is unchecked."""
    cause: str = ""
    """Without sources, what has to be put right. It is the same for every citation that this would mend."""
    nearest: str = ""
    """For an unknown key, the most similar one."""
    uncached: bool = False
    """It is a URL that could be fetched."""
    unreadable: bool = False
    """Its file is there, but is damaged, locked or only a pointer."""
    no_submodule: bool = False
    absent: str = ""
    """The file that is named and is not there."""
    urls: tuple[str, ...] = ()
    """The web addresses that it has."""
    records: tuple[FetchRecord, ...] = ()
    """What fetching those gave."""
    folders: tuple[str, ...] = ()
    """The large folders that its sources were chosen from."""

    @property
    def can_be_fetched(self) -> bool:
        """Whether fetching may bring its text, or more of it."""
        if self.sources:
            return any(record.try_again for record in self.records)
        settled = {
            one.url for one in self.records if one.outcome not in ("saved", "no-answer") or one.partial
        }
        return any(url not in settled and not video_id(url) for url in self.urls)

    @property
    def is_dead(self) -> bool:
        """Whether fetching has shown that the citation itself is at fault."""
        return any(one.outcome in ("gone", "no-such-work", "another-work") for one in self.records)

    @property
    def verdict(self) -> Verdict:
        """What a claim gets if it rests on this alone, and there are no sources."""
        return "unchecked" if self.status == "no-text" else "source-missing"

    @property
    def reason(self) -> Reason:
        if self.no_submodule:
            return Reason.NO_SUBMODULE
        if self.urls and (self.uncached or self.status == "no-text") and not self.unreadable:
            return Reason.NOT_FETCHED if self.can_be_fetched else Reason.NOT_FETCHABLE
        if self.unreadable or self.temporary:
            return Reason.SOURCE_UNREADABLE
        return Reason.NOT_AT_HAND if self.status == "no-text" else Reason.SOURCE_MISSING

    @property
    def is_complete(self) -> bool:
        """Whether all of the source is at hand and was read rightly, so that an absence proves something."""
        texts = [source for source in self.sources if source.has_text]
        return any(not (source.partial or source.is_mostly_unread) for source in texts)


def real_citations(page: Page, view: TrackedVault) -> list[Citation]:
    """A remark that holds a link is a citation only if the link leads to a source."""
    return [
        citation
        for citation in citations_of(page, surroundings(page, view))
        if not citation.reading.tentative
        or any(
            reference.target and _locate(reference.target, reference.also, page, view).paths
            for reference in citation.reading.references
        )
    ]


def _locate(target: Target, also: tuple[Target, ...], page: Page, view: TrackedVault) -> Resolution:
    """Follow the first of a source's names that leads to a file."""
    answers = look_for(target, also, page, view)
    if answers[-1].paths:
        return answers[-1]
    known = [found for found in answers if found.problem == "no-text"]
    fetchable = [found for found in answers if found.problem == "uncached"]
    chosen = (fetchable + known if target.kind == "work" else known) or answers
    return chosen[0]._replace(urls=tuple(dict.fromkeys(url for found in answers for url in found.urls)))


class PageSources:
    """Look-ups for one page, each made once."""

    def __init__(self, page: Page, view: TrackedVault, document: Document | None = None) -> None:
        self.page, self.view, self._document = page, view, document
        self.leads: dict[object, ResolvedReference] = {}

    def lead(self, reference: Reference | DeclaredSource) -> ResolvedReference:
        """Follow a citation's reference, or one of the page's own sources."""
        key = (reference.target, reference.also, isinstance(reference, DeclaredSource))
        if key not in self.leads:
            self.leads[key] = self._follow(reference)
        return self.leads[key]

    def sentence_of(self, anchor: Span) -> Sentence | None:
        """Return the sentence that a marker stands in, follows or opens."""
        if self._document is None:
            self._document = Document.of_page(self.page)
        return self._document.sentence_at(anchor[0]) or self._document.sentence_at(anchor[1] + 1)

    def sentence(self, anchor: Span) -> Span:
        """Return the offsets of that sentence with its markers, or of a marker that stands alone."""
        sentence = self.sentence_of(anchor)
        return (sentence.start, sentence.stop) if sentence else anchor

    def _follow(self, reference: Reference | DeclaredSource) -> ResolvedReference:
        if reference.target is None:
            note = "The footnote names no source. Begin it with a source page, a file or a URL."
            return ResolvedReference("", note=note)
        name, found = reference.target.value, _locate(reference.target, reference.also, self.page, self.view)
        if isinstance(reference, DeclaredSource):
            found = self._as_declared(reference, found)
        lead = self._read(name, found, is_declared=isinstance(reference, DeclaredSource))
        if not (found.urls or found.folders):
            return lead
        records = tuple(filter(None, map(self.view.fetch_record, found.urls)))
        lead = lead._replace(urls=found.urls, records=records, folders=found.folders)
        failed = next((one for one in records if one.outcome != "saved"), None)
        if failed and not lead.sources:
            return lead._replace(
                note=f"Fetching {failed.url} on {failed.fetched} gave no copy. {failed.note}"
            )
        return lead

    def _read(self, name: str, found: Resolution, *, is_declared: bool) -> ResolvedReference:
        if not found.paths:
            return _unresolved(name, found)
        sources, failure = [], None
        for path in self.view.files_of(found, self.page):
            try:
                sources.append(self.view.source(path))
            except UnreadableError as error:
                failure = failure or error
        if not failure or sources:
            return ResolvedReference(name, tuple(sources), found.note, status="found")
        unreadable = isinstance(failure, NoTextError)
        quiet = unreadable or failure.temporary or is_declared
        status: Literal["no-text", "missing"] = "no-text" if quiet else "missing"
        why = str(failure)
        return ResolvedReference(
            name, note=why, cause=why, status=status, temporary=failure.temporary, unreadable=unreadable
        )

    def _as_declared(self, declared: DeclaredSource, found: Resolution) -> Resolution:
        """A page's `sources:` may hold descriptions and the owner's other notes. Those are no evidence."""
        vault, name = self.view.vault, declared.target.value
        if found.paths and not all(map(vault.is_page, found.paths)):
            return found._replace(paths=tuple(path for path in found.paths if not vault.is_page(path)))
        among_notes = not is_file_name(name) and vault.layout == "plain" and not vault.is_wiki
        vague = declared.tentative or among_notes or bool(_BARE_ADDRESS.match(name))
        if found.paths or found.problem in ("not-source", "no-bibliography") or (vague and not found.via):
            return Resolution((), f"The text of {name} is not at hand. Put it in raw/.", problem="no-text")
        return found._replace(problem="no-text") if vague and found.problem == "missing" else found


def _unresolved(name: str, found: Resolution) -> ResolvedReference:
    lead = ResolvedReference(
        name, note=found.note, cause=found.note, nearest=found.nearest, absent=found.absent
    )
    if found.problem == "unknown-key":
        return lead._replace(status="unknown-key")
    if found.problem == "no-submodule":
        return lead._replace(status="no-text", no_submodule=True)
    if found.problem in ("no-text", "uncached", "no-bibliography", "unknown-work"):
        return lead._replace(status="no-text", uncached=found.problem == "uncached")
    return lead
