"""Check that each figure of a claim or a synthesis stands in the sources that cover it."""

import re
from collections.abc import Iterator, Sequence

from vault_adapter.formats.source import Source, has_hole
from vault_adapter.markdown.page import Block, Page
from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.citations.claims.cover import Cover, CoveringSources, Nearby, nearest_in
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.flag import flag
from vault_audit.citations.claims.rival_figures import correction, rival_of
from vault_audit.citations.observation import Observation
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.document.stance import is_example, is_under_an_example
from vault_audit.core.finding import Code, Example, Fix
from vault_audit.core.reasons import Reason
from vault_audit.core.text.amounts import with_implied
from vault_audit.core.text.derived import derivation
from vault_audit.core.text.figures import Figure
from vault_audit.judges.protocols import Excerpt

FIGURE_NOT_IN_SOURCE = Code(
    "figure-not-in-source",
    "warning",
    finds="A figure in a claim or a synthesis that is in none of the sources that cover it.",
    matters="Invented figures most often stand beside a real citation.",
    remedy="Correct the figure or cite its source. If you worked it out yourself, mark it as yours.",
    verdict="partial",
    example=Example(page="The dose is 250 mg.^[raw/source.md]", source="Adults take a dose of 250 mcg."),
)

_COUNTS_A_LIST = lazy(r"(?: \w+){1,3} (?:listed|shown) (?:below|above)")
_MOST_IN_A_SENTENCE = 50
_NEAR_COPY = 0.6
"""A sentence with this share of a claim, and another figure in its place, shows the figure to be wrong."""
_LIKE_EXAMPLE = 0.3
"""With this share, and a figure in that place or the claim's other figures, an example is the source's."""


def check_figures(cover: Cover, claim: Claim) -> Iterator[Observation]:
    return _check(cover, claim.sentence, cover.covering(claim))


def check_described_figures(cover: Cover, number: int) -> Iterator[Observation]:
    citation = cover.citations[number]
    if citation.reading.kind == "synthesis":
        start, end = citation.on_page(citation.reading.description_at)
        description = Sentence(cover.document.wording, start, end, end, Block("footnote", start, end))
        yield from _check(cover, description, cover.sources(citation.reading.references))


def _check(cover: Cover, sentence: Sentence, covering: CoveringSources) -> Iterator[Observation]:
    """A figure beside a source that is not at hand may be in that source."""
    if not covering.complete:
        return
    absent: dict[Span, Figure] = {}
    for figure in sentence.figures:
        if not figure.is_specific or _names_a_link(cover, sentence, figure):
            continue
        if cover.is_in_marker(sentence.start + figure.start):
            continue
        if not any(Document.of_source(source).holds(figure) for source in covering.sources):
            is_repeated = any(
                (one.values, one.units) == (figure.values, figure.units) for one in absent.values()
            )
            if not is_repeated:
                absent.setdefault(figure.amount, figure)  # The two ends of a range are one fault.
    if not absent:
        return
    whole = [Excerpt(source, ((0, len(source.text)),)) for source in covering.sources]
    nearest = nearest_in(whole, sentence.terms)
    for figure in list(absent.values())[:_MOST_IN_A_SENTENCE]:
        if any(Document.of_source(source).hides(figure) for source in covering.sources):
            continue
        is_unseen = any(source.derived(_unseen).holds(figure) for source in covering.sources)
        if is_unseen or (nearest and has_hole(nearest[0].sentence.text)):
            yield Observation.unchecked(Reason.HOLE)
        else:
            present = [one for one in sentence.figures if one.is_specific and one not in absent.values()]
            yield _report(cover, sentence, figure, present, covering, nearest)


def _has_a_sign(sentence: Sentence, figure: Figure) -> bool:
    return sentence.visible.endswith(("+", "−", "-", "–"), 0, figure.start) and not figure.in_range


def _dates_of(page: Page) -> str:
    return " ".join(page.frontmatter.text(key) for key in ("created", "updated", "date"))


def _unseen(source: Source) -> Document:
    return Document.of_text(source.unseen)


