"""Run LaTeX's tokens: expand the macros, and write the words to a layout."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from vault_adapter.formats import maths
from vault_adapter.formats.latex.macros import Macro, built_in_macros
from vault_adapter.formats.latex.tokens import END, NO_LINE, Input, Token, Tokens
from vault_adapter.formats.layout import Layout, too_complex
from vault_adapter.patterns import lazy

Primitive = Callable[["Tex"], None]
"""A command that is carried out in Python. It takes its own arguments from `Tex.input`."""
Meaning = Macro | Primitive

_STEPS_ALWAYS_ALLOWED = 200_000
_STEPS_A_TOKEN = 20
_MOST_STEPS = 5_000_000
_MOST_EXPANSIONS = 30_000
"""After so many with nothing more read from the file, a macro is taken to call itself without end."""
_DEEPEST = 40
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "!`": "¡", "?`": "¿"}
_LIGATURE = lazy(r"---?|``?|''|[!?]`")


@dataclass
class Numbering:
    counters: dict[str, int] = field(default_factory=dict)
    labels: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each label, the kind of thing that it names and that thing's number."""
    missed: set[str] = field(default_factory=set)
    """The labels that were referred to before they were set."""
    is_certain: bool = False
    """The whole document is at hand, in a class that is known to number in the standard way."""
    was_certain: bool = True
    """So it was at the end of the run before."""
    by_section: set[str] = field(default_factory=set)
    """The counters that begin again in each section."""
    has_chapters: bool = False
    in_appendix: bool = False


