"""Typeset a whole file: its preamble, which shows nothing, and then its body."""

from collections.abc import Callable
from functools import cache

from vault_adapter.formats.latex import conditionals, definitions, inline, numbering, structure, units
from vault_adapter.formats.latex.engine import Primitive, Tex
from vault_adapter.formats.latex.tokens import Token, Tokens, tokenise, written


def typeset(path: str, latex: str, text_of: Callable[[str], str | None]) -> Tex:
    """Return the finished run. `text_of` gives the file that `\\input` names, or None."""

    @cache
    def include(name: str) -> Tokens | None:
        text = text_of(name)
        if text is None:
            return None
        # A part that can also be typeset alone has a preamble, which the main file passes over.
        return _split(tokenise(text))[1]

    preamble, body = _split(tokenise(latex, numbered=True))
    first = Tex(path, _primitives(), include)
    _run(first, preamble, body)
    if first.numbering.missed.isdisjoint(first.numbering.labels):
        return first
    # As in LaTeX, a reference to what comes later takes a second run.
    second = Tex(path, _primitives(), include)
    second.numbering.labels = first.numbering.labels
    second.numbering.was_certain = first.numbering.is_certain
    _run(second, preamble, body)
    return second


def _run(tex: Tex, preamble: list[Token], body: list[Token]) -> None:
    tex.allow_for(preamble + body)
    title: list[Token] = []
    tex.title = title
    tex.out.captured(lambda: tex.run(preamble))
    tex.title, tex.in_maths = None, False
    tex.run(title)
    tex.run(body)


def _split(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    for index, token in enumerate(tokens):
        if token.is_command("begin") and written(tokens[index + 1 : index + 4]) == "document":
            return tokens[:index], tokens[index + 4 :]
    return [], tokens


@cache
def _primitives() -> dict[str, Primitive]:
    tables = (definitions, conditionals, numbering, structure, units)
    return {name: one for table in tables for name, one in table.PRIMITIVES.items()} | inline.primitives()
