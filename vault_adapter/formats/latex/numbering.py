"""Number the sections, floats and equations, so that a cross-reference shows what the paper prints."""

from functools import partial

from vault_adapter.formats.latex.engine import Primitive, Tex
from vault_adapter.formats.latex.macros import Macro
from vault_adapter.formats.latex.tokens import Token, written

SECTIONS = ("chapter", "section", "subsection", "subsubsection")
_BY_CHAPTER = ("figure", "table", "equation", "footnote")
_LABELLED = "citewatch@labelled"
"""The macro that holds what a label would name. Like any macro, it ends with its group."""


def step(tex: Tex, kind: str) -> str:
    """Count one more of this kind, and return its number."""
    numbering = tex.numbering
    counters = numbering.counters
    if tex.in_doubt:
        numbering.is_certain = False
    counters[kind] = counters.get(kind, 0) + 1
    if kind == "chapter":
        numbering.has_chapters = True
        counters |= dict.fromkeys(_BY_CHAPTER, 0)
    if kind == "section":
        counters |= dict.fromkeys(numbering.by_section, 0)
    if kind in SECTIONS:
        depth = SECTIONS.index(kind) + 1
        counters |= dict.fromkeys(SECTIONS[depth:], 0)
        names = SECTIONS[0 if numbering.has_chapters else 1 : depth]
    elif kind in numbering.by_section:
        names = ("section", kind)
    elif numbering.has_chapters and kind in ("figure", "table", "equation"):
        names = ("chapter", kind)
    else:
        names = (kind,)
    parts = [str(counters.get(name, 0)) for name in names]
    if numbering.in_appendix and names[0] in SECTIONS:
        parts[0] = chr(ord("A") + (int(parts[0]) - 1) % 26)
    name_next_label(tex, kind, ".".join(parts))
    return ".".join(parts)


def name_next_label(tex: Tex, kind: str, number: str) -> None:
    """Say what a label here would name. An empty number is one that is not known."""
    if not tex.in_doubt:
        tex.define(_LABELLED, Macro((), [Token(kind, number)]))


def _label(tex: Tex) -> None:
    key, labelled = written(tex.input.argument()), tex.meanings.get(_LABELLED)
    if isinstance(labelled, Macro) and not tex.in_doubt:
        tex.numbering.labels[key] = labelled.body[0].kind, labelled.body[0].text


def _reference(tex: Tex, named: bool = False) -> None:
    tex.input.take("*")
    key, numbering = written(tex.input.argument()), tex.numbering
    kind, number = numbering.labels.get(key, ("", ""))
    if not number:
        numbering.missed.add(key)
        tex.out.hole()
    elif named:  # Each package has its own way of saying "Figure".
        tex.out.text(f"{kind.replace('sub', '').capitalize()} {number}", guessed=True)
    else:
        # Equations and theorems are numbered in more ways than are followed here.
        is_certain = numbering.is_certain and numbering.was_certain and kind in (*SECTIONS, "figure", "table")
        tex.out.text(number, guessed=not is_certain)


def _appendix(tex: Tex) -> None:
    tex.numbering.in_appendix = True
    tex.numbering.counters |= dict.fromkeys(SECTIONS, 0)


def _renumber(tex: Tex) -> None:
    tex.input.take("*")
    name, value = written(tex.input.argument()), written(tex.input.argument())
    if name in (*SECTIONS, *_BY_CHAPTER, "secnumdepth"):
        tex.numbering.is_certain = False
    if value.isdecimal() and len(value) < 5:
        tex.numbering.counters[name] = int(value)


PRIMITIVES: dict[str, Primitive] = {
    "label": _label,
    "ref": _reference,
    **dict.fromkeys(("autoref", "cref", "Cref", "vref"), partial(_reference, named=True)),
    "appendix": _appendix,
    **dict.fromkeys(
        ("setcounter", "addtocounter", "numberwithin", "counterwithin", "counterwithout"), _renumber
    ),
}
