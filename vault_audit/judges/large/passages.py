"""Choose the passages of a claim's sources that a large model is shown. A passage is one sentence."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from vault_adapter.formats.source import Source
from vault_audit.core.document.document import Document
from vault_audit.core.document.search import Hit, SentenceIndex, overlaps
from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.terms import terms
from vault_audit.judges.protocols import Excerpt, SupportQuestion

Location = tuple[str, int, int]
"""A source's hash, and offsets in its text."""

_MOST_SENTENCES = 5
_SIZE = 600
"""Characters of the best sentences for one claim, without what they lean on."""
_LIST_SIZE = 300
_MOST_SOURCES = 4
_LIKELY = 0.5
"""The share of the missing words that makes a sentence worth a second look."""
_FOUND_AGAIN = 3
_SEARCH_RESULTS = 10
_LONGEST = 3000
_FEWEST_TERMS = 2
_FARTHEST_NEIGHBOUR = 4
_NUMBER_SIZE = 5


class NumberedPassage(NamedTuple):
    source: Source
    sentence: Sentence

    @property
    def number(self) -> int:
        return self.sentence.number + 1

    @property
    def text(self) -> str:
        if self.sentence.kind == "heading":
            return f"# {self.sentence.text}"
        if self.sentence.kind == "item" and not self.sentence.before:
            return f"- {self.sentence.text}"
        return self.sentence.statement[:_LONGEST]

    @property
    def location(self) -> Location:
        return self.source.sha, self.sentence.start, self.sentence.end


def every(excerpts: Iterable[Excerpt]) -> list[NumberedPassage]:
    found = []
    for source, spans in excerpts:
        for span in spans:
            found += [
                NumberedPassage(source, one) for one in Document.of_source(source).within(span) if one.text
            ]
    return found


def best_for(question: SupportQuestion) -> list[NumberedPassage]:
    """Return the sentences that together cover most of a claim, with what they need to be understood."""
    own = set(terms(f"{question.claim} {question.description}"))
    in_context = own.union(terms(f"{question.heading} {question.before}"))
    ranked = _hits(question.excerpts, own, 1)
    if not ranked:
        # The claim may be in another language. The model can tell which from how the source begins.
        return up_to(_SIZE, every(question.excerpts[:1]))
    best = ranked[0][0]
    chosen = [(best, one) for one in _index(best).covering(own, _MOST_SENTENCES, _SIZE, best.spans)]
    chosen += [(excerpt, hit.sentence) for excerpt, hit in ranked[:_MOST_SOURCES]]
    chosen += [(excerpt, hit.sentence) for excerpt, hit in _hits(question.excerpts, in_context, 1)[:1]]
    return _with_context(chosen)


def filled(
    best: Sequence[NumberedPassage], cited: Sequence[Sequence[NumberedPassage]], size: int
) -> list[NumberedPassage]:
    """Add to the best passages until all have about `size` characters.

    First the cited texts are made whole, the nearest to that first. Then come the best passages' neighbours.
    """
    taken = dict.fromkeys(best)
    size -= _size_of(taken)
    in_part = []
    for every_one in sorted(cited, key=lambda some: _size_of(one for one in some if one not in taken)):
        missing = [one for one in every_one if one not in taken]
        if _size_of(missing) <= size:
            size -= _size_of(missing)
            taken |= dict.fromkeys(missing)
        else:
            in_part.append(every_one)
    neighbours = []
    for distance in range(1, _FARTHEST_NEIGHBOUR + 1):
        for some in in_part:
            for before, after in zip(some, some[distance:], strict=False):
                if (before in taken) != (after in taken):
                    neighbours.append(before if after in taken else after)
    return [*taken, *up_to(size, dict.fromkeys(neighbours))]


def search(excerpts: Sequence[Excerpt], query: str) -> list[NumberedPassage]:
    hits = _hits(excerpts, set(terms(query)), _SEARCH_RESULTS)
    return _with_context((excerpt, hit.sentence) for excerpt, hit in hits)


