"""Add a table to a TOML text, or take one out, and keep every other line."""

import re
from collections.abc import Iterator
from typing import Any

import tomlkit


def with_table(text: str, parent: str, name: str, table: dict[str, Any]) -> Iterator[str]:
    """Yield ways to add the table, the least intrusive first. The caller proves the one that it takes."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    block = tomlkit.dumps({parent: {name: table}}).replace("\n", line_end)
    if not text.strip():
        yield text + block
    elif text.endswith("\n"):
        yield text + line_end + block
    else:
        yield text + line_end + line_end + block
    # A parent that is written inline cannot be added to further down.
    document: Any = tomlkit.parse(text)
    inline = tomlkit.inline_table()
    inline.update(table)
    document.setdefault(parent, {})[name] = inline
    yield tomlkit.dumps(document)


def without_table(text: str, parent: str, name: str) -> Iterator[str]:
    """Yield ways to remove the table, as `with_table` does. Comments on lines of their own stay."""
    header = re.compile(rf"""\s*\[\s*{parent}\s*\.\s*["']?{name}["']?\s*[.\]]""")
    kept: list[str] = []
    inside = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        if line.lstrip().startswith("["):
            inside = header.match(line) is not None
            # The blank line above the table was added with it.
            if inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    yield "".join(kept)
    document: Any = tomlkit.parse(text)
    del document[parent][name]
    yield tomlkit.dumps(document)
