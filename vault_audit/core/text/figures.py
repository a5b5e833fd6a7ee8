"""Read the figures among a text's tokens. A figure is a quantity: sign, value, scale, unit and bound."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace

from vault_adapter.markdown.ranges import Span
from vault_adapter.patterns import lazy
from vault_audit.core.text.markup import RAISED, without_markup
from vault_audit.core.text.numbers import CHINESE, DIGITS, SCALES, SPELLED, canonical, readings
from vault_audit.core.text.terms import COMMON, MONTHS, words_of
from vault_audit.core.text.tokens import CURRENCIES, FRACTIONS, Token, tokens_of_visible
from vault_audit.core.text.units import PERCENT, Unit, units_called
from vault_audit.core.text.words import any_of, finder, word_values

_SCALE_WORDS = {word: 10 ** int(power) for word, power in word_values("scales_after_digits").items()}
_SCALE_LETTERS = {letter: 10 ** int(power) for letter, power in word_values("scale_letters").items()}
_SCALE_SIGNS = tuple(word for word in _SCALE_WORDS if word[0] >= "\u0e00")
"""Those of the scripts in which scales are stacked, with no space between them."""
_GAP = r"[\s\0*_`]{0,12}"
_NUMERAL = lazy(rf"[\d{FRACTIONS}]|{CHINESE}")
_KEY = lazy(r"(-?)([\d.]+)(th)?(.?)")
_DIGITS = lazy(DIGITS)
_FRACTION = lazy(rf" ?(?P<sign>[{FRACTIONS}])| (?P<over>[1-7])/(?P<under>[2348])(?![\d/])")
_TIMES_TEN = lazy(r"\0* ?\0*[×x·*]\0* ?\0*10")
_POWER = lazy(rf"\0*(?:\^[\0{{]*([-−+]?\d\d?)\}}?|([⁻⁺]?[{RAISED}]{{1,2}}))")
_E_POWER = lazy(r"[eE]([-−+]?\d\d?)\b")
_STACKED_SCALES = lazy(f" ?((?:{'|'.join(_SCALE_SIGNS)})+)")
_NEXT_WORD = lazy(rf"(?:{_GAP}|-)(?P<word>°? ?[^\W\d_]+[23]?(?:/[a-z]\b)?|\\?[%{CURRENCIES}](?!\d))")
_PER_CENT = lazy(f"{_GAP}{any_of('per_cent')}")
_CODE_BEFORE = lazy(r"\b([A-Z]{3}) ?\Z")
_BOUND_BEFORE = lazy(
    rf"(?:(?P<about>{any_of('about')})|(?P<over>{any_of('over')})|(?P<under>{any_of('under')})){_GAP}\+?\Z",
    re.IGNORECASE,
)
_BOUND_AFTER = lazy(
    rf"(?P<plus>\+(?!\d))|{_GAP}(?:\w+ )?(?:(?P<over>{any_of('or_over')})|(?P<under>{any_of('or_under')}))"
)
_RANGE_GAP = lazy(rf"{_GAP}(?:[-–—~]|{any_of('range_joiners')}){_GAP}")
_IN_A_NAME_BEFORE = lazy(
    rf"(?:[A-Za-z#§/\\@]|\w[._]|[A-Za-z][-‑]|\d:|(?i:{any_of('labels', 'versions')}){_GAP}\(?)\Z"
)
_IN_A_NAME_AFTER = lazy(r":\d|\.x\b|_\w|/\d|[A-Za-z]+\d|(?<=-\d\d)-\d\d\b")
_DATED_NOTE = lazy(r"[^\d:]{1,30}\(\d{4}-\d\d-\d\d\)[*_\0]*:")
_DECADE = lazy(r"(?<=\d0)['’]?s\b")
_NAME_BEFORE = lazy(rf"\b(?P<name>[A-Z][\w+#]*)\)?{_GAP}(?<=[\s\0*`])\Z")
_FALLING = finder("falling")
_DECLARED = lazy(r"\(([^()]{1,40})\)|(?:\b[Ii]n|,) ([^(),.:;]{1,40})|([%$€£¥].{0,12})")
_DECLARED_WORD = lazy(rf"[%{CURRENCIES}]|°?\w+")
LONGEST_READ = 20_000
"""Characters of one sentence in which figures are looked for."""
_LONGEST = 12
"""With more digits, a number is a serial number."""


@dataclass(slots=True)
class Figure:
    """Offsets count from the start of the text that it was read from."""

    start: int
    end: int
    """From its first digit to the end of its scale or per cent sign."""
    written: str
    values: tuple[float, ...]
    """Each value that it may stand for, with its sign and scale."""
    step: float
    """What the first of them may have been rounded to."""
    amount: Span
    """The figure with its sign and currency, or the whole range of which it is one end."""
    quantity: Span
    """The same with its bound and unit."""
    scale: float = 1
    units: tuple[Unit, ...] = ()
    """Each unit that it may be in."""
    counts: str = ""
    """The noun after it, if it has no unit."""
    bound: str = ""
    """`about`, `over` or `under`, where the sentence says that it is rough."""
    is_spelled: bool = False
    is_label: bool = False
    """It names something, as the digits of a version, a step or a time of day do."""
    in_range: bool = False
    may_fall: bool = False
    """Its sentence tells of a fall, so that it may be negative without a sign."""

    unscaled: float | None = None
    """Its digits alone, where a caption has given it a scale."""

    def declare(self, scale: float, units: tuple[Unit, ...], *, or_plain: bool) -> None:
        """Apply what a caption says, where the figure has no word of its own on that."""
        if scale > 1 and self.scale == 1 and not self.is_year and not self.is_percent:
            self.unscaled, plain = self.value, self.values if or_plain else ()
            _scale(self, scale, self.end)
            self.values += plain
        if not self.counts:
            self.units = self.units or units

    def without_scale(self) -> "Figure":
        values = tuple(value / self.scale for value in self.values)
        return replace(self, values=values, step=self.step / self.scale, scale=1, unscaled=None)

    @property
    def value(self) -> float:
        return self.values[0]

    @property
    def is_year(self) -> bool:
        return self.written.isdecimal() and 1500 <= self.value < 2100 and not self.units and self.scale == 1

    @property
    def is_percent(self) -> bool:
        return any(unit.kind == "percent" for unit in self.units)

    @property
    def is_specific(self) -> bool:
        """Whether a source must have it. A small count may be the page's own, as in "there are 3 ways"."""
        if self.is_label:
            return False
        if self.is_spelled:
            is_idiom = self.value <= 1 or self.written.lower() in SCALES or len(self.written) == 1
            return not is_idiom and (self.value > 10 or bool(self.units))
        return bool(self.units) or not (self.value.is_integer() and 0 <= self.value <= 10)


