"""An English claim cut into parts that can be checked one at a time.

A model that reads a long claim whole passes it when most of it is true. The cut needs no grammar: a part
may be a fragment, so long as it keeps its subject.
"""

import re

from vault_audit.core.sentences import sentences
from vault_audit.core.terms import terms

_VERB = (
    r"(?:is|are|was|were|has|have|had|will|can|did|does|[a-z]{2,}ed|became|began|won|lost|made|took|went|left"
    r"|wrote|held|led|built|ran|met|got|gave|came|spent|sold|said|found|grew|saw|taught|fell|rose)\b"
)
_ADVERB = r"(?:(?:also|later|then|now|still|never|not|[a-z]+ly) )?"
_JOINT = re.compile(
    rf"""(?:; | [–—] |: (?=[a-z])
      |,\ (?:and|but|while|whereas|where|when|although|though|so|because|before|after)\ (?=\S+\ \S+\ \S)
      |,\ (?=(?:which|who|with|including|as\ well\ as|making|[a-z]{{3,}}ing)\ )
      |\ (?:and|but)\ (?={_ADVERB}{_VERB}|(?:he|she|it|they|his|her|its|their)\ )
      |\ (?:because|although|whereas|where|while)\ )""".replace("; | [–—] |: ", r";\ |\ [–—]\ |:\ "),
    re.VERBOSE,
)
_FIRST_VERB = re.compile(rf" {_ADVERB}{_VERB}")
_NO_SUBJECT = re.compile(rf"{_ADVERB}{_VERB}")
_RELATIVE = re.compile(r"(?:which|who) ")
_LEAST_TERMS = 2


def clauses(claim: str) -> list[str]:
    """The claim's parts in order; just the claim where it has one."""
    return [part for start, end in sentences(claim) for part in _of_sentence(claim[start:end].rstrip("."))]


def _of_sentence(sentence: str) -> list[str]:
    parts, start = [], 0
    for joint in _JOINT.finditer(sentence):
        before = sentence[start : joint.start()]
        enclosed = before.count("(") > before.count(")") or before.count('"') % 2
        if not enclosed and min(len(terms(before)) - 1, len(terms(sentence[joint.end() :]))) >= _LEAST_TERMS:
            parts.append(before)
            start = joint.end()
    parts.append(sentence[start:])
    verb = _FIRST_VERB.search(parts[0])
    subject = parts[0][: verb.start()].rpartition(", ")[2] if verb else "It"
    whole = [parts[0]]
    for part in parts[1:]:
        if relative := _RELATIVE.match(part):
            part = f"{'Someone' if part.startswith('who') else 'It'} {part[relative.end() :]}"
        elif _NO_SUBJECT.match(part):
            part = f"{subject} {part}"
        whole.append(part)
    return [f"{part[0].upper()}{part[1:].rstrip(',')}." for part in whole if part]
