"""Keep the verdicts of the user's assistant in the store, as one record for each page."""

from collections.abc import Mapping, Sequence

from vault_audit.judges.protocols import Support
from vault_workflows.state.store import Store

_KIND = "assistant"
_FIELDS = (
    "verdict",
    "note",
    "judge",
    "quote",
    "contradicted",
    "unsupported_words",
    "corrected",
    "cut",
    "tighter",
)


def load_verdicts(store: Store, path: str) -> dict[str, Support]:
    return {
        key: Support(**one | {"unsupported_words": tuple(one["unsupported_words"])})
        for key, one in (store.record(_KIND, path) or {}).items()
    }


def pages_with_verdicts(store: Store, among: Sequence[str]) -> set[str]:
    return set(store.records(_KIND, among))


def save_verdicts(store: Store, path: str, verdicts: Mapping[str, Support]) -> None:
    stored = {key: {name: getattr(one, name) for name in _FIELDS} for key, one in verdicts.items()}
    store.put_record(_KIND, path, stored)
