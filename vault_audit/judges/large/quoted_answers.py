"""Read the answers of format 2, in which Claude quoted its passage. They were paid for, so they still count.

Nothing is written in this form. A batch that was sent in it is collected in it.
"""

import hashlib
import json
import re
from typing import Literal

from pydantic import BaseModel

from vault_audit.core.protocols import Cache
from vault_audit.core.quotes.matcher import stands_in
from vault_audit.judges.protocols import Support, SupportQuestion

# The hashes of that format's two prompts, which are part of its keys.
_RUBRIC = bytes.fromhex("ebafeb1d09df490e422e93be09fad19903b597eb8c674fd2a985a5236d7fe667")
_CONTEXT = bytes.fromhex("4e76c01e3ea74a5e34630847000ce0231a3e6286855ec847ec3908df4ed5b2d5")


class QuotedAnswer(BaseModel):
    question: int
    verdict: Literal["supported", "partial", "unsupported"]
    quote: str
    note: str
    support: float
    tighter: str


class QuotedAnswers(BaseModel):
    answers: list[QuotedAnswer]


def quoted_key(question: SupportQuestion, model: str, effort: str) -> str:
    fields = {
        **{"claim": question.claim, "description": question.description, "title": question.title},
        **{"source": "", "evidence": question.evidence, "quoted": False, "scan": None},
        **{"place": question.place, "jointly": question.jointly},
    }
    scan = hashlib.sha256(question.scan[0] if question.scan else b"").digest()
    inner = _key(_hash(model), _hash(effort), _RUBRIC, _hash(json.dumps(fields)), scan)
    return _key(_hash(inner), _CONTEXT, _hash(question.heading), _hash(question.before))


def quoted_answer(cache: Cache, key: str, question: SupportQuestion, model: str) -> Support | None:
    if stored := cache.get(key):
        given = json.loads(stored)
    elif (batched := cache.get(f"batched:{key}")) and (given := json.loads(batched)[0]):
        # A batch's answers are stored before they are checked.
        if not stands_in(given["quote"], question.evidence):
            return None
        given["score"] = 1.0 if given["verdict"] == "supported" else 0.0
    else:
        return None
    marked = [words.strip() for words in re.findall(r"«([^«»]+)»", given["note"])]
    return Support(
        given["verdict"],
        given["note"],
        model,
        given["score"],
        given["quote"],
        tighter=given["tighter"],
        contradicted=given["verdict"] == "unsupported" and bool(given["quote"]),
        unsupported_words=tuple(one for one in marked if one in question.claim + question.description),
    )


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _key(*hashes: bytes) -> str:
    return "support:" + hashlib.sha256(b"".join(hashes)).hexdigest()
