"""How well a judge tells a real wiki's false claims from its true ones.

    python -m benchmarks.real_claims LABELS FOLDER --judge command

FOLDER has a copy of each vault, under the name that the labels give it. LABELS is JSON lines, gzipped or not.
A row has `vault`, `page`, a `range` as in citewatch's JSON, and a `label`: supported, gloss (commentary),
not-claim, unbacked or contradicted. A row with an `edit`, which is the old words and the new, is counted a
second time with that error planted. The settings and stored answers of CITEWATCH_HOME are used.
"""

import argparse
import gzip
import json
import shutil
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

from vault_adapter.markdown.edits import Edit, apply_edits
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.ranges import Span
from vault_workflows.audit.parallel import audit_pages
from vault_workflows.state.paths import state_dir
from vault_workflows.workspace.workspace import open_workspace

Cases = dict[str, list[tuple[str, Span]]]
"""Each page's labelled claims: their kinds, and where they stand."""

_KINDS = {"supported": "true", "gloss": "commentary", "not-claim": "commentary"}
_WORST_FIRST = ("flagged", "unchecked", "uncited", "supported")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--judge", default="local")
    parser.add_argument("--copies", type=Path, help="where the vaults are copied to, and errors planted")
    arguments = parser.parse_args()
    data = arguments.labels.read_bytes()
    if arguments.labels.suffix == ".gz":
        data = gzip.decompress(data)
    rows = sorted(map(json.loads, data.splitlines()), key=lambda row: row["vault"])

    counts: Counter[tuple[str, str]] = Counter()
    for name, own in groupby(rows, lambda row: row["vault"]):
        root = (arguments.copies or state_dir() / "real-claims") / name
        shutil.copytree(arguments.folder / name, root, dirs_exist_ok=True)
        counts += measure(root, list(own), arguments.judge)
    for kinds in (
        ["true"],
        ["commentary"],
        ["false"],
        ["planted"],
        ["true", "commentary"],
        ["false", "planted"],
    ):
        size = sum(number for (kind, _), number in counts.items() if kind in kinds) or 1
        passed, flagged = (sum(counts[kind, status] for kind in kinds) for status in ("supported", "flagged"))
        print(
            f"{' and '.join(kinds):<20}{size:>5}: {passed / size:6.1%} passed, {flagged / size:6.1%} flagged"
        )


def measure(root: Path, rows: list[dict[str, Any]], judge: str) -> Counter[tuple[str, str]]:
    vault = open_workspace(root, "none", write=False).vault
    written: Cases = {}
    edits: dict[str, list[Edit]] = {}
    for row in rows:
        page = vault.read_page(row["page"])
        start, end = (offset_of(page, **row["range"][edge]) for edge in ("start", "end"))
        written.setdefault(page.path, []).append((_KINDS.get(row["label"], "false"), (start, end)))
        if row.get("edit"):
            old, new = row["edit"]
            edits.setdefault(page.path, []).append(
                Edit(start, end, page.text[start:end].replace(old, new, 1))
            )
    counts = outcomes(root, written, judge)

    planted: Cases = {}
    for path, some in edits.items():
        vault.file(path).write_bytes(apply_edits(vault.read_page(path).text, some).encode())
        shift = 0
        for start, end, text in sorted(some):
            planted.setdefault(path, []).append(("planted", (start + shift, start + shift + len(text))))
            shift += len(text) - (end - start)
    return counts + outcomes(root, planted, judge)


def outcomes(root: Path, cases: Cases, judge: str) -> Counter[tuple[str, str]]:
    """Count each labelled claim by the worst status among the claims that citewatch finds at its place."""
    counts: Counter[tuple[str, str]] = Counter()
    for entry in audit_pages(open_workspace(root, judge, write=False), list(cases)):
        claims = entry.unpack().claims
        for kind, (start, end) in cases[entry.path]:
            statuses = [claim.status for claim in claims if claim.start < end and start < claim.end]
            counts[kind, min(statuses or ["unchecked"], key=_WORST_FIRST.index)] += 1
    return counts


def offset_of(page: Page, line: int, column: int) -> int:
    return page.line_span(line)[0] + column - 1


if __name__ == "__main__":
    main()
