"""Conditionals. Only the branch that is taken is shown, and one that cannot be decided is a hole."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from vault_adapter.formats.latex.engine import Primitive, Tex
from vault_adapter.formats.latex.macros import NO_VALUE, STARRED, Macro
from vault_adapter.formats.latex.tokens import END, Token, Tokens, command, written

_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NEVER_DEFINED = ("undefined", "@undefined")


@dataclass(frozen=True)
class _Switch:
    """`\\iftrue`, `\\iffalse`, or one that `\\newif` has made."""

    is_on: bool | None

    def __call__(self, tex: Tex) -> None:
        _branch(tex, self.is_on)


def _branch(tex: Tex, holds: bool | None) -> None:
    """Take the tokens up to the matching `\\fi`, and go on with the right branch."""
    branches: list[list[Token]] = [[]]
    depth = 0
    previous = END
    while (token := tex.input.next()) is not END:
        if token.is_command("fi") and not depth:
            break
        if token.is_command("else") and not depth:
            branches.append([])
            continue
        if token.is_command("fi"):
            depth -= 1
        elif _opens_a_conditional(tex, token) and not previous.is_command("newif", "let"):
            depth += 1
        branches[-1].append(token)
        previous = token
    if token is END and holds is None:  # It was no conditional after all.
        tex.out.hole()
        holds = True
    _choose(tex, holds, branches[0], branches[1] if branches[1:] else [])


def _opens_a_conditional(tex: Tex, token: Token) -> bool:
    if token.kind != "command" or not token.text.startswith("if"):
        return False
    meaning = tex.meanings.get(token.text)
    if meaning is None:
        return tex.input.peek().kind != "{"
    return isinstance(meaning, _Switch) or token.text in _TESTS


def _choose(tex: Tex, holds: bool | None, if_so: Tokens, if_not: Tokens) -> None:
    if holds is None:
        tex.out.hole()
        tex.run_in_doubt(if_so)
        tex.run_in_doubt(if_not)
    else:
        tex.input.push(if_so if holds else if_not)


def _set(tex: Tex, name: str, is_on: bool) -> None:
    tex.meanings[name] = _Switch(None if tex.in_doubt else is_on)


def _new_if(tex: Tex) -> None:
    _add_switch(tex, tex.input.next().text.removeprefix("if"))


def _add_switch(tex: Tex, name: str) -> None:
    tex.meanings[f"if{name}"] = _Switch(False)
    tex.meanings[f"{name}true"] = partial(_set, name=f"if{name}", is_on=True)
    tex.meanings[f"{name}false"] = partial(_set, name=f"if{name}", is_on=False)


def _is_on(tex: Tex, name: str) -> bool | None:
    switch = tex.meanings.get(f"if{name}")
    return switch.is_on if isinstance(switch, _Switch) else None


def _is_defined(tex: Tex, name: str) -> bool | None:
    if name in tex.meanings:
        return True
    # A part of a document may get it from the main file.
    return False if tex.is_whole else None


def _same_meaning(tex: Tex) -> bool | None:
    first, second = tex.input.single(), tex.input.single()
    if first.kind == "command" and second.kind != "command":
        return tex.meanings.get(first.text) == Macro((), [Token(second.kind, second.text)])
    if first.kind != "command":
        return first[:2] == second[:2]
    if first.text in _NEVER_DEFINED or second.text in _NEVER_DEFINED:
        defined = _is_defined(tex, second.text if first.text in _NEVER_DEFINED else first.text)
        return None if defined is None else not defined
    meanings = tex.meanings.get(first.text), tex.meanings.get(second.text)
    if all(isinstance(meaning, Macro) for meaning in meanings):
        return meanings[0] == meanings[1]
    return None


def _same_character(tex: Tex) -> bool | None:
    first, second = (tex.shown([tex.input.single()]) for _ in range(2))
    if len(first) > 1 or len(second) > 1 or not (first + second).isascii():
        return None
    return first == second


def _compares(tex: Tex) -> bool | None:
    tokens: list[Token] = []
    while len(tokens) < 8 and tex.input.peek().kind in ("text", "command", "space"):
        tokens.append(tex.input.next())
        found = re.fullmatch(r"(-?\d{1,9}) ?([<=>]) ?(-?\d{1,9})", tex.shown(tokens))
        if found:
            tex.input.skip_spaces()
            return bool(_COMPARISONS[found[2]](int(found[1]), int(found[3])))
        if tex.input.peek().is_command("fi", "else") or tex.input.peek().text.startswith("if"):
            break
    return None


_TESTS: dict[str, Callable[[Tex], bool | None]] = {
    "ifx": _same_meaning,
    "if": _same_character,
    "ifnum": _compares,
    "ifmmode": lambda tex: tex.in_maths,
    "ifdefined": lambda tex: _is_defined(tex, tex.input.next().text),
}


def _test(tex: Tex, name: str) -> None:
    _branch(tex, _TESTS[name](tex))


def _if_toggle(tex: Tex) -> None:
    holds = _is_on(tex, written(tex.input.argument()))
    _choose(tex, holds, tex.input.argument(), tex.input.argument())


def _if_then_else(tex: Tex) -> None:
    test = tex.input.argument()
    holds = _is_on(tex, written(test[1:])) if test and test[0].is_command("boolean") else None
    _choose(tex, holds, tex.input.argument(), tex.input.argument())


def _if_argument(tex: Tex, is_token: Token, negated: bool, branches: str) -> None:
    """One of xparse's tests, whose name ends in the branches that it takes: T, F or TF."""
    holds = (tex.input.argument() == [is_token]) != negated
    if_so = tex.input.argument() if "T" in branches else []
    if_not = tex.input.argument() if "F" in branches else []
    _choose(tex, holds, if_so, if_not)


def _set_named(tex: Tex, is_on: bool | None = None) -> None:
    name = written(tex.input.argument())
    if is_on is None:
        is_on = written(tex.input.argument()) == "true"
    _set(tex, f"if{name}", is_on)


def _new_toggle(tex: Tex) -> None:
    _add_switch(tex, written(tex.input.argument()))


def _unless(tex: Tex) -> None:
    tex.input.next()
    tex.input.push([command("citewatch@ifunknown")])


PRIMITIVES: dict[str, Primitive] = {
    "iftrue": _Switch(True),
    "iffalse": _Switch(False),
    "citewatch@ifunknown": _Switch(None),
    **{name: partial(_test, name=name) for name in _TESTS},
    "unless": _unless,
    "newif": _new_if,
    **dict.fromkeys(("newtoggle", "newbool", "newboolean"), _new_toggle),
    **dict.fromkeys(("toggletrue", "booltrue"), partial(_set_named, is_on=True)),
    **dict.fromkeys(("togglefalse", "boolfalse"), partial(_set_named, is_on=False)),
    **dict.fromkeys(("settoggle", "setbool", "setboolean"), _set_named),
    **dict.fromkeys(("iftoggle", "ifbool"), _if_toggle),
    "ifthenelse": _if_then_else,
    **{
        f"{name}{branches}": partial(_if_argument, is_token=token, negated=negated, branches=branches)
        for name, token, negated in (
            ("IfBoolean", STARRED, False),
            ("IfNoValue", NO_VALUE, False),
            ("IfValue", NO_VALUE, True),
        )
        for branches in ("T", "F", "TF")
    },
}
