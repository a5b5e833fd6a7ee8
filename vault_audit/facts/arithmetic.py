"""Check the sums, percentages and roundings inside one sentence."""

import re
from collections.abc import Iterator

from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.numbers import SCALES
from vault_audit.facts.claims import YEAR
from vault_audit.facts.codes import ARITHMETIC_WRONG, ROUNDING_OFF
from vault_audit.facts.faults import ABOUT, NUMBER, PERCENT, CodeFault, fault, spelled_like, step_of, value_of

_FRACTION = rf"(?P<part>{NUMBER})(?:(?: [a-z]+)? (?:out )?of (?:the |its |all |these )?|/)(?P<whole>{NUMBER})"
_SHARE = rf"(?P<about>{ABOUT})?(?P<share>{NUMBER}){PERCENT}"
_WORDS = r"(?: (?!and\b|but\b|with\b|at\b)[A-Za-z-]+){0,6}?"
_SHARE_OF_FRACTION = (
    re.compile(
        rf"{_FRACTION}{_WORDS}(?: \(|,? or |, that is,? |, | [=—–] ){_SHARE}(?=[).,;]|\Z| of "
        r"(?:the total|them))"
    ),
    re.compile(rf"{_SHARE}{_WORDS} \({_FRACTION}(?: [a-z]+)?\)"),
    re.compile(
        rf"\b[Oo]f (?:the |its )?(?P<whole>{NUMBER}){_WORDS}, (?P<part>{NUMBER})(?: [a-z]+)? \({_SHARE}\)"
    ),
)
_MOVE = r"(?:increase|rise|gain|growth|jump|decrease|drop|fall|decline|reduction|cut)"
_FROM_TO = rf"from [$€£]?(?P<old>{NUMBER})(?P<unit> [a-z]+)?(?: in \d{{4}})? to [$€£]?(?P<new>{NUMBER})"
_CHANGE = re.compile(
    rf"\b{_FROM_TO}"
    r"(?P<later> [a-z]+)?"
    rf"(?: in \d{{4}})?(?:,| [—–]| \() ?(?:an? {_MOVE} of |up |down |an? (?=\S+ {_MOVE})){_SHARE}"
)
_CHANGE_FIRST = re.compile(
    rf"\b(?:rose|grew|increased|jumped|climbed|fell|dropped|declined|decreased) (?:by )?{_SHARE},? \(?"
    rf"{_FROM_TO}(?![\d.,]*[%a-zA-Z])(?P<later> (?!in\b)[a-z]+)?"
)
_SUM = re.compile(
    rf"(?<![-+×*/^−] )(?<![-+×*/^−(])(?P<parts>[$€£]?{NUMBER}(?: ?\+ ?[$€£]?{NUMBER})+) ?= ?[$€£]?"
    rf"(?P<sum>{NUMBER})(?! ?[-+×*/^%(≡−])"
)
_GROUPS = re.compile(
    rf"(?P<about>{ABOUT})?(?P<sum>{NUMBER}) (?:[a-z]+ )?(?P<noun>[a-z]+s|people|children|staff)"
    rf"(?: [a-z]+){{0,4}}?"
    r"(?P<joint>:| \(|,? (?:comprising|consisting of|made up of|split into|divided into)|,? of "
    r"(?:whom|which)) ?"
    rf"(?P<parts>{NUMBER}[^\d.;():]{{2,40}}?(?:(?:,|,? and) {NUMBER}[^\d.;():]{{2,40}}?)+)(?:[.;)]|\Z)"
)
_OF_THE = re.compile(
    rf"\b[Oo]f (?:the |its )(?P<about>{ABOUT})?(?P<sum>{NUMBER}) (?:[a-z]+ )?(?P<noun>[a-z]+)"
    rf"(?: [a-z]+){{0,3}}?(?P<joint>,) "
    rf"(?P<parts>{NUMBER}[^\d.;():]{{2,40}}?(?:(?:,|,? and)(?: the (?:other"
    rf"|remaining))? {NUMBER}[^\d.;():]{{2,40}}?)+)(?:[.;]|\Z)"
)
_IN_ALL = re.compile(
    rf"(?P<parts>[$€£]?{NUMBER}[^\d.;():%]{{2,40}}?(?:(?:,|,? and) [$€£]?{NUMBER}[^\d.;():%]{{2,40}}?)+),? "
    rf"(?:(?:for|making) a total of|totall?ing) [$€£]?(?P<sum>{NUMBER})"
)
_SAMPLES = re.compile(rf"\b([Nn]) ?= ?({NUMBER})")
_COMPLETE = re.compile(
    r"\b(?:the (?:remaining|rest|remainder)|the other \d|(?:wo)?men\b.*\b(?:wo)?men|"
    r"(?:fe)?males?\b.*\b(?:fe)?males?"
    r"|(?:treatment|intervention)\b.*\b(?:control|placebo))"
)
_OTHER_UNIT = re.compile(
    r"\d ?(?:%|[-–/×x]|(?:per|times|hours?|minutes?|seconds?|days?|weeks?|months?|years?|[kKMGT]?[bB]"
    r"|bits?|bytes?)\b)|\b(?:each|per|or)\b"
)
_ROUNDED = (
    re.compile(
        rf"(?P<exact>{NUMBER})(?P<unit>%?)(?: [a-z]+)?(?:, or| \(|,) ?(?P<how>about|roughly"
        rf"|approximately|(?:which )?round(?:ed|s)(?: up| down)? to|nearly|almost) (?P<round>{NUMBER})"
        r"(?P=unit)(?=[).,;]|\Z)"
    ),
    re.compile(
        r"\b(?P<how>[Nn]early|[Aa]lmost|[Oo]ver|[Mm]ore than|[Uu]nder|[Aa]bout|[Rr]oughly) "
        rf"(?P<round>{NUMBER})%(?: [a-z]+){{0,4}} \((?P<exact>{NUMBER})%\)"
    ),
)


