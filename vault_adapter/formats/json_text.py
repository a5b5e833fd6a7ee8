"""JSON files, with their escapes read as the characters that they stand for."""

import json
from dataclasses import replace

from vault_adapter.formats.source import File, Format, Source
from vault_adapter.patterns import lazy

_ESCAPES = lazy(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_UNPRINTABLE = lazy("[\0-\x1f\ud800-\udfff]")


def unescape(text: str) -> str:
    """Decode the escapes. An escaped line end becomes a space, so that the file's lines stay."""
    return _ESCAPES.sub(lambda run: _UNPRINTABLE.sub(" ", json.loads(f'"{run[0]}"')), text)


def read_json(source: Source, file: File) -> Source:
    return replace(source, text=unescape(source.text))


JSON = Format("json", (".json", ".jsonl", ".ndjson"), read_json, render=unescape)
