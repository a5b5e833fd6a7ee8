"""The commands that define macros and environments."""

from functools import partial

from vault_adapter.formats.latex.engine import Meaning, Primitive, Tex
from vault_adapter.formats.latex.macros import HOLE_BODY, NO_VALUE, Macro, Parameter, built_in_macros
from vault_adapter.formats.latex.tokens import CLOSE, END, OPEN, Input, Token, Tokens, command, written
from vault_adapter.patterns import word_set

_STRUCTURAL = word_set(
    "begin end par item caption label ref footnote maketitle title author input include cite part chapter"
    " section subsection subsubsection paragraph appendix \\"
)
"""A paper that redefines one of these changes only how it looks."""


def _define(tex: Tex, name: str, meaning: Meaning, everywhere: bool = False) -> None:
    body = meaning.body if isinstance(meaning, Macro) else ()
    # So does a style file that rebuilds a known command from LaTeX's internals.
    is_restyled = name in built_in_macros() and any(one.kind == "command" and "@" in one.text for one in body)
    if name.startswith("the") and name[3:] in (
        "chapter",
        "section",
        "subsection",
        "figure",
        "table",
        "equation",
    ):
        tex.numbering.is_certain = False
    if name not in _STRUCTURAL and not is_restyled:
        tex.define(name, meaning, everywhere)


def _body(source: Input) -> list[Token]:
    return [Token(token.kind, token.text) for token in source.argument()]


def _counted_parameters(source: Input) -> tuple[Parameter, ...]:
    count = written(source.option() or [])
    default = source.option()
    parameters = [Parameter("{")] * (int(count) if count in tuple("123456789") else 0)
    if parameters and default is not None:
        parameters[0] = Parameter("[", [Token(token.kind, token.text) for token in default])
    return tuple(parameters)


def _new_command(tex: Tex, only_if_new: bool = False) -> None:
    tex.input.take("*")
    name = written(tex.input.argument())
    macro = Macro(_counted_parameters(tex.input), _body(tex.input))
    if not (only_if_new and name in tex.meanings):
        _define(tex, name, macro)


def _new_environment(tex: Tex) -> None:
    tex.input.take("*")
    name = written(tex.input.argument())
    opening = Macro(_counted_parameters(tex.input), _body(tex.input))
    closing = Macro((), _body(tex.input))
    if name not in ("abstract", "table", "figure", "document", "thebibliography"):
        tex.define(f"begin {name}", opening)
        tex.define(f"end {name}", closing)


def _document_command(tex: Tex) -> None:
    name = written(tex.input.argument())
    signature, body = Input(tex.input.argument(), tex.spend), _body(tex.input)
    parameters = []
    while (letter := signature.single()) is not END:
        if letter.text == "m":
            parameters.append(Parameter("{"))
        elif letter.text == "s":
            parameters.append(Parameter("*"))
        elif letter.text == "o":
            parameters.append(Parameter("[", [NO_VALUE]))
        elif letter.text == "O":
            parameters.append(Parameter("[", _body(signature)))
        elif letter.text.strip(" \n+!"):
            body = list(HOLE_BODY)
    _define(tex, name, Macro(tuple(parameters), body))


def _def(tex: Tex, everywhere: bool = False, at_once: bool = False) -> None:
    name = tex.input.next().text
    delimiters: list[list[Token]] = [[]]
    while tex.input.peek().kind not in ("{", "end"):
        token = tex.input.single()
        if token.kind == "#":
            delimiters.append([])
            if tex.input.peek().kind == "text":
                tex.input.single()
        else:
            delimiters[-1].append(token)
    parameters = [Parameter("skip", delimiters[0])] if delimiters[0] else []
    parameters += [Parameter("until" if ending else "{", ending) for ending in delimiters[1:]]
    body = _body(tex.input)
    if at_once and not parameters:
        body = [Token("verbatim", tex.shown(body))]
    _define(tex, name, Macro(tuple(parameters), body), everywhere)


def _global(tex: Tex) -> None:
    if tex.input.peek().is_command("def", "edef"):
        tex.input.push([command("gdef" if tex.input.next().text == "def" else "xdef")])


def _let(tex: Tex) -> None:
    name = tex.input.next().text
    tex.input.take("=")
    tex.input.skip_spaces()
    _let_be(tex, name, tex.input.single())


