"""Turn a quote's search result into a verdict and a finding."""

import re
from collections.abc import Sequence

from vault_adapter.citations.find import Citation
from vault_adapter.citations.locator import write_ranges, write_time
from vault_adapter.markdown.ranges import Span
from vault_audit.citations import codes, places
from vault_audit.citations.cited import PageSources
from vault_audit.citations.observation import Observation
from vault_audit.citations.quotes import captions
from vault_audit.citations.quotes import fixes as quote_fixes
from vault_audit.citations.quotes.search import QuoteMatch, in_another_source
from vault_audit.core.document.document import Document
from vault_audit.core.finding import Code, Fix
from vault_audit.core.reasons import Reason
from vault_audit.core.result import Passage
from vault_audit.core.text.terms import terms

_SHOWN = 400


def quote_verdict(
    cited: PageSources, citation: Citation, one: QuoteMatch, matches: Sequence[QuoteMatch]
) -> Observation:
    """Give one quote its verdict. `matches` are all of the citation's, which may share a range."""
    source, place = one.source, places.place_at(one.source, one.spans) if one.spans else None
    said, at = places.words_at(source, one.spans), place.label if place else ""
    passage = Passage(source.path, place, said) if place else None
    is_speech = captions.is_speech(source, citation)

    def report(code: Code, message: str, fixes: tuple[Fix, ...] = (), evidence: str = said) -> Observation:
        line, quoted = cited.page.line_of(citation.start), " ".join(one.quote.text.split())
        minor = code is codes.QUOTE_EDITED and is_speech and captions.is_tidied(one)
        if minor:
            message = f"{message.rstrip('.')}. It is speech, which may have been tidied or misheard."
        finding = code.at(
            line,
            message,
            claim=quoted,
            source=source.path,
            evidence=evidence,
            fixes=fixes,
            severity="info" if minor else None,
        )
        finding = finding._replace(span=citation.on_page(_at_fault(one, code)), place=place)
        return Observation(code.verdict or "supported", message, finding, source.path, passage)

    if one.outcome == "unknown":
        reason = Reason.HOLE if one.at_a_hole else Reason.QUOTE_UNSETTLED
        return Observation.unchecked(reason, one.note, source.path)
    if outside := places.beyond_the_end(source, one.locator):
        if not one.is_verbatim:
            return report(codes.RANGE_OUTSIDE, outside, evidence="")
        fixes = quote_fixes.right_range(cited, citation, one, matches)
        return report(codes.RANGE_OUTSIDE, f"{outside} The quote is at {at}.", fixes)
    if one.outcome == "here" and _is_the_title(one):
        return Observation.unchecked(
            Reason.QUOTE_UNSETTLED, f"The quoted words are only the title of {source.path}.", source.path
        )
    if one.outcome == "here":
        if off := _off_by_place(one):
            return report(codes.LOCATOR_OFF, off, quote_fixes.right_time(cited, citation, one))
        return Observation("supported", "", None, source.path, passage)
    if one.outcome == "elsewhere" and source.has_pages:
        message = f"The quote is on {at} of {source.path}, not on p.{', '.join(one.locator.pages[:6])}."
        return report(codes.LOCATOR_WRONG, message, quote_fixes.right_page(citation, one))
    if one.outcome == "elsewhere":
        right, wrong = write_ranges(places.lines_of(source, one.spans)), write_ranges(one.locator.lines)
        message = f"The quote is at {right} of {source.path}, not at {wrong}."
        return report(codes.QUOTE_MOVED, message, quote_fixes.right_range(cited, citation, one, matches))
    tag = quote_fixes.as_synthesis(citation, one)
    if one.outcome == "absent":
        message, evidence, fixes = _not_found(cited, citation, one)
        return report(codes.QUOTE_NOT_FOUND, message, fixes + tag, evidence)
    fixes = quote_fixes.real_words(cited, citation, one, matches)
    if one.near is None:
        assert one.fault
        start = max(0, one.spans[0][0] - 30)
        context = places.words_at(source, [(start, quote_fixes.uncut(one)[1])])
        context = (context.partition(" ")[2] if start else context)[:_SHOWN]
        return report(
            codes.QUOTE_EDITED, f"The words are at {at}, but {one.fault.message}.", fixes + tag, context
        )
    altered = [change for change in one.near.altered if not captions.restores_a_figure(one, change)]
    if is_speech:
        altered = [change for change in altered if not captions.drops_a_time(change)]
    if altered:
        says = "; ".join(_difference(change.original, change.quoted) for change in altered[:3])
        return report(codes.QUOTE_ALTERED, f"{at} {says}.", fixes)
    if not one.near.changes:
        in_order = list(one.spans) == sorted(one.spans)
        how = "the words are cut or spelled otherwise" if in_order else "the parts stand in another order"
        return report(codes.QUOTE_EDITED, f"At {at} {how}.", fixes + tag)
    where = f"{at}, which is not the cited place" if one.outcome == "near-elsewhere" else at
    return report(codes.QUOTE_EDITED, f"The quote differs from {where}: {one.near.diff}", fixes + tag)


