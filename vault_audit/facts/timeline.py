"""Find dates that are impossible, or that conflict with today, a duration or their heading."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from vault_audit.core.document.sentence import Sentence
from vault_audit.core.text.dates import WrittenDate, dates_in
from vault_audit.core.text.numbers import NUMBER_WORDS
from vault_audit.facts.codes import DATE_MISPLACED, DATE_WRONG
from vault_audit.facts.faults import CodeFault, fault

_PAST = re.compile(
    r"\b(?:opened|closed|died|born|founded|published|launched|released|built|began|ended|won|lost|signed|joined"
    r"|left|took place|happened|occurred|completed|finished|started|held|moved|retired|graduated|arrived"
    r"|announced|installed|bought|sold|hired|elected|reached|became|fired|introduced|reopened|replaced)\b"
)
_NOT_YET = re.compile(
    r"\b(?:will|would|shall|(?-i:may)|might|could|should|must|if|be|by|until|through|before|after|plan(?:s|ned)?|expect\w*"
    r"|schedul\w+|projected|forecast\w*|due|target\w*|deadline|suppose|imagine|example|assum\w+"
    r"|is|are|set in)\b",
    re.I,
)
_EXAMPLE = re.compile(
    r"\b(?:invalid|impossible|not|no|never|reject\w*|error|e\.g|such as|example|does ?n)\b", re.I
)
_LOOKS_AWAY = re.compile(
    r"\b(?:since|until|earlier|later|previous\w*|original\w*|had|than|compared|unlike|back in|after"
    r"|before|following"
    r"|from|first|last|by|eventually|anniversary|born)\b",
    re.I,
)
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(word for word in NUMBER_WORDS if word.isascii())})"
_DURATION = re.compile(
    rf"(?<![\w.,–-]){_COUNT}[ -](?P<unit>year|month|week|day)s?\b(?![ -](?:old|ago|a |per|each))", re.I
)
_SPANS = re.compile(
    r"\b(?:for|lasted|lasting|took|spanned|spanning|ran|over|during|period of|span of|tenure of"
    r"|total of|its|his|her|the|a|an)(?: an?| the)? \Z|[(,—] ?\Z",
    re.I,
)
_BETWEEN = re.compile(r" ?(?:[-–—]|to|until|and|through) ?")
_LIFE = re.compile(r"\bborn\b[^.;]*\bdied\b[^.;]*\b(?:aged|at (?:the )?age(?: of)?) (\d{1,3})\b")
_DAYS = {"year": 365.25, "month": 30.44, "week": 7, "day": 1}
_HALF_A_YEAR = timedelta(days=183)

Period = tuple[date, date]


def check_dates(sentence: Sentence, today: date) -> Iterator[CodeFault]:
    text = sentence.prose
    dates = dates_in(text)
    for written in dates:
        if not written.exists and not _EXAMPLE.search(text) and "`" not in sentence.written:
            yield fault(DATE_WRONG, sentence, f"There is no {written.text}.")
        elif written.period and written.period[0] > today and _tells_of(text, written):
            yield fault(DATE_WRONG, sentence, f"{written.text} is in the future, and is told as past.")
    if len(dates) == 2:
        yield from _duration(sentence, text, *dates)
        yield from _age(sentence, text, *dates)
    if len(dates) == 1 and sentence.kind in ("paragraph", "item") and (period := period_of(sentence.section)):
        yield from _placement(sentence, text, dates[0], period)


def period_of(heading: str) -> Period | None:
    """Return the period that a heading names, if it begins or ends with one: `2019`, `Growth (2019–21)`."""
    heading = re.sub(
        r"\b((?:1\d|20))(\d\d)[-–](\d\d)\b(?!-)",
        lambda m: f"{m[1]}{m[2]}–{m[1]}{m[3]}" if m[3] > max(m[2], "12") else m[0],
        heading,
    )
    dates = dates_in(heading)
    periods = [written.period for written in dates if written.period]
    if (
        not periods
        or len(periods) > 2
        or re.search(
            r"\b(?:since|before|after|until|pre|post|present|today|now|by|beyond|vs)\b|\+", heading, re.I
        )
    ):
        return None
    before, after = heading[: dates[0].start], heading[dates[-1].end :]
    leads = not before and re.fullmatch(r"|(?::| [-–—]) .*", after)
    trails = re.fullmatch(r".*(?:\(|[:,–—] )", before) and after in ("", ")")
    return (periods[0][0], periods[-1][1]) if (leads or trails) and periods[0][0] <= periods[-1][1] else None


def _tells_of(text: str, written: WrittenDate) -> bool:
    """Say whether the sentence reports an event on that date."""
    placed = re.search(r"(?:\b(?:[Ii]n|[Oo]n) |\A)\Z", text[: written.start])
    return bool(
        placed and (_PAST.search(text) or re.search(r"\b(?:was|were) \w+ed\b", text))
    ) and not _NOT_YET.search(text)


def _duration(sentence: Sentence, text: str, first: WrittenDate, last: WrittenDate) -> Iterator[CodeFault]:
    spans = list(_DURATION.finditer(text))
    # The Thirty Years' War is a name.
    if len(spans) != 1 or spans[0]["unit"].istitle() or not first.period or not last.period:
        return
    span = spans[0]
    ranged = _BETWEEN.fullmatch(text, first.end, last.start) and _SPANS.search(
        text, max(0, span.start() - 20), span.start()
    )
    near = min(abs(span.start() - last.end), abs(first.start - span.end())) <= 30
    later = (
        re.match(r" later\b", text[span.end() :])
        and first.end <= span.start()
        and abs(last.start - span.end()) <= 30
    )
    if not ((ranged and near) or later):
        return
    unit, written = span["unit"].lower(), span["count"]
    stated = int(written) if written.isdecimal() else NUMBER_WORDS[written.lower()]
    shortest = (last.period[0] - first.period[1]).days / _DAYS[unit]
    longest = ((last.period[1] - first.period[0]).days + 1) / _DAYS[unit]
    # A week's holiday "between 2019 and 2021" lies within its dates, and does not span them.
    within = shortest > 3 * stated + 3
    if longest > 0 and not within and not int(shortest + 0.05) <= stated <= round(longest):
        right = str(round((shortest + longest) / 2))
        message = f"From {first.text} to {last.text} is about {right} {unit}s, not {written}."
        yield fault(DATE_WRONG, sentence, message, (written, right))


def _age(sentence: Sentence, text: str, born: WrittenDate, died: WrittenDate) -> Iterator[CodeFault]:
    life = _LIFE.search(text)
    if life and born.year and died.year and life.start() < born.start < text.find("died") < died.start:
        years = died.year - born.year
        if years > 0 and int(life[1]) not in (years - 1, years):
            message = f"From {born.text} to {died.text} is about {years} years, not {life[1]}."
            yield fault(DATE_WRONG, sentence, message, (life[1], str(years)))


def _placement(sentence: Sentence, text: str, written: WrittenDate, period: Period) -> Iterator[CodeFault]:
    own = written.period
    if not own or (own[1] >= period[0] and own[0] <= period[1]) or _LOOKS_AWAY.search(text):
        return
    if _tells_of(text, written) or (sentence.kind == "item" and written.start == 0):
        early = period[0] - own[1] > _HALF_A_YEAR
        message = f"{written.text} lies outside its section, “{sentence.section}”."
        yield fault(DATE_MISPLACED, sentence, message, severity=None if early else "warning")
