"""The findings of the coherence audit."""

from vault_audit.core.finding import Code

CONTRADICTION = Code(
    "contradiction",
    "error",
    "Two statements that cannot both be true in the same circumstances.",
    "A reader, or a model that reads the wiki, believes whichever it meets first.",
    "Correct one of them, or say in each when it applies.",
)
RESTATEMENT_DRIFT = Code(
    "restatement-drift",
    "error",
    "A statement that repeats another and changes its reach or strength.",
    "The copy reads as the original's word, and is not.",
    "Match the original, or link to it in place of repeating it.",
)
AMBIGUOUS_AUTHORITY = Code(
    "ambiguous-authority",
    "warning",
    "Two parties that may both decide one thing. It is an error in a hub audit, where it blocks PASS.",
    "When they disagree, nobody can tell who wins.",
    "Name one of them, or say which overrides the other.",
)
VERDICT_DROPPED = Code(
    "verdict-dropped",
    "warning",
    "A conflict that the judge reported without a valid proof. It is an error in a hub audit.",
    "It is not counted as verified, and may still be real.",
    "Read the two quotes. Running the audit again asks about them again.",
)
COHERENCE_UNJUDGED = Code(
    "coherence-unjudged",
    "error",
    "Pairs of statements, or linked pages, that a full coherence audit did not get to judge.",
    "What was not judged cannot be certified.",
    "Remove the cause that the message names and run it again; what was judged is not paid for twice.",
)
CERTIFICATE_VOID = Code(
    "certificate-void",
    "error",
    "A page with no coherence PASS that holds for its present text, found by `coherence --check`.",
    "A PASS speaks only for the text that was audited.",
    "Run `citewatch coherence` again with the Claude judge. Only changed sections are read anew.",
)