def figures_in(text: str) -> list[Figure]:
    return figures_in_visible(without_markup(text[:LONGEST_READ]))


def figures_in_visible(text: str) -> list[Figure]:
    """Read a text that `without_markup` has been over already."""
    # Tokens take long to make, and no token of a figure lacks a numeral or a number's word.
    if not _NUMERAL.search(text) and SPELLED.isdisjoint(words_of(text)):
        return []
    figures: list[Figure] = []
    for token in tokens_of_visible(text):
        if token.is_figure and (not figures or token.start >= figures[-1].quantity[1]):
            figure = _read(token, text)
            if not figures or not _join(figures[-1], figure, text):
                figures.append(figure)
    if figures and _FALLING.search(text):
        for figure in figures:
            figure.may_fall = True
    return figures


def declared_in(caption: str) -> tuple[float, tuple[Unit, ...]]:
    """Return the scale and the unit that a caption or a header gives, as "Revenue ($ millions)" does."""
    scale: float = 1
    units: tuple[Unit, ...] = ()
    for found in _DECLARED.finditer(caption):
        words = _DECLARED_WORD.findall(found[0])
        for word in words:
            named = SCALES.get(word.lower()) or _SCALE_WORDS.get(word.lower())
            is_money = any(unit.is_money for unit in units)
            if word in _SCALE_LETTERS and (is_money or word.isupper()):
                named = _SCALE_LETTERS[word]
            if named:
                scale = named
            elif len(words) <= 2 or scale > 1:
                units = units or units_called(word)
    return scale, units


