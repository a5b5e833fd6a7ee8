"""Have Claude split a document into atomic claims, and check that it leaves out no sentence."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, Field

from vault_audit.core.document.sentence import Sentence
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.quotes.matcher import stands_in
from vault_audit.core.text.checkworthy import has_figure
from vault_audit.facts.claims import (
    Category,
    Fact,
    Facts,
    Form,
    claim_of,
    claims_by_rule,
    is_recent,
    numbered,
)
from vault_audit.facts.questioning import Questioner, in_runs_of, is_final
from vault_audit.judges.claude.asker import fenced, prompt_text

SENTENCES_A_CALL = 40


class Extracted(BaseModel):
    sentence: int
    text: str
    category: Category
    form: Form
    hedge: str
    term: str
    late: bool
    pivot: str


class Decomposition(BaseModel):
    claims: list[Extracted]
    opinions: list[int] = Field(description="The numbers of the sentences that are opinions.")
    predictions: list[int]
    nothing: list[int] = Field(description="The numbers of the sentences that assert nothing.")
    specialists: list[str]


def parts_of(found: Sequence[Sentence]) -> list[Sequence[Sentence]]:
    return in_runs_of(found, SENTENCES_A_CALL)


def extract(questioner: Questioner, found: Sequence[Sentence], earlier: Sequence[Fact] = ()) -> Facts:
    """Split one part into claims. `earlier` claims keep their wording, so that runs can be compared."""

    def check(reply: Decomposition) -> None:
        if strays := [one.sentence for one in reply.claims if not 1 <= one.sentence <= len(found)]:
            raise ValueError(f"there is no sentence {strays[0]}")

    listing = "\n".join(f"{number}. {' '.join(one.written.split())}" for number, one in enumerate(found, 1))
    prompt = fenced("sentences", listing)
    words = {sentence.written for sentence in found}
    if kept := [claim.text for claim in earlier if claim.words in words]:
        prompt += "\n" + fenced("claims-to-word-the-same-way-again", "\n".join(kept))
    reply = questioner.ask(prompt_text(__file__, "claims"), prompt, Decomposition, check)
    year = questioner.today.year
    claims = [_placed(one, found[one.sentence - 1], year) for one in reply.claims if one.text.strip()]
    opinions, predictions = (
        {*range(1, len(found) + 1)} & {*ns} for ns in (reply.opinions, reply.predictions)
    )
    covered = {one.sentence for one in reply.claims if one.text.strip()} | opinions | predictions
    # A sentence that the model passed over would otherwise pass unchecked.
    lost = [
        sentence
        for number, sentence in enumerate(found, 1)
        if number not in covered and (number not in reply.nothing or has_figure(sentence.prose))
    ]
    claims += claims_by_rule(lost, year).claims
    return Facts(tuple(claims), len(opinions), len(predictions), tuple(reply.specialists[:3]))


def extract_or_stand_in(
    questioner: Questioner, found: Sequence[Sentence], earlier: Sequence[Fact] = ()
) -> Facts:
    """Use whole sentences as claims if Claude will not split them. Raises if no more calls can be made."""
    try:
        return extract(questioner, found, earlier)
    except UnavailableError as error:
        if is_final(error):
            raise
        return stand_in(found, questioner.today.year, error.reason)


def stand_in(found: Sequence[Sentence], this_year: int, reason: str) -> Facts:
    note = f"Some sentences stand in as claims, since they could not be split: {reason}"
    return replace(claims_by_rule(found, this_year), not_run=(note,))


def joined(parts: Sequence[Facts]) -> Facts:
    return Facts(
        numbered(claim for part in parts for claim in part.claims),
        sum(part.opinions for part in parts),
        sum(part.predictions for part in parts),
        next((part.specialists for part in parts if part.specialists), ()),
        tuple(dict.fromkeys(note for part in parts for note in part.not_run)),
    )


def _placed(one: Extracted, sentence: Sentence, this_year: int) -> Fact:
    recent = is_recent(one.text, this_year)
    return replace(
        claim_of(sentence, this_year),
        text=" ".join(one.text.split()),
        category=one.category,
        form=one.form,
        hedged=bool(one.hedge.strip()) and stands_in(one.hedge, sentence.prose),
        term=one.term.strip(),
        late=one.late or recent,
        pivot=one.pivot.strip() or ("a very recent figure" if recent else ""),
    )
