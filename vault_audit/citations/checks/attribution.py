"""Find a figure or a cell that the source has, but gives to another thing.

A cell is a claim about its row and its column, and any other figure is about its sentence.
"""

from collections.abc import Iterator
from itertools import islice

from vault_adapter.markdown.edits import Edit
from vault_audit.citations.claims.cover import Cover, Nearby, nearest_in
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.flag import flag
from vault_audit.citations.claims.rival_figures import correction, is_of_a_kind
from vault_audit.citations.codes import CLAIM_UNSUPPORTED
from vault_audit.citations.observation import Observation
from vault_audit.core.document.document import Document
from vault_audit.core.document.sentence import Cell, Sentence
from vault_audit.core.document.stance import is_example
from vault_audit.core.finding import Fix
from vault_audit.core.text.amounts import backs
from vault_audit.core.text.figures import Figure
from vault_audit.core.text.terms import terms

_MOST_FIGURES = 30
_MOST_HOLDERS = 200
_ON_THE_SUBJECT = 0.6
"""The share of what a figure is about that the source's other figure must be about too."""


def check_attribution(cover: Cover, claim: Claim) -> Iterator[Observation]:
    sentence, covering = claim.sentence, cover.covering(claim)
    if not covering.can_accuse:
        return
    for figure in sentence.figures[:_MOST_FIGURES]:
        is_a_cell = sentence.kind == "row" and not figure.is_label and not figure.is_spelled
        if (figure.is_specific or is_a_cell) and not is_example(sentence, figure.start):
            yield from _check_figure(cover, claim, figure)
    if sentence.header:
        yield from _check_cells(cover, claim)


def _check_figure(cover: Cover, claim: Claim, figure: Figure) -> Iterator[Observation]:
    """The other figure must be about all that any mention of this one is about, and about more besides."""
    sentence = claim.sentence
    subject = _subject(sentence, figure)
    if sentence.kind == "row" and sentence.cell_at(figure.start) is sentence.cells[0]:
        return
    if sentence.kind != "row" and any(_is_beside(figure, one) for one in sentence.figures):
        return
    # A figure with a sign is most often a difference that the page has worked out.
    if sentence.visible.endswith("+", 0, figure.start) or figure.value < 0:
        return
    rivals = _rivals(cover, claim, figure, subject)
    if not rivals or len(rivals[0][0]) < max(2, _ON_THE_SUBJECT * len(subject)):
        return
    about, nearby, rival = rivals[0]
    mentions = list(_mentions(cover, claim, figure, subject))
    if not mentions or not all(mention < about for mention in mentions):
        return
    is_the_only_one = all(
        len(other) < len(about) or one.amount == rival.amount for other, _, one in rivals[1:]
    )
    message = f"The source gives {figure.written} to something else"
    fixes: tuple[Fix, ...] = ()
    if is_the_only_one:
        message += f", and {rival.written} to this"
        fixes = correction(sentence, figure, nearby.sentence, rival)
    yield flag(CLAIM_UNSUPPORTED, sentence, (figure.start, figure.end), f"{message}.", nearby, fixes=fixes)


def _rivals(
    cover: Cover, claim: Claim, figure: Figure, subject: frozenset[str]
) -> list[tuple[frozenset[str], Nearby, Figure]]:
    """List the source's other figures of this kind, those about most of the subject first."""
    sentence, rivals = claim.sentence, []
    for nearby in nearest_in(cover.excerpts(claim), subject):
        for other in nearby.sentence.figures:
            if not _may_stand_for(sentence, figure, nearby, other):
                continue
            is_stated = sentence.kind != "row" and any(backs(other, one) for one in sentence.figures)
            if not is_stated and is_of_a_kind(sentence, figure, nearby.sentence, other):
                about = subject & (_subject(nearby.sentence, other) | _around(nearby.sentence))
                rivals.append((about, nearby, other))
    return sorted(rivals, key=lambda entry: -len(entry[0]))


def _may_stand_for(claim: Sentence, figure: Figure, nearby: Nearby, other: Figure) -> bool:
    """A row of results has many bare figures, of which only the one in the claim's column is its rival."""
    passage = nearby.sentence
    if passage.kind in ("code", "html"):
        return False
    mine, theirs = claim.cell_at(figure.start), passage.cell_at(other.start)
    if mine is None:
        return True
    if theirs is None:
        return figure.is_specific and not nearby.source.has_pages
    if not nearby.source.has_pages:
        return True
    # A PDF's table is pieced together, so its row and its column must have the page's very names.
    return (
        _plain(claim.cells[0]) == _plain(passage.cells[0])
        and mine.header.casefold() == theirs.header.casefold()
    )


