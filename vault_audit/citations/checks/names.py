"""Check that each name in a claim stands in the sources that cover it."""

from collections.abc import Iterator

from vault_adapter.formats.source import Source, has_hole
from vault_adapter.patterns import lazy
from vault_audit.citations.claims.cover import Cover
from vault_audit.citations.claims.find import Claim
from vault_audit.citations.claims.flag import cutting, flag
from vault_audit.citations.observation import Observation
from vault_audit.core.document.document import Document
from vault_audit.core.document.lexicon import Lexicon, lexicon_of
from vault_audit.core.document.stance import is_an_open_question, is_example, is_in_brackets
from vault_audit.core.finding import Code, Example
from vault_audit.core.reasons import Reason
from vault_audit.core.text.language import is_english, language_of
from vault_audit.core.text.lists import is_an_item
from vault_audit.core.text.names import Name
from vault_audit.core.text.polarity import negations_in

NAME_NOT_IN_SOURCE = Code(
    "name-not-in-source",
    "warning",
    finds="A name, acronym, identifier or version that is in none of the sources that cover its claim.",
    matters="A model fills in such details from its memory, and the citation then vouches for them.",
    remedy="Cut or correct the name, or cite a source that has it.",
    verdict="partial",
    example=Example(
        page="The kiln is run by an Orton controller.^[raw/source.md]", source="A controller runs the kiln."
    ),
)

_NAMED = 3
_CAPITALS_MEAN_LITTLE = ("de", "th", "zh", "ja", "ko", "hi", "ar", "he", "fa")
"""German gives every noun a capital, and a script without capitals gives one to any English term."""
_CLAUSE_START = lazy(r"[;:|—–)]|\b(?:but|so|because|while|instead|use)\b")
_SPELLED_OUT_AFTER = lazy(r"\b([A-Z]{2,})s?\W* \([\w -]{0,40}\Z")
_OWNER = lazy(r"(?:[A-Z][\w+#]*[ -])?\Z")


def check_names(cover: Cover, claim: Claim) -> Iterator[Observation]:
    sentence, covering = claim.sentence, cover.covering(claim)
    if not covering.can_accuse:
        return
    absent = [name for name in sentence.names if not _is_in(covering.sources, name, claim)]
    absent = [name for name in absent if not _is_the_pages_own(cover, claim, name)]
    absent = [name for name in absent if not _is_in(cover.every_source, name, claim)]
    if not absent:
        return
    language = _language(sentence.text, covering.sources[0])
    if language is None:
        return
    if language in _CAPITALS_MEAN_LITTLE:
        absent = [name for name in absent if name.kind != "proper"]
    absent = [name for name in absent if name.kind == "proper" or not is_example(sentence, name.start)]
    absent = [name for name in absent if name.kind != "acronym" or not _is_spelled_out(name, sentence.text)]
    absent = [name for name in absent if not _is_explained(name, claim, covering.sources)]
    if not absent:
        return

    absent.sort(key=lambda name: bool(_excuse(claim, name)))
    words = list(dict.fromkeys(_in_full(name, sentence.visible) for name in absent))
    listed = ", ".join(f"“{word}”" for word in words[:_NAMED])
    if len(words) > _NAMED:
        listed += " and more"
    shown, excuse = next(iter(cover.nearest(claim)), None), _excuse(claim, absent[0])
    if shown and has_hole(shown.sentence.text):
        yield Observation.unchecked(Reason.HOLE)
        return
    yield flag(
        NAME_NOT_IN_SOURCE,
        sentence,
        (absent[0].start, absent[0].end),
        f"{listed} {'is' if len(words) == 1 else 'are'} not in {covering.named}. {excuse}".strip(),
        shown,
        source=covering.sources[0].path,
        fixes=cutting(sentence, *[(name.start, name.end) for name in absent]),
        severity="info" if excuse else "warning",
    )


def _excuse(claim: Claim, name: Name) -> str:
    """Say why an absent name may be harmless. It is then only a doubt, which a judge may still flag."""
    sentence = claim.sentence
    if name.may_be_shorthand and not is_an_item(sentence.visible, (name.start, name.end)):
        return "It may be only shorthand."
    # A marker vouches for its whole sentence, but a page's list of sources does not.
    if not claim.citations and (is_in_brackets(sentence, name.start) or is_an_open_question(sentence)):
        return "It may be only the writer's own remark."
    return ""


def _in_full(name: Name, sentence: str) -> str:
    """A version is told with what it is a version of."""
    owner = _OWNER.search(sentence, max(name.start - 30, 0), name.start)
    if owner and name.kind == "version":
        return owner[0] + name.written
    return name.written


def _is_explained(name: Name, claim: Claim, sources: tuple[Source, ...]) -> bool:
    """Tell whether the claim says that the thing is not there, or only spells out the source's acronym."""
    before = claim.sentence.visible[: name.start]
    clause = _CLAUSE_START.split(before)[-1]
    if claim.sentence.negations and negations_in(clause, claim.sentence.text):
        return True
    acronym = _SPELLED_OUT_AFTER.search(before)
    if acronym and name.kind != "acronym" and name.written[0] in acronym[1]:
        return _is_in(sources, Name(acronym[1], acronym.start(), "acronym"), claim)
    # The 14.26 of "PPL 14.26" is no version where the source has 14.256.
    figures = [one for one in claim.sentence.figures if one.start == name.start and one.step < 0.1]
    return any(Document.of_source(source).holds(one) for one in figures for source in sources)


def _is_spelled_out(name: Name, claim: str) -> bool:
    return f"({name.written})" in claim or Lexicon(claim.replace(name.written, " ")).has(name)


def _is_in(sources: tuple[Source, ...], name: Name, claim: Claim) -> bool:
    return any(lexicon_of(source).has(name, claim.sentence.written) for source in sources)


def _is_the_pages_own(cover: Cover, claim: Claim, name: Name) -> bool:
    """Tell whether it is the page's subject, a link, a tag, maths, or a word that it has in lower case."""
    page, at = cover.page, claim.sentence.start + name.start
    if cover.is_in_marker(at):
        return True
    if page.text[at - 1 : at] in ("#", "@") or any(link.start <= at < link.end for link in page.links):
        return True
    if any(one.start <= at < one.end and one.kind.endswith("math") for one in page.verbatim):
        return True
    if name.kind == "proper" and f" {name.written.lower()}" in page.prose:
        return True
    subject = [page.path, page.title, *page.frontmatter.items("aliases")]
    subject += [f"{link.text} {link.target}" for link in page.links if not link.external]
    return Lexicon("\n".join(subject)).has(name)


def _language(claim: str, source: Source) -> str | None:
    """Return the language that a claim shares with its source. Across languages, a name may be translated."""
    prose = Document.of_source(source).sample
    if is_english(claim) and is_english(prose):
        return "en"
    if is_english(claim) or is_english(prose):
        return None
    theirs = language_of(prose)
    return theirs if language_of(claim, theirs) == theirs else None
