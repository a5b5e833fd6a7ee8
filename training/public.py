"""Reads the public sets that the adapter is trained on, and keeps a part of each aside for measuring.

Each is a file of JSON lines, plain or compressed, whose rows have `claim` and `evidence`.

- RAGTruth (Niu et al., 2024): a row for each sentence, with `label`.
- SummEdits (Laban et al., 2023): a row for each summary, with `label`.
- Factcheck-GPT (Wang et al., 2023): a row for each pair of its stance task, with `stance`.

`label` is `supported` or `not_supported`.
"""

import difflib
import gzip
import json
import lzma
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training.example import FALSE, Labelled, Spans, changed_spans, question_on
from vault_audit.core.document.document import Document

Row = dict[str, Any]
_STANCES = {"completely-support": ("supported",), "refute": ("contradicted",), "irrelevant": ("unbacked",)}
_FACTCHECK_ASIDE = 800
"""So many rows from the start are kept aside. The rows of one answer stand together."""


def read_rows(file: Path) -> list[Row]:
    opener: Any = {".gz": gzip.open, ".xz": lzma.open}.get(file.suffix, open)
    with opener(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def is_kept_aside(row: Row) -> bool:
    """A third of the documents of RAGTruth and SummEdits are never trained on."""
    return zlib.crc32(row["evidence"].encode()) % 3 == 0


def ragtruth(file: Path) -> Iterator[Labelled]:
    for row in read_rows(file):
        if is_kept_aside(row):
            continue
        # Its annotators marked errors only, so what they left may be framing.
        labels = ("supported", "commentary") if row["label"] == "supported" else FALSE
        yield _labelled(row["claim"], row, labels)


def summedits(file: Path) -> Iterator[Labelled]:
    """A false summary with one sentence that no true summary has is false in that sentence's new words."""
    rows = [row for row in read_rows(file) if not is_kept_aside(row)]
    true: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row["label"] == "supported":
            true[row["evidence"]] |= dict.fromkeys(_sentences(row["claim"]))
    for source, claims in true.items():
        for claim in claims:
            yield _labelled(claim, {"evidence": source}, ("supported",))
    for row in rows:
        known = true[row["evidence"]]
        new = [claim for claim in _sentences(row["claim"]) if claim not in known]
        if row["label"] != "supported" and len(new) == 1:
            for original in difflib.get_close_matches(new[0], known, n=1):
                yield _labelled(new[0], row, FALSE, changed_spans(original, new[0]))


def factcheck(file: Path) -> Iterator[Labelled]:
    rows = read_rows(file)
    aside = {row["claim"] for row in rows[:_FACTCHECK_ASIDE]}
    for row in rows:
        if row["claim"] not in aside and row["stance"] in _STANCES:
            yield _labelled(row["claim"], row, _STANCES[row["stance"]])


def _labelled(claim: str, row: Row, labels: tuple[str, ...], faults: Spans = ()) -> Labelled:
    question = question_on(" ".join(claim.split()), [row["evidence"]], "Notes")
    return Labelled(question, labels, faults)


def _sentences(text: str) -> list[str]:
    return [sentence.text for sentence in Document.of_text(" ".join(text.split())).sentences]
