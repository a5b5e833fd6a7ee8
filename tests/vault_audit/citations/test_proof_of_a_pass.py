"""The rules by which a pass needs proof, and those that hold for every fix, as seeded properties."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_adapter.markdown.edits import apply_edits
from vault_adapter.markdown.parse import parse_page
from vault_audit.catalog import all_codes
from vault_audit.citations.decide import standing
from vault_audit.citations.observation import Observation
from vault_audit.core.reasons import Reason
from vault_audit.judges.protocols import Claims, Support
from vault_workflows.audit.pipeline import audit_snapshot

MANUAL = """# Manual

The kiln holds 46 litres of ware.
The kiln draws 3.6 kW from a dedicated circuit.
The kiln has 3 shelves and weighs 85 kg.
The survey covered 120 potters, of whom 30 reported cracks.
"""
HEADINGS = [
    "",
    "## Related work",
    "## See also",
    "## References",
    "## Open questions",
    "## Sources",
    "## Todo",
]
SHAPES = [
    "{}.[^1]",
    "Status: {}.[^1]",
    "**Date added:** {}[^1]",
    "Last year: {}.[^1]",
    "## {}[^1]",
    "**{}**[^1]",
    "Why is it that {}?[^1]",
    "See the manual, by which {}.[^1]",
    "{}, as follows:[^1]\n\n- It is old",
    "- [[Kilns]] — {}[^1]",
    "- [ ] {}[^1]",
    "> [!question]\n> {}.[^1]",
    "> [!note] {}[^1]\n> It is old.",
    "| {}[^1] | Age |\n|---|---|\n| It | old |",
    "| Fact |\n|---|\n| {}[^1] |",
    "<div>\n{}[^1]\n</div>",
]
FALSE_FIGURES = [
    "9.9 kW",
    "**9.9** kW",
    "`9.9 kW`",
    "$9.9$ kW",
    "[9.9 kW](https://a.invalid)",
    "[[Power|9.9 kW]]",
]
FALSE_SENTENCES = [
    "The kiln holds 64 litres of ware.[^1]\n\n[^1]: raw/m.md",
    "The kiln draws 3.6 MW from a dedicated circuit.^[raw/m.md]",
    'The kiln is roomy.[^1]\n\n[^1]: raw/m.md L3 — "The kiln holds 47 litres"',
    'The kiln is roomy.[^1]\n\n[^1]: raw/m.md L3 — "It was bought by the parish in spring"',
    'The manual says "the kiln has 4 shelves and weighs 85 kg".^[raw/m.md]',
]
DOUBTED = [
    "Of the potters, 25% reported cracks.^[raw/m.md]",
    "For example, the kiln may take 55 mugs.^[raw/m.md]",
    'Of the potters, 75% reported cracks.[^1]\n\n[^1]: raw/m.md L6 — "of whom 30 reported cracks"',
]


class Agreeable:
    """A judge that says yes to everything."""

    def support(self, questions):
        return [Support("supported", "Yes.", "agreeable", 1.0, one.evidence[:30]) for one in questions]

    def claims(self, passages, title, rules):
        return [Claims((), "agreeable") for _ in passages]


@pytest.fixture
def audited(folder):
    folder.put("raw/m.md", MANUAL)
    folder.put("wiki/index.md", "# Index\n")
    ws = folder.workspace("local", write=False)

    def audit(text, judge=None):
        page = parse_page("wiki/p.md", text + "\n")
        return audit_snapshot(ws, page, judged=judge is not None, judge=judge, recorded=False)

    return audit


def test_what_carries_a_marker_is_checked(audited):
    @settings(max_examples=150)
    @given(st.sampled_from(HEADINGS), st.sampled_from(SHAPES), st.sampled_from(FALSE_FIGURES))
    def check(heading, shape, figure):
        figure = figure.replace("|", "\\|") if "|---" in shape else figure
        result = audited(
            f"# Kiln\n\n{heading}\n\n{shape.format(f'the kiln draws {figure}')}\n\n[^1]: raw/m.md"
        )
        found = [one.severity for one in result.findings if one.code == "figure-not-in-source"]
        assert (found, result.coverage.flagged) == (["warning"], 1)

    check()


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("shape", ["{}.", "- {}", "Status: {}.", "- Authors: see above. {}."])
def test_under_a_pages_own_sources_no_heading_or_label_exempts_a_statement(heading, shape, audited):
    text = f"---\nsources: [raw/m.md]\n---\n# Kiln\n\n{heading}\n\n{shape.format('the kiln draws 9.9 kW')}"
    assert audited(text.replace(". the", ". The")).coverage.flagged == 1


def test_a_quote_proves_only_the_quote(audited):
    words = ["The", "kiln", "holds", "46", "litres", "of", "ware"]

    @settings(max_examples=60)
    @given(st.integers(1, len(words)), st.sampled_from(["never", "only", "wet", "7", "Holt", "and steam"]))
    def check(at, added):
        sentence = " ".join([*words[:at], added, *words[at:]])
        result = audited(f'{sentence}.[^1]\n\n[^1]: raw/m.md L3 — "{" ".join(words)}"')
        assert (result.citations[0].verdict, result.coverage.supported) == ("supported", 0)
        assert result.state != "clean"

    check()


@pytest.mark.parametrize("text", DOUBTED)
def test_a_doubt_is_never_a_pass(text, audited):
    result = audited(text, Agreeable())
    assert [one.severity for one in result.findings] == ["info"]
    assert (result.state, result.claims[0].reason) == ("unchecked", Reason.DOUBT)


def test_a_judge_that_always_says_yes_clears_no_flag_of_code(audited):
    @settings(max_examples=40)
    @given(
        st.sampled_from(FALSE_SENTENCES), st.sampled_from(["", "It is blue. ", "It is blue.^[raw/m.md]\n\n"])
    )
    def check(false, before):
        alone, judged = audited(before + false), audited(before + false, Agreeable())
        assert judged.claims[-1].status == alone.claims[-1].status == "flagged"
        assert {one.id for one in alone.findings} <= {one.id for one in judged.findings}

    check()


# `st.builds` would fill the other fields at random, and a finding at `info` makes a flag a mere doubt.
OBSERVATIONS = st.sampled_from(
    [
        Observation(verdict, judge=judge)
        for verdict in ("supported", "partial", "unsupported", "unchecked")
        for judge in ("code", "local", "a large model")
    ]
)


@given(st.lists(OBSERVATIONS, min_size=1, max_size=5))
def test_no_rung_overturns_code_in_whatever_order_they_speak(seen):
    decisive = standing(seen)
    by_code = {one.verdict for one in seen if one.judge == "code"}
    if by_code & {"partial", "unsupported"}:
        assert (decisive.judge, decisive.is_flag) == ("code", True)
    elif "unchecked" in by_code:
        assert decisive.verdict != "supported"
    elif by_code:
        assert (decisive.judge, decisive.verdict) == ("code", "supported")
    assert standing(seen[::-1]).verdict == decisive.verdict


def test_a_large_model_may_overturn_the_local_judge():
    seen = [Observation("partial", judge="local"), Observation("supported", judge="a large model")]
    assert standing(seen) is seen[1]


def test_no_fix_removes_a_marker_or_leaves_its_fault(audited):
    words = ["the", "kiln", "has", "3", "shelves", "and", "weighs", "58", "kg"]
    offered = []

    @settings(max_examples=60)
    @given(
        st.sampled_from(['The manual says "{}".^[raw/m.md]', '> "{}"[^2]', "So {}.[^2]", "So **{}**.[^2]"]),
        st.integers(1, len(words)),
        st.sampled_from(["", "[^2]", "^[raw/m.md]", " (source: raw/m.md)"]),
    )
    def check(shape, at, marker):
        text = shape.format(" ".join([*words[: at - 1], words[at - 1] + marker, *words[at:]]))
        text += "\n\nIt is old.[^2]\n\n[^2]: raw/m.md"
        for finding in audited(text).findings:
            for fix in finding.fixes:
                fixed = apply_edits(text + "\n", fix.edits)
                assert [fixed.count(one) for one in ("[^2]", "raw/m.md")] == [
                    text.count(one) for one in ("[^2]", "raw/m.md")
                ]
                assert finding.code not in [one.code for one in audited(fixed).findings]
                offered.append(fix)

    check()
    assert len(offered) > 10


@pytest.mark.parametrize(
    "code", [one for one in all_codes().values() if one.example], ids=lambda one: one.name
)
def test_a_codes_example_has_that_fault(code, wiki, audit):
    wiki.put("raw/source.md", code.example.source + "\n")
    wiki.page("p", code.example.page + "\n")
    assert code.name in [finding["code"] for finding in audit(wiki, "p")["findings"]]