def _mentions(
    cover: Cover, claim: Claim, figure: Figure, subject: frozenset[str]
) -> Iterator[frozenset[str]]:
    """For each place where the sources have the figure, yield how much of the subject it is about."""
    cells = claim.sentence.cells
    row_name = frozenset(terms(cells[0].text if cells else ""))
    for source in cover.covering(claim).sources:
        for holder, one in islice(Document.of_source(source).backing(figure), _MOST_HOLDERS):
            about = subject & (_subject(holder, one) | _around(holder))
            # Which head a PDF's column stands under is a guess, so only its row counts.
            if source.has_pages and row_name and row_name <= holder.terms:
                about = subject
            elif source.has_pages:
                figures = terms(" ".join(each.written for each in holder.figures))
                about |= subject & holder.terms.difference(figures)
            if len(about) >= 0.8 * len(subject) and holder.kind != "row":
                about = subject
            yield about


def _is_beside(figure: Figure, other: Figure) -> bool:
    """With two figures of a kind, as in "49 against 46", words do not tell which one a sentence is about."""
    if other.amount == figure.amount or other.is_label or other.is_year != figure.is_year:
        return False
    return other.units == figure.units and not (other.counts and figure.counts)


def _subject(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """Return the terms of what a figure is about."""
    cell = sentence.cell_at(figure.start)
    if cell is None:
        return sentence.terms - frozenset(
            terms(" ".join(one.written for one in sentence.figures if one.amount == figure.amount))
        )
    # The cells before the first that holds an amount name the row.
    amounts = [one.start for one in sentence.figures if not one.is_label and not one.is_spelled]
    first = sentence.start + min(
        (at for at in amounts if sentence.start + at >= sentence.cells[0].end), default=0
    )
    names = [one.text for one in sentence.cells if one.end <= first or one is sentence.cells[0]]
    words = " ".join([*names, cell.header, cell.text.replace(figure.written, " ")])
    return frozenset(terms(words))


def _around(sentence: Sentence) -> frozenset[str]:
    around = [sentence.heading, sentence.lead_in]
    if sentence.refers_back:
        around.append(sentence.before)
    named = terms(sentence.header.cells[0].text) if sentence.header and sentence.header.cells else ()
    return frozenset(named).union(*(one.terms for one in around if one))


def _check_cells(cover: Cover, claim: Claim) -> Iterator[Observation]:
    """In the same row and column, the source has another value, and it has this one in another row."""
    mine = claim.sentence.cells
    rows = [one for one in cover.nearest(claim) if one.sentence.header and one.sentence.cells and mine]
    if not rows or rows[0].source.has_pages:
        return
    document = Document.of_source(rows[0].source)
    table = document.table_of(rows[0].sentence)
    same = [row for row in table if row.cells and _plain(row.cells[0]) == _plain(mine[0])]
    if len(same) != 1 or any(_is_the_row(one.sentence, claim.sentence) for one in rows):
        return
    for cell in mine[1:]:
        theirs = _in_column(same[0], cell)
        others = {_plain(other) for row in table if (other := _in_column(row, cell))}
        if (
            theirs
            and cell.text
            and _plain(cell) in others
            and not f"{_plain(theirs)} ".startswith(f"{_plain(cell)} ")
        ):
            written = cover.page.text[cell.start : cell.end]
            start = cell.start + len(written) - len(written.lstrip())
            span = start, start + len(written.strip())
            fix = Fix(
                f"Write “{theirs.text}”, as the source does", (Edit(*span, theirs.text.replace("|", r"\|")),)
            )
            message = f"The source's table has “{theirs.text}” here, and “{cell.text}” in another row."
            at = span[0] - claim.sentence.start, span[1] - claim.sentence.start
            yield flag(
                CLAIM_UNSUPPORTED,
                claim.sentence,
                at,
                message,
                Nearby(rows[0].source, same[0], 1),
                fixes=(fix,),
            )


def _is_the_row(row: Sentence, claim: Sentence) -> bool:
    """A source may have a row of the same name in two tables."""
    return {_plain(cell) for cell in row.cells} >= {_plain(cell) for cell in claim.cells}


def _in_column(row: Sentence, cell: Cell) -> Cell | None:
    return next(
        (one for one in row.cells[1:] if one.header and one.header.casefold() == cell.header.casefold()), None
    )


def _plain(cell: Cell) -> str:
    return cell.text.casefold().rstrip(".")
