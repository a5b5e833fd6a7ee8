"""A macro's parameters and body, and the macros and signs that are known from the start."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vault_adapter.formats.latex.tokens import Input, Token, Tokens, command, tokenise

HOLE_BODY = (command("citewatch@hole"),)
NO_VALUE, STARRED = command("NoValue"), command("BooleanTrue")


class Parameter(NamedTuple):
    kind: str
    """`{` for an argument, one of `[(<` for an option, `*` for a star, or `until` or `skip` its tokens."""
    tokens: Tokens = ()
    """An option's default, or a delimiter."""


class Macro(NamedTuple):
    parameters: tuple[Parameter, ...]
    body: Tokens

    def expand(self, source: Input) -> None:
        """Take the arguments from `source`, and put the body in their place."""
        arguments = list(take_arguments(self.parameters, source))
        pieces: list[Tokens] = []
        plain: list[Token] = []
        after_hash = False
        for token in self.body:
            if after_hash and token.kind == "text" and token.text[0] in "123456789":
                number = int(token.text[0])
                pieces += [plain, *arguments[number - 1 : number]]
                plain = [Token("text", token.text[1:])] if token.text[1:] else []
            elif after_hash or token.kind != "#":
                plain.append(token)
            after_hash = token.kind == "#" and not after_hash
        # A piece at a time, so that the limit on work is met before a huge body is built.
        for piece in reversed([*pieces, plain]):
            source.push(piece)


_CLOSING = {"[": "]", "(": ")", "<": ">"}


def take_arguments(parameters: tuple[Parameter, ...], source: Input) -> Iterator[Tokens]:
    for kind, tokens in parameters:
        if kind == "{":
            yield source.argument()
        elif kind == "*":
            yield [STARRED] if source.take("*") else []
        elif kind == "skip":
            source.until(tokens, longest=len(tokens))
        elif kind == "until":
            yield source.until(tokens, longest=5000) or []
        else:
            given = source.option(kind, _CLOSING[kind])
            yield tokens if given is None else given


def parameters_of(signature: str) -> tuple[Parameter, ...]:
    return tuple(map(Parameter, signature))


@cache
def known() -> dict[str, Any]:
    import tomllib

    return tomllib.loads(Path(__file__).with_name("known.toml").read_text(encoding="utf-8"))


@cache
def built_in_macros() -> dict[str, Macro]:
    macros = {name: Macro((), [Token("verbatim", sign)]) for name, sign in _signs().items()}
    for names, signature, body in known()["commands"]:
        macros |= dict.fromkeys(names.split(), Macro(parameters_of(signature), tokenise(body)))
    return macros


def _signs() -> dict[str, str]:
    from pylatexenc.latex2text import get_default_latex_context_db
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    signs: dict[str, str] = {}
    for code, latex in get_builtin_uni2latex_dict().items():
        name = re.fullmatch(r"(?:\\ensuremath\{)?\\([A-Za-z]+)\}?", latex)
        if name:
            signs.setdefault(name[1], chr(code))
    for spec in get_default_latex_context_db().iter_macro_specs():
        if isinstance(spec.simplify_repl, str) and len(spec.simplify_repl.strip()) == 1:
            signs[spec.macroname] = spec.simplify_repl
    signs |= {name: f" {name} " for name in known()["functions"].split()}
    signs |= known()["signs"]
    return signs
