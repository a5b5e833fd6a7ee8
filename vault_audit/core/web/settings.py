"""The [web] settings."""

from typing import Annotated

from vault_adapter.files.toml_config import Number, PositiveNumber, Section, doc


class WebSettings(Section, frozen=True):
    allow_private: Annotated[bool, doc("Let a fetch reach loopback and private-network addresses.")] = False
    timeout: Annotated[PositiveNumber, doc("Seconds that one fetch may take, redirects included.")] = 30.0
    max_mb: Annotated[PositiveNumber, doc("The most megabytes that one fetch may bring back.")] = 25.0
    contact: Annotated[
        str, doc("Your e-mail address, sent with each request. Unpaywall needs it; others go faster with it.")
    ] = ""
    pace: Annotated[Number, doc("Seconds between two requests to one web site.")] = 1.0
    archive: Annotated[bool, doc("Ask the Wayback Machine for a page that is gone.")] = True
    fetch_on_save: Annotated[bool, doc("Let the daemon fetch what a saved page newly cites.")] = False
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
    unpaywall_url: Annotated[str, doc("Where a DOI's open copy is looked for, if `contact` is set.")] = (
        "https://api.unpaywall.org/v2"
    )
    openalex_url: Annotated[str, doc("Where it is looked for otherwise.")] = "https://api.openalex.org"
    europepmc_url: Annotated[str, doc("Where PubMed Central's articles are fetched from.")] = (
        "https://www.ebi.ac.uk/europepmc/webservices/rest"
    )
    pmc_url: Annotated[str, doc("Where those that Europe PMC lacks are fetched from.")] = (
        "https://pmc-oa-opendata.s3.amazonaws.com"
    )
    wikipedia_url: Annotated[str, doc("Where Wikipedia's articles are fetched from.")] = (
        "https://LANGUAGE.wikipedia.org"
    )
    github_url: Annotated[str, doc("Where files on GitHub are fetched from.")] = (
        "https://raw.githubusercontent.com"
    )
    wayback_url: Annotated[str, doc("Where archived pages are fetched from.")] = "https://web.archive.org"

    def __post_init__(self) -> None:
        for key in self.__struct_fields__:
            if key.endswith("_url") and not getattr(self, key).startswith(("http://", "https://")):
                raise ValueError(f"`web.{key}` must begin with http:// or https://.")