def _report(
    cover: Cover,
    sentence: Sentence,
    figure: Figure,
    present: Sequence[Figure],
    covering: CoveringSources,
    nearest: Sequence[Nearby],
) -> Observation:
    shown, rival = _rival(sentence, figure, nearest)
    is_replaced = rival is not None and shown is not None and shown.share >= _NEAR_COPY
    # A figure that is changed in the source's own example is as wrong as any other.
    is_alike = shown is not None and shown.share >= _LIKE_EXAMPLE
    # A worked example puts figures of its own into the source's sentences.
    has_a_model = (
        shown and rival and (is_example(shown.sentence, rival.start) or not is_under_an_example(sentence))
    )
    copies_an_example = is_alike and (has_a_model or present)
    elsewhere = next((one for one in cover.every_source if Document.of_source(one).holds(figure)), None)
    if elsewhere:
        excuse = f"It is in {elsewhere.path}, which the page cites elsewhere."
    elif worked_out := _worked_out(sentence, figure, present, nearest):
        excuse = worked_out
    elif (
        _has_a_sign(sentence, figure)
        and not is_replaced
        and not (shown and rival and _has_a_sign(shown.sentence, rival))
    ):
        excuse = "It may be a difference that the page has worked out."
    elif figure.is_year and not rival and figure.written in _dates_of(cover.page):
        excuse = "It may only be the year in which the page or its source was written."
    elif is_example(sentence, figure.start) and not copies_an_example:
        excuse = "It may be only an example."
    elif _is_in_code(cover, sentence, figure) and not is_replaced:
        excuse = "It may only describe the page's own code."
    else:
        excuse = ""
    # Speech recognition garbles figures.
    is_minor = bool(excuse) or any(source.is_transcript for source in covering.sources)

    fixes: tuple[Fix, ...] = ()
    # A number word in code, as in `scale_to_zero`, is part of a name.
    if shown and rival and not is_minor and not (rival.is_spelled and shown.sentence.kind == "code"):
        fixes = correction(sentence, figure, shown.sentence, rival)
    quantity = sentence.words_at(figure.quantity)
    # Maths may have commands between a figure's digits, or before its unit.
    if figure.in_range or "\\" in quantity or figure.written not in quantity:
        quantity = figure.written
    return flag(
        FIGURE_NOT_IN_SOURCE,
        sentence,
        (figure.start, figure.end),
        f"{quantity[:1].upper()}{quantity[1:]} is not in {covering.named}. {excuse}".strip(),
        shown,
        source=covering.sources[0].path,
        fixes=fixes,
        severity="info" if is_minor else "warning",
        subject=figure.written,
    )


def _rival(
    sentence: Sentence, figure: Figure, nearest: Sequence[Nearby]
) -> tuple[Nearby | None, Figure | None]:
    """Choose the passage to show, with the figure that it has in this one's place, if it has any."""
    for nearby in nearest:
        rival = rival_of(sentence, figure, nearby.sentence)
        if rival and nearby.share >= nearest[0].share * 0.7:
            return nearby, rival
    return next(iter(nearest), None), None


def _worked_out(
    sentence: Sentence, figure: Figure, present: Sequence[Figure], nearest: Sequence[Nearby]
) -> str:
    """Say how the page may have come by a figure itself."""
    after = sentence.visible[figure.end :]
    if _COUNTS_A_LIST.match(after):
        return "It may be the page's own count."
    known = list(present)
    close = [one.sentence for one in nearest if one.share >= nearest[0].share / 2]
    known += [one for other in close for one in other.figures if not one.is_label and not one.is_spelled]
    for other in (sentence, *close):
        implied = with_implied(other.visible, other.figures)
        known += [
            one for one in implied if one.is_spelled and (one.units or not one.is_label) and one is not figure
        ]
    worked_out = derivation(figure, after, known)
    return f"It can be worked out as {worked_out}." if worked_out else ""


def _is_in_code(cover: Cover, sentence: Sentence, figure: Figure) -> bool:
    """Tell whether the figure is part of some code of the page's own, which the prose may only describe."""
    page, at = cover.page, sentence.start + figure.start
    for kind, start, end in page.verbatim:
        if start <= at < end:
            quantity = figure.quantity[1] - figure.quantity[0]
            if kind == "comment" or (kind != "code" and figure.units):
                return False
            return len(page.text[start:end].strip("`$ ")) > quantity + 2
    alone = re.compile(rf"(?<![\w.]){re.escape(figure.written)}(?!\.?\d)")
    return any(alone.search(page.text, one.start, one.end) for one in page.blocks if one.kind == "code")


def _names_a_link(cover: Cover, sentence: Sentence, figure: Figure) -> bool:
    """The 47 of `[[Report 47]]` is part of a title, and so is the end of `[[Millware 3]].12`."""
    at = sentence.start + figure.start
    if figure.written[0] == "." and cover.page.text.endswith((")", "]"), 0, at):
        return True
    if figure.units or (figure.counts and not figure.is_year) or cover.page.masked[at] != " ":
        return False
    return any(link.start <= at < link.end for link in cover.page.links)
