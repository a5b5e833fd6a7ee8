"""Give each quote of a citation its verdict."""

from collections.abc import Iterator

from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.observation import Observation
from vault_audit.citations.quotes.search import LONGEST_QUOTE
from vault_audit.citations.quotes.verdict import quote_verdict
from vault_audit.core.reasons import Reason


def check_quotes(cover: Cover, number: int) -> Iterator[Observation]:
    cited, citation = cover.cited, cover.citations[number]
    reading = citation.reading
    if not reading.quotes:
        return
    matches = cover.quotes.get(number, ())
    for one in matches:
        # It may be in the source that is missing.
        if one.spans or all(cited.lead(reference).sources for reference in one.quote.references):
            yield quote_verdict(cited, citation, one, matches)
        else:
            yield Observation.unchecked(Reason.SOURCE_PARTIAL, source=one.source.path)
    paths = [source.path for one in reading.references for source in cited.lead(one).sources]
    if paths and any(len(quote.text) > LONGEST_QUOTE for quote in reading.quotes):
        note = f"A quote of over {LONGEST_QUOTE:,} characters is not looked for."
        yield Observation.unchecked(Reason.TOO_LONG, note, paths[0])
    elif paths and not matches:
        yield Observation.unchecked(Reason.QUOTE_UNSETTLED, "The quote has no words to look for.", paths[0])
