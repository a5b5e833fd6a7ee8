"""Markdown, plain text and code, which are searched as they are written."""

import re
from dataclasses import replace

from vault_adapter.formats.captions import read_transcript
from vault_adapter.formats.clippings import HEAD, copy_kind, is_kindle_clippings, without_readers_notes
from vault_adapter.formats.source import File, Format, Source
from vault_adapter.patterns import lazy

_CODE_OR_COMMENT = lazy(
    r"(?ms)^[ \t]*+(?P<fence>```|~~~).*?(?:^[ \t]*+(?P=fence)|\Z)|`[^`\n]++`"
    r"|(?P<comment><!--.{0,20000}?-->|(?<![^\s.,;:])%%(?=[^%]).{0,20000}?%%"
    r"|<(?P<tag>span|div|p)\s[^<>]{0,200}?(?:display: ?none|(?<=\s)hidden\b)[^<>]{0,200}>"
    r".{0,20000}?</(?P=tag)>)"
)
_MOST_COMMENTS = 5000
_TOML_FRONTMATTER = lazy(
    r"(?ms)\ufeff?\s*+\+{3}[ \t\r]*\n(?=\s*+(?:[#\[]|[\w.\"'-]++[ \t]*=)).*?^\+{3}[ \t\r]*$"
)
_MATHS = lazy(
    r"(?<![\\\w$])\$(?=[^\s$])[^$\n]{1,300}+(?<!\s)\$(?!\d)"
    r"|\$\$[^$]{1,1000}+\$\$|\\\([^\n]{1,300}?\\\)"
)
_PADDED_MATHS = lazy(r"(?<!\S)\$ ((?:\\\w+ \{ )?\d(?: [\d.])+(?: [\\{][^$\n]{0,100}| \})?) \$(?! ?\d)")
_WITHIN_A_FIGURE = lazy(r"(?<=\d) ?(?:\{ ?(?P<mark>[,.]) ?\}|(?P<point>\.)|(?P<thin>\\,)|) ?(?=\d)")


def read_markdown(source: Source, file: File) -> Source:
    source = _without_comments(replace(source, text=with_whole_figures(source.text)))
    source = _without_toml_frontmatter(source)
    if copy_kind(source.path, source.text[:HEAD]) == "highlights":
        return _as_highlights(source)
    return read_transcript(source, file)


def read_prose(source: Source, file: File) -> Source:
    if is_kindle_clippings(source.text[:HEAD]):
        return _as_highlights(source)
    return read_transcript(source, file)


def with_whole_figures(text: str) -> str:
    """Close up the figures in maths, which ignores spaces. A PDF converter writes 84.3 as `$8 4 . 3$`."""

    def between_digits(found: re.Match[str]) -> str:
        return found["mark"] or found["point"] or ("\u202f" if found["thin"] else "")

    if "$" not in text and "\\(" not in text:
        return text
    text = _PADDED_MATHS.sub(r"$\1$", text)
    return _MATHS.sub(lambda maths: _WITHIN_A_FIGURE.sub(between_digits, maths[0]), text)


def _without_comments(source: Source) -> Source:
    comments = []

    def shown(found: re.Match[str]) -> str:
        if not found["comment"]:
            return found[0]
        comments.append(found[0].strip("<!->%"))
        return "\n" * found[0].count("\n")

    if not 0 < sum(map(source.text.count, ("<!--", "%%", "display:", " hidden"))) < _MOST_COMMENTS:
        return source
    text = _CODE_OR_COMMENT.sub(shown, source.text)
    if text[-1:] in ("", "\n") and not source.text.endswith("\n"):
        text += " "  # The last line still counts.
    return replace(source, text=text, unseen="\n\n".join(comments))


def _without_toml_frontmatter(source: Source) -> Source:
    """Empty the lines between `+++`, which Hugo and Zola do not show."""
    found = _TOML_FRONTMATTER.match(source.text)
    if not found:
        return source
    text = "\n" * found[0].count("\n") + (source.text[found.end() :] or " ")
    return replace(source, text=text, unseen=f"{found[0]}\n\n{source.unseen}".strip())


def _as_highlights(source: Source) -> Source:
    text, notes = without_readers_notes(source.text)
    return replace(source, text=text, unseen=f"{source.unseen}\n\n{notes}".strip(), partial=True)


MARKDOWN = Format(
    "markdown",
    (".md", ".markdown", ".mdx", ".qmd"),
    read_markdown,
    render=with_whole_figures,
    hash_headings=True,
)
PROSE = Format("text", ("", ".txt", ".text", ".rst", ".org", ".adoc", ".eml"), read_prose, hash_headings=True)
CODE = Format("code", (), lambda source, file: source)
