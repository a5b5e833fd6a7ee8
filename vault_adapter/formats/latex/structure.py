"""The commands that shape a document: its files, sections, environments, tables and notes."""

from functools import cache, partial

from vault_adapter.formats.latex.definitions import skip_environment
from vault_adapter.formats.latex.engine import Primitive, Tex
from vault_adapter.formats.latex.macros import Macro, known, parameters_of
from vault_adapter.formats.latex.numbering import SECTIONS, name_next_label, step
from vault_adapter.formats.latex.tokens import CLOSE, OPEN, Token, command, tokenise, written
from vault_adapter.patterns import word_set

_LEVELS = ("part", *SECTIONS, "paragraph", "subparagraph")
_STANDARD_CLASSES = word_set("article report book scrartcl scrreprt scrbook extarticle amsart llncs")
_TABLES = word_set(
    "tabular tabularx tabulary tabu longtable xltabular supertabular tblr longtblr NiceTabular"
)
_EQUATIONS = word_set("equation align alignat flalign gather multline eqnarray")
_MATHS = _EQUATIONS | word_set("math displaymath")
_DRAWINGS = word_set("tikzpicture picture pspicture tikzcd circuitikz axis forest")
_TAKE_NO_ARGUMENTS = word_set("abstract center flushleft flushright quote quotation verse document sloppypar")
_LONGEST_TITLE_BLOCK = 5000


@cache
def _openings() -> dict[str, Macro]:
    return {
        name: Macro(parameters_of(signature), tokenise(body))
        for names, signature, body in known()["environments"]
        for name in names.split()
    }


def _begin(tex: Tex) -> None:
    full_name = written(tex.input.argument())
    name = full_name.removesuffix("*")
    tex.begin_group()
    if f"begin {full_name}" in tex.meanings:
        tex.input.push([command(f"begin {full_name}")])
        return
    tex.environments.append(full_name)
    if full_name == "tabular*":
        tex.input.argument()
    if name in _MATHS or tex.in_maths:
        tex.in_maths = True
        tex.out.text(" ")
    else:
        tex.out.paragraph()
    if full_name in _EQUATIONS:
        step(tex, "equation")
    elif not tex.in_maths and name not in _TABLES:
        name_next_label(tex, name, "")
    if name in _DRAWINGS:
        tex.out.picture()
        with tex.out.unseen():
            tex.out.text(written(skip_environment(tex, full_name)))
    elif name in _openings():
        _openings()[name].expand(tex.input)
    elif not (tex.in_maths or name in _TAKE_NO_ARGUMENTS) and tex.skip_unknown_arguments():
        tex.out.hole()
        tex.out.paragraph()
    if name in _TABLES:
        tex.out.begin_table()


def _end(tex: Tex) -> None:
    full_name = written(tex.input.argument())
    name = full_name.removesuffix("*")
    if f"begin {full_name}" in tex.meanings:
        closing = [command(f"end {full_name}")] if f"end {full_name}" in tex.meanings else []
        tex.input.push([*closing, CLOSE])
        return
    tex.end_group()
    if tex.environments:
        tex.environments.pop()
    if name == "document":
        tex.input.drop_all()
    elif name in _TABLES:
        tex.out.end_table()
    elif name in _MATHS or tex.in_maths:
        tex.in_maths = name not in _MATHS
        tex.out.text(" ")
    else:
        tex.out.paragraph()


def _new_theorem(tex: Tex) -> None:
    is_numbered = not tex.input.take("*")
    name = written(tex.input.argument())
    counter = written(tex.input.option() or []) or name
    title = tex.shown(tex.input.argument())
    if tex.input.option():  # It is numbered within sections.
        tex.numbering.by_section.add(counter)

    def begin(tex: Tex) -> None:
        tex.out.paragraph()
        number = step(tex, counter) if is_numbered else ""
        tex.out.text(f"{title} {number} ", guessed=True)
        own_title = tex.input.option()
        if own_title:
            tex.out.text(f"({tex.shown(own_title)})")
        tex.out.paragraph()

    tex.define(f"begin {name}", begin)
    tex.define(f"end {name}", Macro((), [command("par")]))


def _new_line(tex: Tex) -> None:
    tex.input.take("*")
    if tex.input.peek().text == "[":
        tex.input.option()
    if tex.in_maths:
        tex.out.text("; ")
        if tex.environments and tex.environments[-1] in _EQUATIONS - {"multline"}:
            step(tex, "equation")
    elif tex.out.in_table:
        tex.out.end_row()
    else:
        tex.out.line_break()


