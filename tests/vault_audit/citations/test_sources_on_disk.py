"""Sources that a page names by author and year, under a key of its own, or as a whole folder."""

import pytest

from tests.conftest import codes
from tests.documents import pdf

MILL = "The mill at Harrow Creek grinds 260 sacks of barley in a good week.\n"
CLAIM = "The mill grinds 260 sacks in a good week"


@pytest.fixture
def mill(folder):
    folder.put("raw/stone-2029-tide-mill.pdf", pdf(MILL))
    folder.put("raw/holt.txt", "The orchard gave 84 kilograms.\n")
    folder.put("raw/Notes. From my .mill folder (2)..md", MILL)
    folder.put("raw/mill_report.txt", MILL)
    folder.put("wiki/other.md", "# Other\n")
    return folder


@pytest.mark.parametrize(
    "text",
    [
        f"{CLAIM} (Stone, 2029).",
        f"{CLAIM} (see Stone et al. 2029, p. 1).",
        f"However, Stone and Reed (2029) found this: {CLAIM.lower()}.",
        f"{CLAIM} (Reed, 2011).\n\n## References\n\n- Reed (2011). [Mills](../raw/mill_report.txt)",
        f"---\nsources: [raw/mill_report.txt]\n---\n{CLAIM}, unlike an orchard (Holt 2020).",
        f"{CLAIM}, unlike an orchard (Holt 2020). It is old.^[mill_report.txt]",
        f"---\nevidence: raw/mill_report.txt\n---\n{CLAIM}.",
        f"---\nbased-on:\n  - [[stone-2029-tide-mill.pdf]]\n---\n{CLAIM}.",
        f"---\nread:\n  - page: 1\n    document: raw/stone-2029-tide-mill.pdf\n---\n{CLAIM}.",
        f"---\nsources:\n  - page: 1\n    file: raw/stone-2029-tide-mill.pdf\n---\n{CLAIM}.",
        f'---\nsources: ["Notes. From my .mill folder (2)..md"]\n---\n{CLAIM}.',
        f"{CLAIM}.[1]\n\n## Works cited\n\n1. mill\\_report.txt",
    ],
)
def test_an_honest_page_is_quiet_and_a_false_figure_is_found(mill, audit, text):
    mill.put("refs.bib", "@book{h, author={Holt, Bo}, year={2020}, file={raw/holt.txt}}")
    mill.put("wiki/p.md", text)
    assert codes(audit(mill, "p")) == []
    mill.put("wiki/p.md", text.replace("260", "620"))
    assert codes(audit(mill, "p")) == ["figure-not-in-source"]


@pytest.mark.parametrize(
    "text",
    [
        "It grinds 620 sacks (Stone, 2029; Reed, 2011).",
        "It grinds 620 sacks (Stone, 2028).",
        "We ground 620 sacks (Harrow 2029).",
        "---\nrelated: [raw/holt.txt]\ncover: mill.png\nproject: '[[other]]'\n---\nIt grinds 620 sacks.",
    ],
)
def test_nothing_is_accused_by_a_file_that_is_not_all_of_its_source(mill, audit, text):
    mill.put("raw/mill.png", b"\x89PNG")
    mill.put("wiki/p.md", text)
    assert codes(audit(mill, "p")) == []


def test_a_large_folder_is_searched_and_a_change_in_it_is_seen(folder, audit):
    from vault_workflows.audit.staleness import dependents

    for number in range(150):
        folder.put(f"raw/issues/{number}.md", "The wheel of the mill was seen to turn.\n")
    folder.put("raw/issues/77.md", MILL)
    folder.put("wiki/p.md", f"**Sources**: `raw/issues/`.\n\n{CLAIM}.\n")
    assert codes(audit(folder, "p")) == []
    folder.put("raw/issues/77.md", "Seen.\n")
    folder.put("raw/issues/99.md", MILL.replace("260", "310"))
    assert dependents(folder.workspace(), ["raw/issues/99.md"]) == {"wiki/p.md"}
    [finding] = audit(folder, "p")["findings"]
    assert (finding["code"], finding["source"]) == ("figure-not-in-source", "raw/issues/99.md")
