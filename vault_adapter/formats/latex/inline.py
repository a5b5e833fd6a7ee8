"""The commands within a line: accents, maths, spaces, and marks for what cannot be shown."""

import re
import unicodedata
from functools import partial

from vault_adapter.formats import maths
from vault_adapter.formats.latex.engine import Primitive, Tex
from vault_adapter.formats.latex.macros import known
from vault_adapter.formats.latex.tokens import OPEN, written
from vault_adapter.formats.source import REFERENCE


def _accent(tex: Tex, mark: str) -> None:
    letters = tex.shown(tex.input.argument()).replace("ı", "i")
    if letters:
        tex.out.text(unicodedata.normalize("NFC", letters[0] + mark) + letters[1:])
    else:
        tex.out.text({"\u0303": "~", "\u0302": "^"}.get(mark, ""))


def _negated(tex: Tex) -> None:
    sign = unicodedata.normalize("NFC", tex.shown(tex.input.argument()) + "\u0338")
    if len(sign) == 1:
        tex.out.text(sign)
    else:
        tex.out.hole()


def _fraction(tex: Tex) -> None:
    above, below = tex.input.argument(), tex.input.argument()
    tex.out.text(maths.fraction(tex.shown(above), tex.shown(below)))


def _root(tex: Tex) -> None:
    degree, radicand = tex.input.option() or [], tex.input.argument()
    tex.out.text(maths.root(tex.shown(radicand), tex.shown(degree)))


def _shift_maths(tex: Tex, in_maths: bool, gap: str = "") -> None:
    tex.in_maths = in_maths
    tex.out.text(gap)


def _colour(tex: Tex, has_argument: bool) -> None:
    """White text is not seen, unless it is on a colour, as in a table's header it usually is."""
    tex.input.option()
    is_white = written(tex.input.argument()) == "white" and not tex.out.in_table
    if has_argument and is_white:
        tex.run_in_doubt(tex.input.argument())
    elif is_white:  # It lasts to the end of its group.
        tex.input.push([OPEN])
        tex.run_in_doubt(tex.input.argument())
        tex.end_group()


def _delimiter(tex: Tex) -> None:
    tex.input.take(".")


def _space_unless_punctuation(tex: Tex) -> None:
    while tex.input.peek().kind == "}":
        tex.input.next()
        tex.end_group()
    following = tex.input.peek()
    if following.kind != "text" or following.text[0] not in ".,:;!?'’/)-]":
        tex.out.text(" ")


def _skip(tex: Tex) -> None:
    """Pass over the length after a command such as `\\vskip`, which has no braces."""
    tex.input.take("=")
    tex.input.skip_spaces()
    if re.fullmatch(r"[-+]?[\d.]+(?:[a-z]{2})?", tex.input.peek().text):
        tex.input.next()
        tex.input.skip_spaces()
    if tex.input.peek().text in ("pt", "em", "ex", "in", "cm", "mm", "baselineskip"):
        tex.input.next()


def _gap(tex: Tex) -> None:
    _skip(tex)
    tex.out.text(" ")


def primitives() -> dict[str, Primitive]:
    return {
        **{name: partial(_accent, mark=mark) for name, mark in known()["accents"].items()},
        "not": _negated,
        "frac": _fraction,
        "sqrt": _root,
        "sp": lambda tex: tex.out.text(maths.superscript(tex.shown(tex.input.argument()))),
        "sb": lambda tex: tex.out.text(maths.subscript(tex.shown(tex.input.argument()))),
        "(": partial(_shift_maths, in_maths=True),
        ")": partial(_shift_maths, in_maths=False),
        "[": partial(_shift_maths, in_maths=True, gap=" "),
        "]": partial(_shift_maths, in_maths=False, gap=" "),
        **dict.fromkeys(("left", "right"), _delimiter),
        "textcolor": partial(_colour, has_argument=True),
        "color": partial(_colour, has_argument=False),
        "xspace": _space_unless_punctuation,
        **dict.fromkeys(("vskip", "hskip"), _gap),
        **dict.fromkeys(("kern", "looseness", "parindent", "parskip", "tabcolsep", "itemsep"), _skip),
        "citewatch@text": lambda tex: tex.run_as(tex.input.argument(), in_maths=False),
        "citewatch@maths": lambda tex: tex.run_as(tex.input.argument(), in_maths=True),
        "citewatch@hole": lambda tex: tex.out.hole(),
        "citewatch@picture": lambda tex: tex.out.picture(),
        "citewatch@reference": lambda tex: tex.out.text(REFERENCE),
    }