def check_arithmetic(sentence: Sentence) -> Iterator[CodeFault]:
    for check in (_percentages, _changes, _sums, _samples, _shares, _roundings):
        yield from check(sentence, sentence.prose)


def _percentages(sentence: Sentence, text: str) -> Iterator[CodeFault]:
    for match in (match for pattern in _SHARE_OF_FRACTION for match in pattern.finditer(text)):
        part, whole = value_of(match["part"]), value_of(match["whole"])
        if 0 < whole >= part:
            yield from _compare(sentence, match, 100 * part / whole, f"{match['part']} of {match['whole']}")


def _changes(sentence: Sentence, text: str) -> Iterator[CodeFault]:
    for match in (*_CHANGE.finditer(text), *_CHANGE_FIRST.finditer(text)):
        old, new = value_of(match["old"]), value_of(match["new"])
        years = YEAR.fullmatch(match["old"]) and YEAR.fullmatch(match["new"])
        rescaled = match["later"] != match["unit"] and (match["later"] or "").strip() in SCALES
        if old and not years and not rescaled and match["unit"] in (None, match["later"]):
            yield from _compare(
                sentence, match, 100 * abs(new - old) / old, f"From {match['old']} to {match['new']}"
            )


def _compare(sentence: Sentence, match: re.Match[str], right: float, what: str) -> Iterator[CodeFault]:
    stated = match["share"]
    off, step = abs(value_of(stated) - right), step_of(stated)
    if off > (5 if match["about"] else step / 2 + 1e-9):
        mended = spelled_like(right, stated)
        code = ARITHMETIC_WRONG if off >= step else ROUNDING_OFF
        yield fault(code, sentence, f"{what} is {mended}%, not {stated}%.", (stated, mended))


