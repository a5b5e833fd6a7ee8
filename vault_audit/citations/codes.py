"""The findings that several checks of the citation audit give. Any other stands beside its check."""

from vault_audit.core.finding import Code, Example

QUOTE_ALTERED = Code(
    "quote-altered",
    "error",
    finds="A quote in which a figure, sign, unit, comparison or negation differs from the source.",
    matters="It looks like the source's own words, and says something else.",
    remedy="Put in the source's words, and correct the claim. `citewatch fix` offers both.",
    verdict="unsupported",
    example=Example(
        'It is roomy.[^1]\n\n[^1]: raw/source.md L1 — "The kiln holds 64 litres"', "The kiln holds 46 litres."
    ),
)
QUOTE_NOT_FOUND = Code(
    "quote-not-found",
    "error",
    finds="A quote that is nowhere in the cited source.",
    matters="It was invented, or comes from another source.",
    remedy="Cite the source that has it, quote what this one says, or tag the footnote [synthesis].",
    verdict="unsupported",
    example=Example(
        'It is new.[^1]\n\n[^1]: raw/source.md L1 — "We bought it last spring"', "The kiln holds 46 litres."
    ),
)
QUOTE_MOVED = Code(
    "quote-moved",
    "error",
    finds="A real quote that is not at the cited lines.",
    matters="A reader who follows the citation finds other words.",
    remedy="Correct the line range.",
    verdict="unsupported",
    example=Example(
        'It is roomy.[^1]\n\n[^1]: raw/source.md L1 — "It holds 46 litres"',
        "The kiln is old.\nIt holds 46 litres.",
    ),
)
QUOTE_EDITED = Code(
    "quote-edited",
    "warning",
    finds="A quote with words dropped, changed or reordered, or cut so that a negation or figure is lost.",
    matters="Quotation marks promise the source's own words.",
    remedy="Put in the source's words, mark what is left out with …, or tag the footnote [synthesis].",
    verdict="partial",
    example=Example(
        'It is roomy.[^1]\n\n[^1]: raw/source.md L1 — "The kiln holds 46 litres of ware"',
        "The old kiln holds 46 litres of ware.",
    ),
)
LOCATOR_WRONG = Code(
    "locator-wrong",
    "warning",
    finds="A real quote that is on another page of the PDF.",
    matters="A reader who turns to the cited page does not find it.",
    remedy="Correct the page number.",
    verdict="partial",
)
LOCATOR_OFF = Code(
    "locator-off",
    "warning",
    finds="A real quote under another section than the cited one, or more than 90 s from the cited time.",
    matters="The quote is right, but hard to find.",
    remedy="Correct the section or the time.",
)
CLAIM_UNSUPPORTED = Code(
    "claim-unsupported",
    "error",
    finds="A claim that its source contradicts, or does not speak of. Only a large model makes it an error.",
    matters="The citation lends the claim an authority that it does not have.",
    remedy="Say what the source says, or cite one that backs the claim.",
    verdict="unsupported",
    example=Example(
        "The vent opens after each firing.^[raw/source.md]", "The vent opens before each firing."
    ),
)
CLAIM_OVERSTATED = Code(
    "claim-overstated",
    "warning",
    finds="A claim that its source backs only in part, or only with a hedge or a bound.",
    matters="The rest of the claim has no source.",
    remedy="Read the passage, and trim the claim to it. If it does back the claim, dismiss the finding.",
    verdict="partial",
    example=Example(
        "Wear raises the waste by 17 times.^[raw/source.md]", "Wear raises the waste by up to 17 times."
    ),
)
CLAIM_CONTRADICTS_QUOTE = Code(
    "claim-contradicts-quote",
    "error",
    finds="A sentence that says the opposite of the real quote that it cites.",
    matters="The quote passes every check, and the reader is told something else.",
    remedy="Make the sentence agree with its quote.",
    verdict="unsupported",
)
SOURCE_MISSING = Code(
    "source-missing",
    "warning",
    finds="A citation that leads to no readable source: no file, an uncached URL, or a page that is none.",
    matters="Nothing that rests on it can be checked.",
    remedy="Put the source in raw/ or assets/. `citewatch fix` finds a misplaced file and fetches a URL.",
    verdict="source-missing",
    example=Example("It is old.^[raw/lost.md]"),
)
RANGE_OUTSIDE = Code(
    "range-outside-source",
    "warning",
    finds="A line range or a page that lies beyond the end of the source.",
    matters="The citation was made up, or the source has been replaced by a shorter one.",
    remedy="Correct the range, or restore the source.",
    verdict="source-missing",
    example=Example("It is old.^[raw/source.md:40]", "The mill is old."),
)
