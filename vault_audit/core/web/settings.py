"""The [web] settings."""

from typing import Annotated

from vault_adapter.files.toml_config import Number, PositiveNumber, Section, doc


class WebSettings(Section, frozen=True):
    allow_private: Annotated[bool, doc("Let a fetch reach loopback and private-network addresses.")] = False
    timeout: Annotated[PositiveNumber, doc("Seconds that one fetch may take, redirects included.")] = 30.0
    max_mb: Annotated[PositiveNumber, doc("The most megabytes that one fetch may bring back.")] = 25.0
    contact: Annotated[
        str, doc("Your e-mail address, which Crossref and PubMed ask their callers to send.")
    ] = ""
    cache_days: Annotated[Number, doc("Days for which a scholarly look-up's answer is reused.")] = 7.0
    orcid: Annotated[
        bool, doc("Look up ORCID iDs. ORCID's public service is for non-commercial use only.")
    ] = True
    crossref_url: Annotated[str, doc("Where DOIs are looked up.")] = "https://api.crossref.org"
    doi_url: Annotated[str, doc("Where a DOI that Crossref lacks is looked up.")] = "https://doi.org"
    pubmed_url: Annotated[str, doc("Where PubMed ids are looked up.")] = (
        "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    )
    orcid_url: Annotated[str, doc("Where ORCID iDs are looked up.")] = "https://pub.orcid.org/v3.0"
    arxiv_url: Annotated[str, doc("Where arXiv ids are looked up.")] = "https://export.arxiv.org/api"

    def __post_init__(self) -> None:
        for key in ("crossref_url", "doi_url", "pubmed_url", "orcid_url", "arxiv_url"):
            if not getattr(self, key).startswith(("http://", "https://")):
                raise ValueError(f"`web.{key}` must begin with http:// or https://.")