def _future_let(tex: Tex) -> None:
    """Let a name be the token after the next, as a macro does to see whether a full stop follows."""
    name, first = tex.input.next().text, tex.input.next()
    ahead = tex.input.peek()
    _let_be(tex, name, ahead._replace(text=ahead.text[:1]) if ahead.kind == "text" else ahead)
    if first is not END:
        tex.input.push([first])


def _let_be(tex: Tex, name: str, other: Token) -> None:
    if other.kind != "command":
        _define(tex, name, Macro((), [Token(other.kind, other.text)]))
    elif other.text in tex.meanings:
        _define(tex, name, tex.meanings[other.text])
    elif name not in built_in_macros():
        _define(tex, name, Macro((), HOLE_BODY))


def _operator(tex: Tex) -> None:
    tex.input.take("*")
    name = written(tex.input.argument())
    _define(tex, name, Macro((), [command("operatorname"), OPEN, *_body(tex.input), CLOSE]))


def _named_command(tex: Tex) -> None:
    name = tex.shown(tex.input.until([command("endcsname")]) or [])
    tex.input.push([command(name)])


def _expand_after(tex: Tex) -> None:
    first = tex.input.single()
    second = tex.meanings.get(tex.input.peek().text) if tex.input.peek().kind == "command" else None
    if isinstance(second, Macro):
        tex.input.next()
        second.expand(tex.input)
    elif second is _named_command:
        tex.input.next()
        _named_command(tex)
    if first is not END:
        tex.input.push([first])


def _excluded_environment(tex: Tex) -> None:
    name = written(tex.input.argument())

    def skip(tex: Tex) -> None:
        skip_environment(tex, name)

    tex.define(f"begin {name}", skip)


def skip_environment(tex: Tex, name: str) -> Tokens:
    """Take the tokens up to the environment's `\\end`, which is left to be read."""
    tokens: list[Token] = []
    while (token := tex.input.next()) is not END:
        tokens.append(token)
        if token.is_command("end"):
            ended = tex.input.argument()
            tokens += [OPEN, *ended, CLOSE]
            if written(ended) == name:
                tex.input.push(tokens[-len(ended) - 3 :])
                return tokens[: -len(ended) - 3]
    return tokens


def _acronym(tex: Tex) -> None:
    tex.input.option()
    key, short = written(tex.input.argument()), _body(tex.input)
    tex.define(f"short {key}", Macro((), short))
    tex.define(f"long {key}", Macro((), _body(tex.input)))


def _use_acronym(tex: Tex, form: str, ending: str = "") -> None:
    """Show an abbreviation. Whether it is spelled out depends on what came before, so it is a guess."""
    tex.input.take("*")
    tex.input.option()
    key = written(tex.input.argument())
    defined = tex.meanings.get(f"{form} {key}")
    if isinstance(defined, Macro):
        tex.out.text(tex.shown(defined.body) + ending, guessed=True)
    elif form == "short":
        tex.out.text(key + ending, guessed=True)
    else:
        tex.out.hole()


PRIMITIVES: dict[str, Primitive] = {
    **dict.fromkeys(("newcommand", "renewcommand", "DeclareRobustCommand", "newrobustcmd"), _new_command),
    "providecommand": partial(_new_command, only_if_new=True),
    **dict.fromkeys(("newenvironment", "renewenvironment"), _new_environment),
    **dict.fromkeys((f"{verb}DocumentCommand" for verb in ("New", "Renew", "Declare")), _document_command),
    "def": _def,
    "gdef": partial(_def, everywhere=True),
    "edef": partial(_def, at_once=True),
    "xdef": partial(_def, everywhere=True, at_once=True),
    "global": _global,
    "let": _let,
    "futurelet": _future_let,
    "DeclareMathOperator": _operator,
    "csname": _named_command,
    "expandafter": _expand_after,
    "excludecomment": _excluded_environment,
    "newacronym": _acronym,
    **dict.fromkeys(("gls", "Gls", "ac", "acs", "acrshort", "Acrshort"), partial(_use_acronym, form="short")),
    **dict.fromkeys(("glspl", "Glspl", "acp", "acsp"), partial(_use_acronym, form="short", ending="s")),
    **dict.fromkeys(("acrlong", "Acrlong", "acl"), partial(_use_acronym, form="long")),
}
