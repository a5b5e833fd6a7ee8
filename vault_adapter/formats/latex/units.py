"""The numbers and units of the siunitx package, as it prints them by default."""

import re
from functools import partial

from vault_adapter.formats.latex.engine import Primitive, Tex
from vault_adapter.formats.latex.macros import Macro, known
from vault_adapter.formats.latex.tokens import END, Input, Token, Tokens, written
from vault_adapter.formats.maths import raised, superscript

_POWERS_BEFORE = {"square": "2", "cubic": "3"}
_POWERS_AFTER = {"squared": "2", "cubed": "3"}


def _number(tex: Tex, tokens: Tokens) -> str:
    text = tex.shown(tokens).replace(" ", "").replace("+-", "±").replace("±", " ± ")
    # The package takes a comma for a decimal mark too.
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    scientific = re.fullmatch(r"(.*?)[eEdD]\+?(-?\d+)", text)
    if not scientific:
        return text
    power = f"10{raised(scientific[2])}"
    return f"{scientific[1]} × {power}" if scientific[1] else power


def _unit(tex: Tex, tokens: Tokens) -> str:
    prefixes, units = known()["prefixes"], known()["units"]
    source = Input(tokens, tex.spend)
    factors: list[list[str]] = []  # Each is a symbol, the sign of its power, and the power.
    prefix = sign = power = ""
    while (token := source.next()) is not END:
        name = token.text if token.kind == "command" else ""
        own = tex.meanings.get(f"unit {name}")
        if isinstance(own, Macro):
            source.push(own.body)
        elif name in prefixes:
            prefix = prefixes[name]
        elif name == "per":
            sign = "-"
        elif name in _POWERS_BEFORE:
            power = _POWERS_BEFORE[name]
        elif name in _POWERS_AFTER and factors:
            factors[-1][2] = _POWERS_AFTER[name]
        elif (name == "tothe" or token.kind == "^") and factors:
            factors[-1][2] = tex.shown(source.argument())
        elif token.kind in ("text", "verbatim", "command"):
            factors.append([prefix + (units.get(name) or _symbol(tex, token)), sign, power])
            prefix = sign = power = ""
    text = " ".join(
        symbol + superscript(sign + (power or "1") if sign else power) for symbol, sign, power in factors
    )
    return text.replace(" /", "/").replace("/ ", "/")


def _symbol(tex: Tex, token: Token) -> str:
    """Read a unit that is written out, as `km.s`, or a command that abbreviates one, as `\\kg`."""
    if token.kind != "command":
        return token.text.replace(".", " ")
    symbols, prefixes = known()["units"].values(), known()["prefixes"].values()
    if token.text in symbols or (token.text[0] in prefixes and token.text[1:] in symbols):
        return token.text
    return tex.shown([token])


def _quantity(tex: Tex, numbers: int, has_unit: bool, is_list: bool = False) -> None:
    options = written(tex.input.option() or [])
    values = [tex.input.argument() for _ in range(numbers)]
    if is_list:
        values = [[Token("text", one)] for one in written(values[0]).split(";")]
    before = tex.shown(tex.input.option() or []) if has_unit else ""
    unit = _unit(tex, tex.input.argument()) if has_unit else ""
    if not values:
        tex.out.text(unit, guessed="⁻" in unit)
    for index, value in enumerate(values):
        # How a range, a list and a quotient are worded is a setting.
        if index and not is_list:
            tex.out.text(" to ", guessed=True)
        elif index:
            tex.out.text(" and " if index == len(values) - 1 else ", ", guessed=True)
        tex.out.text(before + _number(tex, value), guessed="round" in options)
        if unit:
            tex.out.text(unit if unit in "%°" else f" {unit}", guessed="⁻" in unit or index < len(values) - 1)


def _angle(tex: Tex) -> None:
    tex.input.option()
    parts = zip(written(tex.input.argument()).split(";"), "°′″", strict=False)
    tex.out.text("".join(value + sign for value, sign in parts if value))


def _declare_unit(tex: Tex) -> None:
    tex.input.option()
    name = written(tex.input.argument())
    tex.define(f"unit {name}", Macro((), tex.input.argument()))


PRIMITIVES: dict[str, Primitive] = {
    "num": partial(_quantity, numbers=1, has_unit=False),
    "numrange": partial(_quantity, numbers=2, has_unit=False),
    "numlist": partial(_quantity, numbers=1, has_unit=False, is_list=True),
    **dict.fromkeys(("si", "unit"), partial(_quantity, numbers=0, has_unit=True)),
    **dict.fromkeys(("SI", "qty"), partial(_quantity, numbers=1, has_unit=True)),
    **dict.fromkeys(("SIrange", "qtyrange"), partial(_quantity, numbers=2, has_unit=True)),
    **dict.fromkeys(("SIlist", "qtylist"), partial(_quantity, numbers=1, has_unit=True, is_list=True)),
    "ang": _angle,
    "DeclareSIUnit": _declare_unit,
}
