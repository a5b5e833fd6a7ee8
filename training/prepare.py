"""Write the three files of examples that the adapter is trained on, one after the other.

    python -m training.prepare RAGTRUTH SUMMEDITS FACTCHECK DATABRICKS WIKANTIK FOLDER

`training.public` says what the first three files are. The next two are the folders of those wikis.
"""

import argparse
import random
from collections.abc import Iterable
from pathlib import Path

from training import public, wikis
from training.example import Labelled, example_of, is_false, question_on, write_examples
from vault_adapter.markdown.prose import blank
from vault_audit.core.document.document import Document
from vault_audit.core.text.terms import terms

_LONGEST = 330
"""Longer claims are left out, since their cost grows faster than what they teach."""
_ALIKE = 0.3
_CHANCE = random.Random(1)


def sample(claims: Iterable[Labelled], *, true: int, false: int) -> list[Labelled]:
    short = [one for one in claims if len(one.question.claim) < _LONGEST]
    _CHANCE.shuffle(short)
    harmless = [one for one in short if not is_false(one.labels)]
    return harmless[:true] + [one for one in short if is_false(one.labels)][:false]


def without_support(labelled: Labelled) -> Labelled:
    """Take out of a true claim's source every sentence that is like it. What is left must not pass it."""
    question = labelled.question
    source = question.excerpts[0].source
    hits = Document.of_source(source).index.best(set(terms(question.claim)), limit=50)
    alike = [hit.sentence.span for hit in hits if hit.share > min(_ALIKE, hits[0].share / 2)]
    rest = question_on(question.claim, [blank(source.text, sorted(alike))], question.heading, question.before)
    return Labelled(rest, ("unbacked", "commentary"))


def write(file: Path, families: list[list[Labelled]]) -> None:
    """A claim stays next to its edits, so that one step of training sees what alone differs."""
    _CHANCE.shuffle(families)
    write_examples(file, (example_of(one) for family in families for one in family))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("ragtruth", "summedits", "factcheck", "databricks", "wikantik", "folder"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    ragtruth, summedits = list(public.ragtruth(paths.ragtruth)), list(public.summedits(paths.summedits))

    first = sample(ragtruth, true=600, false=360) + sample(summedits, true=170, false=150)
    first += sample(public.factcheck(paths.factcheck), true=50, false=50)
    write(paths.folder / "first.jsonl", [[one] for one in first])

    again = sample(ragtruth, true=400, false=200) + sample(summedits, true=150, false=150)
    families = [[one] for one in again]
    families += wikis.labelled_claims(wikis.FOLDER / "databricks.jsonl", paths.databricks)
    families += wikis.written_claims(wikis.FOLDER / "wikantik.txt", paths.wikantik)
    true = [family[0] for family in families if family[0].labels == ("supported",)]
    families += ([without_support(one)] for one in sample(true, true=200, false=0))
    write(paths.folder / "second.jsonl", families)

    # Real errors are rare, so the last stage has all that were found among claims with words of their own.
    doubtful = list(wikis.labelled_claims(wikis.FOLDER / "databricks-doubtful.jsonl", paths.databricks))
    last = [family for family in doubtful if family[0].labels != ("supported",)]
    last += _CHANCE.sample([family for family in doubtful if family[0].labels == ("supported",)], 1300)
    last += wikis.written_claims(wikis.FOLDER / "wikantik-subtle.txt", paths.wikantik)
    last += _CHANCE.sample([family for family in families if len(family) > 1], 500)
    last += ([one] for one in sample(ragtruth, true=1100, false=400) + sample(summedits, true=170, false=230))
    write(paths.folder / "third.jsonl", last)


if __name__ == "__main__":
    main()
