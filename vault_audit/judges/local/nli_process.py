"""The child process that holds an NLI model. It reads a JSON list of pairs, and prints a line for each."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vault_audit.judges.local.pair import Pair, Scores, encode, tokenizer_in

_LABELS = ("entail", "neutral", "contradict")
_WORTH_TELLING = 0.05
"""A token with a smaller chance of being at fault is left out of the answer."""


class Reader:
    def __init__(self, folder: Path, adapter: Path | None) -> None:
        from vault_audit.judges.local.deberta import Deberta

        self._model = Deberta(folder, adapter)
        self._tokenizer = tokenizer_in(folder)
        names = self._model.config.get("id2label", {})
        self._order = [int(at) for label in _LABELS for at in names if names[at].lower().startswith(label)]
        if len(self._order) != len(_LABELS):
            raise ValueError("its labels are not entailment, neutral and contradiction")

    def score(self, pair: Pair) -> Scores | None:
        """Return None for a pair that the model could not read whole."""
        import numpy as np

        encoded = encode(pair, self._tokenizer)
        if len(encoded.ids) > self._model.config["max_position_embeddings"]:
            return None
        logits, *of_tokens = self._model.run(encoded.ids, encoded.marks, encoded.asked)
        odds = np.exp(logits[0].astype(float) - logits.max())
        shares = (odds / odds.sum()).round(5).tolist()
        scores = Scores(*(shares[at] for at in self._order))
        if not of_tokens:
            return scores
        chances = (1 / (1 + np.exp(-of_tokens[0][1:, 0].astype(float)))).round(3).tolist()
        faults = [
            (start, end, chance)
            for (start, end), chance in zip(encoded.spans, chances, strict=True)
            if chance >= _WORTH_TELLING
        ]
        return scores._replace(commentary=shares[len(_LABELS)], faults=faults)


def main() -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    folder, adapter, cores = sys.argv[1:]
    # Replies get a descriptor of their own, so that a library's chatter cannot be taken for one.
    replies = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)
    try:
        reader = Reader(Path(folder), Path(adapter) if adapter else None)
    except Exception as error:  # A damaged file fails in many ways, and each means "not checked".
        print(json.dumps({"error": str(error)[:200] or type(error).__name__}), file=replies)
        return
    print("{}", file=replies)
    # One copy of the model serves every core, and a pair for each core is quicker than cores for each pair.
    pool = ThreadPoolExecutor(int(cores))
    for line in sys.stdin.buffer:
        for scores in pool.map(reader.score, [Pair(*row) for row in json.loads(line)]):
            print(json.dumps(scores), file=replies)


if __name__ == "__main__":
    main()
