"""How often a page's summary finds the page, and how long a warm query takes.

    python -m benchmarks.search VAULT

Summaries are never indexed. The index is kept under CITEWATCH_HOME, so only the first run embeds.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from vault_adapter.vault.vault import Vault
from vault_audit.gates.metadata import summary_of
from vault_workflows.search.searcher import Searcher
from vault_workflows.settings.schema import Settings


def measure(searcher: Searcher, queries: list[tuple[str, str]], label: str) -> None:
    places, walls, cpus = [], [], []
    coverage: Counter[str] = Counter()
    searcher(queries[0][1], 10)
    for path, query in queries:
        wall, cpu = time.perf_counter(), time.process_time()
        results = searcher(query, 10)
        walls.append((time.perf_counter() - wall) * 1000)
        cpus.append((time.process_time() - cpu) * 1000)
        places.append(results.pages.index(path) + 1 if path in results.pages else 1000)
        coverage[results.coverage.level] += 1
    first, three = (sum(place <= top for place in places) / len(places) for top in (1, 3))
    print(f"{label}: {len(queries)} summaries, first {first:.1%}, top three {three:.1%}, {dict(coverage)}")
    for name, times in (("wall", walls), ("CPU", cpus)):
        slow = statistics.quantiles(times, n=20)[-1]
        print(f"  {name}: median {statistics.median(times):.1f} ms, 95th percentile {slow:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    arguments = parser.parse_args()
    vault = Vault(arguments.vault)
    queries = [(path, summary) for path in vault.pages() if (summary := summary_of(vault.read_page(path)))]
    settings = Settings()
    for label, embeddings in (("words alone", False), ("words and meaning", True)):
        searcher = Searcher(vault, replace(settings, search=replace(settings.search, embeddings=embeddings)))
        started = time.process_time()
        searcher.refresh(complete=True)
        print(f"bringing the index up to date: {time.process_time() - started:.1f} s of CPU", *searcher.notes)
        measure(searcher, queries, label)


if __name__ == "__main__":
    main()