def _lines_in_a_cell(tex: Tex) -> None:
    tokens = tex.input.argument()
    tex.input.push([OPEN, *(Token("space", " ") if one.is_command("\\") else one for one in tokens), CLOSE])


def _multicolumn(tex: Tex) -> None:
    columns = written(tex.input.argument())
    tex.input.argument()
    if columns.isdecimal() and len(columns) < 4:
        tex.out.span(int(columns))


def _section(tex: Tex, name: str) -> None:
    starred = tex.input.take("*")
    tex.input.option()
    title = tex.input.argument()
    number = step(tex, name) if name in SECTIONS and not starred else ""
    with tex.out.heading(_LEVELS.index(name), label=number if tex.is_whole and not tex.lacks_a_part else ""):
        tex.run_as(title, in_maths=False)


def _caption(tex: Tex, kind: str = "") -> None:
    starred = tex.input.take("*")
    tex.input.option()
    words = tex.input.argument()
    floats = [name for name in tex.environments[-10:] if "table" in name or "figure" in name]
    if not kind and floats and not floats[-1].startswith("sub"):
        kind = "table" if "table" in floats[-1] else "figure"
    if kind and not starred:
        step(tex, kind)
    if kind == "table":
        with tex.out.caption():
            tex.run_as(words, in_maths=False)
    else:
        tex.input.push([command("par"), OPEN, *words, CLOSE, command("par")])


def _item(tex: Tex) -> None:
    tex.input.option("<", ">")
    label = tex.input.option()
    tex.out.item()
    tex.input.push([*(label or []), Token("space", " ")])


def _note(tex: Tex, numbered: bool = False) -> None:
    tex.input.option()
    words = tex.input.argument()
    with tex.out.note(), tex.group():
        if numbered:
            step(tex, "footnote")
        tex.run_as(words, in_maths=False)


def _title(tex: Tex) -> None:
    tex.input.option()
    tokens = [command("par"), OPEN, *tex.input.argument(), CLOSE, command("par")]
    if tex.title is None:
        tex.input.push(tokens)
    else:
        tex.title += tokens


def _two_columns(tex: Tex) -> None:
    tex.input.push(tex.input.option(longest=_LONGEST_TITLE_BLOCK) or [])


def _document_class(tex: Tex) -> None:
    tex.input.option()
    name = written(tex.input.argument())
    if name != "subfiles":
        tex.is_whole = True
        tex.numbering.is_certain = name in _STANDARD_CLASSES


def _input(tex: Tex, in_folder: bool = False) -> None:
    folder = written(tex.input.argument()).rstrip("/") + "/" if in_folder else ""
    if tex.input.peek().kind == "{":
        name = tex.shown(
            [one._replace(kind="verbatim") if one.kind == "_" else one for one in tex.input.argument()]
        )
    else:
        name = ""
        while tex.input.peek().kind in ("text", "_"):
            name += tex.input.next().text
    if not _run_file(tex, folder + name):
        tex.out.hole()
        # A file that the preamble lacks holds macros, each of which will be a hole of its own.
        if tex.title is None:
            tex.lacks_a_part, tex.numbering.is_certain = True, False


def _use_package(tex: Tex) -> None:
    tex.input.option()
    for name in written(tex.input.argument()).split(","):
        _run_file(tex, f"{name.strip()}.sty")


def _run_file(tex: Tex, name: str) -> bool:
    tokens = tex.include(name)
    if tokens is None:
        return False
    if name not in tex.open_files:
        tex.allow_for(tokens)
        tex.open_files.add(name)
        tex.run(tokens)
        tex.open_files.remove(name)
    return True


PRIMITIVES: dict[str, Primitive] = {
    "begin": _begin,
    "end": _end,
    "par": lambda tex: tex.out.paragraph(),
    "\\": _new_line,
    "citewatch@break": lambda tex: tex.out.line_break(),
    "citewatch@lines": _lines_in_a_cell,
    "newtheorem": _new_theorem,
    "multicolumn": _multicolumn,
    **{name: partial(_section, name=name) for name in _LEVELS},
    "caption": _caption,
    "captionof": lambda tex: _caption(tex, written(tex.input.argument())),
    "item": _item,
    "footnote": partial(_note, numbered=True),
    "citewatch@note": _note,
    **dict.fromkeys(("title", "author", "date"), _title),
    "twocolumn": _two_columns,
    "documentclass": _document_class,
    **dict.fromkeys(("input", "include", "subfile"), _input),
    **dict.fromkeys(("import", "subimport"), partial(_input, in_folder=True)),
    **dict.fromkeys(("usepackage", "RequirePackage"), _use_package),
    "endinput": lambda tex: tex.input.drop_all(),
}
