"""The index's vectors: making those that it lacks, and comparing a query with them all."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from vault_workflows.search.embedder import DIMENSIONS, Embedder
from vault_workflows.search.index import SearchIndex

Track = Callable[[Sequence[Any], str], Iterable[Any]]
"""Yields the items of a long job, and may show how far it has come."""

_BATCH = 64


def embed_lacking(index: SearchIndex, embedder: Embedder, threads: int, track: Track) -> None:
    """Each batch is stored as it is done, so an interrupted run loses next to nothing."""
    lacking = index.lacking()
    batches = [lacking[start : start + _BATCH] for start in range(0, len(lacking), _BATCH)]

    def embed(item: tuple[bytes, str]) -> tuple[bytes, bytes]:
        return item[0], embedder.embed(item[1]).astype("<f2").tobytes()

    with ThreadPoolExecutor(threads) as pool:
        for batch in track(batches, "Embedding") if len(batches) > 1 else batches:
            index.put_vectors(list(pool.map(embed, batch)))
    if lacking:
        index.drop_unused_vectors()


class Vectors:
    """Every vector in memory. A plain product is exact, and takes milliseconds at a vault's size."""

    def __init__(self, index: SearchIndex, embedder: Embedder) -> None:
        self._embedder = embedder
        rows = index.vectors()
        self._ids = [section for section, _ in rows]
        packed = np.frombuffer(b"".join(vector for _, vector in rows), dtype="<f2")
        self._matrix = packed.reshape(len(rows), DIMENSIONS).astype(np.float32)
        self._rows = {section: row for row, section in enumerate(self._ids)}

    def __contains__(self, section: int) -> bool:
        return section in self._rows

    def cosines(self, query: str, limit: int, also: Iterable[int]) -> dict[int, float]:
        """The cosines of the `limit` sections nearest the query, and of those in `also`."""
        # Unlike `@`, einsum starts no BLAS threads, which cost more here than they save.
        cosines = np.einsum("ij,j->i", self._matrix, self._embedder.embed(query))
        nearest = np.argsort(-cosines)[:limit].tolist()
        rows = [*nearest, *(self._rows[section] for section in also if section in self._rows)]
        return {self._ids[row]: float(cosines[row]) for row in rows}
