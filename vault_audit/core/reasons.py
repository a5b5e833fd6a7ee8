"""Why a claim or a citation was neither passed nor flagged."""

from enum import StrEnum


class Reason(StrEnum):
    """Its value is what JSON shows."""

    why: str
    remedy: str

    def __new__(cls, value: str, why: str = "", remedy: str = "") -> "Reason":
        reason = str.__new__(cls, value)
        reason._value_, reason.why, reason.remedy = value, why, remedy
        return reason

    # Unchecked
    NO_JUDGE = (
        "no-judge",
        "No judge was asked whether the source backs the claim.",
        "Choose a judge with --judge, or in `citewatch init`.",
    )
    JUDGE_UNSURE = "judge-unsure", "The judge was unsure.", "Ask a large model, or read the passage."
    JUDGE_FAILED = "judge-failed", "The judge has not answered.", "Audit again, or run `citewatch doctor`."
    DOUBT = "doubt", "Code has a doubt that it cannot settle.", "Read the claim's `info` finding."
    SOURCE_MISSING = "source-missing", "Its citation leads to no source.", "Run `citewatch fix`."
    NOT_FETCHED = "not-fetched", "It cites a URL that has no copy.", "Run `citewatch fetch`."
    NOT_FETCHABLE = (
        "not-fetchable",
        "It cites a URL that gave no copy.",
        "`citewatch sources --missing` says why, and where to save one by hand.",
    )
    NO_SUBMODULE = (
        "no-submodule",
        "Its source is in a submodule that is not checked out.",
        "Run `git submodule update --init`.",
    )
    CODE_MOVED = "code-moved", "The lines of code that it cites have changed.", "Run `citewatch fix`."
    NOT_AT_HAND = "not-at-hand", "The text of its source is not at hand.", "Put the source's file in raw/."
    SOURCE_UNREADABLE = (
        "source-unreadable",
        "Its source is damaged, locked or a scan.",
        "Replace the file with one that has text.",
    )
    SOURCE_PARTIAL = (
        "source-partial",
        "The sources that could be read do not settle it, and another is not at hand.",
        "Get the whole text of each source that it cites.",
    )
    CITATION_UNREAD = "citation-unread", "Its citation could not be read.", "Cite a file, a page or a URL."
    QUOTE_UNSETTLED = (
        "quote-unsettled",
        "Its quote could be neither found nor ruled out.",
        "Compare it with the source.",
    )
    HOLE = (
        "hole",
        "The source has something there that could not be read, such as an equation.",
        "Compare it with the source.",
    )
    TOO_LONG = "too-long", "It is too long to be judged.", "Split it into sentences."
    NO_CLAIM = (
        "no-claim",
        "It covers no claim, so there is nothing to check.",
        "Put the marker after a claim.",
    )

    # Uncited
    NO_CITATION = "no-citation", "No citation covers it.", "Cite a source."
    MARKER_UNDEFINED = "marker-undefined", "Its marker has no definition.", "Write the footnote."
    COMMENTARY = "commentary", "It is framing, advice or common knowledge.", "Nothing needs doing."
    OWN = "own", "The owner has marked it as their own.", "Nothing needs doing."


UNCITED = (Reason.NO_CITATION, Reason.MARKER_UNDEFINED, Reason.COMMENTARY, Reason.OWN)
"""A claim with one of these reasons counts as uncited. With any other, it is unchecked."""