def _read(token: Token, text: str) -> Figure:
    span = token.start, token.end
    key, digits = _KEY.fullmatch(token.key), _DIGITS.search(text, *span)
    start = digits.start() if digits else token.start
    figure = Figure(start, token.end, "", (0.0,), 1, span, span, is_spelled=token.kind == "spelled")
    if key is None or key[2].count(".") > 1 or len(key[2]) > 2 * _LONGEST:
        figure.values, figure.is_label = (math.nan,), True
    else:
        figure.values = tuple(float(key[1] + reading) for reading in sorted(readings(key[2])))
        if digits:
            _read_digits(figure, digits[0], text)
        elif text[start] in FRACTIONS:
            figure.values, figure.step = (unicodedata.numeric(text[start]),), 0.01
        figure.amount = figure.quantity = token.start, figure.end
        _read_unit(figure, key[4], text)
    figure.written = text[start : figure.end].replace("\0", "")
    is_small_ordinal = key is not None and key[3] and figure.value <= 10
    figure.is_label = figure.is_label or bool(is_small_ordinal) or _is_label(figure, text)
    _read_bound(figure, text)
    return figure


def _read_digits(figure: Figure, digits: str, text: str) -> None:
    """Work out the rounding, and take in a fraction, a power of ten or a scale that follows."""
    spelled = canonical(digits)
    if plain := min(map(float, readings(spelled))):
        figure.scale = round(abs(figure.value) / plain) or 1
    if "." in spelled:
        figure.step = 10 ** -len(spelled.partition(".")[2])
    elif len(spelled) > 2 and not re.fullmatch(r"(?:1[5-9]|20)\d\d", digits):
        # A year is exact, and so is a two-digit number. Other trailing zeros may come from rounding.
        figure.step = 10 ** min(len(spelled) - len(spelled.rstrip("0")), len(spelled) - 2)
    figure.step *= figure.scale

    times_ten = _TIMES_TEN.match(text, figure.end)
    power = _POWER.match(text, times_ten.end() if times_ten else figure.end)
    word = _NEXT_WORD.match(text, figure.end)
    if fraction := _FRACTION.match(text, figure.end):
        if fraction["sign"]:
            part = unicodedata.numeric(fraction["sign"])
        else:
            part = int(fraction["over"]) / int(fraction["under"])
        figure.values, figure.step = (figure.value + part,), 0.01
        figure.end = fraction.end()
    elif power and (times_ten or digits == "10"):
        exponent = _exponent(power[1] or power[2]) - (not times_ten)
        _scale(figure, 10.0**exponent, power.end())
    elif power := _E_POWER.match(text, figure.end):
        _scale(figure, 10.0 ** _exponent(power[1]), power.end())
    elif signs := _STACKED_SCALES.match(text, figure.end):
        _scale(
            figure,
            math.prod(_SCALE_WORDS[sign] for sign in re.findall("|".join(_SCALE_SIGNS), signs[1])),
            signs.end(),
        )
    elif word and word["word"].strip().lower() in _SCALE_WORDS:
        _scale(figure, _SCALE_WORDS[word["word"].strip().lower()], word.end())
    elif word and word[0].startswith(" ") and word["word"].isupper() and word["word"] in _SCALE_LETTERS:
        figure.values += tuple(value * _SCALE_LETTERS[word["word"]] for value in figure.values)
    elif word and word[0] in _SCALE_LETTERS:
        # The `m` of `40m` may be metres, so the unit is read from the same letter.
        figure.values += tuple(value * _SCALE_LETTERS[word[0]] for value in figure.values)
        figure.units, figure.end = units_called(word[0]), word.end()
        if not figure.units:
            figure.values = figure.values[: len(figure.values) // 2]
            _scale(figure, _SCALE_LETTERS[word[0]], word.end())


def _exponent(written: str) -> int:
    return int(unicodedata.normalize("NFKC", written).replace("−", "-"))


def _scale(figure: Figure, scale: float, end: int) -> None:
    figure.values = tuple(value * scale for value in figure.values)
    figure.step *= scale
    figure.scale *= scale
    figure.end = end


def _read_unit(figure: Figure, sign: str, text: str) -> None:
    """`sign` is the per cent or currency sign that the token has taken in."""
    start = figure.quantity[0]
    if sign:
        figure.units = units_called(sign) or (Unit(sign),)
        return
    code = _CODE_BEFORE.search(text, max(start - 4, 0), start)
    if code and any(unit.is_money for unit in units_called(code[1])):
        figure.units, figure.quantity = units_called(code[1]), (code.start(), figure.end)
        return
    if per_cent := _PER_CENT.match(text, figure.end):
        figure.units, figure.quantity = (PERCENT,), (start, per_cent.end())
    word = _NEXT_WORD.match(text, figure.end)
    if word is None or figure.units:
        return
    name = word["word"].replace(" ", "").lstrip("\\")
    figure.units = units_called(name) or units_called(name.partition("/")[0])
    if figure.units:
        figure.quantity = start, word.end()
    elif name.islower() and len(name) > 2 and name not in COMMON and "\n" not in word[0]:
        figure.counts = name


def _read_bound(figure: Figure, text: str) -> None:
    start, end = figure.quantity
    before = _BOUND_BEFORE.search(text, max(start - 20, 0), start)
    after = _BOUND_AFTER.match(text, end)
    # The `>` of an arrow or of a block quote is no bound.
    if before and not (before[0][0] == ">" and text[: before.start()].rstrip(" ")[-1:] in ("-", "=", "\n")):
        figure.bound, figure.quantity = before.lastgroup or "", (before.start(), end)
    elif after and after["plus"]:
        figure.bound, figure.quantity = "over", (start, after.end())
    elif after:
        figure.bound = after.lastgroup or ""


def _is_label(figure: Figure, text: str) -> bool:
    start, digits = figure.amount[0], text[figure.start : figure.end]
    near = max(start - 24, 0)
    if figure.is_spelled or figure.is_percent or start < figure.start:
        return False
    if (
        digits[0] in RAISED
        or (digits.isdecimal() and len(digits) > _LONGEST)
        or _DECADE.match(text, figure.end)
    ):
        return True
    if _IN_A_NAME_BEFORE.search(text, near, start) or _IN_A_NAME_AFTER.match(text, figure.quantity[1]):
        return not figure.units or text[start - 1].isalpha()
    dated = _DATED_NOTE.match(text)
    if dated and start < dated.end():
        return True
    if not start and text.startswith((". ", ") "), figure.end):
        return True
    # "Python 3.12" and "ISO 27001" are names. "In 1987" and "gave Tom 45" are not.
    name = _NAME_BEFORE.search(text, near, start)
    if name is None or figure.units or figure.scale != 1 or name["name"].lower() in COMMON:
        return False
    if figure.is_year:
        # "(Morini 2026)" names a work.
        return text.startswith((")", ";"), figure.end) and name["name"].lower() not in MONTHS
    is_acronym = name["name"].isupper() and not figure.counts
    return "." in digits or is_acronym


def _join(first: Figure, second: Figure, text: str) -> bool:
    """Let the two ends of a range share what is written once. Return True if they are one figure."""
    gap = text[first.quantity[1] : second.quantity[0]]
    if (
        first.written.endswith(_SCALE_SIGNS)
        and len(gap) < 2
        and not gap.strip()
        and second.value < first.scale
    ):
        first.values, first.step, first.end = (first.value + second.value,), second.step, second.end
        first.written = text[first.start : first.end]
        first.amount = first.quantity = first.amount[0], second.end
        return True
    if not _RANGE_GAP.fullmatch(gap):
        return False
    if first.is_label and gap == "-":
        second.is_label = second.is_label or not math.isnan(first.value) or not second.units
    if first.is_label or second.is_label or text.startswith("-", second.end):
        return False
    if first.is_year and len(second.written) == 2 and second.value > first.value % 100 and len(gap) == 1:
        second.values = (first.value - first.value % 100 + second.value,)
    if first.scale == 1 and second.scale > 1 and first.value * second.scale <= second.value:
        first.values = (first.value * second.scale, *first.values)
        first.step, first.scale = first.step * second.scale, second.scale
    # "In 1987 and 40 days later" is no range.
    if gap.strip().isalpha() and (first.is_year != second.is_year or first.counts):
        return False
    first.units, second.units = first.units or second.units, second.units or first.units
    if second.counts and second.units == (PERCENT,):
        second.units = ()
    second.bound = second.bound or first.bound
    first.in_range = second.in_range = True
    first.amount = second.amount = first.amount[0], second.amount[1]
    first.quantity = second.quantity = first.quantity[0], second.quantity[1]
    return False
