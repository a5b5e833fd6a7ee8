"""The closed sets of words that the coherence audit uses."""

from typing import Literal, get_args

Mode = Literal["local", "hub"]
Predicate = Literal[
    "owns", "produces", "consumes", "returns", "validates", "maps_to", "runs_before", "runs_after", "uses",
    "requires", "forbids", "enforces", "delegates", "has_schema", "has_threshold", "has_cardinality",
    "has_failure_behavior", "other",
]  # fmt: skip
Modality = Literal["is", "is_not", "must", "must_not", "should", "should_not", "may"]
VerdictName = Literal[
    "CONTRADICTION",
    "AMBIGUOUS_AUTHORITY",
    "RESTATEMENT_DRIFT",
    "CONTEXTUAL_VARIANT",
    "COMPLEMENTARY",
    "CONSISTENT",
]
VERDICTS: tuple[VerdictName, ...] = get_args(VerdictName)
NEGATIVE: tuple[VerdictName, ...] = ("CONTRADICTION", "AMBIGUOUS_AUTHORITY", "RESTATEMENT_DRIFT")
"""The verdicts that need a proof."""
