"""Give a JSON text a new value, and keep the text of every part that stays the same."""

import json
import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

_SPACE = re.compile(r"\s*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    """One entry of an object or array, as it is written."""

    space: str
    key: str | None
    label: str
    """The key and its colon. Empty in an array."""
    value: str


def splice_json(text: str, new: Any) -> str:
    if not text.strip():
        return json.dumps(new, indent=2) + "\n"
    indent = re.search(r'^([ \t]+)"', text, re.M)
    old = text.strip()
    before, _, after = text.partition(old)
    line_end = "\r\n" if "\r\n" in text else "\n"
    return before + _spliced(old, new, line_end, indent[1] if indent else "  ") + after


def _spliced(text: str, new: Any, margin: str, step: str) -> str:
    """`margin` is the line end and indentation of the line on which this value begins."""
    old = json.loads(text)
    if json.dumps(old) == json.dumps(new):
        return text
    if not (old and new and type(old) is type(new) and isinstance(old, dict | list)):
        return _written(new, margin, step)
    members = _members(text)
    space = members[-1].space
    parts = []
    for member, key, value in _paired(members, new):
        if member:
            parts.append(member.space + member.label + _spliced(member.value, value, member.space, step))
        elif key is None:
            parts.append(space + _written(value, space, step))
        else:
            parts.append(f"{space}{json.dumps(key)}: {_written(value, space, step)}")
    closing = text[len(text[:-1].rstrip()) :]
    return text[0] + ",".join(parts) + closing


def _paired(members: list[_Member], new: Any) -> list[tuple[_Member | None, str | None, Any]]:
    """List the new value's entries, each with the member that it comes from, if any, and its key."""
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        return [(by_key.get(key), key, value) for key, value in new.items()]
    was = [json.dumps(json.loads(member.value)) for member in members]
    origins: dict[int, _Member] = {}
    for _, start, end, new_start, new_end in SequenceMatcher(
        None, was, list(map(json.dumps, new))
    ).get_opcodes():
        origins.update(zip(range(new_start, new_end), members[start:end], strict=False))
    return [(origins.get(at), None, value) for at, value in enumerate(new)]


def _members(text: str) -> list[_Member]:
    members, at = [], 1
    while at < len(text):
        start = value_start = _past_space(text, at)
        key = None
        if text[0] == "{":
            key, key_end = _decode(text, start)
            value_start = _past_space(text, text.index(":", key_end) + 1)
        end = _decode(text, value_start)[1]
        members.append(_Member(text[at:start], key, text[start:value_start], text[value_start:end]))
        at = _past_space(text, end) + 1
    return members


def _past_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    assert space is not None
    return space.end()


def _written(value: Any, margin: str, step: str) -> str:
    if "\n" not in margin:
        return json.dumps(value)
    last_line = re.split(r"(?=\r\n)|(?<!\r)(?=\n)", margin)[-1]
    return json.dumps(value, indent=step).replace("\n", last_line)
