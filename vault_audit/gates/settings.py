"""The [gates], [confidence], [search] and [mcp] settings."""

from typing import Annotated, Literal

from msgspec import Meta

from vault_adapter.files.toml_config import Count, Number, PositiveCount, Section, doc

Profile = Literal["default", "strict"]
Days = Annotated[int, Meta(ge=0, le=36500)]


class GateSettings(Section, frozen=True):
    profile: Annotated[
        Profile,
        doc("In `default`, the summary's length, depth and retrieval are advice. In `strict` they fail."),
    ] = "default"
    code_root: Annotated[
        str, doc("A folder in which the names in code spans must exist. A relative path starts at the vault.")
    ] = ""
    required_fields: Annotated[
        tuple[str, ...], doc("Frontmatter keys to ask for, beside those in SCHEMA.md.")
    ] = ()
    summary_min: Annotated[Count, doc("The fewest characters in a summary.")] = 120
    summary_max: Annotated[Count, doc("The most characters in a summary.")] = 155
    article_words: Annotated[Count, doc("The fewest words in an article.")] = 1200
    hub_words: Annotated[Count, doc("The fewest words in a hub.")] = 500
    diagrams: Annotated[Count, doc("The fewest diagrams on a page.")] = 1
    tables: Annotated[Count, doc("The fewest tables on a page.")] = 1
    generic_headings: Annotated[tuple[str, ...], doc("Headings that say too little.")] = (
        "Overview",
        "Introduction",
        "Background",
        "Basics",
        "Details",
        "General",
        "Miscellaneous",
        "Other",
    )
    query_key: Annotated[str, doc("The frontmatter key that holds a page's target query.")] = "target_query"
    top_rank: Annotated[
        PositiveCount, doc("The lowest place at which a search for its target query may show a page.")
    ] = 3
    max_marks: Annotated[PositiveCount, doc("The most pages that one call may mark verified.")] = 10
    system_pages: Annotated[
        tuple[str, ...], doc("More pages that are never marked: slugs, paths or patterns.")
    ] = ()

    def __post_init__(self) -> None:
        if self.summary_min > self.summary_max:
            raise ValueError("`gates.summary_min` is above `gates.summary_max`.")


class ConfidenceSettings(Section, frozen=True):
    stale_days: Annotated[Days, doc("A mark older than this many days is stale.")] = 90
    trusted_authors: Annotated[tuple[str, ...], doc("Verifiers whose mark makes a page authoritative.")] = ()
    warn_days: Annotated[Days, doc("A sweep lists the marks that expire within this many days.")] = 14


class SearchSettings(Section, frozen=True):
    embeddings: Annotated[bool, doc("Rank by meaning too, with a small model that is downloaded once.")] = (
        True
    )
    strong_cosine: Annotated[Number, doc("For strong coverage, the best section's least cosine.")] = 0.55
    partial_cosine: Annotated[Number, doc("The least cosine at which a section bears on the query.")] = 0.40
    strong_terms: Annotated[
        Number, doc("Without vectors: as `strong_cosine`, in the share of query words.")
    ] = 0.6
    partial_terms: Annotated[
        Number, doc("Without vectors: as `partial_cosine`, in the share of query words.")
    ] = 0.3
    strong_sections: Annotated[
        Count, doc("For strong coverage, the fewest sections that bear on the query.")
    ] = 3

    def __post_init__(self) -> None:
        for measure in ("cosine", "terms"):
            if not getattr(self, f"partial_{measure}") <= getattr(self, f"strong_{measure}") <= 1:
                raise ValueError(
                    f"`search.strong_{measure}` must lie between `search.partial_{measure}` and 1."
                )


class McpSettings(Section, frozen=True):
    allow_trusted_verifier: Annotated[
        bool, doc("Let an MCP client mark pages under a name in `confidence.trusted_authors`.")
    ] = False
    fact_check_at_stop: Annotated[
        bool,
        doc("At the end of a turn, ask a coding agent to have its subagent check the pages that changed."),
    ] = False
