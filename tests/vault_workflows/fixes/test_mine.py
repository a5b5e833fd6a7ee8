"""An owner marks a sentence, a section or a page as their own."""

import pytest

from tests.conftest import citing, codes
from tests.vault_workflows.fixes.test_fix import NO_REPAIR, PAGE, fix
from vault_adapter.markdown.edits import apply_edits
from vault_workflows.audit.pipeline import audit_page
from vault_workflows.fixes.mine import mark_repairs

HEAD = "---\nsources: [raw/pump.md]\n---\n"
OWN = "Our trial gave 313 clean days."
FALSE = "The seal lasts for 750 hours."


@pytest.fixture(autouse=True)
def no_uncited_claims(pump):
    pump.put(".citewatch.toml", "require_citations = false")


def marked(vault, text):
    vault.page("p", text)
    ws = vault.workspace()
    result, page = audit_page(ws, PAGE), ws.vault.read_page(PAGE)
    return [apply_edits(text, one.edits) for one in mark_repairs(page, result.findings[0], result.claims)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "body",
    [
        f"{OWN} {FALSE}",
        f"- {OWN} ^id\n- {FALSE}",
        f"| Part | Note |\n|---|---|\n| Trial | {OWN} |\n| Seal | {FALSE} |",
        f"{OWN}^[raw/pump.md] {FALSE}^[raw/pump.md]",
        f"{OWN}\n{FALSE}^[raw/pump.md]",
        f"> {OWN}\n\n{FALSE}",
    ],
)
def test_a_marked_sentence_is_uncited_and_its_neighbour_is_still_checked(body, newline, pump, audit):
    pump.page("p", marked(pump, f"{HEAD}{body}\n".replace("\n", newline))[0])
    page = audit(pump, "p")
    assert ["750" in finding["message"] for finding in page["findings"]] == [True]
    assert (page["coverage"]["uncited"], page["coverage"]["reasons"]) == (1, {"own": 1})


def test_a_section_ends_at_the_next_of_its_level_and_a_page_spares_no_marker(pump, audit):
    cited = "It moves 55 litres a minute.^[raw/pump.md]"
    text = f"{HEAD}## Trial\n{OWN}\n\n### Days\n\n{OWN}\n\n{cited}\n\n## Seal\n\n{FALSE}\n"
    _, section, whole = marked(pump, text)
    assert "## Trial\n<!-- mine: section -->\n\nOur" in section
    for text, left in ((section, ["55", "750"]), (whole, ["55"])):
        pump.page("p", text)
        assert [finding["message"].split()[0] for finding in audit(pump, "p")["findings"]] == left


def test_what_is_marked_is_never_supported_and_a_mark_excuses_no_quote(pump, audit):
    pump.page("p", f"{HEAD}The seal lasts for 900 hours. %%mine%%\n")
    assert audit(pump, "p")["coverage"]["supported"] == 0
    pump.page("p", citing(41).replace("[^1]\n", "[^1]<!-- mine -->\n", 1))
    assert codes(audit(pump, "p")) == ["quote-altered"]


def test_a_mark_in_code_or_with_nothing_before_it_marks_nothing(pump, audit):
    pump.page("p", f"{HEAD}{FALSE} `<!-- mine -->`\n\n<!-- mine -->\n")
    assert codes(audit(pump, "p")) == ["figure-not-in-source"]


def test_the_queue_marks_an_uncited_claim_and_leaves_the_next(pump, audit):
    pump.put(".citewatch.toml", "require_citations = true")
    pump.page("p", f"{OWN} The dam was built in 1931.\n")
    fix(pump, {NO_REPAIR: ["m", "q"], "Mark as yours.*: ": "t"})
    assert pump.read(PAGE).count("<!-- mine -->") == 1
    assert codes(audit(pump, "p")) == ["uncited-claim"]
