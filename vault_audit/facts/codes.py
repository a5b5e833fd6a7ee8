"""Findings of the cold review and the panel."""

from vault_audit.core.finding import Code

ARITHMETIC_WRONG = Code(
    "arithmetic-wrong",
    "error",
    finds="A total, percentage, change or sample size that does not agree with its own parts.",
    matters="At least one of the figures is wrong.",
    remedy="Look each figure up again, and redo the sum.",
)
ROUNDING_OFF = Code(
    "rounding-off",
    "warning",
    finds="A rounded figure that is not what the exact one beside it rounds to.",
    matters="A reader who checks it doubts the rest.",
    remedy="Round it again.",
)
COUNT_WRONG = Code(
    "count-wrong",
    "error",
    finds="A count of rows, lines or files that the named file or folder does not have.",
    matters="The data has changed, or was never counted.",
    remedy="Put in the real count.",
)
STATISTIC_CONTRADICTS = Code(
    "statistic-contradicts",
    "error",
    finds='"Not significant" beside p < 0.05, with no other threshold named.',
    matters="The words and the figure say opposite things.",
    remedy="Check the result in its source.",
)
STATISTIC_IMPLAUSIBLE = Code(
    "statistic-implausible",
    "warning",
    finds="An SD over twice a non-negative mean, an odds or risk ratio over 10, or a d over 3.",
    matters="Such values are rare, and are more often slips.",
    remedy="Check the figure in its source.",
)
DATE_WRONG = Code(
    "date-wrong",
    "error",
    finds="A date that does not exist, a past event in the future, or a duration that its dates deny.",
    matters="It cannot be true.",
    remedy="Correct the date or the duration.",
)
DATE_MISPLACED = Code(
    "date-misplaced",
    "error",
    finds="An event outside its dated section. It is an error only if it is over six months early.",
    matters="A reader takes the heading's date for the event's.",
    remedy="Move the event, or correct its date.",
)
ANCHOR_DEAD = Code(
    "anchor-dead",
    "warning",
    finds="A link to a place in the same document that does not exist.",
    matters="The reader reaches nothing.",
    remedy="Correct the link.",
)
MARKUP_BROKEN = Code(
    "markup-broken",
    "warning",
    finds="An unclosed code fence or HTML element, a broken link, or a row with more cells than its table.",
    matters="Text is swallowed or hidden when the document is shown.",
    remedy="Close or correct it.",
)
OVERCLAIM = Code(
    "overclaim",
    "info",
    finds=(
        'An overclaiming phrase, certainty at n < 50, a cause from an observational study, or "studies show".'
    ),
    matters="It is only a flag: the wording may be stronger than the evidence.",
    remedy="Name the evidence, or soften the wording.",
)
REFERENCE_BAD = Code(
    "reference-bad",
    "error",
    finds="A retracted work, or an id that its registry does not have. A link that is gone is a warning.",
    matters="The claim rests on nothing that stands.",
    remedy="Correct the reference, or cite another work.",
)
CLAIM_RED = Code(
    "claim-red",
    "error",
    finds="A claim that the cold review found contradicted, scored 30 or less, or could not source at all.",
    matters="It blocks the document.",
    remedy="Cite it, soften it or remove it, as the report says.",
)
CLAIM_YELLOW = Code(
    "claim-yellow",
    "warning",
    finds="A claim with weak, imprecise or no evidence, which the text does not hedge.",
    matters="It may be true, and nothing shows that it is.",
    remedy="Cite it, soften it or remove it, as the report says.",
)
PANEL_SERIOUS = Code(
    "panel-serious",
    "error",
    finds="A CRITICAL or HIGH finding of the panel.",
    matters="The claim is false or mostly false, or the passage misleads.",
    remedy="Accept the replacement text, or write your own.",
)
PANEL_MINOR = Code(
    "panel-minor",
    "warning",
    finds="A MEDIUM finding of the panel. A LOW one is information.",
    matters="The claim is only partly right, or rests on less than a primary source.",
    remedy="Read the evidence, and tighten the claim or cite a better source.",
)