class Tex:
    """The state of one run. `include` gives the tokens of the file that `\\input` names."""

    def __init__(
        self, path: str, primitives: Mapping[str, Primitive], include: Callable[[str], Tokens | None]
    ) -> None:
        self.path, self.include = path, include
        self.out = Layout(path)
        self.input = Input((), self.spend)
        self.meanings: dict[str, Meaning] = {**built_in_macros(), **primitives}
        self.numbering = Numbering()
        self.environments: list[str] = []
        self.in_maths = False
        self.in_doubt = False
        """It is running a branch that may not be taken."""
        self.is_whole = False
        """It is a document, and not a part of one."""
        self.lacks_a_part = False
        self.open_files: set[str] = set()
        self.title: list[Token] | None = None
        """In the preamble, the title and authors that wait for the document to begin."""
        self._groups: list[dict[str, Meaning | None]] = []
        self._depth = self._steps = 0
        self._steps_allowed = _STEPS_ALWAYS_ALLOWED

    def allow_for(self, tokens: Tokens) -> None:
        """Raise the limit on work by the share of a file that is about to be run."""
        self._steps_allowed = min(self._steps_allowed + _STEPS_A_TOKEN * len(tokens), _MOST_STEPS)

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._steps_allowed:
            raise too_complex(self.path)

    def run(self, tokens: Tokens) -> None:
        """Typeset these tokens. A command among them cannot take its arguments from beyond them."""
        if self._depth >= _DEEPEST:
            self.out.hole()
            return
        self.spend(1 + len(tokens))
        outer, self.input = self.input, Input(tokens, self.spend)
        self._depth += 1
        while (token := self.input.next()) is not END:
            if token.line != NO_LINE:
                self.out.line = token.line
            self._typeset(token)
            if self.input.expansions > _MOST_EXPANSIONS:
                self.input.drop_expansions()
                self.out.hole()
        self._depth -= 1
        self.input = outer

    def run_as(self, tokens: Tokens, *, in_maths: bool) -> None:
        outer, self.in_maths = self.in_maths, in_maths
        with self.group():
            self.run(tokens)
        self.in_maths = outer

    def shown(self, tokens: Tokens) -> str:
        """Return what the tokens would show, without showing it."""
        return self.out.captured(lambda: self.run_as(tokens, in_maths=self.in_maths))

    def define(self, name: str, meaning: Meaning, everywhere: bool = False) -> None:
        if self.in_doubt:
            if name not in built_in_macros() and meaning != self.meanings.get(name):
                self.meanings.pop(name, None)
            return
        if everywhere:
            self.spend(len(self._groups))
            for group in self._groups:
                group.pop(name, None)
        elif self._groups:
            self._groups[-1].setdefault(name, self.meanings.get(name))
        self.meanings[name] = meaning

    def begin_group(self) -> None:
        self._groups.append({})

    def end_group(self) -> None:
        if not self._groups:
            return
        for name, meaning in self._groups.pop().items():
            if meaning is None:
                self.meanings.pop(name, None)
            else:
                self.meanings[name] = meaning

    @contextmanager
    def group(self) -> Iterator[None]:
        depth = len(self._groups)
        self.begin_group()
        yield
        while len(self._groups) > depth:
            self.end_group()

    def run_in_doubt(self, tokens: Tokens) -> None:
        """Take tokens that may or may not be shown. They are no evidence, and what they define is unknown."""
        outer, self.in_doubt = self.in_doubt, True
        environments = self.environments[-_DEEPEST:]
        with self.out.unseen():
            self.run_as(tokens, in_maths=self.in_maths)
        self.in_doubt, self.environments = outer, environments

    def _typeset(self, token: Token) -> None:
        out, kind = self.out, token.kind
        if kind == "text" and not self.in_maths:
            out.text(_LIGATURE.sub(lambda found: _LIGATURES[found[0]], token.text))
        elif kind == "space":
            self._space()
        elif kind == "command":
            self._command(token.text)
        elif kind in ("text", "verbatim"):
            out.text(token.text)
        elif kind == "{":
            self.begin_group()
        elif kind == "}":
            self.end_group()
        elif kind == "par":
            self.in_maths = False
            out.paragraph()
        elif kind == "$":
            self._shift_maths()
        elif kind == "^":
            out.text(maths.superscript(self.shown(self.input.argument())))
        elif kind == "_" and self.in_maths:
            out.text(maths.subscript(self.shown(self.input.argument())))
        elif kind == "&":
            self._next_column()
        elif kind == "~":
            out.text(" ")
        elif kind == "listing":
            self._listing(token)
        else:
            out.text(token.text)

    def _command(self, name: str) -> None:
        meaning = self.meanings.get(name)
        if isinstance(meaning, Macro):
            meaning.expand(self.input)
        elif meaning:
            meaning(self)
        elif name.startswith("if") and self.input.peek().kind != "{":
            self.input.push([Token("command", "citewatch@ifunknown")])
        else:
            self.out.hole()
            self.input.take("*")
            self.skip_unknown_arguments()

    def skip_unknown_arguments(self) -> bool:
        """Take what looks like the arguments of something unknown, and say whether there were any."""
        found = False
        while self.input.peek().kind == "{" or self.input.peek().text == "[":
            tokens = self.input.argument() if self.input.peek().kind == "{" else self.input.option()
            if tokens is None:
                break
            self.run_in_doubt(tokens)
            found = True
        return found

    def _space(self) -> None:
        """Maths ignores spaces. They are kept for the eye, except within a figure or after its sign."""
        before, after = self.out.last_character, self.input.peek().text[:1]
        in_figure = before and after and before in "0123456789." and after in "0123456789."
        if not (self.in_maths and (in_figure or (before == "−" and after.isdecimal()))):
            self.out.text(" ")

    def _shift_maths(self) -> None:
        closes_inline = self.in_maths and self.environments[-1:] != ["$$"]
        if self.input.peek().kind == "$" and not closes_inline:
            self.input.next()
            self.out.text(" ")
            if self.in_maths:
                self.environments.pop()
            else:
                self.environments.append("$$")
        self.in_maths = not self.in_maths
        if self.in_maths and self.input.take("-"):
            self.out.text("−")

    def _next_column(self) -> None:
        if self.in_maths:
            self.out.text(", " if self.out.last_character.isdecimal() else " ")
        elif self.out.in_table:
            self.out.end_cell()
        else:
            self.out.text("&")

    def _listing(self, token: Token) -> None:
        line = self.out.line
        self.out.paragraph()
        if token.line == NO_LINE:
            self.out.text(token.text)
        else:
            self.out.verbatim(token.text)
        self.out.paragraph()
        self.out.line = line
