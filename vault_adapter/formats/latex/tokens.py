"""Cut LaTeX into tokens, and take arguments from them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vault_adapter.patterns import lazy

_TOKEN = lazy(
    r"""(?x)
      (?P<text>[^\\{}$&\#^_~%\[\] \t\n]+|[\[\]])
    | (?P<par>[ \t]*+\n(?:[ \t]*+\n)++[ \t]*+)
    | (?P<space>[ \t]*+\n[ \t]*+|[ \t]++)
    | (?P<comment>%[^\n]*+(?:\n(?![ \t]*+\n)[ \t]*+)?)
    | \\begin[ ]?\{(?P<listing>(?:[vVBL]+erbatim|lstlisting|minted|comment|filecontents)\*?)\}
        (?:\[[^\]]{0,500}\])?(?:\{[^{}\n]*\})?(?P<lines>(?s:.*?))(?:\\end[ ]?\{(?P=listing)\}|\Z)
    | \\(?:url|nolinkurl|path)\{(?P<url>[^{}\n\#]{0,2000}+(?:\#[^{}\n\d][^{}\n]{0,500}+)?)\}
    | (?P<href>\\href(?:\[[^\]\n]{0,200}\])?\{[^{}\n]{0,2000}+\})
    | \\(?:verb\*?|lstinline(?:\[[^\]\n]{0,200}\])?|mintinline(?:\[[^\]\n]{0,200}\])?\{\w+\})
        (?:\{(?P<braced>[^{}\n]{0,500}+)\}|(?P<bar>[^\w\s{])(?P<code>[^\n]{0,500}?)(?P=bar))
    | \\(?P<word>[A-Za-z@]+)[ \t]*+(?:\n(?![ \t]*+\n)[ \t]*+)?
    | \\(?P<sign>(?s:.?))
    | (?P<special>[{}$&\#^_~])
    """
)
_LONGEST_OPTION = 400
"""Tokens within which an optional argument must close, so that stray brackets take no time."""

NO_LINE = 0
"""The line of a token from a macro or from another file. It is shown where it was called for."""


class Token(NamedTuple):
    kind: str
    """`text`, `verbatim`, `listing`, `command`, `space`, `par`, or a special character itself."""
    text: str
    """For a command, its name."""
    line: int = NO_LINE

    def is_command(self, *names: str) -> bool:
        return self.kind == "command" and self.text in names


Tokens = Sequence[Token]
OPEN, CLOSE = Token("{", "{"), Token("}", "}")
END = Token("end", "")
"""What is read when nothing is left."""


def command(name: str) -> Token:
    return Token("command", name)


def tokenise(latex: str, numbered: bool = False) -> list[Token]:
    tokens = []
    line = 1 if numbered else NO_LINE
    for found in _TOKEN.finditer(latex):
        kind = found.lastgroup or ""
        text = found[kind]
        if kind in ("text", "space", "par"):
            tokens.append(Token(kind, text, line))
        elif kind in ("word", "sign"):
            tokens.append(Token("command", text if text.strip() else " ", line))
        elif kind == "special":
            tokens.append(Token(text, text, line))
        elif kind in ("url", "braced", "code"):
            tokens.append(Token("verbatim", text, line))
        elif kind == "lines" and not found["listing"].startswith(("comment", "filecontents")):
            tokens.append(Token("listing", text, line))
        elif kind == "href":  # Its address may hold a % or a #.
            tokens += [Token("command", "href", line), OPEN, CLOSE]
        if numbered and kind != "text":
            line += found[0].count("\n")
    return tokens


def written(tokens: Tokens) -> str:
    """Return tokens as a name or a key, such as that of a label or a file."""
    return "".join(token.text for token in tokens if token.kind not in "{}").strip()


class Input:
    """The tokens that are still to be read. A macro puts its body back in front of them."""

    def __init__(self, tokens: Tokens, spend: Callable[[int], None]) -> None:
        self._stack = list(reversed(tokens))
        self._spend = spend
        self._unread = len(self._stack)
        """How many at the bottom of the stack have never been taken."""
        self.expansions = 0
        """Since one of those was last taken."""

    def next(self) -> Token:
        if not self._stack:
            return END
        if len(self._stack) <= self._unread:
            self._unread, self.expansions = len(self._stack) - 1, 0
        return self._stack.pop()

    def peek(self) -> Token:
        return self._stack[-1] if self._stack else END

    def push(self, tokens: Tokens) -> None:
        self._spend(1 + len(tokens))
        self.expansions += 1
        self._stack += reversed(tokens)

    def drop_expansions(self) -> None:
        del self._stack[self._unread :]
        self.expansions = 0

    def drop_all(self) -> None:
        self._stack.clear()

    def skip_spaces(self) -> None:
        while self.peek().kind == "space":
            self.next()

    def single(self) -> Token:
        """Take one token as TeX counts them, so one character of a word."""
        token = self.next()
        if token.kind == "text" and len(token.text) > 1:
            self._spend(len(token.text) // 100)
            self._stack.append(token._replace(text=token.text[1:]))
            return token._replace(text=token.text[0])
        return token

    def take(self, character: str) -> bool:
        """Take this character if it is next, perhaps after a space."""
        ahead = [token for token in self._stack[:-3:-1] if token.kind != "space"][:1]
        if not ahead or ahead[0].kind != "text" or not ahead[0].text.startswith(character):
            return False
        self.skip_spaces()
        self.single()
        return True

    def argument(self) -> list[Token]:
        """Take a group without its braces, or else one token."""
        self.skip_spaces()
        if self.peek().kind in ("}", "end", "par"):
            return []
        first = self.single()
        if first.kind != "{":
            return [first]
        tokens: list[Token] = []
        depth = 1
        while self._stack:
            token = self.next()
            if token.kind == "{":
                depth += 1
            elif token.kind == "}":
                depth -= 1
            if not depth:
                return tokens
            tokens.append(token)
        self.push(tokens)
        return []

    def option(
        self, opening: str = "[", closing: str = "]", longest: int = _LONGEST_OPTION
    ) -> list[Token] | None:
        """Take an optional argument, if one is next and is closed."""
        if not self.take(opening):
            return None
        ahead = self._stack[-longest:]
        tokens = None
        if any(closing in token.text for token in reversed(ahead)):
            tokens = self.until([Token("text", closing)], longest)
        if tokens is None:
            self._spend(len(ahead) // 2)
            self.push([Token("text", opening)])
        return tokens

    def until(self, ending: Tokens, longest: int = _LONGEST_OPTION) -> list[Token] | None:
        """Take the tokens before `ending`, and it too. If it does not come, nothing is taken."""
        wanted = [(token.kind, token.text.strip()) for token in ending]
        by_character = any(token.kind == "text" and token.text != "]" for token in ending)
        tokens: list[Token] = []
        depth = 0
        while self._stack and depth >= 0 and len(tokens) < longest:
            tokens.append(self.single() if by_character else self.next())
            if tokens[-1].kind == "{":
                depth += 1
            elif tokens[-1].kind == "}":
                depth -= 1
            if not depth and [(one.kind, one.text.strip()) for one in tokens[-len(wanted) :]] == wanted:
                return tokens[: -len(wanted)]
        self.push(tokens)
        return None
