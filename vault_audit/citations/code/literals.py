"""Code computes most figures and messages, so that one is not written in it proves little."""

import re
from collections.abc import Collection

from vault_audit.citations.code.symbols import word_stems

_NUMBER = re.compile(r"(?<![\w.$])\d[\d_]*(?:\.\d+)?")
_IS_FILLED_IN = re.compile(r"\$\{|\{\w*(?:[.:!][^{}]*)?\}|%[-\d.]*[sdfv]|\\[nt]|[\"'`] *\+|\+ *[\"'`]|#\{")
_SCALES = (1, 60, 100, 1000, 1024, 3600, 60_000, 86_400, 1_000_000, 1024**2, 3_600_000, 86_400_000)
_FEW_LINES = 3


def sets_another_value(lines: list[str], claim: str, figure: str) -> bool:
    """Say whether cited lines give another number to something that the claim speaks of."""
    stated, wanted = _numbers(claim.replace(",", "")), _numbers(figure.replace(",", ""))
    if any(_is_among(number, wanted) for line in lines for number in _numbers(line)):
        return False
    about = word_stems(claim)
    for line in lines:
        others = [one for one in _numbers(line) if one not in (0, 1) and not _is_among(one, stated)]
        if others and (len(lines) <= _FEW_LINES or len(about & word_stems(line)) > 1):
            return True
    return False


def is_template(code: str) -> bool:
    return bool(_IS_FILLED_IN.search(code))


def _numbers(text: str) -> list[float]:
    return [float(number.replace("_", "")) for number in _NUMBER.findall(text)]


def _is_among(number: float, others: Collection[float]) -> bool:
    """30 seconds may be written 30_000, and 25% 0.25."""
    return any(number in (other * scale, other / scale) for other in others for scale in _SCALES)