def _at_fault(one: QuoteMatch, code: Code) -> Span:
    """Return the offsets of the wrong locator, of the words that differ, or else of the whole quote."""
    if code in (codes.RANGE_OUTSIDE, codes.QUOTE_MOVED, codes.LOCATOR_WRONG):
        return one.locator.lines_at or one.locator.pages_at or one.quote.at
    start, end = one.quote.at
    changes = (one.near.altered if code is codes.QUOTE_ALTERED else one.near.changes) if one.near else ()
    spans = [one.fault.at] if one.fault else [change.at for change in changes]
    # A quote that was gathered from several lines has other offsets than the page.
    if not spans or end - start != len(one.quote.text):
        return start, end
    return start + max(spans[0][0], 0), start + spans[-1][1]


def _is_the_title(one: QuoteMatch) -> bool:
    """Tell whether the words in quote marks only name the source, as those of a reference do."""
    source, (start, end) = one.source, one.spans[0]
    if one.locator.lines or one.locator.section or len(one.spans) > 1:
        return False
    first, last = source.line_span(*[source.line_of(start)] * 2)
    rest = re.findall(r"\w+", source.text[first:start] + " " + source.text[end:last])
    return rest == ["title"] or (not rest and any(first <= at.start < last for at in source.sections[:1]))


def _difference(original: str, quoted: str) -> str:
    original = re.sub(
        r"(?<=[a-z]{2})- (?!and |or )(?=[a-z]{2})", "", original
    )  # A word broken at a line end.
    if original and quoted:
        return (
            f"says {original}, not {quoted}"
            if original[-1].isdigit()
            else f"says “{original}”, not “{quoted}”"
        )
    return f"has “{original}”, which the quote drops" if original else f"has no “{quoted}”"


def _not_found(cited: PageSources, citation: Citation, one: QuoteMatch) -> tuple[str, str, tuple[Fix, ...]]:
    searched = {source.path for reference in one.quote.references for source in cited.lead(reference).sources}
    message = f"The quote is not in {one.source.path}."
    there = places.cited_text(one.source, one.locator)
    if len(there) > _SHOWN:
        index, within = Document.of_source(one.source).index, places.cited_spans(one.source, one.locator)
        there = " ".join(hit.sentence.text for hit in index.best(terms(one.quote.text), 1, within))
    there = " ".join(there.split())
    if other := in_another_source(one.quote.text, cited.view, searched):
        source, found = other
        message += f" It is in {source.path}, at {places.place_of(source, found.spans)}."
        return message, there, quote_fixes.other_source(citation, one, source, found.spans)
    return message, there, ()


def _off_by_place(one: QuoteMatch) -> str:
    source, locator, start = one.source, one.locator, one.spans[0][0]
    times = [source.time_at(at) or 0 for first, last in one.spans for at in (first, last - 1)]
    if source.cues and locator.times:
        first, last = min(times) - places.TIME_SLACK, max(times) + places.TIME_SLACK
        if not any(begin <= last and first <= end for begin, end in locator.times):
            return (
                f"The quote is spoken at [{write_time(times[0])}], not at "
                f"[{write_time(locator.times[0][0])}]."
            )
    section, found = places.cited_section(source, locator), source.section_at(start)
    if section and not any(section[0] <= at < section[1] for at, _ in one.spans):
        under = f"under “{found.title}”" if found else "before the first heading"
        return f"The quote stands {under}, not in §{locator.section}."
    return ""
