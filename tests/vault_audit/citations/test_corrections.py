"""A corrected sentence is plain text, and the page's markup must outlive it."""

import pytest

from tests.conftest import NO_MODEL, PUMP
from vault_adapter.markdown.edits import apply_edits
from vault_audit.judges.protocols import Claims, Support
from vault_workflows.audit.pipeline import audit_snapshot

CITE = "^[raw/pump.md]"
TABLE = "| Part | Life |\n|---|---|\n"


@pytest.fixture
def fixed(pump, configure):
    """Flag the claim that holds `tough`, and return the page as its fix leaves it, or None with no fix."""
    configure(NO_MODEL)
    pump.put("raw/pump.md", f"{PUMP}\nGrades are a_tough and a_soft.\n")
    pump.page("Seal", "# Seal\n")

    def run(text, corrected):
        class Judge:
            def support(self, asked):
                flag = Support("unsupported", "No.", "model", corrected=corrected, cut=not corrected)
                return [flag if "tough" in one.claim else Support("unchecked", "", "model") for one in asked]

            def claims(self, passages, title, rules):
                return [Claims((), "model")] * len(passages)

        pump.page("p", text.replace("@", CITE))
        ws = pump.workspace("command")
        page = ws.vault.read_page("wiki/pages/p.md")
        (finding,) = [one for one in audit_snapshot(ws, page, judge=Judge()).findings if one.message == "No."]
        return apply_edits(page.text, finding.fixes[0].edits).replace(CITE, "@") if finding.fixes else None

    return run


@pytest.mark.parametrize(
    ("text", "corrected", "expected"),
    [
        ("The seal is tough.@", "The seal may be tough.", "The seal may be tough.@"),
        (
            "The [[Seal|seal]] is *very* tough@.",
            "The seal is very supple.",
            "The [[Seal|seal]] is *very* supple@.",
        ),
        ("The seal is **tough**.@", "The seal is supple.", "The seal is **supple**.@"),
        ("The seal is **tough** and cheap.@", "The seal is cheap.", "The seal is cheap.@"),
        ("The **new tough** seal is cheap.@", "The new seal is cheap.", "The **new** seal is cheap.@"),
        ("The **tough new** seal is cheap.@", "The new seal is cheap.", "The **new** seal is cheap.@"),
        (
            "The seal takes `wet`, `tough` or `dry`.@",
            "The seal takes wet or dry.",
            "The seal takes `wet` or `dry`.@",
        ),
        (
            "The seal takes `a_tough` values.@",
            "The seal takes a_soft values.",
            "The seal takes `a_soft` values.@",
        ),
        (
            "The tough part is a [[Seal]].@",
            "The tough part is a Seal, mostly.",
            "The tough part is a [[Seal]], mostly.@",
        ),
        (
            "- **Seal**: it is tough\r\n  and cheap.@\r\n",
            "Seal: it is soft and cheap.",
            "- **Seal**: it is soft\r\n  and cheap.@\r\n",
        ),
        ("The seal is tough@ and cheap.@", "The seal is soft and dear.", "The seal is soft@ and dear.@"),
        ("Уплотнение tough и дёшево.@", "Уплотнение дёшево.", "Уплотнение дёшево.@"),
        (f"{TABLE}| `seal` | tough; long @|\n", "Part: seal; Life: long", f"{TABLE}| `seal` | long @|\n"),
        (f"{TABLE}| seal | tough and long @|\n", "The seal lasts long.", None),
        (f"{TABLE}| seal | tough and long @|\n", "Part: seal; Life: long | short", None),
        ("The [[Seal]] is tough.@", "The gasket is tough.", None),
        ("The seal is tough.@", "The seal is <script>soft</script>.", None),
        ("The seal is tough.@", "The seal is %%soft.", None),
        ("The seal is tough.@", "The seal is tough.", None),
        ("The seal is cheap. The rim is tough.@", "", "The seal is cheap.@"),
        ("The rim is tough. The seal is cheap.@", "", "The seal is cheap.@"),
        (
            "The parts are these:@\n\n- The rim is tough.\n- The seal is cheap.\n",
            "",
            "The parts are these:@\n\n- The seal is cheap.\n",
        ),
        ("The rim is tough. It is cheap.@", "", None),
        ("The rim is tough.@", "", None),
        ("The pump is cheap. The [[Seal]] is tough.@", "", None),
    ],
)
def test_a_correction_keeps_links_markers_and_emphasis_or_is_not_offered(text, corrected, expected, fixed):
    assert fixed(text, corrected) == expected