def search_again(
    question: SupportQuestion, wanted: Iterable[str], seen: Mapping[str, Collection[int]]
) -> list[NumberedPassage]:
    """Return sentences that hold much of one of the `wanted` texts, and that are not among those `seen`."""
    found = []
    for text in wanted:
        for excerpt, hit in _hits(question.excerpts, set(terms(text)), _FOUND_AGAIN)[:_FOUND_AGAIN]:
            if hit.share >= _LIKELY and hit.sentence.start not in seen.get(excerpt.source.sha, ()):
                found.append((excerpt, hit.sentence))
    return _with_context(found)


def at_places(question: SupportQuestion, places: Iterable[Location]) -> list[NumberedPassage]:
    """Return the passages at these places, less any that the claim does not cite."""
    found = []
    for sha, start, end in places:
        for source, spans in question.excerpts:
            if source.sha == sha and any(start < last and first < end for first, last in spans):
                found += every([Excerpt(source, ((start, end),))])
    return list(dict.fromkeys(found))


def holding(question: SupportQuestion, words: str) -> list[NumberedPassage]:
    """Return the cited passages that these words run through, whatever their punctuation."""
    some = every(question.excerpts)
    texts = [_bare(one.text) for one in some]
    start = "".join(texts).find(_bare(words))
    if start < 0 or len(terms(words)) < _FEWEST_TERMS:
        return []
    end, edges = start + len(_bare(words)), [0, *accumulate(map(len, texts))]
    return [one for at, one in enumerate(some) if edges[at] < end and start < edges[at + 1]]


def as_excerpt(some: Sequence[NumberedPassage]) -> tuple[Excerpt | None, str]:
    """Return where the passages of the first one's source stand, and their words."""
    if not some:
        return None, ""
    own = sorted((one.sentence for one in some if one.source is some[0].source), key=lambda one: one.start)
    return Excerpt(some[0].source, tuple(one.span for one in own)), " ".join(one.statement for one in own)


def ranges_of(excerpt: Excerpt) -> Iterator[tuple[int, int]]:
    """Yield the first and last number of each cited place. A source that is cited whole has none."""
    document = Document.of_source(excerpt.source)
    for span in excerpt.spans:
        within = document.within(span)
        if 0 < len(within) < len(document.sentences):
            yield within[0].number + 1, within[-1].number + 1


def _size_of(some: Iterable[NumberedPassage]) -> int:
    return sum(len(one.text) + _NUMBER_SIZE for one in some)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _index(excerpt: Excerpt) -> SentenceIndex:
    return Document.of_source(excerpt.source).index


def _hits(excerpts: Sequence[Excerpt], query: Collection[str], limit: int) -> list[tuple[Excerpt, Hit]]:
    """Search each of the claim's sources. The best hit comes first."""
    hits = [(one, hit) for one in excerpts for hit in _index(one).best(query, limit, one.spans)]
    return sorted(hits, key=lambda pair: -pair[1].rank)


def _with_context(chosen: Iterable[tuple[Excerpt, Sentence]]) -> list[NumberedPassage]:
    found = []
    for (source, spans), sentence in chosen:
        some = [sentence, sentence.heading, sentence.lead_in]
        if sentence.refers_back:
            some.append(sentence.before)
        if sentence.introduces or sentence.kind == "heading":
            following = Document.of_source(source).sentences[sentence.number + 1 : sentence.number + 12]
            some += [
                one.sentence for one in up_to(_LIST_SIZE, [NumberedPassage(source, one) for one in following])
            ]
        found += [NumberedPassage(source, one) for one in some if one and one.text and overlaps(one, spans)]
    return list(dict.fromkeys(found))


def up_to(size: int, some: Iterable[NumberedPassage]) -> list[NumberedPassage]:
    """Take passages from the start until they have about this many characters."""
    taken = []
    for passage in some:
        if size <= 0:
            break
        taken.append(passage)
        size -= _size_of([passage])
    return taken
