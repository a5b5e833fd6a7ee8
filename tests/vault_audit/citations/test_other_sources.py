"""Where another source of the vault backs a claim, its finding says so, and offers that citation."""

import pytest

from vault_adapter.markdown.edits import apply_edits
from vault_workflows.audit.pipeline import audit_page

HOSE = "# Hose\n\nThe green hose stands a pressure of 35 bar. Only 12 months are available for the trial.\n"
CLAIM = "The green hose stands 35 bar."
FIRST = "It moves 40 litres a minute."


def findings(vault, text):
    vault.put("raw/hose.md", HOSE)
    vault.page("p", text)
    return [
        one for one in audit_page(vault.workspace(), "wiki/pages/p.md").findings if one.severity != "info"
    ]


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        (f"{CLAIM}^[raw/pump.md]\n", f"{CLAIM}^[raw/pump.md]^[raw/hose.md:3]\n"),
        (f"{CLAIM} {FIRST}^[raw/pump.md]\n", f"{CLAIM} {FIRST}^[raw/pump.md]^[raw/hose.md:3]\n"),
        (f"---\nsources: [pump.md]\n---\n{CLAIM}\n", f'---\nsources: [pump.md, "hose.md"]\n---\n{CLAIM}\n'),
        (
            f'---\r\nsources:\r\n  - "[[raw/pump]]"\r\nx: 1\r\n---\r\n{CLAIM}\r\n',
            f'---\r\nsources:\r\n  - "[[raw/pump]]"\r\n  - "[[raw/hose]]"\r\nx: 1\r\n---\r\n{CLAIM}\r\n',
        ),
    ],
)
def test_the_source_that_has_a_figure_is_cited_in_the_pages_own_way(text, mended, pump):
    pump.put(".citewatch.toml", "require_citations = false")
    (finding,) = findings(pump, text)
    assert "raw/hose.md L3 has: “The green hose stands a pressure of 35 bar.”" in finding.message
    assert apply_edits(text, finding.fixes[0].edits) == mended
    assert findings(pump, mended) == []


def test_an_uncited_claim_is_offered_the_source_that_says_it(pump):
    (finding,) = findings(pump, f"{CLAIM}\n")
    assert apply_edits(f"{CLAIM}\n", finding.fixes[0].edits) == f"{CLAIM}[^1]\n\n[^1]: raw/hose.md L3\n"


@pytest.mark.parametrize(
    "text",
    [
        "Logs are kept for 12 months, and are available.^[raw/pump.md]\n",
        "The green hose stands a pressure of 53 bar.\n",
        "The green hose never stands a pressure of 35 bar.\n",
    ],
)
def test_a_source_that_only_shares_a_figure_or_some_words_is_not_offered(text, pump):
    (finding,) = findings(pump, text)
    assert ("hose.md" in finding.message, finding.fixes) == (False, ())


@pytest.mark.parametrize(
    ("aside", "left"), [(" (about 75 kg)", [""]), (" (red, 75 kg)", []), (" (not 75 kg)", [])]
)
def test_a_short_aside_that_nothing_backs_may_be_taken_out(aside, left, pump):
    text = "The housing{} is cast in iron.^[raw/pump.md]\n"
    (finding,) = [one for one in findings(pump, text.format(aside)) if one.code.startswith("figure")]
    assert [apply_edits(text.format(aside), fix.edits) for fix in finding.fixes] == list(
        map(text.format, left)
    )


@pytest.mark.parametrize("claim", [CLAIM, "The green hose from Hydrix stands a pressure."])
def test_a_large_vault_is_searched_only_for_a_repair(claim, pump, cli):
    pump.put("raw/large.txt", "Filler.\n" * 600_000)
    pump.put("raw/maker.md", "The green hose that Hydrix makes stands a pressure.\n")
    (finding,) = findings(pump, f"{claim}^[raw/pump.md]\n")
    assert " has: " not in finding.message
    shown = cli("fix", "--all", "--diff", "--judge", "none", "--vault", pump.root).out
    assert f"+{claim}^[raw/pump.md]^[raw/{'hose.md:3' if claim == CLAIM else 'maker.md:1'}]" in shown


def test_all_the_names_that_a_list_adds_are_cut_at_once(pump):
    pump.put("raw/makers.md", "Pumps are made by Arlen and by Brisco, and are sold in town.\n")
    text = "Pumps are sold in town (by Arlen, Corvid, Brisco, Dunmore, etc.).^[raw/makers.md]\n"
    (finding,) = findings(pump, text)
    assert apply_edits(text, finding.fixes[0].edits) == text.replace(" Corvid,", "").replace(" Dunmore,", "")
