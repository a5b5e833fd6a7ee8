"""The local coherence audit on real pages, and the speed of choosing candidates.

    python -m benchmarks.coherence VAULT

Planted: a sentence of a page is copied into a page that it links to, with one figure, year or negation
changed. Untouched: every page alone, and every page of `type: hub` with its linked pages.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

from vault_adapter.markdown.parse import parse_page
from vault_adapter.vault.vault import Vault
from vault_audit.coherence.candidates import ResolvedAssertion, choose_candidates
from vault_audit.coherence.scope import scope_of
from vault_audit.core.document.document import Document
from vault_audit.gates.hubs import is_hub
from vault_audit.judges.local.conflicts import find_conflicts
from vault_audit.judges.local.nli import LocalModel
from vault_audit.judges.local.settings import LocalSettings

EACH = 30
CHANGES = {
    "figure": (r"(?<= )\d{2,3}(?=%| [a-z])", lambda match: str(int(match[0]) * 2)),
    "date": (r"(?<=[Ii]n )(?:18|19|20)\d\d\b", lambda match: str(int(match[0]) - 3)),
    "negation": (r" (is|are|was|must|can) (?!not|no |never)", lambda match: f" {match[1]} not "),
}


def planted(vault: Vault, model: LocalModel) -> None:
    rng, paths = random.Random(1), vault.pages()
    tried: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for kind, (pattern, change) in CHANGES.items():
        for page in map(vault.read_page, rng.sample(paths, len(paths))):
            prose = [
                one.text
                for one in Document.of_page(page).statements
                if one.block.kind == "paragraph" and one.text.endswith(".")
            ]
            sentences = [text for text in prose if 40 < len(text) < 300 and re.search(pattern, text)]
            if tried[kind] == EACH:
                break
            if sentences and (linked := vault.linked_pages(page)):
                altered, other = (
                    re.sub(pattern, change, rng.choice(sentences), count=1),
                    vault.read_page(rng.choice(linked)),
                )
                other = parse_page(other.path, f"{other.text}\n\n## Notes\n\n{altered}\n")
                tried[kind] += 1
                found[kind] += any(
                    each.right.statement.text == altered
                    for each in find_conflicts([page, other], model).found
                )
    print(f"planted: {found.total()} of {tried.total()} found, {dict(found)} of {EACH} each")


def untouched(vault: Vault, model: LocalModel) -> None:
    pages = [vault.read_page(path) for path in vault.pages()]
    scopes = [[page] for page in pages]
    scopes += [list(scope_of(vault, page.path, "hub").pages.values()) for page in pages if is_hub(page)]
    found = {
        frozenset(f"{said.page.path}:{said.statement.line}: {said.statement.text}" for said in conflict[:2])
        for scope in scopes
        for conflict in find_conflicts(scope, model).found
    }
    for pair in found:
        print("", *sorted(pair), sep="\n")
    print(f"untouched: {len(found)} findings in {len(pages)} pages, {len(scopes) - len(pages)} of them hubs")


def choosing() -> None:
    for size in (10_000, 20_000, 40_000):
        rng = random.Random(1)

        def name(rng: random.Random = rng, size: int = size) -> frozenset[str]:
            return frozenset(f"w{rng.randrange(size // 5)}" for _ in range(rng.randint(1, 3)))

        predicates = [
            "owns",
            "produces",
            "uses",
            "requires",
            "forbids",
            "runs_before",
            "has_threshold",
            "other",
        ]
        claims = [
            ResolvedAssertion(name(), rng.choice(predicates), name(), "is", place) for place in range(size)
        ]
        started = time.perf_counter()
        chosen, _ = choose_candidates(claims, size * 100)
        print(f"{size:,} assertions: {len(chosen):,} candidates in {time.perf_counter() - started:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("vault", type=Path)
    vault, model = Vault(parser.parse_args().vault), LocalModel(LocalSettings())
    choosing()
    planted(vault, model)
    untouched(vault, model)


if __name__ == "__main__":
    main()
