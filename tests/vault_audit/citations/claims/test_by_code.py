"""Figures, names, changed words and cells, as code finds them. by_code.toml explains its rows."""

import tomllib
from pathlib import Path

import pytest

from tests.documents import pdf
from vault_adapter.markdown.edits import apply_edits
from vault_adapter.markdown.parse import parse_page
from vault_workflows.audit.pipeline import audit_snapshot

CASES = tomllib.loads(Path(__file__).with_name("by_code.toml").read_text(encoding="utf-8"))
HEAD = "---\nsources: [raw/s.md]\n---\n"


@pytest.fixture
def faults(folder):
    def audit(source, claim):
        folder.put("raw/s.md", source + "\n")
        folder.put("wiki/index.md", "# Index\n")
        folder.put("wiki/Orton kilns.md", "# Orton kilns\n")
        page = parse_page("wiki/p.md", HEAD + claim)
        findings = audit_snapshot(folder.workspace(write=False), page, recorded=False).findings
        return [one for one in findings if one.severity != "info" or one.code.startswith("figure-")]

    return audit


@pytest.mark.parametrize(("source", "claim"), CASES["quiet"])
def test_a_true_claim_is_not_accused(source, claim, faults):
    assert [one.message for one in faults(source, claim)] == []


@pytest.mark.parametrize("case", CASES["flagged"], ids=lambda case: case[1])
def test_a_false_claim_has_one_finding_at_the_words_with_its_fix(case, faults):
    source, claim, code, words, *fixed = case
    (finding,) = faults(source, claim)
    assert (finding.code, finding.severity) == (code, "warning")
    assert (HEAD + claim)[slice(*finding.span)] == words
    assert [apply_edits(HEAD + claim, fix.edits).removeprefix(HEAD) for fix in finding.fixes] == fixed


def test_a_short_acronym_is_only_a_doubt(folder, audit):
    folder.put("raw/s.md", "Jobs copy the data each night.\n")
    folder.put("wiki/p.md", HEAD + "The data is copied by ETL jobs.\n")
    page = audit(folder, "p")
    assert [(one["code"], one["severity"]) for one in page["findings"]] == [("name-not-in-source", "info")]
    assert page["coverage"]["reasons"] == {"doubt": 1}


def test_no_name_is_accused_beside_a_source_that_is_not_at_hand(folder, audit):
    folder.put("raw/s.md", "A controller runs the kiln.\n")
    folder.put(
        "wiki/p.md", "---\nsources: [raw/s.md, https://a.invalid/x]\n---\nIt is run by an Orton controller.\n"
    )
    assert audit(folder, "p")["findings"] == []


@pytest.mark.parametrize("speakers", ["They say", "Holt et al. write", "The authors report"])
def test_what_several_people_say_is_a_quotation(speakers, faults):
    found = faults("Holt finds that the glaze holds.", f'{speakers} "frost never cracks the glaze at all".')
    assert [one.code for one in found] == ["quote-not-found"]


def test_a_quote_of_a_pdf_that_differs_only_in_its_maths_is_not_accused(folder, audit):
    folder.put("raw/s.pdf", pdf("We suspect that for large values of dk 1 the glaze grows dull and thin."))
    quote = "We suspect that for large values of d_k the glaze grows dull and thin"
    folder.put("wiki/p.md", f'It dulls.[^1]\n\n[^1]: raw/s.pdf p.1 — "{quote}"\n')
    page = audit(folder, "p")
    assert (page["findings"], page["citations"][0]["verdict"]) == ([], "unchecked")


def test_digits_far_inside_an_embedded_image_excuse_no_figure(faults):
    image = f"![](data:image/png;base64,{'Qk' * 400}+41/{'Qk' * 400})"
    (finding,) = faults(f"{image}\n\nLogs are kept for 30 days.", "A log lasts for 41 days.")
    assert (finding.code, finding.severity) == ("figure-not-in-source", "warning")


def test_a_changed_figure_in_the_sources_own_example_is_a_warning(faults):
    source = "Send 60% of the pots to the big kiln and 40% to the small kiln."
    (finding,) = faults(source, "For example, the big kiln may take 60% and the small one 55%.")
    assert finding.severity == "warning"
