"""Find contradictory or implausible statistics, and wording that overstates its evidence."""

import re
from collections.abc import Iterator

from vault_audit.core.document.sentence import Sentence
from vault_audit.facts.codes import OVERCLAIM, STATISTIC_CONTRADICTS, STATISTIC_IMPLAUSIBLE
from vault_audit.facts.faults import NUMBER, CodeFault, fault, value_of

_IS = r" ?(?:=|:|of|was|is)? ?"
_P = re.compile(r"\b[pP](?:[- ]value)? ?(=|<|≤|of) ?(0?\.\d+)")
_NOT_SIGNIFICANT = re.compile(
    r"\b(?:not (?:statistically )?|no (?:statistically )?|non-?|in)significant", re.I
)
_SIGNIFICANT = re.compile(
    r"\A(?!.*\b(?i:no|none|neither|only)\b).*\b(?:was|were|is) (?:statistically )?significant,? \(?[pP]\b"
)
_OTHER_THRESHOLD = re.compile(
    r"α|\b(?:alpha|correct\w+|adjust\w+|bonferroni|threshold|clinical\w*|practical\w*|if|may|can|at p)\b",
    re.I,
)
_SPREAD = re.compile(
    rf"\b(?:[Mm]ean|[Aa]verage|M)\b(?P<of>[^\d.;]{{0,40}}?)(?P<mean>{NUMBER})[^\d;.]{{0,25}}?(?:\bSD"
    rf"|standard deviation|±){_IS}(?P<sd>{NUMBER})"
)
_MAY_BE_NEGATIVE = re.compile(
    r"[-−]\Z|\b(?:change|difference|returns?|error|gain|growth|effect|residual|temperature|score|profit)\b",
    re.I,
)
_RATIO = re.compile(
    rf"\b((?i:odds ratio|risk ratio|relative risk|hazard ratio)(?: \([A-Z]{{2}}\))?|(?:a?OR|RR|HR)"
    rf"(?= ?=)|(?<=\()(?:OR|RR|HR)){_IS}({NUMBER})(?! ?%)"
)
_EFFECT = re.compile(
    r"(?:Cohen['’]s d|effect size(?: of)? \(?d|(?<=\()d(?= ?= ?\d+\.\d)|\bd"
    rf"(?= ?= ?\d\.\d+[,;)] ?p\b)){_IS}({NUMBER})"
)
_OVERCLAIMING = re.compile(
    r"\b(?:(?:conclusively|definitively|irrefutably) (?:prov|show|demonstrat)\w+|prov\w+ "
    r"(?:conclusively|definitively|once and for all)"
    r"|beyond (?:any|all|a shadow of a) doubt|(?:irrefutable|undeniable|incontrovertible) (?:proof|evidence)"
    r"|scientifically proven|(?:100%|completely|totally) (?:safe|effective)|guaranteed to cure|miracle cure"
    r"|(?:everyone|all experts|all scientists) agrees?)\b",
    re.I,
)
_STUDIES_SHOW = re.compile(
    r"(?:\A|, |\b(?:[Mm]any|[Nn]umerous) )(?:[Ss]tudies|[Rr]esearch|[Ss]cience|[Ee]xperts) (?:ha(?:s"
    r"|ve) )?(?:shown?s?|proven?s?|says?)\b"
)
_NAMES_A_SOURCE = re.compile(r"\[\^|\^\[|\]\(|\[\[|https?:|et al|\b(?:19|20)\d\d\b")
_SAMPLE = re.compile(
    r"\b[nN] ?= ?(\d{1,2})\b(?![.,]\d)|(?<![\d,.])\b(\d{1,2}) (?:participants|patients|subjects"
    r"|respondents|volunteers)\b"
)
_CERTAIN = re.compile(
    r"\b(?:prove[sd]?|proven|conclusive(?:ly)?|definitive(?:ly)?|certainly|without (?:a )?doubt"
    r"|establishe[sd] that)\b"
)
_OBSERVED = re.compile(
    r"\b(?:observational|cross-sectional|correlational|retrospective|case-control"
    r"|cohort stud\w+|survey of)\b",
    re.I,
)
_CAUSAL = re.compile(
    r"(?:\b(?:show\w*|found|finds|prove\w*|confirm\w*|reveal\w*)\b|\AIn (?:this|our"
    r"|an?) ).*\b(cause[sd]?|leads to|led to"
    r"|prevents|cures)\b"
)
_CAREFUL = re.compile(r"\b(?:not|cannot|may|might|whether|never)\b|n['’]t|[\"“]")


def check_statistics(sentence: Sentence) -> Iterator[CodeFault]:
    text = sentence.prose
    found = _P.findall(text)
    if len(found) == 1 and _NOT_SIGNIFICANT.search(text) and not _OTHER_THRESHOLD.search(text):
        sign, value = found[0]
        below = float(value) < 0.05 or (sign == "<" and float(value) == 0.05)
        if below and len(re.findall("significan", text, re.I)) == 1:
            yield fault(
                STATISTIC_CONTRADICTS, sentence, f"It is called not significant, yet p {sign} {value}."
            )
    elif len(found) == 1 and _SIGNIFICANT.search(text) and not _OTHER_THRESHOLD.search(text):
        sign, value = found[0]
        if sign == "=" and float(value) > 0.1 and not _CAREFUL.search(text):
            yield fault(STATISTIC_CONTRADICTS, sentence, f"It is called significant, yet p = {value}.")
    for match in _SPREAD.finditer(text):
        if 0 < 2 * value_of(match["mean"]) < value_of(match["sd"]) and not _MAY_BE_NEGATIVE.search(
            match["of"]
        ):
            yield fault(
                STATISTIC_IMPLAUSIBLE,
                sentence,
                f"An SD of {match['sd']} is over twice the mean of {match['mean']}.",
            )
    for name, ratio in _RATIO.findall(text):
        if value_of(ratio) > 10:
            yield fault(STATISTIC_IMPLAUSIBLE, sentence, f"The {name} of {ratio} is over 10.")
    for size in _EFFECT.findall(text):
        if value_of(size) > 3:
            yield fault(STATISTIC_IMPLAUSIBLE, sentence, f"An effect size of d = {size} is over 3.")


def check_wording(sentence: Sentence) -> Iterator[CodeFault]:
    text = sentence.prose
    if _CAREFUL.search(text):
        return
    if phrase := _OVERCLAIMING.search(text):
        yield fault(OVERCLAIM, sentence, f"“{phrase[0]}” claims more than evidence can give.")
    if (phrase := _STUDIES_SHOW.search(text)) and not _NAMES_A_SOURCE.search(sentence.written):
        yield fault(OVERCLAIM, sentence, f"“{phrase[0].lstrip(', ')}” names no study.")
    sample = _SAMPLE.search(text)
    if sample and (size := int(sample[1] or sample[2])) < 50 and (certain := _CERTAIN.search(text)):
        yield fault(OVERCLAIM, sentence, f"“{certain[0]}” rests on a sample of {size}.")
    if (design := _OBSERVED.search(text)) and (cause := _CAUSAL.search(text)):
        yield fault(OVERCLAIM, sentence, f"“{cause[1]}” is a cause, and the design is {design[0].lower()}.")
