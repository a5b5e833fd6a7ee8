"""Read the value of a figure: digits with any separators, and number words."""

import re
from collections.abc import Sequence
from decimal import Decimal

from vault_audit.core.text.words import word_values

DIGITS = (
    r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d{1,2}(?:,\d\d)+,\d{3}(?!\d)|\d{1,3}(?:\.\d{3})+,\d+"
    r"|[1-9]\d{0,2}(?:(?:[ '’_]|[\u00a0\u202f\u2009]\0*)\d{3})+(?:[.,]\d+)?(?!\d)"
    r"|\d+[·‧٫．](?!10[⁰¹²³⁴-⁹⁻^<])\d+(?![\d·π])|\d{1,3}(?:٬\d{3})+|\d+\\\.\d+"
    r"|\d+(?:\.\d+)+|(?<!\d,)\d+,(?:\d\d?|\d{4,})(?![\d]|,\d)|\d+|(?<![\w.])\.\d+"
)
"""A figure in digits, without its sign. NULs pad a separator that was written as an entity."""
CHINESE = "[零〇一二两三四五六七八九十百千万亿]"

ORDINALS = {word: int(value) for word, value in word_values("ordinals").items()}
NUMBER_WORDS = {word: int(value) for word, value in word_values("numbers").items()}
SCALES: dict[str, int] = {word: 10 ** int(power) for word, power in word_values("scales").items()}
SPELLED = frozenset([*NUMBER_WORDS, *ORDINALS, *SCALES])
"""The words that begin a figure."""
_CHINESE_DIGITS = dict(zip("零〇一二两三四五六七八九", (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_CHINESE_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_LONGEST = 26
"""Digits beyond which a figure is a serial number, and is compared as written."""


def canonical(written: str) -> str:
    """Give each value one spelling. `12.000` and `1.2.3` may mean several things, and stay as written."""
    if written.isdecimal():
        return str(int(written)) if len(written) < _LONGEST else written
    if point := re.search("[·‧٫．]", written):
        return spell(Decimal(written.replace(point[0], ".")[:_LONGEST]))
    if re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3}){2,}(?:,\d+)?|\d{1,3}\.\d{3},\d+", written):
        written = written.replace(".", "").replace(",", ".")
    elif re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written) or written.count(".") > 1:
        return written
    elif re.fullmatch(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?", written):
        written = written.replace(",", "")
    written = re.sub(r"[^\d.]", "", written.replace(",", "."))
    return written if len(written) > _LONGEST or written.count(".") > 1 else spell(Decimal(written))


def readings(spelling: str) -> set[str]:
    """Return each value that a `canonical` spelling may stand for."""
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", spelling):
        return {spell(Decimal(spelling)), spelling.replace(".", "")}
    return {spelling}


def spell(value: Decimal) -> str:
    return f"{value.normalize():f}"


def read_words(words: Sequence[str], digits: Decimal | None = None) -> tuple[Decimal, int]:
    """Read the number that `words` begin with, and count its words. `digits` is a figure before them."""
    total, group, taken = Decimal(0), digits or Decimal(0), 0
    room = 1000 if digits is None else 0
    last_scale = 10**15
    for at, word in enumerate(words):
        value = NUMBER_WORDS.get(word, ORDINALS.get(word))
        if value is not None and value < room and (value or not at):
            group += value
            room = 100 if value >= 100 else 10 if value >= 20 else 0
        elif word in SCALES and SCALES[word] < last_scale and (group or not at) and taken == at:
            if word == "hundred" and group >= 100:
                break
            group = (group or 1) * Decimal(SCALES[word])
            room = min(SCALES[word], 1000) if digits is None else 0
            if word != "hundred":
                total, group, last_scale = total + group, Decimal(0), SCALES[word]
        elif word == "and" and taken == at and room >= 100 and at:
            continue
        else:
            break
        taken = at + 1
        if word in ORDINALS:
            break
    return total + group, taken


def read_chinese(written: str) -> str:
    if not any(letter in _CHINESE_SCALES for letter in written):
        return "".join(str(_CHINESE_DIGITS[letter]) for letter in written)
    total = group = digit = 0
    for letter in written[:_LONGEST]:
        scale = _CHINESE_SCALES.get(letter)
        if scale is None:
            digit = digit * 10 + _CHINESE_DIGITS[letter]
        elif scale < 10**4:
            group, digit = group + (digit or 1) * scale, 0
        else:
            total, group, digit = total + ((group + digit) or 1) * scale, 0, 0
    return str(total + group + digit)