def _sums(sentence: Sentence, text: str) -> Iterator[CodeFault]:
    for pattern in (_SUM, _IN_ALL, _GROUPS, _OF_THE):
        for match in pattern.finditer(text):
            given, stated = match.groupdict(), match["sum"]
            parts = re.findall(NUMBER, match["parts"])
            added, total = sum(map(value_of, parts)), value_of(stated)
            slack = sum(step_of(part) / 2 for part in parts if "." in part) + 1e-6
            if abs(added - total) <= slack or given.get("about") or _OTHER_UNIT.search(match["parts"]):
                continue
            if pattern is _SUM and re.search(r"\b(?:mod|binary|false|wrong|not)\b|[\"“]", text):
                continue
            if pattern in (_GROUPS, _OF_THE):
                # "Of whom" may name groups that overlap, or that leave some out.
                lists_all = match["joint"].strip(", ") not in ("", "of whom", "of which")
                like_parts = max(map(value_of, parts)) < total < 2 * added and not YEAR.fullmatch(stated)
                if not like_parts or not (lists_all or _COMPLETE.search(match["parts"])):
                    continue
            right = spelled_like(added, stated)
            yield fault(
                ARITHMETIC_WRONG, sentence, f"{' + '.join(parts)} is {right}, not {stated}.", (stated, right)
            )
            return


def _samples(sentence: Sentence, text: str) -> Iterator[CodeFault]:
    found = _SAMPLES.findall(text)
    if len(found) > 2 and found[0][0] == "N" and all(letter == "n" for letter, _ in found[1:]):
        stated, parts = found[0][1], [size for _, size in found[1:]]
        if (added := sum(map(value_of, parts))) != value_of(stated):
            right = spelled_like(added, stated)
            yield fault(
                ARITHMETIC_WRONG,
                sentence,
                f"The groups add up to {right}, not N = {stated}.",
                (stated, right),
            )


def _shares(sentence: Sentence, text: str) -> Iterator[CodeFault]:
    shares = re.findall(rf"({NUMBER}){PERCENT}", text)
    if len(shares) < 2 or re.search(
        rf"{ABOUT}\d|\d ?%? ?(?:[-–]|to) ?\d|\bof (?:wo)?men\b|\bof (?:fe)?males\b", text
    ):
        return
    last = rf"\bthe (?:remaining|other) {re.escape(shares[-1])}{PERCENT}"
    sex = rf"{PERCENT} (?:were |are )?(?:(?:wo)?men|(?:fe)?male|non-?binary)\b"
    sexes = len(shares) <= 3 and len(re.findall(sex, text)) == len(shares)
    split = len(shares) > 2 and re.search(
        r"\b(?:split|breakdown|divided|broke down|made up of)\b[^%]*\d", text
    )
    added = sum(map(value_of, shares))
    fair = abs(added - 100) <= sum(step_of(share) / 2 for share in shares) or not 80 <= added <= 130
    if (re.search(last, text) or sexes or split) and not fair:
        yield fault(ARITHMETIC_WRONG, sentence, f"The shares add up to {added:g}%, not 100%.")


def _roundings(sentence: Sentence, text: str) -> Iterator[CodeFault]:
    for match in (match for pattern in _ROUNDED for match in pattern.finditer(text)):
        exact, rounded, how = value_of(match["exact"]), value_of(match["round"]), match["how"].lower()
        digits = match["round"].replace(",", "")
        step = step_of(digits) if "." in digits else 10 ** (len(digits) - len(digits.rstrip("0")))
        # Figures far apart are two different amounts.
        if not exact or abs(rounded - exact) > 0.25 * exact:
            continue
        if how in ("nearly", "almost", "under"):
            wrong = exact > rounded
        elif how in ("over", "more than"):
            wrong = exact < rounded
        else:
            wrong = abs(exact - rounded) > (2.5 if digits.endswith("5") and step == 1 else step / 2) + 1e-9
            wrong = wrong and not how.endswith(("up to", "down to"))
        if wrong:
            yield fault(ROUNDING_OFF, sentence, f"{match['exact']} is not “{how} {match['round']}”.")
