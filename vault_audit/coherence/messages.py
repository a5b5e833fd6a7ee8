"""The four messages that pass between code and the judge. docs/schemas/ is generated from them."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from vault_audit.coherence.vocabulary import Modality, Mode, Predicate, VerdictName


class _Message(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, serialize_by_alias=True, use_attribute_docstrings=True
    )


class LineOpening(_Message):
    line: int
    begins: str


class SurfaceText(_Message):
    """A section that holds prose."""

    surface_id: str
    path: str
    headings: list[str]
    """The page's title, then the headings that the section stands under."""
    line_start: int
    line_end: int
    text: str
    sha256: str
    """Of `text` in UTF-8."""
    lines: list[LineOpening]
    """How each line that is not blank begins, so that the judge need not count lines."""


class Assertion(_Message):
    """One claim of a surface, normalised."""

    assertion_id: str
    source_surface: str
    """The `surface_id` of the surface that makes the claim."""
    subject: str
    predicate: Predicate
    object: str
    condition: str
    """When the claim holds. Empty if always."""
    modality: Modality
    scope: str
    """Where or for whom the claim holds. Empty if everywhere."""
    quote: str
    """Stands byte for byte in the surface, from `line_start` to `line_end`."""
    line_start: int
    line_end: int


class AssertionRequest(_Message):
    """Asks for the assertions of some of an audit's surfaces."""

    name: Literal["semantic-assertion-request/v1"] = Field(alias="schema")
    surface_manifest_sha256: str
    """Of all the audit's surfaces, whether or not this request holds them."""
    surfaces: list[SurfaceText]


class AssertionResult(_Message):
    """At least one assertion for each surface of the request."""

    name: Literal["semantic-assertion-result/v1"] = Field(alias="schema")
    surface_manifest_sha256: str
    assertions: list[Assertion]


class ProofSide(_Message):
    path: str
    file_sha256: str
    line_start: int
    line_end: int
    quote: str


class ProofManifest(_Message):
    """Where two quotes stand. Code makes it, and checks it against the files once more at the end."""

    left: ProofSide
    right: ProofSide


class Side(_Message):
    assertion: Assertion
    headings: list[str]
    passage: str
    """The words around the quote."""


class CandidatePair(_Message):
    candidate_id: str
    reason: str
    """Why code paired the two."""
    left: Side
    right: Side
    proof_manifest: ProofManifest


class VerdictRequest(_Message):
    """Asks for a verdict on each candidate."""

    name: Literal["semantic-verdict-request/v1"] = Field(alias="schema")
    request_sha256: str
    """Of the rest of this request, as JSON with sorted keys, no spaces and only ASCII."""
    mode: Mode
    surface_manifest_sha256: str
    candidates: list[CandidatePair]


class Evidence(_Message):
    path: str
    line_start: int
    line_end: int
    quote: str


class Verdict(_Message):
    candidate_id: str
    verdict: VerdictName
    rationale: str
    """One sentence. For CONTEXTUAL_VARIANT it names the circumstance that differs."""
    evidence: list[Evidence]
    """Both quotes for CONTRADICTION, AMBIGUOUS_AUTHORITY and RESTATEMENT_DRIFT."""
    proof_manifest: ProofManifest | None
    """The candidate's own for those three verdicts, and null for the others."""


class AuditResult(_Message):
    """Exactly one verdict for each candidate of the request."""

    name: Literal["semantic-audit-result/v1"] = Field(alias="schema")
    request_sha256: str
    verdicts: list[Verdict]


MESSAGES: dict[str, type[BaseModel]] = {
    "semantic-assertion-request/v1": AssertionRequest,
    "semantic-assertion-result/v1": AssertionResult,
    "semantic-verdict-request/v1": VerdictRequest,
    "semantic-audit-result/v1": AuditResult,
}


def published_schemas() -> dict[str, str]:
    """The text of each file of docs/schemas/, by its name."""
    files = {}
    for name, message in MESSAGES.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **message.model_json_schema()}
        files[name.replace("/", ".") + ".json"] = json.dumps(schema | {"title": name}, indent=2) + "\n"
    return files
