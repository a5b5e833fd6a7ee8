"""Reads the model-labelled claims in `labels/`. They hold none of the wikis' text, so each needs its vault.

A `.jsonl` file labels claims that stand in a vault. A row has the claim's `page`, `span`, `sources` and
`label`, and the `checksum` of its plain text. Its `faults`, and the `changes` of each of its `edits`, count
characters of that plain text. An edit is a second claim, with a label of its own.

A `.txt` file holds claims that were written about a vault's pages, one to a line:

    @Page.md                        the source of what follows
    # Heading                       the claims' heading
    : Lead-in:                      their lead-in, or none after a bare colon
    t It runs {daily>hourly}.       a true claim, and a false one for each pair of braces
    f {>Interviews}                 only the false one
    g Worth knowing.                commentary
"""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from training.example import FALSE, Labelled, changed_spans, question_on
from vault_adapter.markdown.parse import parse_page
from vault_audit.core.document.document import Document
from vault_audit.judges.protocols import SupportQuestion

FOLDER = Path(__file__).with_name("labels")
_MARKER = re.compile(r"\^\[[^\]]*\]")
_CHOICE = re.compile(r"\{([^{}>]*)>([^{}]*)\}")


def labelled_claims(file: Path, vault: Path) -> Iterator[list[Labelled]]:
    """Yield each claim with its edits. One whose text is not what was labelled is left out."""
    for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        question = question_at(vault, row["page"], row["span"], row["sources"])
        if question is None or zlib.crc32(question.claim.encode()) != row["checksum"]:
            continue
        faults = tuple((start, end) for start, end in row.get("faults", ()))
        family = [Labelled(question, (row["label"],), faults)]
        for edit in row.get("edits", ()):
            claim = question.claim
            for start, end, words in reversed(edit["changes"]):
                claim = claim[:start] + words + claim[end:]
            labels = FALSE if edit["label"] == "false" else (edit["label"],)
            family.append(_edited(question, claim, labels))
        yield family


def question_at(vault: Path, page: str, span: list[int], sources: list[str]) -> SupportQuestion | None:
    sentences = _document(vault / page).within((span[0], span[1]))
    if len(sentences) != 1:
        return None
    sentence = sentences[0]
    before = sentence.before or sentence.lead_in
    texts = [(vault / source).read_text(encoding="utf-8") for source in sources]
    return question_on(sentence.statement, texts, sentence.section, before.text if before else "")


def written_claims(file: Path, vault: Path) -> Iterator[list[Labelled]]:
    """Yield each claim with its false forms."""
    source = heading = lead_in = ""
    for line in file.read_text(encoding="utf-8").splitlines():
        kind, words = line[0], line[1:].strip()
        if kind == "@":
            source = (vault / words).read_text(encoding="utf-8")
        elif kind == "#":
            heading, lead_in = words, ""
        elif kind == ":":
            lead_in = words
        else:
            question = question_on(_CHOICE.sub(r"\1", words), [source], heading, lead_in)
            family = []
            if kind != "f":
                family.append(Labelled(question, ("supported" if kind == "t" else "commentary",)))
            for choice in _CHOICE.finditer(words):
                claim = _CHOICE.sub(r"\1", words[: choice.start()] + choice[2] + words[choice.end() :])
                family.append(_edited(question, claim, ("contradicted" if choice[1] else "unbacked",)))
            yield family


def _edited(question: SupportQuestion, claim: str, labels: tuple[str, ...]) -> Labelled:
    faults = () if labels == ("supported",) else changed_spans(question.claim, claim)
    return Labelled(replace(question, claim=claim), labels, faults)


@cache
def _document(file: Path) -> Document:
    text = file.read_text(encoding="utf-8")
    return Document.of_page(parse_page(file.name, text), [marker.span() for marker in _MARKER.finditer(text)])
