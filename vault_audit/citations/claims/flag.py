"""Build the observation by which code flags some words of a claim."""

from vault_adapter.markdown.edits import Edit
from vault_adapter.markdown.ranges import Span
from vault_audit.citations.claims.cover import Nearby
from vault_audit.citations.observation import Observation
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.finding import Code, Fix, Severity
from vault_audit.core.text.lists import without_item

_WORTH_SHOWING = 0.15
"""A sentence with less of the claim than this is about something else."""


def flag(
    code: Code,
    claim: Sentence,
    words: Span,
    message: str,
    shown: Nearby | None,
    *,
    source: str = "",
    fixes: tuple[Fix, ...] = (),
    severity: Severity = "warning",
    subject: str = "",
) -> Observation:
    """`words` counts from the start of the claim. `source` is named where no passage is shown."""
    span = claim.start + words[0], claim.start + words[1]
    passage = shown.passage if shown and shown.share >= _WORTH_SHOWING else None
    finding = code.at(
        claim.wording.line_of(span[0]),
        message,
        claim=claim.text,
        source=passage.source if passage else source,
        evidence=passage.text if passage else "",
        fixes=fixes,
        severity=severity,
        subject=subject or claim.words_at(words),
        span=span,
        place=passage.place if passage else None,
    )
    return Observation(
        verdict="partial", note=message, finding=finding, source=finding.source, passage=passage
    )


def cutting(claim: Sentence, *items: Span) -> tuple[Fix, ...]:
    """Offer to cut some words, if each of them is an item of a list within the claim."""
    written, visible = claim.written, claim.visible
    first, kept = len(written), len(written)
    # From the last to the first, so that the offsets of those still to be cut stay right.
    for start, end in sorted(items, reverse=True):
        while written[start - 1 : start] == written[end : end + 1] in ("`", "*"):
            start, end = start - 1, end + 1
        cut = without_item(visible, (start, end))
        if cut is None or end > first:
            return ()
        (first, stop), words = cut
        kept = min(kept, len(written) - stop)
        written = written[:first] + words + written[stop:]
        visible = visible[:first] + words + visible[stop:]
    edit = Edit(claim.start + first, claim.end - kept, written[first : len(written) - kept])
    named = ", ".join(f"“{claim.words_at(item)}”" for item in items)
    return (Fix(f"Cut {named}", (edit,)),)
